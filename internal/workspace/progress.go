package workspace

import (
	"fmt"
	"sync"
	"time"
)

// LongestSilence is how long slow work goes without a word.
const LongestSilence = 4 * time.Second

// Steady returns a progress function that also speaks whenever it has not been called for a
// while, as during one slow answer of a model. After stop returns, it calls tell no more.
func Steady(tell func(string), first string, silence time.Duration) (progress func(string), stop func()) {
	var mu sync.Mutex
	var timer *time.Timer
	began, last, stopped := time.Now(), first, false
	say := func(what string) {
		mu.Lock()
		defer mu.Unlock()
		if stopped {
			return
		}
		if what == "" {
			tell(fmt.Sprintf("%s (%v so far)", last, time.Since(began).Round(time.Second)))
		} else {
			last = what
			tell(what)
		}
		timer.Reset(silence)
	}
	mu.Lock()
	defer mu.Unlock()
	timer = time.AfterFunc(silence, func() { say("") })
	return say, func() {
		mu.Lock()
		defer mu.Unlock()
		stopped = true
		timer.Stop()
	}
}

// Report says what slow work is doing, if anyone is listening.
func (w *Workspace) Report(what string) {
	if w.Progress != nil {
		w.Progress(what)
	}
}
