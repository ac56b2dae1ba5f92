// Package attempt is the summary of a session's work that travels with a plain
// clone: hashes of the lines that survived, the steps that wrote them, and the
// tests. It holds no conversation and no file's text.
package attempt

import (
	"context"
	"fmt"
	"slices"
	"time"

	"annals/internal/agent"
	"annals/internal/provenance/mark"
	"annals/internal/provenance/session"
	"annals/internal/provenance/trail"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
)

// Type is the type of a summary's item. A session has one, whatever tasks it worked on.
const Type = "attempt"

// OpSummarized adds files to a session's summary.
const OpSummarized event.Op = "attempt.summarized"

// Summarized is the body of OpSummarized.
type Summarized struct {
	item.Content
	Session      session.ID `json:"session"`
	Agent        agent.Name `json:"agent"`
	AgentSession string     `json:"agent_session"`
	Files        []File     `json:"files"`
}

// File is what survived in one file.
type File struct {
	Path  string `json:"path"`
	Steps []Step `json:"steps"`
}

// Step is what survived of one step.
type Step struct {
	Number int            `json:"step"`
	Origin session.Origin `json:"origin"`
	Time   time.Time      `json:"time"`
	Task   event.ItemID   `json:"task,omitempty"`
	Fixing bool           `json:"fixing,omitempty"`
	Tests  []trail.Test   `json:"tests,omitempty"`
	Hunks  []mark.Excerpt `json:"hunks"`
}

// IDOf returns the id of a session's summary.
func IDOf(id session.ID) event.ItemID { return event.ItemID(event.Digest("attempt/1", string(id))) }

// Of returns all that an item's events have summarised, or nil if it is no summary.
func Of(it item.Item) *Summarized {
	s, _ := it.Detail.(*Summarized)
	return s
}

// Covers reports whether the summary has all of a file's lines already.
func (s *Summarized) Covers(f File) bool {
	var have mark.Marks
	for _, old := range s.Files {
		if old.Path == f.Path {
			have = append(have, old.written()...)
		}
	}
	return len(have) > 0 && f.written().Share(have.Counts()) == 1
}

func (f File) written() (written mark.Marks) {
	for _, step := range f.Steps {
		for _, hunk := range step.Hunks {
			written = append(written, hunk.Written()...)
		}
	}
	return written
}

// maxLines is how many lines one event summarises. A file with more was generated, and is left out.
const maxLines = 10_000

// Summarize returns the bodies of the events that add files to a session's summary.
func Summarize(s session.Summary, files []File) (bodies []Summarized) {
	lines := maxLines
	for _, f := range files {
		n := len(f.written()) + 20*len(f.Steps)
		if n > maxLines {
			continue
		}
		lines += n
		if lines > maxLines {
			content := item.Content{Type: Type, Title: fmt.Sprintf("The lines that %s wrote in session %.8s", s.Agent, s.ID)}
			bodies, lines = append(bodies, Summarized{Content: content, Session: s.ID, Agent: s.Agent, AgentSession: s.AgentSession}), n
		}
		bodies[len(bodies)-1].Files = append(bodies[len(bodies)-1].Files, f)
	}
	return bodies
}

func inFile(path string) item.Key { return item.Key{Kind: "attempt in", Value: path} }

// Part folds and lists summaries. Their files are not their paths, or they would crowd out the records about them.
func Part() item.Part {
	return item.Part{
		Ops: []item.Op{item.OpOf[Summarized](OpSummarized, item.Creates)},
		Fold: func(it *item.Item, steps []item.Step) {
			all := &Summarized{}
			for _, step := range steps {
				if body, ok := step.Body.(*Summarized); ok {
					all.Session, all.Agent, all.AgentSession, all.Files = body.Session, body.Agent, body.AgentSession, append(all.Files, body.Files...)
				}
			}
			it.Status, it.Detail = "recorded", all
		},
		List: func(it item.Item) (l item.Listing) {
			for _, f := range Of(it).Files {
				if key := inFile(f.Path); !slices.Contains(l.Keys, key) {
					l.Keys = append(l.Keys, key)
				}
			}
			return l
		},
	}
}

// In returns the summaries that cover a file, other than those of the sessions in except.
func In(ctx context.Context, ix *index.Index, path string, except []session.ID) ([]*Summarized, error) {
	ids, _, err := ix.List(ctx, index.Filter{Keys: []item.Key{inFile(path)}}, index.Window{})
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	skip := map[event.ItemID]bool{}
	for _, id := range except {
		skip[IDOf(id)] = true
	}
	items, err := ix.Items(ctx, slices.DeleteFunc(ids, func(id event.ItemID) bool { return skip[id] }))
	summaries := make([]*Summarized, len(items))
	for i, it := range items {
		summaries[i] = Of(it)
	}
	return summaries, err
}
