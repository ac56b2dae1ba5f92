// Package live tests Annals against the agents' real programs. It holds only tests.
//
// Each program talks to a scripted model on loopback, and runs with a scratch home, a clean
// environment and a scratch repository, in a network namespace that has nothing but loopback.
// The model reads a file, fails a test, edits and passes. The tests check that:
//
//   - the brief, the file's record, the known fix, refusals and the MCP tools reach the model;
//   - the hooks and the transcript give the same steps, with none doubled;
//   - it all works when wired globally, in the repository, or both ways;
//   - an agent that stops on failing tests is sent back, and refused by finish until it mends them;
//   - git status shows only the agent's edit, and the client reports no error when annals is missing.
//
// They need Linux, unshare, ip, and either Node.js 22.19 or micromamba, but no account. They are skipped unless the clients are installed:
//
//	.ci/agents/install /tmp/agents  # 2.3 GB
//	ANNALS_TEST_AGENTS=/tmp/agents go test -count=1 ./internal/agent/live
package live
