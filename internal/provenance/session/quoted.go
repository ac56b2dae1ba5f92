package session

import (
	"slices"

	"annals/internal/agent"
	"annals/internal/agent/shell"
)

// onlyQuotes reports whether a command that did not fail has printed what some other run did, and so shows
// nothing about this checkout. It fetched a log, or it shows failures although it is known to have succeeded.
func (r *Recorder) onlyQuotes(in invocation, run *Run) bool {
	showsFailures := len(run.Report.Failures)+run.Report.Failed > 0
	showsARun := showsFailures || len(run.Report.Tools) > 0
	if run.Failed || !showsARun || shell.RunsTests(run.Command) {
		return false
	}
	// Claude Code gives no code on success, but reports a failure as one. Some agents do neither.
	exitIsKnown := in.Result.Exit != nil || r.state.Summary.Agent == agent.Claude
	if showsFailures && exitIsKnown && !in.effect.Masked {
		return true
	}
	commands, valid := shell.Commands(in.Command)
	return valid && !slices.ContainsFunc(commands, func(c shell.Command) bool { return !printsLogs(c) })
}

// printsLogs reports whether a command can show a run's output only by reading or fetching it.
func printsLogs(c shell.Command) bool {
	switch c.Name {
	case "gh", "glab", "curl", "wget", "journalctl", "zcat", "unzip", "tee":
		return true
	case "git":
		return c.ReadOnly || slices.Contains(c.Args, "stash") || slices.Contains(c.Args, "notes")
	}
	isLogCommand := slices.ContainsFunc(c.Args[:min(len(c.Args), 3)], func(arg string) bool { return arg == "logs" || arg == "log" })
	return c.ReadOnly || isLogCommand
}
