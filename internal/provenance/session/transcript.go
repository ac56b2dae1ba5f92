package session

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"annals/internal/agent"
	"annals/internal/agent/transcript"
)

// longHistory is the size beyond which what a transcript already holds is left to an import.
const longHistory = 1 << 20

// cursor is how far a transcript has been read. It only saves work: reading anything again doubles nothing.
type cursor struct {
	Path string `json:"path"`
	// Followed marks the cursor that hooks keep, which takes only what they are never told: thoughts and messages.
	Followed bool  `json:"followed,omitempty"`
	Offset   int64 `json:"offset"`
	Line     int   `json:"line"` // the journal's line for the last entry read
	// Size and Modified are the transcript's when it was last read to its end.
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified,omitzero"`
}

func (c cursor) grown() bool {
	info, err := os.Stat(c.Path)
	return err == nil && info.Size() != c.Size
}

func followKey(path string) string { return "follow " + path }

func (r *Recorder) setCursor(key string, c cursor) {
	if r.state.Cursors == nil {
		r.state.Cursors = map[string]cursor{}
	}
	r.state.Cursors[key] = c
}

// Follow notes the transcript that a hook was told of, for CatchUp. If it has a
// long history from before any hook, following starts from its end.
func (r *Recorder) Follow(e agent.Event) {
	if _, known := r.state.Cursors[followKey(e.Transcript)]; known || e.Transcript == "" {
		return
	}
	c := cursor{Path: e.Transcript, Followed: true}
	// Some agents name a transcript only at the end of its first turn, which is then no history.
	limit := int64(longHistory)
	if e.Kind == agent.EventStop || e.Kind == agent.EventSay {
		limit *= 16
	}
	if info, err := os.Stat(c.Path); err == nil {
		if info.Size() > limit || r.forgotten(r.ID()) {
			c.Offset, c.Size = info.Size(), info.Size()
		}
	}
	r.setCursor(followKey(c.Path), c)
}

// CatchUp adds the thoughts and messages that the followed transcripts have
// gained, reading about limit bytes of each at most, or all if limit is 0. It
// reports whether it reached their ends. It never waits for one to be written.
func (r *Recorder) CatchUp(ctx context.Context, limit int64) (done bool, err error) {
	done = true
	var m *merger
	for key, c := range r.state.Cursors {
		if !c.Followed || !c.grown() {
			continue
		}
		sources, openErr := transcript.Open(ctx, c.Path)
		i := slices.IndexFunc(sources, func(s transcript.Source) bool { return s.Path == c.Path })
		if i < 0 || errors.Is(openErr, transcript.ErrNotTranscript) {
			continue // it may have no whole line yet
		}
		if m == nil {
			if m, err = r.newMerger(); err != nil {
				return false, err
			}
		}
		reached, err := m.merge(ctx, sources[i], key, c, limit)
		if err != nil {
			return false, err
		}
		done = done && reached
	}
	return done, nil
}
