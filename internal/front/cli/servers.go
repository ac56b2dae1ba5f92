package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/app/registry"
	"annals/internal/front/hook"
	"annals/internal/front/httpapi"
	"annals/internal/front/mcpserver"
	"annals/internal/workflow/route"
	"annals/internal/workspace"
)

// serving is what `annals serve` prints once it listens.
type serving struct {
	URL string `json:"url"`
}

func (s serving) Render(p *page.Page) { p.Line("%v", s.URL) }

func (p *program) serveCommand() *cobra.Command {
	var listen string
	var allowCommands, noOpen bool
	cmd := &cobra.Command{
		Use:   "serve [--listen ADDR] [--no-open] [--allow-commands]",
		Short: "Open the web pages, and offer the capabilities over HTTP, on loopback",
		Long: "Open the web pages, and offer the capabilities over HTTP, on loopback.\n\nIt prints its URL, with the token that every request needs. " +
			"ANNALS_TOKEN sets the token; otherwise it is new at each start.",
		Args:                  cobra.NoArgs,
		DisableFlagsInUseLine: true,
		Run: p.untilStopped(func(ctx context.Context) error {
			caller := p.caller(app.HTTP)
			caller.MayRunStored = allowCommands
			server, err := p.listen(ctx, caller, listen, noOpen)
			if err != nil {
				return err
			}
			return server.Serve(ctx)
		}),
	}
	listenFlags(cmd, &listen, &noOpen)
	cmd.Flags().BoolVar(&allowCommands, "allow-commands", false, "let requests run commands that the ledger or the config holds")
	return cmd
}

func listenFlags(cmd *cobra.Command, listen *string, noOpen *bool) {
	cmd.Flags().StringVar(listen, "listen", "127.0.0.1:0", "the loopback `ADDR` to listen on; port 0 picks a free one")
	cmd.Flags().BoolVar(noOpen, "no-open", false, "do not open the URL in a browser")
}

// listen binds the server of the caller's repository, prints its URL, and opens that for a person.
func (p *program) listen(ctx context.Context, caller app.Caller, addr string, noOpen bool) (*httpapi.Server, error) {
	if _, err := workspace.Find(ctx, caller.Dir); err != nil {
		return nil, err
	}
	server, err := httpapi.Listen(ctx, unshield(addr), os.Getenv("ANNALS_TOKEN"), caller, registry.All())
	if err != nil {
		return nil, err
	}
	p.report(app.Answer{Output: serving{server.URL()}}, p.stdout)
	if !noOpen && isTerminal(p.stdout) {
		openBrowser(server.URL())
	}
	return server, nil
}

func (p *program) mcpCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:                   "mcp [--all]",
		Short:                 "Offer the capabilities to an agent over MCP, on standard input and output",
		Args:                  cobra.NoArgs,
		DisableFlagsInUseLine: true,
		Run: p.untilStopped(func(ctx context.Context) error {
			caller := p.caller(app.MCP)
			caller.Dir = route.ServerDir(caller.Dir)
			return mcpserver.Serve(ctx, p.stdin, p.stdout, caller, all)
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "list every tool, and not only the everyday ones")
	return cmd
}

func (p *program) hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook AGENT EVENT",
		Short: "Handle one of an agent's events; `annals init` sets agents up to run this",
		Long: "Handle one of an agent's events, given as JSON on standard input. It always exits 0.\n\n" +
			"AGENT: claude, codex, gemini, cursor, copilot, opencode, qwen, pi, cline or generic.\n\n" +
			"EVENT: start, prompt, pre-tool, post-tool, think, say, compact, stop or end.",
		DisableFlagsInUseLine: true,
		FParseErrWhitelist:    cobra.FParseErrWhitelist{UnknownFlags: true},
		Run: func(cmd *cobra.Command, args []string) {
			hook.Run(cmd.Context(), p.dir(), args, p.stdin, p.stdout, p.stderr)
		},
	}
}

// untilStopped runs a server until it ends or the process is told to stop.
func (p *program) untilStopped(serve func(context.Context) error) func(*cobra.Command, []string) {
	return func(cmd *cobra.Command, _ []string) {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		if err := serve(ctx); err != nil && ctx.Err() == nil {
			p.report(app.Failed(err), p.stdout)
		}
	}
}
