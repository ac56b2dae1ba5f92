package hook

import (
	"fmt"

	"annals/internal/agent"
	"annals/internal/hub"
	"annals/internal/store/proc"
	"annals/internal/store/project"
)

// SyncInBackground starts a sync and does not wait for it, if a session is starting or stopping and the user has asked for that.
func SyncInBackground(p *project.Project, e agent.Event) error {
	startsOrStops := e.Kind == agent.EventStart || e.Kind == agent.EventStop || e.Kind == agent.EventEnd
	if e.Subagent != "" || !startsOrStops {
		return nil
	}
	if s, _ := hub.ReadSettings(); !s.Background { // whatever else reads the settings reports a fault in them
		return nil
	}
	if p.Unshared() {
		return nil
	}
	if err := proc.Detach(p.Root, "sync", "--background"); err != nil {
		return fmt.Errorf("start a sync: %w", err)
	}
	return nil
}
