package wiring

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	"annals/internal/agent"
	"annals/internal/agent/payload"
	"annals/internal/agent/wire"
	"annals/internal/text"
)

// Trial is what came of playing a payload through the hooks in one file, as one agent starts them.
type Trial struct {
	Agent    agent.Name `json:"-"`
	Path     string     `json:"path"`
	Global   bool       `json:"global" jsonschema:"it is one of the user's own settings"`
	Borrowed bool       `json:"borrowed" jsonschema:"it is another agent's, and this one runs it too"`
	Outdated bool       `json:"outdated" jsonschema:"init would change it"`
	Heard    bool       `json:"heard" jsonschema:"each of its commands took a payload and answered"`
	Fault    string     `json:"fault,omitempty" jsonschema:"why one did not"`
	// Repair is the command that writes the agent's own hooks as they should be.
	Repair string `json:"-"`
}

// TryHooks plays a payload through every hook that is wired in the repository at root, unless that
// is "", and in the user's own settings. It runs only commands that Annals writes, and records nothing.
func TryHooks(ctx context.Context, root string) []Trial {
	scopes := []wire.Options{userOptions()}
	if root != "" {
		scopes = []wire.Options{{Root: root}, userOptions()}
	}
	files := make([][]wire.Wiring, len(scopes))
	for i, scope := range scopes {
		files[i] = wire.Inspect(scope)
	}
	var withoutOwn []agent.Name
	for _, name := range wire.Detect(root, wire.CurrentUser(), exec.LookPath) {
		if !slices.ContainsFunc(slices.Concat(files...), func(w wire.Wiring) bool { return w.Agent == name }) {
			withoutOwn = append(withoutOwn, name)
		}
	}

	var trials []Trial
	for i, scope := range scopes {
		for _, w := range files[i] {
			trials = append(trials, try(ctx, w, scope, false))
			for _, name := range withoutOwn {
				if borrowed, runs := w.RunBy(name); runs {
					trials = append(trials, try(ctx, borrowed, scope, true))
				}
			}
		}
	}
	return trials
}

func try(ctx context.Context, w wire.Wiring, scope wire.Options, borrowed bool) Trial {
	hooks := w.Hooks()
	faults := make([]error, len(hooks))
	var playing sync.WaitGroup
	for i, h := range hooks {
		playing.Go(func() { faults[i] = play(ctx, h) })
	}
	playing.Wait()
	t := Trial{
		Agent: w.Agent, Path: w.Path, Global: scope.User != nil, Borrowed: borrowed, Outdated: w.Outdated && !borrowed,
		Heard: true, Repair: scope.InitCommand() + " --agent " + string(w.Agent),
	}
	if fault := cmp.Or(faults...); fault != nil {
		t.Heard, t.Fault = false, fault.Error()
	}
	return t
}

// play reports why a hook did not answer a payload, if it did not.
func play(ctx context.Context, h wire.Hook) error {
	const patience = 30 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd, err := h.Process(ctx, payload.Probe())
	if err != nil {
		return err
	}
	// An earlier release would record the payload as a session, if it found itself in a repository.
	cmd.Dir, cmd.WaitDelay = os.TempDir(), time.Second
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	answer, err := cmd.Output()
	if err == nil && bytes.Contains(answer, []byte(agent.ProbeAnswer)) {
		return nil
	}
	outcome := "gave no answer"
	if said := text.Line(stderr.String(), 200); said != "" {
		outcome = "said: " + said
	} else if err != nil {
		outcome = "failed: " + err.Error()
	}
	return fmt.Errorf("under %s, `%s` %s", h.Launch, h.Command, outcome)
}
