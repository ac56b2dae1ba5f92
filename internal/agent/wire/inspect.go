package wire

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/tailscale/hujson"

	"annals/internal/agent"
)

// Wiring is a file that has hooks of ours.
type Wiring struct {
	Agent agent.Name // the agent that runs it
	Path  string
	// Outdated says that Install would change it.
	Outdated bool
	Written  time.Time

	via      agent.Name // the agent whose file it is
	handlers []handler
}

// Inspect returns the files that have hooks of ours, in the order of their agents. One that cannot be read does not count.
func Inspect(o Options) []Wiring {
	p, err := newPlanner(o)
	if err != nil {
		return nil
	}
	var all []Wiring
	for _, name := range agent.Known() {
		a, _ := profileOf(name)
		hooks := a.settings[0]
		for _, path := range p.paths(hooks) {
			if !p.holds(hooks, path) {
				continue
			}
			f, _ := p.read(path) // it was just read
			_, outdated, _ := p.rewired(hooks, path)
			w := Wiring{Agent: name, Path: path, Outdated: outdated, via: name, handlers: ourHandlers(f.content)}
			if info, err := os.Stat(filepath.Join(p.Root, f.path)); err == nil {
				w.Written = info.ModTime()
			}
			all = append(all, w)
		}
	}
	return all
}

// RunBy returns w as another agent runs it, and reports whether that one does.
func (w Wiring) RunBy(other agent.Name) (Wiring, bool) {
	a, _ := profileOf(other)
	w.Agent = other
	return w, a.runsClaudeHooks && w.via == agent.Claude
}

// Hooks returns the distinct hooks of the file as its agent starts them on this system.
func (w Wiring) Hooks() []Hook { return w.hooksOn(runtime.GOOS == "windows") }

func (w Wiring) hooksOn(windows bool) []Hook {
	a, _ := profileOf(w.Agent)
	launch := a.unix
	if windows {
		launch = a.windows
	}
	if launch == Plugin {
		return []Hook{{Plugin, hookCall(w.via, agent.EventStart)}}
	}
	var hooks []Hook
	for _, h := range w.handlers {
		command := cmp.Or(h.Bash, h.Command)
		if windows {
			command = cmp.Or(h.PowerShell, h.CommandWindows, h.Command)
		}
		if hook := (Hook{launch, command}); !slices.Contains(hooks, hook) {
			hooks = append(hooks, hook)
		}
	}
	return hooks
}

// ourHandlers returns our handlers in a file of hooks, or none if it is no JSON.
func ourHandlers(content []byte) []handler {
	var settings struct {
		Hooks map[string][]struct {
			handler
			Hooks []handler `json:"hooks"`
		} `json:"hooks"`
	}
	plain, _ := hujson.Standardize(slices.Clone(content))
	_ = json.Unmarshal(plain, &settings) // it reads on past a value of another type
	var all []handler
	for _, event := range slices.Sorted(maps.Keys(settings.Hooks)) {
		for _, entry := range settings.Hooks[event] {
			all = append(append(all, entry.handler), entry.Hooks...)
		}
	}
	return slices.DeleteFunc(all, func(h handler) bool { return !isOurHook(h.Command) && !isOurHook(h.Bash) })
}
