package hubserver

import (
	"context"
	"net/http"
	"sync"
	"time"

	"annals/internal/hub"
	"annals/internal/problem"
)

// slotPatience is how long a request waits for a slot.
const slotPatience = 20 * time.Second

// slots bounds how many requests are served at once. One project may hold half of them, so
// that its clients, however many or slow, leave room for the other projects.
type slots struct {
	all       semaphore
	byProject sync.Map // of semaphore, by hub.ProjectID
}

type semaphore chan struct{}

func newSlots(n int) *slots { return &slots{all: make(semaphore, n)} }

// around serves a request once a slot is free.
func (s *slots) around(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		waiting, cancel := context.WithTimeout(r.Context(), slotPatience)
		defer cancel()
		share, _ := s.byProject.LoadOrStore(hub.AccessOf(r.Context()).Project, make(semaphore, cap(s.all)/2))
		for _, sem := range []semaphore{share.(semaphore), s.all} {
			select {
			case sem <- struct{}{}:
				defer func() { <-sem }()
			case <-waiting.Done():
				if r.Context().Err() == nil { // or else the client has gone
					comeBack(w, http.StatusServiceUnavailable, problem.Unavailable("busy", "this process has too much to do").
						WithHint("try again later, or run more of them"))
				}
				return
			}
		}
		next(w, r)
	}
}
