// Package ingestion is the account of one run over a project's sources. It stays in the clone that made it.
package ingestion

import (
	"annals/internal/llm"
	"annals/internal/store/event"
	"annals/internal/store/item"
)

// Type is the type of an ingestion's item.
const Type = "ingestion"

// The statuses.
const (
	Running     = "running"
	Completed   = "completed"
	Interrupted = "interrupted" // what it had learned is kept, and the next one goes on from there
	Waiting     = "waiting"     // for an agent to read its chunks
	Unchanged   = "unchanged"   // there was nothing to do, and nothing was written
	DryRun      = "dry_run"
)

// OpReported begins an ingestion, and then gives its account at each checkpoint and at its end.
const OpReported event.Op = "ingestion.reported"

// Reported is the body of OpReported.
type Reported struct {
	item.Content
	Status string `json:"status"`
	Facts
}

// Facts is what an ingestion has done.
type Facts struct {
	Extractor string `json:"extractor"`
	Lane      string `json:"lane" jsonschema:"preview, deep or both"`
	Previewed bool   `json:"previewed,omitempty" jsonschema:"it read the preview lane's sources by themselves, and has done with them"`
	Counts    Counts `json:"counts"`
	// Skipped may be cut short, and SkippedBy never is.
	Skipped   []Skipped      `json:"skipped" jsonschema:"up to 1,000 files, those skipped for their content first"`
	SkippedBy map[string]int `json:"skipped_by" jsonschema:"how many files were skipped, by reason"`
	Rejected  map[string]int `json:"rejected" jsonschema:"how many atoms reflection rejected, by reason"`
	Model     string         `json:"model,omitempty"`
	Usage     llm.Usage      `json:"usage"`
	Resumes   event.ItemID   `json:"resumes,omitempty" jsonschema:"the one that was cut short before it"`
}

// Counts are an ingestion's figures.
type Counts struct {
	Files     int `json:"files" jsonschema:"those to read, changed or not"`
	Read      int `json:"read"`
	Unchanged int `json:"unchanged"`
	Outside   int `json:"outside" jsonschema:"those read that are no part of the repository"`
	Chunks    int `json:"chunks"`
	// Pending counts the chunks that no model or agent has answered for yet.
	Pending        int `json:"pending_chunks"`
	Annotations    int `json:"annotations" jsonschema:"instruction-like spans"`
	Atoms          int `json:"atoms" jsonschema:"those found in what was read"`
	NewAtoms       int `json:"new_atoms"`
	Merged         int `json:"merged"`
	Entities       int `json:"new_entities"`
	Contradictions int `json:"new_contradictions"`
	Compared       int `json:"compared,omitempty" jsonschema:"the comparisons that an agent or a model judged"`
}

// Skipped is a file that was not read.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	Detail string `json:"detail,omitempty"`
}

// FactsOf returns an item's facts, or nil if it is no ingestion.
func FactsOf(it item.Item) *Facts {
	facts, _ := it.Detail.(*Facts)
	return facts
}

// Part folds and lists ingestions.
func Part() item.Part {
	reported := item.OpOf[Reported](OpReported, item.Creates)
	reported.Private = true
	return item.Part{
		Ops: []item.Op{reported},
		Fold: func(it *item.Item, steps []item.Step) {
			for _, step := range steps {
				if body, ok := step.Body.(*Reported); ok {
					it.Status, it.Detail = body.Status, &body.Facts
				}
			}
		},
		List: func(item.Item) item.Listing { return item.Listing{} },
	}
}
