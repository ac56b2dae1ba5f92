// Package attempt is the summary of a session's work that travels with a plain
// clone: hashes of the lines that survived, the steps that wrote them, and the
// tests. It holds no conversation and no file's text.
package attempt

import (
	"context"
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
