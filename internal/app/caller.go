package app

import (
	"bytes"
	"context"
	"io"
	"strings"

	"annals/internal/app/page"
	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/workspace"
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
	// Blames, if set, keeps blamed files from one call to the next.
	Blames *workspace.BlameCache

	// The CLI alone sets these.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Progress       func(string)
	// Confirm shows something and asks a question, if there is a person at a terminal to answer it.
	Confirm func(show func(*page.Page), question string) bool
}

// Invoke carries the capability out. Input is what NewInput returned, filled in.
func (c Capability) Invoke(ctx context.Context, caller Caller, input any) Answer {
	if err := c.permit(caller, input); err != nil {
		return Failed(err)
	}
	env := newEnv(caller)
	out, err := c.invoke(ctx, env, input)
	if err == nil || problem.From(err).Code != git.DubiousOwnership { // which it would repeat
		env.WarnOfDamage(ctx)
	}
	env.Close()
	if err != nil {
		return Answer{Err: problem.From(err), Warnings: env.Warnings()}
	}
	p := env.Project()
	wrote := c.Writes && p != nil
	return Answer{Output: out, Folder: env.folder(), Warnings: env.Warnings(), Unshared: wrote && p.Unshared(), Private: wrote && p.Private()}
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

// folder returns the caller's folder, relative to the repository's root.
func (env *Env) folder() string {
	if env.Project() == nil {
		return "."
	}
	rel, _ := env.Project().Relative(env.Dir, ".") // outside the work tree, paths stay as they are
	return rel
}
