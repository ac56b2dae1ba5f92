package setupcmd

import (
	"os"
	"path/filepath"
	"strings"

	"annals/internal/app"
	"annals/internal/app/carecmd"
	"annals/internal/app/page"
	"annals/internal/problem"
	"annals/internal/store/settings"
	"annals/internal/workflow/route"
	"annals/internal/workflow/wiring"
)

// onlyAtTerminal keeps a server, whose clients may reach only its repository, out of the user's own settings.
func onlyAtTerminal(env *app.Env) error {
	if env.Transport == app.CLI {
		return nil
	}
	return problem.Invalid("terminal_only", "a server does not change your own settings").WithHint("run the command with --global in a terminal")
}

// initGlobal carries out `annals init --global`.
func initGlobal(env *app.Env, in initInput) (InitOutput, error) {
	if err := onlyAtTerminal(env); err != nil {
		return InitOutput{}, err
	}
	if !in.Global {
		return InitOutput{}, problem.Invalid("needs_global", "--exclude leaves a folder out of the global set-up").WithHint("add --global")
	}
	if in.Local || in.NoLearn {
		return InitOutput{}, problem.Invalid("conflicting_flags", "--local and --no-learn are for one repository, and --global is for all").
			WithHint("leave one of them out")
	}
	var exclude []string
	for _, given := range in.Exclude {
		dir := filepath.Clean(env.Absolute(settings.ExpandHome(given)))
		if _, err := os.Stat(dir); err != nil {
			env.Warn("%s does not exist, and is excluded all the same", dir)
		}
		exclude = append(exclude, dir)
	}

	out := InitOutput{Global: true, Agents: wiring.ChooseAgents("", in.Agents), Changed: []string{}, DryRun: in.DryRun}
	out.Learned.Verify = []string{}
	done, err := wiring.InstallGlobal(env.Workspace, out.Agents, exclude, in.DryRun)
	out.Wired, out.Excluded = done.Wired, done.Excluded
	if done.Changed {
		out.Changed = append(out.Changed, settings.GlobalPath())
	}
	for _, s := range out.Settings {
		out.Changed = append(out.Changed, s.Path)
	}
	for _, f := range carecmd.CheckProgram(out.Agents) {
		env.Warn("%s; %s", f.Message, f.Repair)
	}
	return out, err
}

// renderGlobal says what `init --global` wrote, and what follows from it.
func (o InitOutput) renderGlobal(p *page.Page) {
	renderWired(o.Wired, p, o.DryRun)
	if len(o.Settings) > 0 {
		p.Line("")
	}
	switch {
	case len(o.Changed) == 0:
		p.Line("The global set-up is in place already; nothing changed.")
	case o.DryRun:
		p.Line("Every git repository would get a private memory.")
	default:
		p.Line("Every git repository now gets a private memory, in its git directory, when an agent's next session starts there.")
	}
	if len(o.Excluded) > 0 {
		p.Line("Left out: %v", strings.Join(o.Excluded, ", "))
	}
	if o.DryRun {
		return
	}
	first := []any{"annals doctor", page.Faint("check that each agent's hooks work")}
	if len(o.Agents) == 0 {
		first = []any{"annals init --global --agent NAME", page.Faint("wire an agent; none was")}
	} else {
		renderPromise(p)
	}
	p.Line("\n%v", page.Faint("Next:"))
	p.Table("  ", [][]any{first, {"annals init --global --exclude DIR", page.Faint("leave a folder out")}})
}

// uninstallGlobal carries out `annals uninstall --global`.
func uninstallGlobal(env *app.Env, dryRun bool) (UninstallOutput, error) {
	if err := onlyAtTerminal(env); err != nil {
		return UninstallOutput{}, err
	}
	done, err := wiring.UninstallGlobal(env.Workspace, dryRun)
	if err == nil && !dryRun {
		route.ForgetVisits()
	}
	return UninstallOutput{Wired: done.Wired, DryRun: dryRun, Global: true, Excluded: done.Excluded, wasOn: done.Changed}, err
}

// renderGlobal says what `uninstall --global` took out, and what is kept.
func (o UninstallOutput) renderGlobal(p *page.Page) {
	renderWired(o.Wired, p, o.DryRun)
	switch {
	case !o.wasOn && len(o.Settings) == 0:
		p.Line("There is no global set-up.")
	case !o.DryRun:
		p.Line("The global set-up is off. Each repository's private memory is kept, in its git directory's annals folder.")
	}
	if len(o.Excluded) > 0 && !o.DryRun {
		p.Line("If you turn it on again, exclude these again: %v", strings.Join(o.Excluded, ", "))
	}
}
