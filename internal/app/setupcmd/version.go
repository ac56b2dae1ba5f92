package setupcmd

import (
	"context"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/store/event"
)

// VersionOutput is the answer of version.
type VersionOutput struct {
	app.Build
	Format int `json:"format" jsonschema:"the version of the events that it writes"`
}

// Version declares `annals version`.
func Version() app.Capability {
	return app.Define(app.Capability{Name: "version", Summary: "Print the version"}, func(context.Context, *app.Env, app.NoInput) (VersionOutput, error) {
		return VersionOutput{app.ThisBuild(), event.Version}, nil
	})
}

// Render prints the version.
func (o VersionOutput) Render(p *page.Page) { p.Line("annals %v", o.String()) }
