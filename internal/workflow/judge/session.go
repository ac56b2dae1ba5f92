package judge

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"annals/internal/agent"
	"annals/internal/gate"
	"annals/internal/gate/activity"
	"annals/internal/provenance/session"
	"annals/internal/store/event"
	"annals/internal/store/project"
	"annals/internal/workflow/presence"
	"annals/internal/workspace"
)

// sessionsAsked is how many of a checkout's latest sessions are read to find one that has changed something.
const sessionsAsked = 5

// withSession calls use with the session whose work the gate is to judge: the caller's own if that is
// known, and otherwise the latest in this checkout that has made a change. There may be none.
func withSession(ctx context.Context, ws *workspace.Workspace, use func(gate.Session) error) error {
	here := slices.DeleteFunc(presence.All(ws.Project().Repo), func(a presence.Agent) bool { return a.Root != ws.Project().Root })
	if id := callingSession(ws.Actor, here); id != "" {
		return WithSession(ctx, ws, id, func(s gate.Session) error {
			s.Calling = true
			return use(s)
		})
	}
	for _, a := range here[:min(len(here), sessionsAsked)] {
		used := false
		err := WithSession(ctx, ws, a.Session, func(s gate.Session) error {
			used = len(s.Changes(time.Time{})) > 0
			if !used {
				return nil
			}
			return use(s)
		})
		if used || err != nil {
			return err
		}
	}
	return use(gate.Session{})
}

// callingSession returns the session that has marked the caller's shell, or that has announced a call to Annals.
func callingSession(caller event.Actor, here []presence.Agent) string {
	marked := string(session.IDOf(agent.Name(caller.Name), caller.Session))
	if slices.ContainsFunc(here, func(a presence.Agent) bool { return a.Session == marked }) {
		return marked
	}
	if i := slices.IndexFunc(here, func(a presence.Agent) bool { return a.Call != "" }); i >= 0 {
		return here[i].Session
	}
	return ""
}

// WithSession calls use with a session as the gate sees it. Files' content can be read only until use returns.
func WithSession(ctx context.Context, ws *workspace.Workspace, id string, use func(gate.Session) error) error {
	live, err := session.Open(ws.Project()).Live(ctx, session.ID(id))
	if err != nil {
		return err
	}
	defer live.Close()
	s := gate.Session{Session: activity.Session{ID: id, Content: live.Content, Steps: make([]activity.Step, 0, len(live.Steps))}}
	for _, step := range live.Steps {
		seen, matters := activityStep(step)
		if !matters {
			continue
		}
		s.Steps = append(s.Steps, seen)
		if s.Base == "" && seen.Kind == activity.Edit && !seen.Foreign {
			s.Base = step.Base
		}
	}
	s.TouchedConfig = touchedConfig(ws.Project(), live.Steps)
	return use(s)
}

func activityStep(step session.Step) (seen activity.Step, matters bool) {
	seen = activity.Step{At: step.Time, Text: step.Text, Call: step.Call, Subagent: step.Subagent != ""}
	switch step.Kind {
	case session.Prompt:
		seen.Kind = activity.Prompt
	case session.Say:
		seen.Kind = activity.Message
	case session.Tool:
		seen.Kind, seen.Text = activity.Tool, step.Tool
	case session.Command, session.Test:
		seen.Kind, seen.Text, seen.Dir = activity.Command, step.Command, step.Dir
		seen.Failed, seen.Exit, seen.Output = step.Failed, step.Exit, step.Output
		if step.Unfinished { // one that was left running may have ended well, and one that was declined never began
			seen.Output = ""
			return seen, !step.Failed
		}
	case session.Edit, session.Outside:
		seen.Kind, seen.Path, seen.Before, seen.After = activity.Edit, step.Path, step.Before, step.After
		seen.Foreign = step.Origin == session.ByOutside || step.Origin == session.ByAmbiguous
		return seen, step.Captured()
	case session.Read, session.Think:
		return seen, false
	}
	return seen, true
}

// touchedConfig reports whether the config was written during a call that may have written it: an edit to no file of the project's, or a command that names it.
func touchedConfig(p *project.Project, steps []session.Step) bool {
	info, err := os.Stat(p.Path(project.ConfigFile))
	if err != nil {
		return false
	}
	const clockSlack = 20 * time.Millisecond // files' times are coarser than steps'
	for i := 1; i < len(steps); i++ {
		step := steps[i]
		mayWrite := (step.Kind == session.Edit && step.Path == "") || strings.Contains(step.Command, filepath.Base(project.ConfigFile))
		during := info.ModTime().After(steps[i-1].Time.Add(-clockSlack)) && info.ModTime().Before(step.Time.Add(clockSlack))
		if mayWrite && during {
			return true
		}
	}
	return false
}
