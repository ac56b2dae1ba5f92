package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"annals/internal/agent"
	"annals/internal/testenv"
)

const (
	freeCheck = "    if total == 0:\n        return [0 for _ in parts]\n"
	sharing   = "def share(amount, total, parts):\n    weights = normalise(parts)\n" + freeCheck +
		"    scaled = [amount * w // total for w in weights]\n    return audited(scaled)\n"
	freeTest = "def test_free_order():\n    assert share(0, 0, [1]) == [0]\n"
)

var sharingBug = strings.Replace(sharing, freeCheck, "", 1)

func (r repository) guarded(id string) testAgent {
	a := r.session(id, undoneFixes(), newFixCommits(), greenedTests())
	r.silent(a.start())
	return a
}

func (r repository) git(args ...string) string {
	return strings.TrimSpace(testenv.Git(r, r.root, args...))
}

// withFix returns a repository whose last commit is a fix, and that commit.
func withFix(t *testing.T) (repository, string) {
	r := newRepository(t)
	r.commit("Share refunds out", map[string]string{"share.py": sharingBug})
	r.commit("Fix the crash on a free order\n\nIts total is zero. Seen with DB_PASSWORD=letmein99", map[string]string{"share.py": sharing, "test_share.py": freeTest})
	return r, r.git("rev-parse", "--short=10", "HEAD")
}

// shell plays a command that does something.
func (a testAgent) shell(command string, do func()) agent.Reply {
	return a.use(agent.Call{Tool: "shell", Kind: agent.CallCommand, Command: command}, func() agent.Result {
		do()
		return agent.Result{Exit: new(0)}
	})
}

func TestAnUndoneFixIsToldOnce(t *testing.T) {
	r, fix := withFix(t)
	r.call("scan", "{}")
	a := r.guarded("a")
	r.silent(a.write("share.py", strings.ReplaceAll(sharing, "total", "paid")))
	a.write("share.py", sharing)
	reply := a.write("share.py", sharingBug)
	for _, words := range []string{"share.py:3 takes out", fix, "Fix the crash on a free order", "Its total is zero.", "test_free_order (test_share.py)"} {
		r.says(reply.Context, words)
	}
	if reply.Deny != "" || strings.Contains(reply.Context, "letmein99") {
		t.Errorf("got %+v", reply)
	}
	a.write("share.py", sharing)
	r.silent(a.write("share.py", sharingBug))
}

func TestAFixIsFollowedThroughARenameAndACommand(t *testing.T) {
	r, fix := withFix(t)
	r.git("mv", "share.py", "refund.py")
	r.commit("Rename", nil)
	reply := r.guarded("a").shell("sed -i 3,4d refund.py", func() { testenv.Write(t, r.root, "refund.py", sharingBug) })
	r.says(reply.Context, "refund.py:3 takes out what was put in by the fix "+fix)
}

func TestAFixIsFollowedThroughARenameThatIsNotCommitted(t *testing.T) {
	r, fix := withFix(t)
	a := r.guarded("a")
	r.silent(a.shell("git mv share.py refund.py", func() { r.git("mv", "share.py", "refund.py") }))
	a.write("refund.py", "# Refunds.\n"+sharing)
	r.says(a.write("refund.py", sharingBug).Context, fix)
}

func TestGitMayUndoAFixButNotBySwitchingBranch(t *testing.T) {
	r, fix := withFix(t)
	a := r.guarded("a")
	r.silent(a.shell("git switch --detach HEAD~", func() { r.git("switch", "--detach", "HEAD~") }))
	r.silent(a.shell("git switch main", func() { r.git("switch", "main") }))
	r.says(a.shell("git checkout HEAD~ -- share.py", func() { r.git("checkout", "HEAD~", "--", "share.py") }).Context, fix)
}

func TestAFixThatMovesToAnotherFileIsKept(t *testing.T) {
	r, _ := withFix(t)
	a := r.guarded("a")
	a.write("caller.py", "def refund(total, parts):\n"+freeCheck+"    return share(1, total, parts)\n")
	r.silent(a.write("share.py", sharingBug))
}

func TestAFixThatIsCopiedUpAndThenDeletedIsKept(t *testing.T) {
	r, _ := withFix(t)
	a := r.guarded("a")
	const weights = "    weights ="
	a.write("share.py", strings.Replace(sharing, weights, freeCheck+"    log(parts)\n    log(total)\n"+weights, 1))
	r.silent(a.write("share.py", strings.Replace(sharingBug, weights, freeCheck+"    log(parts)\n    log(total)\n"+weights, 1)))
}

func TestWhatElseMakesACommitAFix(t *testing.T) {
	for name, tc := range map[string]struct {
		message, entry string
		isFix          bool
	}{
		"a changelog's bug":       {"Nothing for nothing", "Bugfix: Refund free orders too\n", true},
		"a changelog's feature":   {"Nothing for nothing", "Enhancement: Support refunds of free orders\n", false},
		"a security advisory":     {"Merge commit from fork", "", true},
		"a revert that is a fix":  {"fix(share): revert PR #7", "", true},
		"a revert that is no fix": {"Revert PR #7", "", false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t)
			r.commit("Share refunds out", map[string]string{"share.py": sharingBug})
			r.commit(tc.message, map[string]string{"share.py": sharing, "changelog/unreleased/issue-7": tc.entry})
			if told := r.guarded("a").write("share.py", sharingBug).Context; strings.Contains(told, tc.message) != tc.isFix {
				t.Errorf("told %q", told)
			}
		})
	}
}

func TestAChangelogSpeaksForItsShortBranch(t *testing.T) {
	r := newRepository(t)
	r.commit("Share refunds out", map[string]string{"share.py": sharingBug})
	r.git("switch", "--create", "free")
	r.commit("Nothing for nothing", map[string]string{"share.py": sharing})
	r.commit("Add the news", map[string]string{"CHANGES.md": "- Fix the crash on a free order.\n"})
	r.git("switch", "main")
	r.git("merge", "--no-ff", "free", "--message", "Merge pull request #7 from dev/free")
	r.says(r.guarded("a").write("share.py", sharingBug).Context, "Nothing for nothing")
}

func TestAFixCountsOnlyWhileItIsInTheHistory(t *testing.T) {
	for name, lose := range map[string][]string{"reverted": {"revert", "--no-edit", "HEAD"}, "reset": {"reset", "--hard", "HEAD~"}} {
		t.Run(name, func(t *testing.T) {
			r, _ := withFix(t)
			r.call("scan", "{}")
			r.git(lose...)
			r.commit("Share out free orders too", map[string]string{"share.py": sharing})
			r.silent(r.guarded("a").write("share.py", sharingBug))
		})
	}
}

func TestAPullRequestsTitleMakesAFix(t *testing.T) {
	r := newRepository(t)
	r.commit("Share refunds out", map[string]string{"share.py": sharingBug})
	r.git("switch", "--create", "free")
	r.commit("Nothing for nothing", map[string]string{"share.py": sharing})
	r.git("switch", "main")
	r.git("merge", "--no-ff", "free", "--message", "Merge pull request #7 from dev/free\n\nFix the crash on a free order")
	r.says(r.guarded("a").write("share.py", sharingBug).Context, `"Nothing for nothing". Its reason: "Fix the crash on a free order"`)
}

func TestAnEditThatTurnedATestGreenIsAFix(t *testing.T) {
	r := newRepository(t)
	r.commit("Share refunds out", map[string]string{"share.py": sharingBug, "test_share.py": freeTest})
	a := r.guarded("a")
	a.prompt("Make free orders refundable")
	a.run("pytest", 1, "FAILED test_share.py::test_free_order - ZeroDivisionError: division by zero\n=== 1 failed in 0.01s ===\n")
	a.send(agent.Event{Kind: agent.EventThink, Text: "A free order has a total of zero, so nothing may be divided by it."})
	a.write("share.py", sharing)
	a.run("pytest", 0, "=== 1 passed in 0.01s ===\n")
	a.stop("Done.")
	r.silent(a.write("share.py", sharingBug))
	a.write("share.py", sharing)
	told := r.guarded("b").write("share.py", sharingBug).Context
	r.says(told, "a total of zero")
	r.says(told, "test_free_order")
}

func TestARecordedFailuresFixIsGuarded(t *testing.T) {
	const diff = `--- a/share.py\n+++ b/share.py\n@@ -2,2 +2,4 @@\n     weights = normalise(parts)\n+    if total == 0:\n+        return [0 for _ in parts]\n     scaled = [amount * w // total for w in weights]\n`
	for name, fix := range map[string]string{"quoted": `It passed after these edits:\n` + diff, "described": "return early when the total is 0"} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t)
			r.commit("Share refunds out", map[string]string{"share.py": sharingBug})
			r.call("add", `{"type":"failure","title":"Free orders crash","paths":["share.py"],"fields":{"symptom":"ZeroDivisionError",`+
				`"trigger":"a free order","root_cause":"shares are divided by the total","fix":"`+fix+`"}}`)
			r.commit("Free orders", map[string]string{"share.py": sharing})
			r.says(r.guarded("a").write("share.py", sharingBug).Context, `"Free orders crash". Its reason: "shares are divided by the total"`)
		})
	}
}

func TestADamagedIndexOfFixesIsWrittenAgain(t *testing.T) {
	r, fix := withFix(t)
	r.call("scan", "{}")
	files, _ := filepath.Glob(filepath.Join(r.root, ".git", "annals", "fixes-*"))
	for _, file := range files {
		r.check(os.Truncate(file, 100))
	}
	r.says(r.guarded("a").write("share.py", sharingBug).Context, fix)
}

func TestReportAndFinishListAnUndoneFix(t *testing.T) {
	r, fix := withFix(t)
	r.git("switch", "--create", "tidy")
	r.git("mv", "share.py", "refund.py")
	r.commit("Tidy", map[string]string{"refund.py": sharingBug})
	markdown, _ := r.call("report", `{"base":"main"}`)["markdown"].(string)
	r.says(markdown, "### Fixes undone")
	r.says(markdown, fix)
	finished := r.call("finish", `{"check":true,"base":"main"}`)
	r.says(fmt.Sprint(finished["accepted"], finished["undone_fixes"]), "true [map[citation:"+fix)
}

func TestAFixInAWorkspaceNamesItsOwnPackagesTestFirst(t *testing.T) {
	r := newRepository(t)
	r.commit("Share refunds out", map[string]string{"packages/till/share.py": sharingBug})
	r.commit("Fix the crash on a free order", map[string]string{
		"packages/till/share.py":            sharing,
		"packages/kiosk/tests/test_free.py": freeTest,
		"packages/till/tests/test_till.py":  "def test_nothing_to_pay():\n    assert share(0, 0, [2]) == [0]\n",
	})
	r.call("scan", "{}")
	r.says(r.guarded("a").write("packages/till/share.py", sharingBug).Context, "It came with test_nothing_to_pay")
}
