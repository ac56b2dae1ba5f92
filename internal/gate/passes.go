package gate

import (
	"context"
	"os"
	"slices"
	"strings"

	"annals/internal/agent/shell"
	"annals/internal/store/event"
	"annals/internal/store/local"
	"annals/internal/store/worktree"
)

// keptPasses is how many contents a command's passes are remembered for.
const keptPasses = 20

// pass is the conditions in which a command passed. Suites can take many minutes, so a pass is
// reused, but only where it would pass again: in the same checkout, with all of these the same.
type pass struct {
	Exact       string `json:"exact"`
	Environment string `json:"environment"`
	Ignored     string `json:"ignored"`
}

func (g *Gate) passes() local.Table[[]pass] {
	return local.NewTable[[]pass](g.Store.Local, "exact passes")
}

func (g *Gate) passKey(command string) string {
	return g.Store.Checkout + " " + event.Digest(shell.SameCommand(g.Store.Redactor().Text(command)))
}

// passedEarlier reports whether a stored command has passed in the conditions that hold now.
func (in *inspection) passedEarlier(ctx context.Context, command string) (bool, error) {
	passes, _, err := in.passes().Get(ctx, in.passKey(command))
	i := slices.IndexFunc(passes, func(p pass) bool { return p.Exact == in.tree.Exact })
	if err != nil || i < 0 || passes[i].Environment != environmentDigest(os.Environ()) {
		return false, err
	}
	ignored, err := worktree.IgnoredDigest(ctx, in.Store.Project.Repo)
	return ignored != "" && ignored == passes[i].Ignored, err
}

// NotePass remembers a pass, or forgets one that a failure on the same content has put in doubt.
// The command must have run from the root, in this process's environment, on content that did not change meanwhile.
func (g *Gate) NotePass(ctx context.Context, run Run) error {
	key := g.passKey(run.Command)
	before, _, err := g.passes().Get(ctx, key)
	if err != nil {
		return err
	}
	passes := slices.DeleteFunc(slices.Clone(before), func(p pass) bool { return p.Exact == run.Exact })
	if run.proves() {
		ignored, err := worktree.IgnoredDigest(ctx, g.Store.Project.Repo)
		if err != nil {
			return err
		}
		passes = append(passes[max(len(passes)-keptPasses, 0):], pass{run.Exact, environmentDigest(os.Environ()), ignored})
	}
	if slices.Equal(passes, before) {
		return nil
	}
	return g.passes().Put(ctx, key, passes)
}

// environmentDigest stands for every variable but those that only describe the shell, its terminal or the agent's session.
func environmentDigest(environment []string) string {
	environment = slices.DeleteFunc(environment, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		ofTheShell := slices.Contains([]string{"_", "PWD", "OLDPWD", "SHLVL", "COLUMNS", "LINES", "WINDOWID", "TMUX_PANE", "SSH_TTY", "GPG_TTY"}, name)
		return ofTheShell || strings.HasSuffix(name, "_SESSION_ID") || strings.HasSuffix(name, "_THREAD_ID")
	})
	slices.Sort(environment)
	return event.Digest(environment...)
}
