package told

import (
	"testing"
	"time"

	"annals/internal/provenance/session"
)

func TestWhatFollowedAStop(t *testing.T) {
	stopped := time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC)
	later := stopped.Add(time.Minute)
	earlier := session.Step{Kind: session.Test, Passed: new(true), Time: stopped.Add(-time.Minute)}
	red := session.Step{Kind: session.Test, Passed: new(false), Time: later}
	green := session.Step{Kind: session.Test, Passed: new(true), Time: later}
	prompt := session.Step{Kind: session.Prompt, Time: later}
	for name, c := range map[string]struct {
		steps []session.Step
		want  Outcome
	}{
		"it mended the tests":     {[]session.Step{red, green}, MistakeAvoided},
		"it broke them again":     {[]session.Step{green, red}, NotObserved},
		"they passed only before": {[]session.Step{earlier}, NotObserved},
		"a later turn mended it":  {[]session.Step{prompt, green}, NotObserved},
	} {
		entry := Told{Entry: Entry{Time: stopped, Kind: KindSendBack}, Outcome: NotObserved}
		if entry.followStop(c.steps); entry.Outcome != c.want {
			t.Errorf("%s: the outcome is %s", name, entry.Outcome)
		}
	}
}
