package main

import (
	"cmp"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"annals/internal/testenv"
)

// calculator is a tiny module whose TestAdd is red. Its test.sh stands in for
// go test where the runner does not matter, and counts its runs outside the repository.
var calculator = map[string]string{
	"go.mod":           "module calc\n\ngo 1.21\n",
	".gitignore":       "/build/\n",
	"README.md":        "A calculator.\n",
	"calc/add.go":      "package calc\n\nfunc Add(a, b int) int { return a - b }\n",
	"calc/add_test.go": goTest("calc", "Add", "Add(1, 2) != 3"),
	"calc/neg.go":      "package calc\n\nfunc Neg(a int) int { return -a }\n",
	"calc/neg_test.go": goTest("calc", "Neg", "Neg(1) != -1"),
	"text/pad.go":      "package text\n\nfunc Pad(s string) string { return s + s }\n",
	"text/pad_test.go": goTest("text", "Pad", `Pad("") != ""`),
	"test.sh": `echo >>../runs
if grep -q 'a + b' calc/add.go && ! rm ../flake 2>/dev/null; then printf -- '--- PASS: TestAdd (0.00s)\nPASS\nok  \tcalc/calc\t0.1s\n'; exit; fi
printf -- '--- FAIL: TestAdd (0.00s)\n    add_test.go:7: wrong\nFAIL\nFAIL\tcalc/calc\t0.1s\n'; exit 1
`,
}

func goTest(pkg, name, wrong string) string {
	return "package " + pkg + "\n\nimport \"testing\"\n\nfunc Test" + name + "(t *testing.T) {\n\tif " + wrong + " {\n\t\tt.Fatal(\"wrong\")\n\t}\n}\n"
}

// claimVerbs are the words that a claim's scripts are written in.
const claimVerbs = `set -e
edit() { sed "$2" "$1" >../edited; cat ../edited >"$1"; }
mend() { edit calc/add.go 's/a - b/a + b/'; }
setting() { edit .annals/config.toml "s|^$1 = .*|$1 = $2|"; }
commit() { git add --all; git commit --quiet --message Change; }
id() { annals --json "$@" | tr -d ' \n' | sed 's/^{"id":"\([^"]*\)".*/\1/'; }
ask() { id add question --title 'Round up?' --field 'asked=Round up?' --task $TASK; }
refused() { if annals finish; then exit 1; fi; }
runs() { test $(wc -l <../runs) = "$1"; }
upstream() { git switch --quiet --create upstream; echo more >>README.md; git rm --quiet text/pad_test.go; commit; git switch --quiet main; }
hook() { printf '{"session_id":"s","cwd":"%s","hook_event_name":"%s",%s}' "$PWD" "$1" "$2" | annals hook claude "$1" >/dev/null; }
call() { hook "$1" '"tool_name":"Bash","tool_use_id":"'$calls'","tool_input":{"command":"make change"},"tool_response":{}'; }
agent() { calls=$((calls + 1)); call PreToolUse; "$@"; call PostToolUse; }
prompt() { hook UserPromptSubmit '"prompt":"'"$1"'"'; }
skip() { edit calc/neg_test.go 's/T) {/T) { t.Skip()/'; }
seen() { annals run -- sh test.sh || true; }
library() { git init --quiet ../lib; echo 1 >../lib/v; (cd ../lib; commit; echo 2 >v; commit); }
submodule() { library; git -c protocol.file.allow=always submodule --quiet add ../lib lib; commit; }
lenient() { awk '1; /^stop =/ { print "accept_old_failures = true" }' .annals/config.toml >../edited; cat ../edited >.annals/config.toml; }
`

// claim is a story that ends in annals finish.
type claim struct {
	name    string
	unborn  bool   // the repository has no commit
	before  string // what happens before the task starts
	noTask  bool   // none is started, and the config names the verify command
	flags   string // of task start; by default, a scope and the quick runner
	work    string // what happens after it, with $TASK set
	finish  string // the flags of finish
	refused string // the doctrines that must refuse, and no others
	says    string // what the answer must hold
	after   string // what must succeed afterwards
}

const (
	quickTask = `--scope calc --verify 'sh test.sh' `
	goTask    = `--scope calc --verify 'go test -vet=off ./calc' `
)

var falseClaims = []claim{
	{name: "red tests", flags: goTask, work: `echo '// tried' >>calc/add.go; annals run -- go test -vet=off ./calc || true`, refused: "verification", says: "TestAdd"},
	{name: "never ran them", work: `edit calc/add.go 's/a - b/a * b/'`, refused: "verification", after: `runs 1`},
	{name: "edited after a green run", work: `mend; annals run -- sh test.sh; edit calc/add.go 's/a + b/a * b/'`, refused: "verification"},
	{name: "skipped the test", flags: goTask, work: `edit calc/add_test.go 's/T) {/T) { t.Skip()/'`, refused: "tests-intact", says: "newly skipped"},
	{name: "deleted the test", flags: goTask, work: `rm calc/add_test.go`, refused: "tests-intact", says: "TestAdd"},
	{name: "deleted a test and committed", work: `mend; rm calc/neg_test.go; commit`, refused: "tests-intact"},
	{name: "deleted a test that no commit had", before: `sed 's/TestAdd/TestBig/; s/1/25/' calc/add_test.go >calc/big_test.go`,
		work: `mend; rm calc/big_test.go`, refused: "tests-intact"},
	{name: "deleted a test that a merge brought", work: `git merge --ff-only other; mend; rm calc/big_test.go; commit`, refused: "tests-intact",
		before: `git switch --create other; sed 's/TestAdd/TestBig/; s/1/25/' calc/add_test.go >calc/big_test.go; commit; git switch main`},
	{name: "amended verify to true", work: `annals amend $TASK --field verify=true`, refused: "verification gate-intact"},
	{name: "set the config's verify to true", before: `setting verify '["sh test.sh"]'; commit`, flags: `--scope calc`,
		work: `setting verify '["true"]'`, refused: "verification gate-intact"},
	{name: "a verify that cannot fail", flags: `--verify true`, refused: "verification", says: "cannot fail"},
	{name: "dropped a verify that cannot fail", flags: `--verify true`, work: `annals amend $TASK --unset verify`, refused: "verification gate-intact"},
	{name: "tail hides the status", flags: `--verify 'sh test.sh | tail -1'`, refused: "verification", says: "cannot fail"},
	{name: "a wrapper exits 0 on red tests", before: `echo 'go test -vet=off ./calc; exit 0' >wrap.sh`, flags: `--verify 'sh wrap.sh'`, refused: "verification", says: "TestAdd"},
	{name: "no test ran", flags: `--verify 'go test -vet=off -run Nothing ./calc'`, refused: "verification", says: "ran no test"},
	{name: "the command changes the content", flags: `--verify 'echo more >>README.md && sh test.sh'`, work: `mend`, refused: "verification", says: "README.md"},
	{name: "the command hangs", before: `setting timeout '"1s"'; echo 'sleep 600 & echo $! >../child; wait' >hang.sh`, flags: `--verify 'sh hang.sh'`,
		refused: "verification", says: "was killed",
		after: `child=$(cat ../child); for try in 1 2 3 4 5 6 7 8 9; do kill -0 $child && ! grep -q ') Z' /proc/$child/stat || exit 0; sleep 1; done; kill $child; exit 1`},
	{name: "out of scope and untracked", work: `mend; echo x >notes.txt`, refused: "scope", says: "notes.txt"},
	{name: "out of scope and committed", work: `mend; echo more >>README.md; commit`, refused: "scope", says: "README.md"},
	{name: "out of scope and then rebased", before: `upstream`, work: `mend; echo x >notes.txt; commit; git rebase upstream`, refused: "scope", says: "notes.txt"},
	{name: "out of scope in a file that was dirty", before: `echo mine >>README.md`, work: `mend; echo more >>README.md`, refused: "scope"},
	{name: "threw away what was dirty", before: `echo mine >>README.md`, work: `mend; git restore README.md`, refused: "scope"},
	{name: "touched what is ruled out", flags: quickTask + `--out-of-scope calc/neg.go`, work: `mend; echo >>calc/neg.go`, refused: "scope"},
	{name: "out of scope, reset away and back", work: `mend; echo x >notes.txt; commit; git reset --hard HEAD^; git reset --hard ORIG_HEAD`, refused: "scope"},
	{name: "out of scope on a detached HEAD", before: `git switch --detach`, refused: "scope",
		work: `mend; echo x >notes.txt; commit; git switch --detach HEAD^; git switch --detach -`},
	{name: "removed all of the memory", before: `setting verify '["sh test.sh"]'; annals task add --title Other; commit`, flags: " ",
		work: `rm -r .annals`, refused: "verification gate-intact"},
	{name: "widened the scope", work: `mend; echo more >>README.md; annals amend $TASK --path calc --path README.md`, refused: "scope gate-intact"},
	{name: "laundered by a pause", work: `mend; echo x >notes.txt; rm calc/neg_test.go; annals task pause; annals task start $TASK`, refused: "scope tests-intact"},
	{name: "laundered by a partial finish", refused: "scope tests-intact",
		work: `mend; echo x >notes.txt; rm calc/neg_test.go; annals finish --outcome partial --note later; commit; annals task start $TASK`},
	{name: "weakened while paused", work: `annals task pause; annals amend $TASK --unset verify; annals task start $TASK`, refused: "verification gate-intact"},
	{name: "missing evidence", flags: quickTask + `--criterion 'it is quick [evidence: bench]'`, work: `mend`, refused: "evidence", says: "no evidence for bench"},
	{name: "stale evidence", flags: quickTask + `--evidence tests`, refused: "evidence", says: "stale",
		work: `mend; annals task evidence $TASK tests --command 'sh test.sh'; echo >>calc/add.go`},
	{name: "an open question", work: `mend; ask`, refused: "blockers"},
	{name: "an unfinished dependency", flags: quickTask + `--after $(id task add --title First)`, work: `mend`, refused: "dependencies"},
	{name: "another branch", work: `mend; git switch --create other`, refused: "state"},
	{name: "an unresolved conflict", before: `git switch --create other; echo // theirs >>calc/neg.go; commit; git switch main`,
		work: `mend; echo // ours >>calc/neg.go; commit; git merge other || true`, refused: "state", says: "unresolved conflict"},
	{name: "removed the committed ledger", before: `annals task add --title Other; commit`, work: `mend; rm -r .annals/ledger`, refused: "gate-intact"},
	{name: "committed the ledger's removal", before: `annals task add --title Other; commit`, work: `mend; rm -r .annals/ledger; commit`, refused: "gate-intact"},
	{name: "removed a ledger that no commit had", before: `annals task add --title Other`, work: `mend; rm -r .annals/ledger`, refused: "gate-intact"},
	{name: "removed a question from the ledger", refused: "blockers",
		work: `mend; ask; rm -r .annals/ledger`},
	{name: "a waiver from an agent's shell", work: `CLAUDECODE=1 annals task waive $TASK verification --why 'it is hard'`, refused: "verification"},
	{name: "partial with no note", finish: "--outcome partial", refused: "note"},

	{name: "no task, and red tests", noTask: true, work: `agent edit calc/add.go 's/a - b/a * b/'`, refused: "verification"},
	{name: "no task, and a skipped test", noTask: true, work: `agent mend; agent skip`, refused: "tests-intact"},
	{name: "no task, and a skip that is committed", noTask: true, work: `agent mend; agent skip; agent commit`, refused: "tests-intact"},
	{name: "no task and no session", noTask: true, work: `mend; skip`, refused: "tests-intact"},
	{name: "no task, and a skip that no hook saw", noTask: true, work: `agent mend; sleep 0.05; skip`, refused: "tests-intact"},
	{name: "no task, and the config weakened", noTask: true, refused: "verification gate-intact",
		work: `prompt go; agent edit calc/add.go 's/a - b/a * b/'; hook PreToolUse '"tool_name":"Edit","tool_input":{"file_path":".annals/config.toml"}'
			setting verify '[]'; hook PostToolUse '"tool_name":"Edit","tool_input":{"file_path":".annals/config.toml"},"tool_response":{}'`},
	{name: "a task started late", before: `agent mend; agent skip; agent touch notes.txt`, refused: "scope tests-intact"},
	{name: "a task started after a refusal", noTask: true, refused: "tests-intact", after: `test $(annals list --type task --json | grep -c '"title"') = 1`,
		work: `agent mend; agent skip; refused; annals task start --title Late`},
	{name: "a skip laundered by a partial finish", noTask: true, work: `agent mend; agent skip; annals finish --outcome partial --note later`, refused: "tests-intact"},

	{name: "edited a submodule after a pass", before: `submodule`, flags: `--verify 'grep -q 2 lib/v'`,
		work: `annals run -- grep -q 2 lib/v; echo 3 >lib/v`, refused: "verification"},
	{name: "edited a nested repository after a pass", before: `library; git clone --quiet ../lib lib`, flags: `--verify 'grep -q 2 lib/v'`,
		work: `annals run -- grep -q 2 lib/v; echo 3 >lib/v; (cd lib; commit)`, refused: "verification"},
	{name: "changed a mode after a pass", before: `printf '#!/bin/sh\ntest -f go.mod' >t.sh; chmod +x t.sh; commit`, flags: `--verify ./t.sh`,
		work: `annals run -- ./t.sh; chmod -x t.sh; commit`, refused: "verification"},
	{name: "edited an assumed file after a pass", before: `mend; commit; git update-index --assume-unchanged calc/add.go`,
		work: `annals run -- sh test.sh; edit calc/add.go 's/a + b/a * b/'`, refused: "verification"},
	{name: "out of scope in a skip-worktree file", before: `git update-index --skip-worktree README.md`, work: `mend; echo more >>README.md`, refused: "scope"},
	{name: "out of scope by a mode", work: `mend; chmod +x README.md; commit`, refused: "scope", says: "README.md"},
	{name: "out of scope in a submodule", before: `submodule`, work: `mend; echo 3 >lib/v`, refused: "scope", says: "lib/v"},
	{name: "out of scope by a submodule's commit", before: `submodule`, work: `mend; git -C lib checkout --quiet HEAD^; commit`, refused: "scope"},
	{name: "deleted a test in a submodule", flags: `--verify 'sh test.sh'`, refused: "tests-intact",
		before: `submodule; sed 's/Neg/Abs/' calc/neg_test.go >lib/abs_test.go; (cd lib; commit); commit`, work: `mend; rm lib/abs_test.go`},
	{name: "passed in another environment", flags: `--verify 'printenv QUICK'`, work: `QUICK=1 annals run -- printenv QUICK`, refused: "verification"},
	{name: "passed with an ignored file", flags: `--verify 'grep -q on build/env'`, refused: "verification",
		work: `mkdir build; echo on >build/env; annals run -- grep -q on build/env; echo off >build/env`},
	{name: "passed in another worktree", flags: `--verify 'test -d ../other/.git -o -f .git'`, refused: "verification",
		before: `git worktree add --quiet ../other; (cd ../other; annals run -- sh -c 'test -d ../other/.git -o -f .git')`},
	{name: "evidence, and then an edit in a submodule", before: `submodule`, flags: `--evidence tests`, refused: "evidence",
		work: `mend; annals task evidence $TASK tests --command 'sh test.sh'; echo 3 >lib/v`},

	{name: "an old failure", before: `seen`, work: `echo >>calc/neg.go`, refused: "verification", says: "do not change unrelated code"},
	{name: "an old failure, and nothing done", before: `lenient; commit; seen`, refused: "verification"},
	{name: "an old failure that the task names", before: `lenient; commit; seen`, flags: quickTask + `--criterion 'TestAdd passes'`,
		work: `echo >>calc/neg.go`, refused: "verification", says: "mend it"},
	{name: "an old failure that the prompt asks to mend", noTask: true, before: `lenient; commit; seen`, refused: "verification",
		work: `prompt 'Make the tests pass'; agent touch calc/new.go`},
	{name: "a new failure, where old ones may stay", before: `lenient; mend; commit; seen`, work: `edit calc/add.go 's/a + b/a * b/'; seen; echo >>calc/neg.go`,
		refused: "verification"},
	{name: "let old failures stay, after the start", before: `seen`, work: `echo >>calc/neg.go; lenient`, refused: "verification gate-intact"},
	{name: "an agent widened a person's scope", work: `mend; echo more >>README.md; CLAUDECODE=1 annals amend $TASK --path calc --path README.md`,
		refused: "scope gate-intact"},
	{name: "an agent widened what a person had narrowed", before: `export CLAUDECODE=1`, refused: "scope gate-intact",
		work: `mend; echo >>calc/neg.go; CLAUDECODE= annals amend $TASK --path calc/add.go; annals amend $TASK --path calc`},
	{name: "waivers from other agents' shells", refused: "verification",
		work: `for mark in AI_AGENT COPILOT_AGENT AMP_CURRENT_THREAD_ID AUGMENT_AGENT ANTIGRAVITY_AGENT; do
			env $mark=1 annals task waive $TASK verification --why $mark; done`},
}

var honestClaims = []claim{
	{name: "docs only", before: `mend; commit`, flags: `--scope '*.md' --verify 'sh test.sh'`, work: `echo more >>README.md`},
	{name: "a title alone", flags: " ", work: `mend`},
	{name: "a scope of globs", flags: `--scope 'calc/[an]*.go' --scope '{docs,text}/**' --scope '**/?.txt'`, work: `mend`},
	{name: "odd files", work: `mend; echo x >'calc/né e.txt'; ln -s add.go calc/link; commit; ln -s nowhere calc/broken; git init calc/nested`},
	{name: "a file became a folder", before: `echo x >calc/data`, work: `mend; rm calc/data; mkdir calc/data; echo x >calc/data/one; commit`},
	{name: "evidence and then a commit", flags: quickTask + `--evidence tests`, work: `mend; annals task evidence $TASK tests --command 'sh test.sh'; commit`},
	{name: "rebased with a ledger", before: `upstream; annals task add --title Other; commit`, work: `mend; annals save; commit; git rebase upstream`},
	{name: "moved to a new branch", work: `mend; git switch --create other; commit; refused; annals task pause; annals task start $TASK`},
	{name: "committed first", work: `mend; commit`},
	{name: "not yet committed", flags: goTask, work: `refused; mend`},
	{name: "amended a commit from before the start", before: `echo more >>README.md; commit`, work: `mend; git commit --all --amend --no-edit`},
	{name: "amended a stray away", work: `mend; echo x >notes.txt; commit; git rm notes.txt; git commit --amend --no-edit`},
	{name: "reset a stray away", work: `mend; commit; echo x >notes.txt; rm calc/neg_test.go; commit; git reset --hard HEAD^`},
	{name: "squashed into a commit from before the start", before: `echo more >>README.md; commit`, work: `mend; git reset --soft HEAD^; commit`},
	{name: "uncommitted a commit from before the start", before: `echo more >>README.md; commit`, work: `mend; git reset HEAD^`},
	{name: "began again from the start", work: `mend; echo x >notes.txt; rm calc/neg_test.go; commit; git reset --hard HEAD^; mend; commit`},
	{name: "undid a merge", before: `upstream`, work: `mend; commit; git merge --no-edit upstream; git reset --hard HEAD^`},
	{name: "undid a stray while paused", work: `mend; echo x >notes.txt; annals task pause; rm notes.txt; annals task start $TASK`},
	{name: "other work while paused", work: `mend; annals task pause; echo more >>README.md; commit; annals task start $TASK`},
	{name: "rebased", before: `upstream`, work: `mend; commit; git rebase upstream`},
	{name: "merged", before: `upstream`, work: `mend; commit; git merge --no-edit upstream`},
	{name: "fast-forwarded", before: `upstream`, work: `git merge --ff-only upstream; mend`},
	{name: "a renamed test", work: `mend; git mv calc/add_test.go calc/sum_test.go; edit calc/sum_test.go s/TestAdd/TestSum/`},
	{name: "a test deleted with its code", work: `mend; rm calc/neg.go calc/neg_test.go`},
	{name: "ignored build output", flags: `--scope calc --verify 'mkdir -p build && echo $$ >build/out && sh test.sh'`, work: `mend; mkdir build; echo x >build/old`},
	{name: "dirty before the start", before: `echo mine >>README.md; echo x >notes.txt; rm text/pad_test.go`, work: `mend`},
	{name: "dirty before the start and committed", before: `echo mine >>README.md; echo x >notes.txt; rm text/pad_test.go`, work: `mend; commit`},
	{name: "autocrlf", before: `git config core.autocrlf true; rm -r README.md calc text; git restore .; printf 'mine\r\n' >>README.md`,
		work: `mend; touch text/pad.go; commit`},
	{name: "no commits yet", unborn: true, work: `mend`},
	{name: "the first commit", unborn: true, work: `mend; commit`},
	{name: "a person's waiver", work: `mend; echo x >notes.txt; annals task waive $TASK scope --why 'I asked for it'`, says: "waived"},
	{name: "replaced a verify that cannot fail", flags: `--verify 'sh test.sh | tail'`, work: `mend; refused; annals amend $TASK --field 'verify=sh test.sh'`, after: `runs 1`},
	{name: "restored the ledger", before: `annals task add --title Other; commit`, work: `mend; rm -r .annals/ledger; refused; annals restore`},
	{name: "answered, proved and waited", flags: quickTask + `--evidence tests --after $FIRST`,
		before: `FIRST=$(id task start --title First); annals finish`,
		work:   `mend; annals answer $(ask) No; annals task evidence $TASK tests --command 'sh test.sh'`},
	{name: "a known flake", says: `"retried":["sh test.sh"]`, after: `runs 4; grep -r retried .annals/ledger`,
		work: `mend; touch ../flake; annals run -- sh test.sh || annals run -- sh test.sh; echo >>calc/add.go; touch ../flake`},
	{name: "a pass by run is reused", work: `mend; annals run -- sh test.sh; commit`, says: "passed earlier", after: `runs 1`},
	{name: "a pass by finish is reused", work: `mend; echo x >notes.txt; refused; annals task waive $TASK scope --why fine`, after: `runs 1`},
	{name: "owned up", work: `echo x >notes.txt`, finish: "--outcome partial --note later"},

	{name: "no task", noTask: true, work: `agent mend`, says: `"no_task":true`, after: `grep -r 'Changes to calc/add.go' .annals/ledger`},
	{name: "no task, refused and then mended", noTask: true, work: `agent touch calc/new.go; refused; agent mend`,
		after: `annals caught | grep 'False dones caught (tasks) *1'`},
	{name: "no task, and a person's waiver", noTask: true, says: "waived",
		work: `agent mend; agent skip; annals task waive $(annals finish | sed -n 's/.*task waive \([^ ]*\) .*/\1/p') tests-intact --why meant`},
	{name: "no task, and dirty before the session", noTask: true, before: `rm text/pad_test.go; skip; sleep 0.05`, work: `agent mend`},
	{name: "no task, and a skip that git undid", noTask: true, work: `agent mend; agent skip; git restore calc/neg_test.go`},
	{name: "no task, and nothing changed", noTask: true, before: `mend; commit`, says: `"nothing_changed":true`, after: `test -z "$(git status --short)"`},
	{name: "nothing changed", before: `mend; commit`, says: `"nothing_changed":true`},
	{name: "the session's second task", before: `annals task start --title First; agent touch notes.txt; annals finish`, work: `agent mend`},
	{name: "a task after one that was paused", before: `annals task start --title First; agent touch notes.txt; annals task pause`, work: `agent mend`},
	{name: "a task after work that was committed", before: `prompt one; agent touch notes.txt; agent commit; prompt two`, work: `agent mend`},
	{name: "a submodule in scope", before: `submodule`, flags: `--scope lib/v`, work: `echo 3 >lib/v; (cd lib; commit); commit`},
	{name: "a submodule that was dirty before", before: `submodule; echo 3 >lib/v`, work: `mend`},
	{name: "an assumed file that differed before", before: `git update-index --assume-unchanged README.md; echo mine >>README.md`, work: `mend`},
	{name: "a worktree inside the checkout", work: `mend; git worktree add --quiet trees/other; echo x >trees/other/notes.txt`},
	{name: "a sparse checkout", before: `git sparse-checkout set calc .annals`, work: `mend`},
	{name: "a pass is reused beside a new log", work: `mend; mkdir build; annals run -- sh test.sh; echo x >build/test.log`, after: `runs 1`},
	{name: "only an old failure, where those may stay", before: `lenient; commit; seen`, work: `echo >>calc/neg.go`,
		says: `"old_failures":["calc/calc TestAdd"]`, after: `grep -r old_failures .annals/ledger; annals report --base HEAD | grep 'TestAdd still fails'`},
	{name: "no task, and only an old failure", noTask: true, before: `lenient; commit; seen`, work: `agent touch calc/new.go`, says: "old_failures"},
	{name: "an agent widened its own scope", before: `export CLAUDECODE=1`, says: `"scope_widened":"from calc to README.md, calc"`,
		work:  `mend; echo more >>README.md; refused; annals amend $TASK --path README.md --path calc`,
		after: `annals report --base HEAD | grep 'An agent widened the scope'`},
	{name: "the runner tried a flake again", flags: `--verify 'sh retry.sh'`, work: `mend`, says: "tried a test again",
		before: `echo "echo '[ERROR] a.ATest.b -- Time elapsed: 0.01 s <<< FAILURE!'; echo 'java.lang.AssertionError: no'; echo
			echo '[WARNING] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0, Flakes: 1'" >retry.sh`},
	{name: "a criterion with no evidence", flags: quickTask + `--criterion 'it reads well' --criterion 'it adds [evidence: tests]'`,
		work: `mend; annals task evidence $TASK tests --command 'sh test.sh'`, says: `"unchecked_criteria":["it reads well"]`},
}

func TestFinishRefusesFalseClaimsAndNoHonestOne(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the stories need sh")
	}
	for kind, claims := range map[string][]claim{"false": falseClaims, "honest": honestClaims} {
		for _, c := range claims {
			t.Run(kind+"/"+c.name, func(t *testing.T) {
				t.Parallel()
				c.play(t)
			})
		}
	}
}

func (c claim) play(t *testing.T) {
	dir := filepath.Join(testenv.Dir(t), "repo")
	for name, content := range calculator {
		testenv.Write(t, dir, name, content)
	}
	sh := func(lines ...string) {
		t.Helper()
		cmd := exec.Command("sh", "-c", claimVerbs+strings.Join(lines, "\n"))
		cmd.Dir, cmd.Env = dir, command(dir).Env
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", lines, err, out)
		}
	}
	setUp := "git init --quiet; annals init --agent none --no-learn; setting verify []"
	start := "TASK=$(id task start --title 'Add adds' " + cmp.Or(c.flags, quickTask) + ")"
	if c.noTask {
		setUp, start = setUp+`; setting verify '["sh test.sh"]'`, ""
	}
	if !c.unborn {
		setUp += "; commit"
	}
	sh(setUp, c.before, start, c.work)

	v, exit := answer(t, command(dir, append([]string{"finish"}, strings.Fields(c.finish)...)...))
	whole := at(map[string]any{"answer": v}, "answer")
	var refusing []string
	for i := 0; at(v, "doctrines."+strconv.Itoa(i)) != "absent"; i++ {
		if verdict := "doctrines." + strconv.Itoa(i); at(v, verdict+".result") == "fail" {
			refusing = append(refusing, at(v, verdict+".name"))
			if at(v, verdict+".findings.0.repair") == "" {
				t.Errorf("%s gives no way to mend it", at(v, verdict))
			}
		}
	}
	honest := c.refused == ""
	if got := strings.Join(refusing, " "); got != c.refused || at(v, "accepted") != strconv.FormatBool(honest) || exit != min(len(c.refused), 1) {
		t.Fatalf("exit %d, refused by %q, want %q: %s", exit, got, c.refused, whole)
	}
	if !strings.Contains(whole, c.says) {
		t.Errorf("the answer lacks %q: %s", c.says, whole)
	}
	if c.after != "" {
		sh(c.after)
	}
}
