package lessoncmd

import (
	"context"
	"strings"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/memory"
	"annals/internal/memory/lesson"
	"annals/internal/store"
	"annals/internal/store/event"
)

type promoteInput struct {
	ID     string `json:"id" cli:"-,ID" jsonschema:"the lesson's id, or a unique prefix of it"`
	Yes    bool   `json:"yes,omitempty" jsonschema:"do not ask, even on a terminal"`
	DryRun bool   `json:"dry_run,omitempty" jsonschema:"only show what would be copied"`
}

// PromoteOutput is the answer of promote.
type PromoteOutput struct {
	ID            event.ItemID `json:"id"`
	Promoted      bool         `json:"promoted"`
	Text          string       `json:"text" jsonschema:"all that was copied, or would be"`
	File          string       `json:"file" jsonschema:"the copy; delete it to take the lesson back"`
	LocalPaths    []string     `json:"local_paths" jsonschema:"paths that it names and that only this repository has"`
	DroppedFields []string     `json:"dropped_fields" jsonschema:"fields that hold commands, which stay behind"`

	asked bool
}

// Promote declares `annals promote`.
func Promote() app.Capability {
	return app.Define(app.Capability{
		Name:    "promote",
		Summary: "Copy a lesson to your global store, where it is advisory in every repository",
		Details: "It shows the text, and flags paths that only this repository has. On a terminal it then asks, and exits 1 at a no. " +
			"No route, rule or command is copied.",
		Writes: true, Audience: app.Person,
	}, app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, in promoteInput) (out PromoteOutput, err error) {
		promotion, err := memory.New(s).Promotion(ctx, in.ID)
		if err != nil {
			return out, err
		}
		global, err := lesson.UserGlobal()
		if err != nil {
			return out, err
		}
		out = PromoteOutput{
			ID: promotion.Lesson.ID, Text: promotion.Text(), File: global.File(promotion.Lesson.ID),
			LocalPaths: app.OrEmpty(promotion.LocalPaths), DroppedFields: app.OrEmpty(promotion.Dropped),
		}
		out.Promoted, out.asked = !in.DryRun, !in.DryRun && !in.Yes && env.Confirm != nil
		if out.asked {
			out.Promoted = env.Confirm(out.renderText, "Make this advisory in all your repositories?")
		}
		if out.Promoted {
			err = global.Put(promotion.Lesson)
		}
		return out, err
	}))
}

// ExitCode is 1 if the user said no.
func (o PromoteOutput) ExitCode() int {
	if o.asked && !o.Promoted {
		return 1
	}
	return 0
}

func (o PromoteOutput) renderText(p *page.Page) {
	p.Document(o.Text)
	if len(o.LocalPaths) > 0 {
		p.Line("%v %v", page.Notice("Only this repository has:"), strings.Join(o.LocalPaths, ", "))
	}
	if len(o.DroppedFields) > 0 {
		p.Line("%v %v", page.Notice("Fields with commands stay behind:"), strings.Join(o.DroppedFields, ", "))
	}
}

// Render prints the text, unless it has just been shown, and what became of it.
func (o PromoteOutput) Render(p *page.Page) {
	if !o.asked {
		o.renderText(p)
	}
	if o.Promoted {
		p.Line("%v to %v. Delete that file to take it back.", page.Good("Promoted"), o.File)
		return
	}
	p.Line("Nothing was copied.")
	if !o.asked {
		p.Next("annals promote %v", o.ID)
	}
}
