package web

import (
	"crypto/rand"
	"slices"
	"strings"
	"sync"
	"time"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"
)

// doneParam names the outcome that a page reports.
const doneParam = "done"

// outcome is what came of sending a form.
type outcome struct {
	key      string
	err      error
	said     string
	warnings []string
	page     string   // that shows what it made or changed
	undo     *undoing // nil if there is nothing to undo
	fork     *forked

	form  string
	ended chan struct{}
	at    time.Time // when it ended
}

// undoing is the button that takes an action back, and undo's input.
type undoing struct {
	label string
	in    input
}

// outcomes remembers the latest outcomes, for as long as the server runs.
type outcomes struct {
	mu     sync.Mutex
	latest []*outcome
}

// once carries a form out, unless the same form is being carried out or has just changed an item: then it has that one's outcome.
func (all *outcomes) once(form string, carryOut func(*outcome) error) *outcome {
	const remembered = 200
	all.mu.Lock()
	i := slices.IndexFunc(all.latest, func(o *outcome) bool { return o.form == form && o.standsForRepeat() })
	if i >= 0 {
		first := all.latest[i]
		all.mu.Unlock()
		<-first.ended
		return first
	}
	o := &outcome{key: strings.ToLower(rand.Text()), form: form, ended: make(chan struct{})}
	all.latest = append(all.latest[max(len(all.latest)-remembered, 0):], o)
	all.mu.Unlock()

	defer close(o.ended)
	o.err = carryOut(o)
	o.at = time.Now()
	return o
}

func (o *outcome) hasEnded() bool {
	select {
	case <-o.ended:
		return true
	default:
		return false
	}
}

func (o *outcome) standsForRepeat() bool {
	const doubleClick = 2 * time.Second
	if !o.hasEnded() {
		return true
	}
	madeSomething := o.undo != nil || o.fork != nil
	return madeSomething && time.Since(o.at) < doubleClick
}

// find returns the outcome with a key, or nil.
func (all *outcomes) find(key string) *outcome {
	all.mu.Lock()
	defer all.mu.Unlock()
	i := slices.IndexFunc(all.latest, func(o *outcome) bool { return o.key == key && o.hasEnded() })
	if i < 0 {
		return nil
	}
	return all.latest[i]
}

// outcomeNote says what the form that led to this page did, and offers to undo it.
func (v *visit) outcomeNote() g.Node {
	o := v.outcomes.find(v.param(doneParam))
	if o == nil {
		return nil
	}
	var undo g.Node
	if o.undo != nil {
		undo = action("undo", o.undo.in, hidden(nextField, v.with()), submit(o.undo.label))
	}
	return Div(Class("toast"),
		Div(Class("grow"), P(prose(o.said)), g.Map(o.warnings, func(warning string) g.Node { return P(Class("muted"), prose(sentence(warning))) })),
		undo, A(Class("close"), Href(v.with()), Aria("label", "Close"), txt("✕")))
}
