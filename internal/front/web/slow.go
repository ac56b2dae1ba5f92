package web

import (
	"cmp"
	"context"
	"sync"
	"time"

	"annals/internal/app"
)

// slowAnswers keeps the answers whose cost grows with the ledger or the history, so that the home page's does not.
// Each is worked out again, behind the page, once it is twenty times as old as it took to make.
type slowAnswers struct {
	mu     sync.Mutex
	byName map[string]*slowAnswer
}

type slowAnswer struct {
	last  *app.Answer // nil until the first is made
	cost  time.Duration
	began time.Time // of the latest that was asked for
	made  time.Time
	ready chan struct{} // closed once the one being made is; nil while none is
}

// get returns the latest answer, or nil if the first is not made by a deadline. It waits only for one that may be made by then.
func (all *slowAnswers) get(name string, deadline time.Time, ask func() app.Answer) *app.Answer {
	const lifetime = 20
	all.mu.Lock()
	if all.byName == nil {
		all.byName = map[string]*slowAnswer{}
	}
	a := cmp.Or(all.byName[name], &slowAnswer{})
	all.byName[name] = a
	if a.ready == nil && time.Since(a.made) >= lifetime*a.cost {
		a.ready, a.began = make(chan struct{}), time.Now()
		go all.renew(a, ask)
	}
	ready, worthWaiting := a.ready, max(a.cost, time.Since(a.began)) < time.Until(deadline)
	all.mu.Unlock()

	if ready != nil && worthWaiting {
		select {
		case <-ready:
		case <-time.After(time.Until(deadline)):
		}
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	return a.last
}

func (all *slowAnswers) renew(a *slowAnswer, ask func() app.Answer) {
	answer := ask()
	all.mu.Lock()
	defer all.mu.Unlock()
	a.last, a.cost, a.made = &answer, time.Since(a.began), time.Now()
	close(a.ready)
	a.ready = nil
}

// callSlow is call for such an answer. It reports false while there is none yet.
func callSlow[Out app.Output](v *visit, name, body string, deadline time.Time) (out Out, ready bool, err error) {
	ctx := context.WithoutCancel(v.Context())
	answer := v.slow.get(name, deadline, func() app.Answer { return v.capabilities[name].InvokeJSON(ctx, v.caller, []byte(body)) })
	switch {
	case answer == nil:
		return out, false, nil
	case answer.Err != nil:
		return out, true, answer.Err
	}
	out, _ = answer.Output.(Out)
	return out, true, nil
}
