package route

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"annals/internal/agent"
	"annals/internal/agent/transcript"
	"annals/internal/provenance/session"
	"annals/internal/store/event"
	"annals/internal/store/project"
)

// visitLife is how long the visits of a session that never said that it ended are kept.
const visitLife = 30 * 24 * time.Hour

// visits is a folder with a file for each other checkout that a session has touched, so that those hear of its
// later prompts and stops. It lies in the user's cache, since a session may work in no repository, and is "" without one.
type visits string

func visitsOf(id session.ID) visits {
	cache, err := os.UserCacheDir()
	if err != nil || !filepath.IsAbs(cache) {
		return ""
	}
	return visits(filepath.Join(cache, "annals", "visits", string(id)))
}

// ForgetVisits removes what the user's cache holds of every session's visits.
func ForgetVisits() {
	all := visitsOf("")
	if all == "" {
		return
	}
	all.forget()
	_ = os.Remove(filepath.Dir(string(all))) // unless it holds more
}

func (v visits) places() []place {
	files, _ := os.ReadDir(string(v)) // most sessions have none
	var places []place
	for _, file := range files {
		root, _ := os.ReadFile(filepath.Join(string(v), file.Name()))
		if _, err := os.Stat(string(root)); err == nil {
			places = append(places, place{path: string(root)})
		}
	}
	return places
}

// add notes a visit to a checkout, and reports whether it is the first. Of hooks that run at once, only one is.
func (v visits) add(root string) bool {
	if v == "" || os.MkdirAll(string(v), 0o700) != nil {
		return false
	}
	f, err := os.OpenFile(filepath.Join(string(v), event.Digest(root)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return false
	}
	defer f.Close()
	_, _ = f.WriteString(root) // without it, the session is sealed there by its first reader
	v.forgetOld()
	return true
}

func (v visits) forget() { _ = os.RemoveAll(string(v)) } // what is left is removed once it is old

func (v visits) forgetOld() {
	all := filepath.Dir(string(v))
	sessions, _ := os.ReadDir(all)
	for _, s := range sessions {
		if info, err := s.Info(); err == nil && time.Since(info.ModTime()) > visitLife {
			visits(filepath.Join(all, s.Name())).forget()
		}
	}
}

// missedBy returns the events that a repository must be told of when a session first touches it with e:
// the prompt, which is why the lines are written, and the start, which brings the brief.
func missedBy(ctx context.Context, p, home *project.Project, e agent.Event) []agent.Event {
	blank := agent.Event{Agent: e.Agent, Via: e.Via, Session: e.Session, Dir: e.Dir}
	var missed []agent.Event

	// A session that was briefed on its own repository is not briefed on each one that it looks into.
	isOwn := home == nil || slices.ContainsFunc(e.Roots, func(root string) bool { return sameFolder(root, p.Root) })
	if isOwn {
		start := blank
		start.Kind = agent.EventStart
		missed = append(missed, start)
	}

	prompt := blank
	prompt.Kind = agent.EventPrompt
	if home != nil {
		prompt.Text = session.Open(home).LastPrompt(e.Agent, e.Session)
	} else {
		prompt.Text = lastPromptIn(ctx, e.Transcript)
	}
	if prompt.Text != "" && prompt.Text != session.Open(p).LastPrompt(e.Agent, e.Session) {
		missed = append(missed, prompt)
	}
	return missed
}

// lastPromptIn returns the last prompt near the end of a transcript, or "".
func lastPromptIn(ctx context.Context, path string) (prompt string) {
	const near = 4 << 20 // bytes
	sources, err := transcript.Open(ctx, path)
	if err != nil || len(sources) == 0 {
		return ""
	}
	_, _, _ = sources[0].Read(ctx, max(sources[0].Size-near, 0), 0, func(e transcript.Entry) error { // what was read until an error will do
		if e.Kind == agent.EventPrompt && !strings.HasPrefix(e.Text, agent.SentBack) {
			prompt = e.Text
		}
		return nil
	})
	return prompt
}
