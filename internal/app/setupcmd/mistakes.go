package setupcmd

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/gate"
	"annals/internal/text"
	"annals/internal/workflow/learn"
	"annals/internal/workflow/learn/detect"
	"annals/internal/workspace"
)

// Habits is what agents' sessions show of how work goes here.
type Habits struct {
	Mistakes     []learn.Mistake `json:"mistakes,omitempty" jsonschema:"the few that most sessions have made; observed, and not confirmed"`
	MistakeCount int             `json:"mistake_count,omitempty" jsonschema:"how many are known in all"`
	Checks       []learn.Check   `json:"checks,omitempty" jsonschema:"the commands with which sessions test, lint and build"`
}

func habitsOf(ctx context.Context, env *app.Env) (h Habits, err error) {
	const shown, fewestCommands = 7, 4
	commands, rules, err := learn.Costliest(ctx, env.Store(), shown)
	if err != nil {
		return h, err
	}
	rules = rules[:min(len(rules), shown-min(len(commands), fewestCommands))]
	h.Mistakes = slices.Concat(commands[:min(len(commands), shown-len(rules))], rules)
	slices.SortStableFunc(h.Mistakes, func(a, b learn.Mistake) int { return cmp.Compare(b.Sessions, a.Sessions) })
	if h.MistakeCount, err = learn.Count(ctx, env.Store()); err != nil {
		return h, err
	}
	h.Checks, err = learn.Checks(ctx, env.Store())
	return h, err
}

func (h Habits) render(p *page.Page, most int) {
	if len(h.Mistakes) == 0 {
		return
	}
	p.Line("\n%v %v", page.Strong("Mistakes that agents keep making here"), page.Faint("(observed, not confirmed)"))
	shown := h.Mistakes[:min(len(h.Mistakes), most)]
	for _, m := range shown {
		const room, leastRoom = 100, 50 // for the title and the message
		title := text.Line(m.Title, room)
		message := text.Line(m.Message, max(room-len(title), leastRoom))
		p.Line("%v  %v: \"%v\"", page.Notice(fmt.Sprintf("%13s", text.Plural(m.Sessions, "session"))), title, message)
		indent := strings.Repeat(" ", 15)
		if m.Fix != "" {
			p.Line("%v%v", indent, text.Line(m.Fix, 200))
		}
		if m.Session != "" {
			p.Line("%v%v", indent, page.Faint(p.Commands(fmt.Sprintf("annals session show %.8s --step %d", m.Session, m.Step))))
		}
	}
	all := "has their ids"
	if h.MistakeCount > len(shown) {
		all = fmt.Sprint("has all ", h.MistakeCount)
	}
	p.Line("%v", p.Commands("`annals list --learnt` "+all+", and `annals dismiss ID --why W` silences one."))
}

// proposeFromSessions puts what sessions really run into the config that this init has just written.
func proposeFromSessions(ctx context.Context, env *app.Env, l *Learned) error {
	var habits gate.Habits
	for _, c := range l.Checks {
		switch c.Purpose {
		case detect.Tests:
			habits.Test = c.Command
		case detect.Lints:
			habits.Lint = c.Command
		case detect.Builds:
		}
	}
	if habits == (gate.Habits{}) {
		return nil
	}
	p := env.Project()
	verify := gate.ProposeWith(ctx, p.Repo, habits)
	return p.WithLock(ctx, func() error {
		config, err := p.ReadConfig()
		before := workspace.VerifyLine(l.Verify)
		if err != nil || !bytes.Contains(config, before) {
			return err
		}
		l.Verify = verify
		return p.ReplaceConfig(bytes.Replace(config, before, workspace.VerifyLine(verify), 1))
	})
}
