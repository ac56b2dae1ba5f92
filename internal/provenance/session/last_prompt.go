package session

import (
	"os"
	"path/filepath"
	"slices"

	"annals/internal/agent"
)

// LastPrompt returns the latest prompt that is recorded of an agent's session, or "". It takes no lock.
func (s *Store) LastPrompt(name agent.Name, agentSession string) string {
	j := journal(filepath.Join(s.journals(), string(IDOf(name, agentSession)), "journal"))
	lines, _ := j.lines() // a session that is new here has none
	f, err := os.Open(string(j))
	if err != nil {
		return ""
	}
	defer f.Close()
	for _, l := range slices.Backward(lines) {
		for _, step := range l.read(f) {
			if step.Kind == Prompt {
				return step.Text
			}
		}
	}
	return ""
}
