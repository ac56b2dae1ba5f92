package rule

import (
	"strings"
	"testing"
	"time"

	"annals/internal/store/item"
	"annals/internal/store/project"
	"annals/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	switch {
	case want == "" && err != nil:
		t.Errorf("got %v, want no error", err)
	case want != "" && (err == nil || !strings.Contains(err.Error(), want)):
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestARuleNeedsOneSoundMechanism(t *testing.T) {
	for _, c := range []struct {
		command, forbid string
		paths           []string
		want            string
	}{
		{command: "make check", paths: []string{"."}},
		{forbid: "push .*--force"},
		{want: "needs a mechanism"},
		{command: "make check", forbid: "x", want: "not both"},
		{command: "make check", want: "needs paths"},
		{forbid: "(", want: "no regular expression"},
		{forbid: "[redacted:key]", want: "holds a secret"},
	} {
		wantError(t, Check(item.Content{Paths: c.paths, Fields: map[string]string{FieldCommand: c.command, FieldForbid: c.forbid}}), c.want)
	}
}

func TestAPatternMatchesOnlyWhatWouldRun(t *testing.T) {
	for command, want := range map[string]bool{
		"git push --force":                       true,
		"make && git push origin --force":        true,
		"git push && rm --force x":               false,
		`git commit -m "never git push --force"`: false,
	} {
		if Forbids("git push .*--force", command) != want {
			t.Errorf("%s: forbidden is not %t", command, want)
		}
	}
}

func TestAnEditedMechanismIsNoLongerProven(t *testing.T) {
	proof := &Proof{Mechanism: mechanism(map[string]string{FieldForbid: "rm"})}
	for _, c := range []struct {
		forbid string
		steps  []item.Step
		want   string
	}{
		{"rm", nil, Unproven},
		{"rm", []item.Step{{Body: proof}}, Proven},
		{"rm -r", []item.Step{{Body: proof}}, Unproven},
		{"rm", []item.Step{{Body: proof}, {Body: &Retirement{Why: "moot"}}}, Retired},
		{"rm", []item.Step{{Body: &Retirement{Why: "moot"}}, {Body: proof}}, Proven},
	} {
		it := item.Item{Fields: map[string]string{FieldForbid: c.forbid}}
		fold(&it, c.steps)
		if it.Status != c.want {
			t.Errorf("%q after %d steps is %s, want %s", c.forbid, len(c.steps), it.Status, c.want)
		}
	}
}

func TestACheckMustFailOnTheBugAndPassNow(t *testing.T) {
	dir := testenv.Repo(t)
	testenv.Write(t, dir, project.ConfigFile, "")
	testenv.Write(t, dir, "fee.txt", "3\n")
	testenv.Commit(t, dir, "the bug")
	testenv.Write(t, dir, "fee.txt", "4\n")
	testenv.Write(t, dir, "new.txt", "4\n")
	testenv.Write(t, dir, "check.sh", "grep -q 4 fee.txt\n")
	testenv.Commit(t, dir, "the fix")
	p, err := project.Find(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	prove := func(command string) (Proof, error) {
		trial := Trial{FailsAt: "HEAD~", Limit: time.Minute, Progress: func(string) {}}
		return Prove(t.Context(), p.Repo, item.Item{Fields: map[string]string{FieldCommand: command}}, trial)
	}
	for command, want := range map[string]string{
		"true":              "cannot fail",
		"test -f fee.txt":   "would not have caught",
		"grep -q 4 new.txt": "only missing something",
		"grep -q 5 fee.txt": "does not pass",
	} {
		_, err := prove(command)
		wantError(t, err, want)
	}

	proof, err := prove("sh check.sh")
	if err != nil {
		t.Fatal(err)
	}
	proven := item.Item{Status: Proven, Detail: &Facts{Proof: &proof}}
	if AsItStands(p.Repo, proven).Status != Proven {
		t.Error("the rule lapsed with its script unchanged")
	}
	testenv.Write(t, dir, "check.sh", "exit 0\n")
	if AsItStands(p.Repo, proven).Status != Unproven {
		t.Error("the rule stands with its script changed")
	}
}
