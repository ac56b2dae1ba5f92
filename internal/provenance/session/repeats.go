package session

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"annals/internal/agent"
	"annals/internal/store/event"
)

// hookEvent is a hook event that was seen lately.
type hookEvent struct {
	Digest string     `json:"digest"`
	Via    agent.Name `json:"via"`
	Stamp  string     `json:"stamp,omitempty"`
	At     time.Time  `json:"at"`
	Paired bool       `json:"paired,omitempty"`
}

// Repeats notes an event, and reports whether it is one that was just seen:
// agents run the user's hooks as well as the project's, and some run each other's.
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
	r.state.RecentEvents = slices.DeleteFunc(r.state.RecentEvents, func(f hookEvent) bool { return time.Since(f.At) > window })
	for i, f := range slices.Backward(r.state.RecentEvents) {
		if f.Digest != digest {
			continue
		}
		// Through one agent's settings, the same thing may well happen again, but not twice running.
		throughOtherSettings := f.Via != e.Via && !f.Paired
		twiceRunning := i == len(r.state.RecentEvents)-1
		sameCallID := e.Call != nil && e.Call.ID != ""
		sameStamp := e.Stamp != "" && e.Stamp == f.Stamp
		if throughOtherSettings || twiceRunning || sameCallID || sameStamp {
			r.state.RecentEvents[i].Paired = true
			return true
		}
	}
	r.state.RecentEvents = append(r.state.RecentEvents[max(len(r.state.RecentEvents)-kept, 0):], hookEvent{Digest: digest, Via: e.Via, Stamp: e.Stamp, At: time.Now()})
	return false
}
