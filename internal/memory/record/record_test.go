package record

import (
	"slices"
	"strings"
	"testing"

	"annals/internal/store/item"
)

// whole returns a record of a type with its required fields, and then the given names and values.
func whole(typ string, pairs ...string) item.Content {
	c := item.Content{Type: typ, Title: "a title", Fields: map[string]string{}}
	for _, name := range Required(typ) {
		c.Fields[name] = "current"
	}
	for pair := range slices.Chunk(pairs, 2) {
		c.Fields[pair[0]] = pair[1]
	}
	return c
}

func TestEachRequiredFieldIsRequired(t *testing.T) {
	for _, typ := range Types() {
		if faults := Faults(whole(typ)); len(faults) > 0 {
			t.Errorf("a whole %s: %q", typ, faults)
		}
		for _, name := range Required(typ) {
			c := whole(typ)
			delete(c.Fields, name)
			if faults := Faults(c); !slices.Equal(faults, []string{name + " is missing"}) {
				t.Errorf("a %s without %s: %q", typ, name, faults)
			}
		}
	}
}

func TestFaults(t *testing.T) {
	for _, c := range []struct {
		content item.Content
		want    string // in the one fault, or "" for none
	}{
		{whole(Drift, "why", item.Unknown), ""},
		{whole(Drift, "area", "weather", "anything", "else"), ""},
		{whole(Drift, "why", "it was not recorded at the time"), ""},
		{whole(Decision, "status", "done"), ""},
		{whole(Drift, "why", " \n"), "why is blank"},
		{whole(Drift, "why", "_not recorded_"), "why is the placeholder"},
		{whole(Drift, "impact", "Not recorded."), "impact is the placeholder"},
		{whole(Drift, "title", "x"), "title is not a field"},
		{whole(Drift, "", "x"), "has no name"},
		{whole(Drift, "why", strings.Repeat("x", MaxTextBytes)), "over the limit"},
		{whole(Requirement, "status", "Current"), "is not one of missing"},
		{whole(Requirement, "status", item.Unknown), "is not one of missing"},
		{whole("note"), "is not one of failure"},
	} {
		faults := Faults(c.content)
		if len(faults) != min(len(c.want), 1) || !strings.Contains(strings.Join(faults, ""), c.want) {
			t.Errorf("got %q, want %q", faults, c.want)
		}
	}
}

func TestWorth(t *testing.T) {
	worth := func(pairs ...string) int {
		c := whole(Decision, pairs...)
		return Worth(item.Item{Type: c.Type, Title: c.Title, Fields: c.Fields})
	}
	plain := worth()
	for name, ascending := range map[string][]int{
		"priority":    {worth("priority", "low"), plain, worth("severity", "High"), worth("priority", "P0 - now")},
		"cost":        {plain, worth("cost", "45m"), worth("cost", "3 hours"), worth("cost", "2 days")},
		"stakes":      {plain, worth("why", "never again"), worth("why", "outage, data loss")},
		"explanation": {plain, worth("why", "one file is simpler to back up than a server that someone must keep running")},
	} {
		if !slices.IsSorted(ascending) || len(slices.Compact(slices.Clone(ascending))) != len(ascending) {
			t.Errorf("worth does not rise with %s: %v", name, ascending)
		}
	}
	for _, pair := range [][]string{{"priority", "normal"}, {"cost", "dear"}, {"why", strings.Repeat("padding ", 500)}, {"why", item.Unknown}} {
		if got := worth(pair...); got != plain {
			t.Errorf("%s=%.20s changes the worth from %d to %d", pair[0], pair[1], plain, got)
		}
	}
}
