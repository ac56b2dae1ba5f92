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
	"sync/atomic"
	"time"

	"annals/internal/agent"
	"annals/internal/agent/payload"
	"annals/internal/store/project"
	"annals/internal/workflow/hook"
	"annals/internal/workflow/hooklog"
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
		defer func() {
			if v := recover(); v != nil {
				done <- result{err: fmt.Errorf("panic: %v: %s", v, debug.Stack())}
			}
		}()
		done <- r.handle(ctx, stdin)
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
	project atomic.Pointer[project.Project] // once known
}

type result struct {
	answer []byte
	err    error
}

func (r *run) handle(ctx context.Context, stdin io.Reader) result {
	input, err := io.ReadAll(io.LimitReader(stdin, maxPayload+1))
	if err != nil {
		return result{err: fmt.Errorf("read the payload: %w", err)}
	} else if len(input) > maxPayload {
		return result{err: fmt.Errorf("the payload is larger than the limit of %d MB, and was not recorded", maxPayload>>20)}
	}
	e, err := payload.Parse(r.via, r.event, input)
	if errors.Is(err, payload.ErrIgnored) {
		return result{}
	} else if err != nil {
		return result{err: err}
	}
	p := hook.Project(ctx, e.Dir, r.dir)
	if p == nil {
		return result{}
	}
	r.project.Store(p)
	hooklog.MarkRun(p, e.Agent)
	reply, err := hook.Handle(ctx, p, e, func(more time.Duration) { r.overdue.Reset(more + grace) })
	return result{payload.Render(e, reply), errors.Join(err, hook.SyncInBackground(p, e))}
}

// log says why something was left undone: in the log, or if that cannot be
// written, as on a full disk, on standard error. Gemini would take that for the answer.
func (r *run) log(ctx context.Context, fault error, stderr io.Writer) {
	p := r.project.Load()
	if p == nil {
		p = hook.Project(ctx, r.dir)
	}
	if (p == nil || hooklog.Fault(p, string(r.via)+" "+r.event, fault) != nil) && r.via != agent.Gemini {
		fmt.Fprintf(stderr, "annals: hook: %.300q\n", fault.Error())
	}
}
