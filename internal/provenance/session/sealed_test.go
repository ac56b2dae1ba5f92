package session

import (
	"fmt"
	"slices"
	"testing"

	"annals/internal/agent"
)

func TestSealedStepsAreReadFromTheJournalUnderTheirNumbers(t *testing.T) {
	g := newRig(t)
	id := IDOf(agent.Claude, "s")
	var got []string
	var at Position
	readOn := func() {
		var err error
		at, err = g.ReadSealed(id, at, func(s Step) { got = append(got, fmt.Sprint(s.Number, s.Text, s.Command)) })
		g.check(err)
	}
	late := func(words string, after int) {
		r := g.open("s")
		g.check(r.add(t.Context(), lineHead{after: after}, Step{Kind: Think, Text: words}))
		g.check(r.Close())
	}
	g.prompt("s", "first")
	g.after(agent.Call{Kind: agent.CallCommand, Command: "make"})
	late("in time", 1)
	readOn()
	if len(got) > 0 {
		t.Errorf("steps were read before they were sealed: %q", got)
	}
	g.check(g.SealIfIdle(t.Context(), id))
	g.prompt("s", "second")
	late("too late", 1)
	g.check(g.SealPending(t.Context()))
	readOn()
	g.prompt("s", "third")
	g.check(g.SealPending(t.Context()))
	readOn()

	s, err := g.Load(t.Context(), "s")
	g.check(err)
	var want []string
	for _, step := range s.Steps {
		want = append(want, fmt.Sprint(step.Number, step.Text, step.Command))
	}
	if len(want) != 6 || !slices.Equal(got, want) {
		t.Errorf("the journal gives %q, and the commits %q", got, want)
	}
}

func TestOnlyARejectionIsKeptOfAReadsOutput(t *testing.T) {
	for _, c := range []struct{ command, output, want string }{
		{"git show --no-stat", "fatal: unrecognized argument: --no-stat\nmore", "fatal: unrecognized argument: --no-stat"},
		{"sed -n 1p a | cat -A", "cat: illegal option -- A\nusage: cat", "cat: illegal option -- A"},
		{"rg x | head", "zsh: command not found: rg", "zsh: command not found: rg"},
		{"cat .env absent", "PASSWORD=x\ncat: absent: No such file or directory", ""},
		{"grep -r flag secrets", "secrets/a: unknown flag --token=x", ""},
		{"cat log", "sh: make: not found", ""},
	} {
		if got := rejectionOf(c.command, c.output); got != c.want {
			t.Errorf("%s: kept %q, want %q", c.command, got, c.want)
		}
	}
}

func TestACommandsFolderIsRecorded(t *testing.T) {
	g := newRig(t)
	g.write("web/a", "")
	for _, command := range []string{"make", "cd web && make", "cd " + t.TempDir() + " && make"} {
		g.after(agent.Call{Kind: agent.CallCommand, Command: command})
	}
	s := g.expect("command", "command", "command")
	if got := []string{s.Steps[0].Dir, s.Steps[1].Dir, s.Steps[2].Dir}; !slices.Equal(got, []string{"", "web", Elsewhere}) {
		t.Errorf("the folders are %q", got)
	}
}
