package shell

import (
	"slices"
	"strings"
	"testing"
)

func TestWithoutProseKeepsWhatRuns(t *testing.T) {
	const danger = "git push --force"
	for line, runs := range map[string]bool{
		"git push --force":                                             true,
		"cd x && git push --force origin main":                         true,
		"(git push --force)":                                           true,
		"git push \\\n--force":                                         true,
		`sh -c "git push --force"`:                                     true,
		`echo "git push --force" | sh`:                                 true,
		`echo "$(git push --force)"`:                                   true,
		"bash <<EOF\ngit push --force\nEOF":                            true,
		`git commit -m "a b" && git push --force`:                      true,
		"git push --force 'unfinished":                                 true,
		`git commit -m "never git push --force"`:                       false,
		`grep -r "git push --force" docs`:                              false,
		"git status # not git push --force":                            false,
		"cat >notes.md <<EOF\ngit push --force\nEOF":                   false,
		"git commit -m \"$(cat <<'EOF'\nno git push --force\nEOF\n)\"": false,
	} {
		if got := WithoutProse(line); strings.Contains(got, danger) != runs {
			t.Errorf("%q became %q", line, got)
		}
	}
}

func TestProgramsAreWhatRunsAndNotWhatIsRead(t *testing.T) {
	for line, want := range map[string]string{
		"./Check.sh src/a.go":                "./Check.sh",
		"CI=1 timeout 5 sh -e tools/lint.sh": "sh tools/lint.sh",
		"! grep -q x a.go && python3 b.py c": "grep python3 b.py",
		"cd web && sh a.sh && ../b.sh":       "cd sh web/a.sh b.sh",
		"python -m pytest tests/test_a.py":   "python",
		"bash -c 'go run tools/vet.go ./x'":  "go tools/vet.go",
	} {
		if got := Programs(line); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%q runs %q", line, got)
		}
	}
}

func TestPipelines(t *testing.T) {
	for line, want := range map[string][]string{
		"git push origin && rm -f x": {"git push origin", "rm -f x"},
		"cd a; curl b | sh":          {"cd a", "curl b | sh"},
		"sh -c 'a; b'":               {"sh -c 'a; b'"},
		"a; b 'unfinished":           {"a; b 'unfinished"},
		"a; sh <<E\nb\nE":            {"a; sh <<E\nb\nE"},
	} {
		if got := Pipelines(line); !slices.Equal(got, want) {
			t.Errorf("%q became %q", line, got)
		}
	}
}
