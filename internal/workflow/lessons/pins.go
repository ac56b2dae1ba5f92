package lessons

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"annals/internal/problem"
	"annals/internal/store/proc"
	"annals/internal/store/project"
	"annals/internal/store/redact"
	"annals/internal/text"
	"annals/internal/workspace"
)

// Program is what the config's pins are held against.
type Program struct {
	Version string
	// MayRunPins is false in a server that may not run stored commands.
	MayRunPins bool
}

// checkPins holds this program and each named tool to the config's versions. The lock must not be held.
func checkPins(ctx context.Context, ws *workspace.Workspace, by Program) error {
	pins := ws.Config.Pins
	if pins.Annals != "" && !project.HoldsVersion(by.Version, pins.Annals) {
		return project.PinBroken("annals", pins.Annals, "this is "+by.Version)
	}
	if len(pins.Tools) > 0 && !by.MayRunPins {
		return problem.Forbidden("commands_not_allowed", "require-current runs the config's pins, which this server may not").
			WithHint("start it with `annals serve --allow-commands`")
	}
	for _, name := range slices.Sorted(maps.Keys(pins.Tools)) {
		if found := tryPin(ctx, ws, pins.Tools[name]); found != "" {
			return project.PinBroken(name, pins.Tools[name].Version, found)
		}
	}
	return nil
}

// tryPin runs a pin's command, and says what went wrong, or "" if the pin holds.
func tryPin(ctx context.Context, ws *workspace.Workspace, pin project.Pin) string {
	const patience = 30 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var output opening
	exit, err := proc.Shell(ctx, pin.Command, ws.Project().Root, &output)
	printed := text.Line(redact.ForSharing(ws.Project().Root).Text(output.String()), 200)
	switch {
	case err != nil:
		return err.Error()
	case exit.Interrupted:
		return fmt.Sprintf("`%s` did not finish", pin.Command)
	case exit.Code != 0:
		return fmt.Sprintf("`%s` exited with %d: %s", pin.Command, exit.Code, printed)
	case !project.HoldsVersion(output.String(), pin.Version):
		return fmt.Sprintf("`%s` printed %q", pin.Command, printed)
	}
	return ""
}

// opening keeps the start of what is written to it.
type opening struct{ kept strings.Builder }

func (o *opening) Write(b []byte) (int, error) {
	const most = 16 << 10
	o.kept.Write(b[:min(len(b), most-o.kept.Len())])
	return len(b), nil
}

func (o *opening) String() string { return o.kept.String() }
