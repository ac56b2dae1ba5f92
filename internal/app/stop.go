package app

import (
	"context"
	"strings"

	"annals/internal/agent"
	"annals/internal/gate"
	"annals/internal/memory/failure"
	"annals/internal/provenance/session"
	"annals/internal/text"
)

// noteTests remembers the session's last test run, if it failed, for the forecast at its stop.
func (h *hook) noteTests(c *Call, run session.Run) {
	failures := run.Report.Failures
	switch {
	case !run.Tests:
	case run.Failed || len(failures)+run.Report.Failed > 0:
		last := &gate.LastTest{Command: text.Line(c.store.Redactor().Text(run.Command), 120), Content: run.Content.All, Failure: "see its output"}
		if len(failures) > 0 {
			last.Failure = failure.SignatureOf(failures[0]).Headline()
		}
		h.notes.FailedTest = last
	case !run.Unproven:
		h.notes.FailedTest = nil
	}
}

// forecast asks the gate, at the end of a turn that changed files, whether the
// agent should go on. It runs with the session's lock released, since the quick command may take a while.
func (h *hook) forecast(ctx context.Context, reply *agent.Reply) error {
	c := h.call()
	if _, err := c.Store(ctx); err != nil {
		return err
	}
	defer c.store.Close()
	g := c.gate()
	if err := g.Attach(ctx, c.Actor.Session, c.Actor.Name); err != nil {
		return err
	}
	failing, mode, err := g.Stop(ctx, h.notes.FailedTest)
	if len(failing) == 0 {
		return err
	}
	var reason strings.Builder
	reason.WriteString(agent.SentBack + " as things stand, the active task is not ready for `annals finish`.\n")
	for _, v := range failing {
		reason.WriteString(v.Name + ":\n" + describeFindings(v.Findings[:min(len(v.Findings), 5)], "  "))
	}
	if said := text.Safe(text.Cut(reason.String(), maxContext-200)); mode == gate.StopBlock {
		reply.Block = said + "If you are stopping on purpose, such as to ask the user something, stop again: this is said once."
	} else {
		reply.Warning = said
	}
	return err
}
