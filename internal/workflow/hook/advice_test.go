package hook

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"annals/internal/agent"
	"annals/internal/store/event"
	"annals/internal/workflow/route"
	"annals/internal/workflow/told"
)

// saying returns an adviser that gives the same advice at every event.
func saying(given ...advice) adviser {
	return adviser{name: "test", due: always, advise: func(context.Context, *moment) ([]advice, error) { return given, nil }}
}

func TestAFactIsToldOnceInEachModelContext(t *testing.T) {
	r := newRepository(t)
	a := r.session("s", saying(note("first\n", "fact")...), saying(note("twin\n", "fact")...))
	if got := a.prompt("one").Context; got != "first" {
		t.Errorf("told %q", got)
	}
	r.silent(a.prompt("two"))
	r.says(a.within("child").read("price.py").Context, "first")
	r.silent(a.within("child").read("price.py"))
	r.silent(a.compact())
	r.says(a.prompt("three").Context, "first")
}

func TestTheLowestRankIsCutFirstAndAtALine(t *testing.T) {
	r := newRepository(t)
	long := strings.Repeat("ten bytes\n", maxContext/10-1)
	got := r.session("s", saying(note(long)...), saying(note("fits\ndoes not fit\n")...)).prompt("go").Context
	if got != long+"fits" {
		t.Errorf("it ends in %q", got[len(got)-30:])
	}
}

func TestAdviceThatDidNotFitIsToldLater(t *testing.T) {
	r := newRepository(t)
	a := r.session("s", saying(note(strings.Repeat("ten bytes\n", maxContext/10), "long")...), saying(note("late\n", "late")...))
	a.prompt("one")
	r.says(a.prompt("two").Context, "late")
}

func TestAnAdviserThatFailsSilencesNoOther(t *testing.T) {
	r := newRepository(t)
	broken := adviser{due: always, advise: func(context.Context, *moment) ([]advice, error) { return nil, errors.New("broken") }}
	e := agent.Event{Kind: agent.EventPrompt, Agent: agent.Generic, Session: "s", Text: "go", CanTell: true}
	reply, err := handle(t.Context(), []adviser{broken, saying(note("heard")...)}, route.Existing(t.Context(), r.root), e, nil)
	if reply.Context != "heard" || err == nil {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestTheLogSaysWhatFollowed(t *testing.T) {
	const item = "0123456789abcdef"
	r := newRepository(t)
	at := func(kind agent.EventKind, command string, given advice) adviser {
		a := saying(given)
		a.due = func(_ context.Context, m *moment) bool { return m.Kind == kind && m.Call.Command == command }
		return a
	}
	refuse := at(agent.EventPreTool, "make wrong", advice{kind: kindRefusal, text: "not that", facts: []string{"refused"}})
	hint := at(agent.EventPostTool, "make check", advice{kind: kindNote, text: "try this", facts: []string{"hint"}})
	quote := at(agent.EventPostTool, "make lint", advice{kind: kindNote, text: "a rule", facts: []string{"rule"}, items: []event.ItemID{item}})
	watch := adviser{due: func(_ context.Context, m *moment) bool {
		if m.Kind == agent.EventStop {
			m.observe(item, told.MistakeMade, "it broke the rule")
		}
		return false
	}}
	for id, c := range map[string]struct {
		play func(testAgent)
		want string
	}{
		"heeded":   {func(a testAgent) { a.run("make wrong", 1, "no"); a.run("make right", 0, "") }, "mistake_avoided"},
		"insisted": {func(a testAgent) { a.run("make wrong", 1, "no"); a.run("make wrong", 1, "no") }, "mistake_made"},
		"mended":   {func(a testAgent) { a.run("make check", 1, "no"); a.run("make check", 0, "") }, "mistake_avoided"},
		"left":     {func(a testAgent) { a.run("make check", 1, "no") }, "not_observed"},
		"seen":     {func(a testAgent) { a.run("make lint", 0, ""); a.stop("Done.") }, "mistake_made"},
	} {
		a := r.session(id, refuse, hint, quote, watch)
		a.prompt("go")
		c.play(a)
		entries := r.call("told", `{"session":"`+id+`"}`)["items"].([]any)
		if len(entries) != 1 || entries[0].(map[string]any)["outcome"] != c.want {
			t.Errorf("%s: %v, want %s", id, entries, c.want)
		}
	}
	r.call("session.forget", `{"id":"left"}`)
	if left := r.call("told", `{}`)["total"]; left != 4.0 {
		t.Errorf("%v entries are left after one session was forgotten", left)
	}
}

func TestAPurgeReachesTheLog(t *testing.T) {
	r := newRepository(t)
	id := r.decide("price.py")
	r.session("s").read("price.py")
	r.says(fmt.Sprint(r.call("told", `{}`)), "whole cents")
	r.call("retract", `{"id":"`+id+`","why":"leaked","purge":true}`)
	if log := fmt.Sprint(r.call("told", `{}`)); strings.Contains(log, "whole cents") {
		t.Errorf("the log still has %s", log)
	}
}
