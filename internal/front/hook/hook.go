// Package hook is what an agent runs at each event. Whatever is broken, it
// answers within its deadline with one JSON object or nothing, and never fails:
// to an agent, a hook that fails is a tool call refused.
package hook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"annals/internal/agent"
	"annals/internal/agent/payload"
	"annals/internal/store/project"
	"annals/internal/workflow/hook"
	"annals/internal/workflow/hooklog"
	"annals/internal/workflow/route"
)

const (
	// deadline is when work is told to stop, and grace how much longer it may take to leave things tidy.
	deadline = 2500 * time.Millisecond
	grace    = time.Second

	maxPayload = 64 << 20
)

// Run handles one event. Args are the agent's name and the event's, and dir is where the process was started.
func Run(ctx context.Context, dir string, args []string, stdin io.Reader, stdout, stderr io.Writer) {
	args = append(args, "", "")
	r := &run{via: agent.Name(args[0]), event: args[1], dir: dir, overdue: time.NewTimer(deadline + grace)}
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()

	done := make(chan result, 1)
	go func() {
		var res result
		res.err = withoutPanic(func() (err error) {
			res.answer, err = r.handle(ctx, stdin)
			return err
		})
		done <- res
	}()
	var res result
	select {
	case res = <-done:
	case <-r.overdue.C: // every write is safe to abandon
		res.err = errors.New("gave up at its deadline")
	}
	_, _ = stdout.Write(res.answer) // if the agent has gone, there is nobody to tell
	if res.err != nil {
		r.log(context.WithoutCancel(ctx), res.err, stderr)
	}
}

type run struct {
	via     agent.Name
	event   string
	dir     string
	overdue *time.Timer
	project atomic.Pointer[project.Project] // the one whose log takes a fault, once known
}

type result struct {
	answer []byte
	err    error
}

// withoutPanic calls do, and turns a panic into its error.
func withoutPanic(do func() error) (err error) {
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("panic: %v: %s", v, debug.Stack())
		}
	}()
	return do()
}

// handle returns the answer to the payload, which is sound even with an error.
func (r *run) handle(ctx context.Context, stdin io.Reader) ([]byte, error) {
	input, err := io.ReadAll(io.LimitReader(stdin, maxPayload+1))
	if err != nil {
		return nil, fmt.Errorf("read the payload: %w", err)
	} else if len(input) > maxPayload {
		return nil, fmt.Errorf("the payload is larger than the limit of %d MB, and was not recorded", maxPayload>>20)
	}
	e, err := payload.Parse(r.via, r.event, input)
	isCursorStart := r.via == agent.Cursor && r.event == string(agent.EventStart)
	switch {
	case errors.Is(err, payload.ErrIgnored):
		return nil, nil
	case errors.Is(err, payload.ErrEmpty) && isCursorStart: // nothing can be recorded, but the brief needs no payload
		e = agent.Event{Kind: agent.EventStart, Agent: r.via, Via: r.via, Session: project.RandomHex(8), CanTell: true}
	case err != nil:
		return nil, err
	}
	if e.Session == agent.ProbeSession {
		e.CanTell = true
		return payload.Render(e, agent.Reply{Context: agent.ProbeAnswer}), nil
	}
	targets := route.Targets(ctx, e, r.dir)
	if len(targets) == 0 {
		return nil, nil
	}
	r.project.Store(targets[0].Project)
	reply, fault := r.handleInAll(ctx, targets)
	return payload.Render(e, reply), errors.Join(err, fault)
}

// handleInAll has the repositories hear the event at the same time, since they share one deadline.
func (r *run) handleInAll(ctx context.Context, targets []route.Target) (agent.Reply, error) {
	replies, faults := make([]agent.Reply, len(targets)), make([]error, len(targets))
	handle := func(i int) {
		faults[i] = withoutPanic(func() (err error) {
			replies[i], err = r.handleIn(ctx, targets[i])
			return err
		})
	}
	var others sync.WaitGroup
	for i := 1; i < len(targets); i++ {
		others.Go(func() { handle(i) })
	}
	handle(0)
	others.Wait()

	var all agent.Reply
	for i, t := range targets {
		all = t.Join(all, replies[i])
	}
	return all, errors.Join(faults...)
}

// handleIn returns a repository's reply to the last of its events, which carries what it has to say of the others.
func (r *run) handleIn(ctx context.Context, t route.Target) (reply agent.Reply, err error) {
	extend := func(more time.Duration) { r.overdue.Reset(more + grace) }
	for _, e := range t.Events {
		hooklog.MarkRun(t.Project, e.Agent)
		var fault error
		reply, fault = hook.Handle(ctx, t.Project, e, extend)
		err = errors.Join(err, fault, hook.SyncInBackground(t.Project, e))
	}
	return reply, err
}

// log says why something was left undone: in the log, or if that cannot be
// written, as on a full disk, on standard error. Gemini would take that for the answer.
func (r *run) log(ctx context.Context, fault error, stderr io.Writer) {
	p := r.project.Load()
	if p == nil {
		p = route.Existing(ctx, r.dir)
	}
	logged := p != nil && hooklog.Fault(p, string(r.via)+" "+r.event, fault) == nil
	if !logged && r.via != agent.Gemini {
		fmt.Fprintf(stderr, "annals: hook: %.300q\n", fault.Error())
	}
}
