package hook

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"annals/internal/agent"
	"annals/internal/code"
	"annals/internal/gate"
	"annals/internal/gate/activity"
	"annals/internal/gate/message"
	"annals/internal/store/git"
	"annals/internal/text"
	"annals/internal/workflow/judge"
	"annals/internal/workspace"
)

// stopCheck asks the gate, at the end of a turn, whether the agent should go on: because
// its task would be refused, or because its own steps contradict its last message.
func stopCheck() adviser {
	return adviser{
		name:   "stop",
		events: []agent.EventKind{agent.EventPrompt, agent.EventPostTool, agent.EventStop},
		slow:   true, // it may run the gate's quick command
		due:    stopCheckIsDue,
		advise: withStore(checkStop),
	}
}

// turnFiles is the files that a turn has changed, which spare most stops from reading the session's steps or the work tree.
type turnFiles struct {
	Paths   []string `json:"paths,omitempty"`
	TooMany bool     `json:"too_many,omitempty"`
}

func (t *turnFiles) add(paths []string) {
	const most = 40
	t.Paths = slices.Compact(slices.Sorted(slices.Values(append(t.Paths, paths...))))
	if t.TooMany || len(t.Paths) > most {
		*t = turnFiles{TooMany: true}
	}
}

// stopNote is what the check of a stop remembers.
type stopNote struct {
	Turn turnFiles `json:"turn,omitzero"`
	// ended is the turn that this stop ends, and readSteps says that its steps have to be read.
	ended     turnFiles
	readSteps bool
}

func (m *moment) stopNote() *stopNote { return sessionNote[stopNote](m, "stop") }

func stopCheckIsDue(_ context.Context, m *moment) bool {
	if len(m.outcome.Changed) > 0 {
		m.stopNote().Turn.add(m.outcome.Changed)
	}
	if m.Kind == agent.EventPostTool || m.Subagent != "" {
		return false
	}
	n := m.stopNote()
	n.ended, n.Turn = n.Turn, turnFiles{}
	if m.Kind != agent.EventStop {
		return false
	}
	changedTests := n.ended.TooMany || slices.ContainsFunc(n.ended.Paths, code.MayHoldTests)
	// Some agents do not give their last message with the stop. It is then among the steps.
	n.readSteps = changedTests || m.Text == "" || len(message.Read(m.Text).Claims) > 0
	return m.turnChangedFiles || n.readSteps
}

func checkStop(ctx context.Context, m *moment, ws *workspace.Workspace) ([]advice, error) {
	g := judge.Gate(ws)
	var reason, mode string
	var err error
	if m.turnChangedFiles {
		if reason, mode, err = forecastTask(ctx, m, g, ws); err != nil {
			return nil, err
		}
	}
	if m.stopNote().readSteps && m.worksInClone(ctx) {
		err = m.withLastMessage(ctx, ws, func(s gate.Session, last string) error {
			found, sessionMode, err := g.CheckLastMessage(ctx, s, last, reason != "")
			if len(found) > 0 {
				reason = cmp.Or(reason, "the session's own steps say otherwise.\n") + describeContradictions(found)
				mode = cmp.Or(mode, sessionMode)
			}
			return err
		})
	}
	if reason == "" {
		return nil, err
	}
	said := text.Safe(text.Cut(agent.SentBack+" "+reason, maxContext-200))
	if mode != gate.StopBlock {
		return []advice{{kind: kindWarning, text: said}}, err
	}
	said += "If you are stopping on purpose, such as to ask the user something, stop again: this is said once."
	return []advice{{kind: kindSendBack, text: said}}, err
}

// withLastMessage calls use with the session's steps and the message with which it stops, which may be "".
// Copilot gives that only in its transcript, and writes it there while the hook is running.
func (m *moment) withLastMessage(ctx context.Context, ws *workspace.Workspace, use func(gate.Session, string) error) error {
	const pause = 50 * time.Millisecond
	waits := 0
	if m.Agent == agent.Copilot && m.Transcript != "" && m.turnChangedFiles {
		waits = 10
	}
	for ; ; waits-- {
		used := false
		err := judge.WithSession(ctx, ws, string(m.session), func(s gate.Session) error {
			last := cmp.Or(m.Text, s.LastMessage())
			used = last != "" || waits == 0
			if !used {
				return nil
			}
			return use(s, last)
		})
		if used || err != nil {
			return err
		}
		time.Sleep(pause)
		err = m.withSession(ctx, func() error {
			_, err := m.recorder.CatchUp(ctx, stopReading)
			return err
		})
		if err != nil {
			return err
		}
	}
}

// worksInClone reports whether the session's folder is in this clone. Another that it has touched does not see all its steps.
func (m *moment) worksInClone(ctx context.Context) bool {
	repo, err := git.Discover(ctx, cmp.Or(m.Dir, m.project.Root))
	return err != nil || repo.CommonDir == m.project.CommonDir
}

// forecastTask says what finish would refuse of the active task, if there is one, and whether that is to block or to warn.
func forecastTask(ctx context.Context, m *moment, g *gate.Gate, ws *workspace.Workspace) (reason, mode string, err error) {
	const findingsShown = 5
	if err := g.Attach(ctx, ws.Actor.Session, ws.Actor.Name); err != nil {
		return "", "", err
	}
	failing, mode, err := g.Stop(ctx, m.stopNote().ended.Paths, *m.failedTest())
	if len(failing) == 0 {
		return "", "", err
	}
	var out strings.Builder
	out.WriteString("as things stand, the active task is not ready for `annals finish`.\n")
	for _, v := range failing {
		out.WriteString(v.Name + ":\n" + judge.DescribeFindings(v.Findings[:min(len(v.Findings), findingsShown)], "  "))
	}
	return out.String(), mode, nil
}

func describeContradictions(found []activity.Contradiction) string {
	findings := make([]gate.Finding, len(found))
	for i, c := range found {
		findings[i] = gate.Finding{Message: c.Message, Repair: c.Repair}
	}
	return judge.DescribeFindings(findings, "")
}
