// Package live tests Annals against the agents' real programs. It holds only tests.
//
// Each program talks to a scripted model on loopback, and runs with a scratch home, a clean
// environment and a scratch repository, in a network namespace that has nothing but loopback.
// The tests are skipped unless ANNALS_TEST_AGENTS names a folder that .ci/agents/install filled.
package live
