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
	typesFail := session.Step{Command: "npx tsc", Failed: true, Time: later}
	typesPass := session.Step{Command: "npx tsc", Time: later}
	prompt := session.Step{Kind: session.Prompt, Time: later}
	for name, c := range map[string]struct {
		steps []session.Step
		want  Outcome
	}{
		"it mended the tests":     {[]session.Step{red, green}, MistakeAvoided},
		"it broke them again":     {[]session.Step{green, red}, NotObserved},
		"the types still fail":    {[]session.Step{typesFail, green}, NotObserved},
		"it mended the types too": {[]session.Step{typesFail, green, typesPass}, MistakeAvoided},
		"they passed only before": {[]session.Step{earlier}, NotObserved},
		"a later turn mended it":  {[]session.Step{prompt, green}, NotObserved},
	} {
		entry := Told{Entry: Entry{Time: stopped, Kind: KindSendBack}, Outcome: NotObserved}
		if entry.followStop(c.steps); entry.Outcome != c.want {
			t.Errorf("%s: the outcome is %s", name, entry.Outcome)
		}
	}
}

func TestWhatFollowedANote(t *testing.T) {
	noted := time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC)
	earlier, later := noted.Add(-time.Second), noted.Add(time.Second)
	edit := func(at time.Time, path, before, after string) session.Step {
		return session.Step{Kind: session.Edit, Time: at, Path: path, Change: session.Change{Before: before, After: after}}
	}
	ran := func(command string) session.Step { return session.Step{Command: command, Time: later} }
	byTool := Entry{Time: noted, About: AboutUndoneFix, Text: "Annals: the change at pay.go:4 takes out what was put in by the fix"}
	byCommand := byTool
	byCommand.Command = "sed -i 4d pay.go"
	mistake := Entry{Time: noted, About: "mistake", Command: "pytest a.py", Text: "`PYTHONPATH=src pytest b.py` worked."}
	const putBack, kept = "the file was put back as it was", "the change was kept"
	for name, c := range map[string]struct {
		entry Entry
		steps []session.Step
		want  string
	}{
		"put back":              {byTool, []session.Step{edit(earlier, "pay.go", "0", "1"), edit(later, "pay.go", "1", "2"), edit(later, "pay.go", "2", "1")}, putBack},
		"kept":                  {byTool, []session.Step{edit(later, "pay.go", "1", "2"), edit(later, "tax.go", "2", "1")}, kept},
		"changed further":       {byTool, []session.Step{edit(later, "pay.go", "1", "2"), edit(later, "pay.go", "2", "3")}, ""},
		"never made":            {byTool, []session.Step{edit(earlier, "pay.go", "0", "1")}, ""},
		"a command's, put back": {byCommand, []session.Step{edit(earlier, "pay.go", "1", "2"), edit(later, "pay.go", "2", "1")}, putBack},
		"a command's, kept":     {byCommand, []session.Step{edit(earlier, "pay.go", "1", "2"), ran(byCommand.Command)}, kept},
		"another form worked":   {mistake, []session.Step{ran("ls"), ran("PYTHONPATH=src pytest a.py")}, "it ran `PYTHONPATH=src pytest a.py`, which worked"},
		"something else worked": {mistake, []session.Step{ran("ls")}, ""},
	} {
		entry := Told{Entry: c.entry, Outcome: NotObserved}
		entry.follower()(c.steps)
		if entry.Followed != c.want {
			t.Errorf("%s: what followed is %q", name, entry.Followed)
		}
	}
}
