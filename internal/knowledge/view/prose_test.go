package view

import (
	"strings"
	"testing"

	"annals/internal/knowledge/atom"
	"annals/internal/llm/llmtest"
	"annals/internal/store/event"
)

const (
	opening = "The locker must open within 3 seconds."
	naming  = "The kiosk must not show the recipient's name."
	printer = "The printer must give a receipt."
)

func lockers() View {
	missing := fact(atom.Requirement, "printer", "Lockers", "", printer)
	missing.Missing = true
	return Build(PRD, corpus(fact(atom.Requirement, "open", "Lockers", "", opening), fact(atom.Requirement, "name", "Lockers", "", naming), missing))
}

func TestProseMustBeBorneOut(t *testing.T) {
	for _, c := range []struct {
		name, said string
		cites      []int
		kept       bool
	}{
		{"reworded", "Within 3 seconds, the locker must open.", []int{1}, true},
		{"joined", "The locker must open within 3 seconds, and the kiosk must not show the recipient's name.", []int{1, 2}, true},
		{"uncited", opening, nil, false},
		{"citing what is not there", opening, []int{1, 9}, false},
		{"citing another", opening, []int{2}, false},
		{"another number", "The locker must open within 5 seconds.", []int{1}, false},
		{"denied", "The locker must not open within 3 seconds.", []int{1}, false},
		{"denial lost in joining", "The locker must open within 3 seconds, and the kiosk must show the recipient's name.", []int{1, 2}, false},
		{"denial added in joining", "The locker must not open within 3 seconds, and the kiosk must not show the recipient's name.", []int{1, 2}, false},
		{"embroidered", "The locker must open, delighting busy commuters across Europe thanks to patented magnetic hinges.", []int{1}, false},
		{"label lost", printer, []int{3}, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := lockers().Sections[0]
			model := llmtest.New(t, llmtest.JSON(map[string]any{"sentences": []any{map[string]any{"text": c.said, "statements": append([]int{}, c.cites...)}}}))
			w, err := Write(t.Context(), model.Client(t), s)
			if err != nil {
				t.Fatal(err)
			}
			s = s.InProse(w)
			cited := 0
			for _, st := range s.Statements {
				cited += len(st.Cites)
			}
			if s.Prose != c.kept || cited != 3 {
				t.Errorf("it gives %+v", s)
			}
		})
	}
}

func TestStoredProseIsValidatedAgain(t *testing.T) {
	v := lockers()
	v.Sections[0] = v.Sections[0].InProse(Written{Sentences: []Sentence{
		{Text: naming}, {Text: naming, Cites: []event.ItemID{"name", "dismissed"}},
		{Text: "Within 3 seconds, the locker must open.", Cites: []event.ItemID{"open"}},
	}})
	expectOutline(t, v, "# Lockers", "Within 3 seconds, the locker must open.", naming, "(not met yet) "+printer)
	if page := v.Markdown(""); !strings.Contains(page, "\n\nWithin 3") || !strings.Contains(page, "\n\n- "+naming) {
		t.Errorf("what is quoted does not stand apart from the prose:\n%s", page)
	}
}
