package session

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"annals/internal/agent"
	"annals/internal/store/event"
)

// fired is a hook event that was seen lately.
type fired struct {
	Digest string     `json:"digest"`
	Via    agent.Name `json:"via"`
	At     time.Time  `json:"at"`
	Paired bool       `json:"paired,omitempty"`
}

// Repeats notes an event, and reports whether it is one that was just seen:
// some agents run each other's settings as well as their own.
func (r *Recorder) Repeats(e agent.Event) bool {
	const (
		window = 15 * time.Second
		kept   = 12
	)
	what := []string{string(e.Kind), e.Subagent, e.Text, fmt.Sprint(e.Forgot)}
	if e.Call != nil {
		what = append(what, e.Call.ID, callKey(*e.Call))
		for _, edit := range e.Call.Edits {
			what = append(what, fmt.Sprint(edit.Replacements), *cmp.Or(edit.Content, new("")))
		}
		what = append(what, fmt.Sprint(e.Call.Reads), e.Call.Input, cmp.Or(e.Call.Result, &agent.Result{}).Output)
	}
	digest := event.Digest(what...)
	r.state.Fired = slices.DeleteFunc(r.state.Fired, func(f fired) bool { return time.Since(f.At) > window })
	for i, f := range slices.Backward(r.state.Fired) {
		// Through one agent's settings, the same thing may well happen again, but not twice running.
		if f.Digest == digest && (f.Via != e.Via && !f.Paired || i == len(r.state.Fired)-1 || e.Call != nil && e.Call.ID != "") {
			r.state.Fired[i].Paired = true
			return true
		}
	}
	r.state.Fired = append(r.state.Fired[max(len(r.state.Fired)-kept, 0):], fired{Digest: digest, Via: e.Via, At: time.Now()})
	return false
}
