package session

import (
	"bytes"
	"os"
	"testing"

	"annals/internal/agent"
)

func TestADamagedJournalSaysWhenItLosesAStep(t *testing.T) {
	garbleLast := func(journal []byte) []byte {
		return bytes.Replace(journal, []byte(`"third"`), []byte("\x00\x00\x00\x00\x00\x00\x00"), 1)
	}
	cutToFirst := func(journal []byte) []byte { return journal[:bytes.IndexByte(journal[1:], '\n')+1] }
	for name, c := range map[string]struct {
		damage    func([]byte) []byte
		allSealed bool
		lost      bool
	}{
		"whole":                 {damage: bytes.Clone},
		"garbled before a seal": {damage: garbleLast, lost: true},
		"garbled after a seal":  {damage: garbleLast, allSealed: true},
		"cut before a seal":     {damage: cutToFirst, lost: true},
		"cut after a seal":      {damage: cutToFirst, allSealed: true},
		"emptied before a seal": {damage: func([]byte) []byte { return nil }, lost: true},
	} {
		t.Run(name, func(t *testing.T) {
			g := newRig(t)
			g.prompt("s", "first")
			g.prompt("s", "second")
			g.check(g.SealAll(t.Context()))
			g.prompt("s", "third")
			if c.allSealed {
				g.check(g.SealAll(t.Context()))
			}
			journal, err := os.ReadFile(g.private("journal"))
			g.check(err)
			g.check(os.WriteFile(g.private("journal"), c.damage(journal), 0o600))
			g.prompt("s", "fourth")

			want := []string{"prompt", "prompt", "prompt", "prompt"}
			if c.lost {
				want = want[1:]
			}
			steps := g.expect(want...).Steps
			if last := steps[len(steps)-1].Text; last != "fourth" {
				t.Errorf("the step after the damage is %q", last)
			}
			if got := g.LostSteps(IDOf(agent.Claude, "s")); got != c.lost {
				t.Errorf("LostSteps = %v", got)
			}
		})
	}
}
