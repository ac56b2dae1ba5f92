package setupcmd

import (
	"slices"
	"strings"

	"annals/internal/app/page"
	"annals/internal/store/project"
	"annals/internal/workflow/wiring"
)

// Render says in one screen what was written and learnt, what will happen unasked, and what to do next.
func (o InitOutput) Render(p *page.Page) {
	if o.Global {
		o.renderGlobal(p)
		return
	}
	o.renderWritten(p)
	if o.DryRun {
		return
	}
	const mistakesShown = 4
	o.Learned.render(p, mistakesShown)
	p.Line("")
	if len(o.Agents) > 0 {
		renderPromise(p)
	}
	if slices.Contains(o.own, project.ConfigFile) {
		renderVerify(p, o.Learned.Verify)
	}
	o.renderNext(p)
}

// renderPromise says what will happen unasked.
func renderPromise(p *page.Page) {
	p.Line("From now on, agents are warned of mistakes that they keep making and of edits that undo a fix, and are")
	p.Line("sent back if they falsely say that the tests pass. Their steps are recorded, privately, in the clone.")
}

func (o InitOutput) renderWritten(p *page.Page) {
	verb, is := "Wrote", "is"
	if o.DryRun {
		verb, is = "Would write", "would be"
	}
	if len(o.own) > 0 {
		p.Line("%v %v", page.Good(verb), strings.Join(o.own, ", "))
	}
	switch {
	case o.shared:
		p.Line("What was recorded privately %v in %v, hidden from git no longer; `annals list` shows it.", is, project.Dir)
	case o.hidden:
		p.Line("%v %v hidden from git from now on; a plain `annals init` undoes that.", project.Dir, is)
	case len(o.Changed) == 0:
		p.Line("Annals is set up here already; nothing changed.")
	}
	wired := o.Wired
	if !o.DryRun { // they are a next step
		wired.Approvals = nil
	}
	if o.hasFilesToCommit() { // the command that adds them names the new ones
		wired.Settings = slices.DeleteFunc(slices.Clone(wired.Settings), func(s wiring.SettingsChange) bool { return s.Action == "created" })
	}
	renderWired(wired, p, o.DryRun)
}

func (o InitOutput) hasFilesToCommit() bool {
	return !o.Local && !o.DryRun && (o.shared || len(o.Changed) > 0)
}

func renderVerify(p *page.Page, commands []string) {
	if len(commands) == 0 {
		p.Line("%v is known, so `annals finish` runs none; gate.verify in the config sets one.", page.Notice("No test command"))
		return
	}
	p.Line("`annals finish` will run `%v`; gate.verify in the config changes that.", strings.Join(commands, "` and `"))
}

// renderNext gives at most two steps.
func (o InitOutput) renderNext(p *page.Page) {
	p.Line("")
	if o.hasFilesToCommit() {
		paths := []string{p.Path(project.Dir)}
		for _, s := range o.Settings {
			paths = append(paths, p.Path(s.Path))
		}
		p.Line("%v what was written, so that every clone is set up:", page.Strong("Commit"))
		p.Line("  %v", p.Commands("git add "+strings.Join(slices.Compact(paths), " ")))
	}
	if len(o.Agents) == 0 {
		p.Line("%v", p.Commands("No agent is wired; `annals init --agent NAME` wires one."))
		return
	}
	p.Line("%v %v", page.Strong("Work"), p.Commands("with your agent as usual; `annals told` will show what it was told."))
	for _, approval := range o.Approvals {
		p.Line("  %v", approval)
	}
}
