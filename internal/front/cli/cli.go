// Package cli is the command line: it turns arguments into a capability's
// input, calls it, and prints the answer for a person or as JSON.
package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/app/registry"
	"annals/internal/front/hook"
	"annals/internal/problem"
)

// The exit codes, besides 0 for "yes".
const (
	exitNo          = 1
	exitUsage       = 2
	exitUnavailable = 3
)

// program is one run of the command line.
type program struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	dirs           []string
	json           bool
	encoding       string   // of the files that the command line reads
	warnings       []string // about them
	exit           int
}

// Main runs the command that args give, and returns its exit code.
func Main(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	p := &program{stdin: stdin, stdout: stdout, stderr: stderr}
	if len(args) > 1 && args[0] == "hook" && !strings.HasPrefix(args[1], "-") {
		// This is paid on every tool call, and a usage error must not reach an agent as exit 2.
		hook.Run(ctx, p.dir(), args[1:], stdin, stdout, stderr)
		return 0
	}
	root := p.root(args)
	root.SetArgs(shieldText(args))
	if cmd, err := root.ExecuteContextC(ctx); err != nil {
		// Parsing may have stopped before it came to --json.
		flags := args
		if end := slices.Index(args, "--"); end >= 0 {
			flags = args[:end]
		}
		p.json = p.json || slices.Contains(flags, "--json")
		message := strings.Join(strings.Fields(unshield(err.Error())), " ")
		message = strings.Replace(message, " Did you mean this?", "; the nearest is:", 1)
		p.report(app.Failed(problem.Invalid("usage", "%s", message).WithHint("see `%s --help`", cmd.CommandPath())), stdout)
	}
	return p.exit
}

// root returns the tree of commands. If args begin with a command's name, the others are not built: that is a tenth of start-up.
func (p *program) root(args []string) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           "annals",
		Short:         "Annals gives a git repository a memory for coding agents and people.",
		Version:       app.Version(),
		RunE:          needsCommand,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(p.stdin)
	root.SetOut(p.stdout)
	root.SetErr(p.stderr)
	root.SetVersionTemplate("annals {{.Version}}\n")
	root.PersistentFlags().StringArrayVarP(&p.dirs, "directory", "C", nil, "run as if started in `DIR`")
	root.PersistentFlags().BoolVar(&p.json, "json", false, "print one JSON object, the same that HTTP and MCP return")
	capabilities := registry.All()
	unnamed := func(c app.Capability) bool { return len(args) == 0 || c.Command()[0] != args[0] }
	if named := slices.DeleteFunc(slices.Clone(capabilities), unnamed); len(named) > 0 {
		capabilities = named
	}
	for _, c := range capabilities {
		attach(root, c.Group, c.Command(), p.command(c))
	}
	attach(root, "Set-up and care", []string{"demo"}, p.demoCommand())
	for _, cmd := range []*cobra.Command{p.serveCommand(), p.mcpCommand(), p.hookCommand()} {
		attach(root, "For other programs", []string{cmd.Name()}, cmd)
	}
	setHelp(root)
	return root
}

// attach puts cmd below root at the given words, in a group of the help page.
func attach(root *cobra.Command, group string, words []string, cmd *cobra.Command) {
	if !root.ContainsGroup(group) {
		root.AddGroup(&cobra.Group{ID: group, Title: group + ":"})
	}
	if len(words) == 1 {
		cmd.GroupID = group
		root.AddCommand(cmd)
		return
	}
	parent, _, _ := root.Find(words[:1])
	if parent == root {
		parent = &cobra.Command{Use: words[0], GroupID: group, Args: noSuchCommand, RunE: needsCommand}
		root.AddCommand(parent)
	}
	parent.AddCommand(cmd)
	parent.Short = strings.TrimPrefix(parent.Short+", "+cmd.Name(), ", ")
}

// noSuchCommand refuses a word that is no command of a group. Items of every type are listed and shown by the same two.
func noSuchCommand(group *cobra.Command, args []string) error {
	err := cobra.NoArgs(group, args)
	if err == nil {
		return nil
	}
	wantsToSee := args[0] == "list" || args[0] == "show"
	isOfItems := group.Name() == "task" || group.Name() == "rule"
	if wantsToSee && isOfItems {
		return fmt.Errorf("%w; `annals list --type %s` lists them, and `annals show ID` shows one", err, group.Name())
	}
	return err
}

// needsCommand runs when only a group of commands was named. A person gets its help, and a script an error.
func needsCommand(cmd *cobra.Command, _ []string) error {
	if json, _ := cmd.Flags().GetBool("json"); json {
		return errors.New("a command is missing")
	}
	return cmd.Help()
}

// dir returns the folder to work in. Each -C is taken from the one before, as in git.
func (p *program) dir() string {
	dir, _ := os.Getwd() // without one, finding the repository reports it
	for _, next := range p.dirs {
		next = unshield(next)
		if filepath.IsAbs(next) {
			dir = next
		} else {
			dir = filepath.Join(dir, next)
		}
	}
	return dir
}

func (p *program) caller(t app.Transport) app.Caller {
	c := app.Caller{Transport: t, Dir: p.dir(), Actor: app.ShellActor()}
	if t != app.CLI {
		return c
	}
	c.Stdin, c.Stdout, c.Stderr = p.stdin, p.stdout, p.stderr
	if p.json {
		c.Stdout = p.stderr
	}
	c.Progress = func(what string) { p.page(p.stderr).Line("%v…", what) }
	if isTerminal(p.stdin) && !p.json {
		c.Confirm = p.confirm
	}
	return c
}

func (p *program) confirm(show func(*page.Page), question string) bool {
	show(p.page(p.stdout))
	fmt.Fprintf(p.stderr, "%s [y/N] ", question)
	answer, _ := bufio.NewReader(p.stdin).ReadString('\n') // no answer is a no
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

// report prints an answer and sets the exit code. For a person, it is rendered to w.
func (p *program) report(a app.Answer, w io.Writer) {
	a.Warnings = append(p.warnings, a.Warnings...)
	if verdict, ok := a.Output.(app.Verdict); ok {
		p.exit = verdict.ExitCode()
	}
	if a.Err != nil {
		switch a.Err.Kind {
		case problem.KindUnavailable:
			p.exit = exitUnavailable
		case problem.KindRefused:
			p.exit = exitNo
		default:
			p.exit = exitUsage
		}
	}
	notes := p.page(p.stderr)
	switch {
	case p.json:
		fmt.Fprintf(p.stdout, "%s\n", a.JSON())
	case a.Err != nil:
		if partial, ok := a.Err.Answer.(app.Output); ok {
			partial.Render(notes)
		}
		notes.Line("%v %v", page.Bad("error:"), a.Err.Message)
		if a.Err.Hint != "" {
			notes.Line("%v %v", page.Faint("hint:"), notes.Commands(a.Err.Hint))
		}
	default:
		out := p.page(w)
		out.Unshared, out.Private, out.Folder = a.Unshared, a.Private, a.Folder
		a.Output.Render(out)
	}
	for _, warning := range a.Warnings {
		notes.Line("%v %v", page.Notice("warning:"), warning)
	}
}

// page returns a page on w. On standard error each line says that it is ours,
// so that it stands out beside a command's output and is never read back as that.
func (p *program) page(w io.Writer) *page.Page {
	out := &page.Page{W: w, Terminal: isTerminal(w)}
	out.Colour = out.Terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	if w == p.stderr {
		out.Prefix = "annals: "
	}
	if len(p.dirs) > 0 {
		out.Via = p.dir()
	}
	return out
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
