package app

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/app/page"
	"annals/internal/gate/task"
	"annals/internal/knowledge"
	"annals/internal/memory"
	"annals/internal/problem"
	"annals/internal/provenance/attempt"
	"annals/internal/provenance/rejected"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/project"
	"annals/internal/text"
)

// Caller is who calls capabilities, and from where.
type Caller struct {
	Transport Transport
	Dir       string // absolute; relative paths start here
	Actor     event.Actor
	// MayRunStored lets a server call capabilities that run stored commands.
	MayRunStored bool
	// Replica says that Dir is a hub's copy of a project's log, and has no files to judge anything by.
	Replica bool

	// The CLI alone sets these.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Progress       func(string)
	// Confirm shows something and asks a question, if there is a person at a terminal to answer it.
	Confirm func(show func(*page.Page), question string) bool
}

// Call is one call of a capability. It opens the checkout when first asked to,
// so each call sees the repository as it is now.
type Call struct {
	Caller
	Config Config

	project  *project.Project
	hurried  bool // a hook is calling
	store    *store.Store
	lines    *provenance
	known    *knowledge.Knowledge
	warnings []string
	quiet    bool // the answer itself reports damage and unknown keys
}

// Invoke carries the capability out. Input is what NewInput returned, filled in.
func (c Capability) Invoke(ctx context.Context, caller Caller, input any) Answer {
	if err := c.permit(caller, input); err != nil {
		return Failed(err)
	}
	call := &Call{Caller: caller}
	out, err := c.invoke(ctx, call, input)
	call.close(ctx)
	if err != nil {
		return Answer{Err: problem.From(err), Warnings: call.warnings}
	}
	return Answer{Output: out, Warnings: call.warnings, Unshared: c.Writes && call.project != nil && call.project.Excluded(project.Dir)}
}

// InvokeJSON is Invoke for an input in JSON.
func (c Capability) InvokeJSON(ctx context.Context, caller Caller, body []byte) Answer {
	input := c.NewInput()
	if len(bytes.TrimSpace(body)) > 0 {
		if err := decodeStrictly(body, input); err != nil {
			var names []string
			for _, p := range c.Params() {
				if p.OfferedOn(caller.Transport) {
					names = append(names, p.Name)
				}
			}
			return Failed(problem.Invalid("bad_request", "read the input of %s: %s", c.Name, strings.TrimPrefix(err.Error(), "json: ")).
				WithHint("send one JSON object; its keys may be: %s", strings.Join(names, ", ")))
		}
	}
	return c.Invoke(ctx, caller, input)
}

func (c Capability) permit(caller Caller, input any) error {
	const ask = "a person can run it with the annals command"
	if !c.OfferedOn(caller.Transport) {
		return problem.Forbidden("not_offered", "%s is not offered over %s", c.Name, caller.Transport).WithHint(ask)
	}
	if caller.Replica && !c.OnHub {
		return problem.Forbidden("not_offered", "%s is not offered by a hub", c.Name).WithHint("run it in a checkout")
	}
	if c.RunsStored && caller.Transport == HTTP && !caller.MayRunStored {
		return problem.Forbidden("commands_not_allowed", "%s runs a stored command, which this server may not", c.Name).
			WithHint("start it with `annals serve --allow-commands`")
	}
	for _, p := range c.Params() {
		if !p.OfferedOn(caller.Transport) && !p.In(input).IsZero() {
			return problem.Forbidden("not_offered", "%s with %s is not offered over %s", c.Name, p.Name, caller.Transport).WithHint(ask)
		}
	}
	return nil
}

// Project opens the checkout.
func (c *Call) Project(ctx context.Context) (p *project.Project, err error) {
	if c.project == nil {
		c.project, err = project.Find(ctx, c.Dir)
	}
	return c.project, err
}

// Store opens the checkout's store and reads its config.
func (c *Call) Store(ctx context.Context) (*store.Store, error) {
	if c.store != nil {
		return c.store, nil
	}
	p, err := c.Project(ctx)
	if err != nil {
		return nil, err
	}
	if c.Config, err = loadConfig(p); err != nil {
		return nil, err
	}
	c.store, err = store.Open(ctx, p, store.Options{Catalog: Catalog(), Actor: c.Actor, Progress: c.Progress, Hurried: c.hurried, Replica: c.Replica})
	return c.store, err
}

// Catalog returns the folds of every part of the product.
func Catalog() *item.Catalog {
	return item.NewCatalog(slices.Concat(memory.Parts(), knowledge.Parts(), []item.Part{task.Part(), attempt.Part(), rejected.Part()})...)
}

// withStore adapts a function that needs the store to define.
func withStore[In any, Out Output](do func(context.Context, *Call, *store.Store, In) (Out, error)) func(context.Context, *Call, In) (Out, error) {
	return func(ctx context.Context, c *Call, in In) (out Out, err error) {
		s, err := c.Store(ctx)
		if err != nil {
			return out, err
		}
		return do(ctx, c, s, in)
	}
}

func (c *Call) warn(format string, args ...any) {
	c.warnings = append(c.warnings, fmt.Sprintf(format, args...))
}

// close closes the store, and warns of whatever had to be passed over.
func (c *Call) close(ctx context.Context) {
	if c.store == nil {
		return
	}
	const shown = 5
	troubles, err := c.store.Index.Troubles(ctx)
	if c.quiet {
		troubles.Damage, c.Config.unknown = nil, nil
	}
	for _, key := range c.Config.unknown {
		c.warn("%s", unknownKey(key))
	}
	for i, d := range troubles.Damage {
		if i == shown {
			c.warn("and %s in the ledger; `annals verify` lists them", text.Plural(len(troubles.Damage)-shown, "more fault"))
			break
		}
		c.warn("damaged ledger file: %s; the rest was loaded, and `annals restore` mends it", d)
	}
	if len(troubles.Unread) > 0 {
		c.warn("the ledger holds what this version does not know (%s); it is kept, and a newer annals reads it",
			text.Line(strings.Join(troubles.Unread, ", "), 300))
	}
	if err = errors.Join(err, c.lines.close(), c.store.Close()); err != nil {
		c.warn("%v", err)
	}
	c.store, c.lines, c.known = nil, nil, nil
}

// paths turns the caller's files, folders and globs into repository-relative
// ones. As in git they start from the caller's folder, but one that exists only
// from the root is taken from there. Nil stays nil.
func (c *Call) paths(given ...string) ([]string, error) {
	p, rel := c.project, given[:0:0]
	for _, name := range given {
		if strings.TrimSpace(name) == "" || strings.ContainsAny(name, "\n\x00") {
			return nil, problem.Invalid("invalid_path", "%q is not a path", name).WithHint("give a file, a folder or a glob")
		}
		dir := c.Dir
		if stem := item.Stem(filepath.ToSlash(name)); c.Transport != CLI || !exists(dir, stem) && exists(p.Root, stem) {
			dir = p.Root
		}
		one, err := p.Relative(dir, name)
		if err != nil {
			return nil, err
		}
		rel = append(rel, one)
	}
	return rel, nil
}

// absolute returns a path that the caller gave, from the caller's folder.
func (c *Call) absolute(given string) string {
	if filepath.IsAbs(given) {
		return given
	}
	return filepath.Join(c.Dir, given)
}

// readable returns the place of a file that the caller asks to have read. A
// command line may name any; a server's client, only one in the repository.
func (c *Call) readable(given string) (string, error) {
	if c.Transport == CLI {
		return c.absolute(given), nil
	}
	rel, err := c.project.Relative(c.project.Root, given)
	if err != nil {
		return "", err
	}
	return c.project.Contain(rel)
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}
