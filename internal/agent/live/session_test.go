package live

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"annals/internal/agent"
	"annals/internal/provenance/session"
)

// steps returns the steps of the only session, which must be the agent's, each as its kind and
// then its path or whether it passed.
func (s *stage) steps(name agent.Name) []string {
	s.t.Helper()
	var list struct{ Items []struct{ ID string } }
	if s.decode(&list, "session", "list"); len(list.Items) != 1 {
		s.t.Fatalf("want one session, got:\n%s", s.annals("", "session", "list"))
	}
	var shown session.Session
	if s.decode(&shown, "session", "show", list.Items[0].ID); shown.Agent != name {
		s.t.Errorf("the session is %s's, want %s's", shown.Agent, name)
	}
	var steps []string
	for _, step := range shown.InOrder() { // Copilot may write its transcript after the stop, so that a thought arrives late
		if step.Passed != nil {
			step.Path = fmt.Sprintf("passed=%t", *step.Passed)
		}
		steps = append(steps, strings.TrimSpace(string(step.Kind)+" "+step.Path))
	}
	return steps
}

// wantSteps checks the steps of the only session.
func (s *stage) wantSteps(when string, name agent.Name, want []string) {
	s.t.Helper()
	if got := s.steps(name); !slices.Equal(got, want) {
		s.t.Errorf("steps %s:\n got %q\nwant %q", when, got, want)
	}
}

// decode runs annals and reads its answer into v.
func (s *stage) decode(v any, args ...string) {
	s.t.Helper()
	out := s.annals("", append(args, "--json")...)
	if err := json.Unmarshal([]byte(out), v); err != nil {
		s.t.Fatalf("annals %s: %v\n%s", strings.Join(args, " "), err, out)
	}
}
