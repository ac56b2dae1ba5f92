package wire

import "annals/internal/agent"

// hook ties one of an agent's events to one of ours.
type hook struct {
	event   string
	kind    agent.EventKind
	matcher string // "" for every tool
}

// handler is a command that an agent runs. Each agent knows only some of the fields.
type handler struct {
	Name           string `json:"name,omitempty"`
	Type           string `json:"type,omitempty"`
	Matcher        string `json:"matcher,omitempty"`
	Command        string `json:"command,omitempty"`
	CommandWindows string `json:"commandWindows,omitempty"`
	Bash           string `json:"bash,omitempty"`
	PowerShell     string `json:"powershell,omitempty"`
	Timeout        int    `json:"timeout,omitempty"`
	TimeoutSec     int    `json:"timeoutSec,omitempty"`
}

// group is handlers that share a matcher.
type group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

// hookSection has a list for each event: of handlers, or of groups of them.
type hookSection struct {
	grouped bool
	hooks   []hook
	handler func(agent.EventKind) handler
}

func (hookSection) key() string { return "hooks" }

func (s hookSection) add(events node) error {
	for _, h := range s.hooks {
		list, err := events.open(h.event, '[')
		if err != nil {
			return err
		}
		if entry := s.handler(h.kind); s.grouped {
			list.append("", group{h.matcher, []handler{entry}})
		} else {
			entry.Matcher = h.matcher
			list.append("", entry)
		}
	}
	return nil
}

// strip looks under every event, since older versions may have used others.
func (hookSection) strip(events node) (entries []string, result outcome) {
	take := func(place string, h node) outcome {
		if !isOurHook(h.text("command")) && !isOurHook(h.text("bash")) {
			return kept
		}
		entries = append(entries, place+" "+h.canonical())
		return dropped
	}
	result = events.sweep(func(event string, list node) outcome {
		return list.sweep(func(_ string, entry node) outcome {
			i := entry.index("hooks")
			if i < 0 {
				return take(event, entry)
			}
			place := event + " " + entry.text("matcher")
			return entry.child(i).sweep(func(_ string, h node) outcome { return take(place, h) })
		})
	})
	return entries, result
}
