package cli

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/front/demo"
	"annals/internal/problem"
)

// built is what `annals demo --no-serve` prints.
type built struct {
	Dir  string `json:"dir"`
	File string `json:"file"`
}

func (b built) Render(p *page.Page) {
	p.Line("The demo is in %v. There, try `annals why %v` or `annals serve`.", b.Dir, b.File)
}

func (p *program) demoCommand() *cobra.Command {
	var dir, listen string
	var noOpen, noServe bool
	cmd := &cobra.Command{
		Use:   "demo [--dir DIR] [--listen ADDR] [--no-open] [--no-serve]",
		Short: "Play a scripted story in a scratch repository, and serve what Annals recorded",
		Long: "Play a scripted story in a scratch repository, and serve what Annals recorded.\n\n" +
			"Its people and agents are made up; the hooks, commits, test runs and gate are real. " +
			"It needs git and Python 3, and touches none of your repositories or settings.",
		Args:                  cobra.NoArgs,
		DisableFlagsInUseLine: true,
		Run: p.untilStopped(func(ctx context.Context) (err error) {
			dir = unshield(dir)
			if dir == "" && noServe {
				return problem.Invalid("usage", "with --no-serve the demo would be removed as soon as it was built").WithHint("keep it with --dir DIR")
			}
			if dir != "" && !filepath.IsAbs(dir) {
				dir = filepath.Join(p.dir(), dir)
			}
			notes := p.page(p.stderr)
			notes.Line("This story is scripted, and its people are made up. The hooks, commits, test runs and gate are real.")
			d, err := demo.Build(ctx, dir, func(chapter string) { notes.Line("%v…", chapter) })
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, d.Close()) }()
			if noServe {
				p.report(app.Answer{Output: built{d.Dir, demo.File}}, p.stdout)
				return nil
			}
			caller := p.caller(app.HTTP)
			caller.Dir = d.Dir
			// The browser is started first, since it needs the user's own environment.
			server, err := p.listen(ctx, caller, listen, noOpen)
			if err != nil {
				return err
			}
			if err := d.Enter(); err != nil {
				return err
			}
			notes.Line("Serving %v until you press Ctrl-C. Begin with %v.", d.Dir, demo.File)
			return server.Serve(ctx)
		}),
	}
	cmd.Flags().StringVar(&dir, "dir", "", "build it in `DIR`, a new or empty folder, and keep it")
	cmd.Flags().BoolVar(&noServe, "no-serve", false, "only build it; needs --dir")
	listenFlags(cmd, &listen, &noOpen)
	return cmd
}
