package shell

import (
	"strings"

	"annals/internal/text"
)

// gitEffect returns what git does with these arguments.
func gitEffect(a arguments) Effect {
	var e Effect
	configured := false
	for len(a) > 1 && a[0].isFlag() {
		switch option := a[0].text; {
		case option == "-C":
			if a[1].kind == literal {
				e.Dir = join(e.Dir, a[1].path())
			}
			a = a[1:]
		case text.Among(option, "-c --git-dir --work-tree --namespace"):
			cosmetic := strings.HasPrefix(a[1].text, "color.") || a[1].text == "core.pager=cat"
			configured = configured || !cosmetic
			a = a[1:]
		case !text.Among(option, "--no-pager -P --no-optional-locks --literal-pathspecs"):
			configured = true
		}
		a = a[1:]
	}
	if len(a) == 0 {
		return e
	}
	verb, a := a[0].text, a[1:]
	looks := gitLooks(verb, a)
	e.ReadOnly = looks && !configured && a.lack("--output --ext-diff -O --open-files-in-pager")
	e.Brings = !looks && text.Among(verb, "pull merge checkout switch restore reset rebase stash cherry-pick revert am worktree clean "+
		"clone submodule bisect sparse-checkout read-tree checkout-index")
	writesReport := looks && a.known() && !a.lack("--output")
	writesItself := writesReport || text.Among(verb, "apply mv rm merge-file format-patch")
	rebaseRuns := verb == "rebase" && a.known() && !a.lack("-x --exec")
	runsCommands := rebaseRuns || text.Among(verb+"-"+a.at(0), "bisect-run submodule-foreach")
	e.OnlyGit = !writesItself && !runsCommands
	return e
}

// gitLooks reports whether a git command is one that only reports.
func gitLooks(verb string, a arguments) bool {
	switch verb {
	case "branch", "tag":
		return len(a.operands("--contains --merged --no-merged --points-at")) == 0 || a.index("-l --list") >= 0
	case "remote":
		return len(a.operands("")) == 0 || text.Among(a.at(0), "show get-url")
	case "config":
		return a.index("--get --get-all --get-regexp --list -l") >= 0 || text.Among(a.at(0), "get list")
	case "stash", "worktree", "submodule":
		return text.Among(a.at(0), "list show status")
	case "reflog":
		return !text.Among(a.at(0), "expire delete drop")
	}
	return text.Among(verb, "status log diff show blame grep shortlog describe rev-parse rev-list ls-files ls-tree ls-remote cat-file "+
		"merge-base show-ref for-each-ref name-rev check-ignore diff-tree range-diff count-objects version --version")
}

// ghEffect returns what GitHub's command does with these arguments.
func ghEffect(a arguments) Effect {
	return Effect{
		ReadOnly: text.Among(a.at(0), "pr issue run repo release workflow auth") && text.Among(a.at(1), "view list status diff checks"),
		// A merge that deletes its branch also checks out and pulls the base.
		Brings:  a.at(0) == "co" || text.Among(a.at(0)+"-"+a.at(1), "pr-checkout pr-merge repo-sync repo-clone"),
		OnlyGit: true,
	}
}
