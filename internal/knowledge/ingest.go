package knowledge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"annals/internal/knowledge/extract"
	"annals/internal/knowledge/ingestion"
	"annals/internal/llm"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/local"
	"annals/internal/store/project"
	"annals/internal/store/worktree"
	"annals/internal/text"
)

// The lanes.
const (
	Preview = "preview" // the most valuable sources alone
	Deep    = "deep"    // all, the most valuable first
)

// Options says what to ingest, and how.
type Options struct {
	// Paths are relative to the repository, or absolute for what is outside it. With none, and nothing Piped, it is the whole repository.
	Paths     []string
	Piped     []byte
	Lane      string
	Extractor string
	Client    *llm.Client    // for the model extractor
	Hub       extract.Remote // for the model extractor, in place of Client
	DryRun    bool
	// Confined refuses what git ignores, for a caller who may not read it.
	Confined bool
	Progress func(string)
	// Warn, if set, is told of each file whose encoding had to be guessed.
	Warn func(string)
}

func (o Options) isWholeRepository() bool { return len(o.Paths) == 0 && o.Piped == nil }

// marker is how things stood when a checkout's last ingestion ended.
type marker struct {
	Last event.ItemID `json:"last"`
	// Reconciled says that all that was absorbed has been reconciled, with the stores at Position and Records as they then were.
	Reconciled bool           `json:"settled"`
	Position   local.Position `json:"position"`
	Records    string         `json:"records"`
	// Whole names the extractor that last covered the whole repository, as Snapshot has it, and left nothing pending.
	Whole    string            `json:"whole,omitempty"`
	Snapshot worktree.Snapshot `json:"snapshot"`
	Files    int               `json:"files"`
}

func (m marker) hasMovedFrom(old marker) bool {
	return m.Whole != old.Whole || m.Records != old.Records || m.Position != old.Position || !sameContent(m.Snapshot, old.Snapshot)
}

func (k *Knowledge) markers() local.Table[marker] {
	return local.NewTable[marker](k.store.Local, "ingested")
}

// run is one ingestion under way.
type run struct {
	*Knowledge
	Options
	extractor extract.Extractor
	id        event.ItemID
	facts     ingestion.Facts
	marker    marker
	// wrote says that it has stored something, and so has an item of its own.
	wrote bool
	// answered counts the chunks for which the model gave an answer that could be read.
	answered int
	// mu guards the store, which the model's cache shares with the collector.
	mu sync.Mutex

	reported time.Time
	byName   []ingestion.Skipped
}

// Ingest reads the sources that have changed since it last did, and reconciles what they say with all that is known.
// It writes to the local store alone, and nothing at all if nothing has changed. Whatever stops
// it, what it had learned is kept and the next goes on from there; the item is sound even with an error.
func (k *Knowledge) Ingest(ctx context.Context, o Options) (item.Item, error) {
	done, err := k.takeTurn(ctx, o)
	if err != nil {
		return item.Item{}, err
	}
	defer done()
	r, err := k.newRun(ctx, o)
	if err != nil {
		return item.Item{}, err
	}
	status, err := r.do(ctx)
	if err != nil {
		status = ingestion.Interrupted
	}
	if errors.Is(err, context.Canceled) {
		err = problem.Unavailable("interrupted", "the ingestion was stopped after %s", text.Plural(r.facts.Counts.Read, "file")).
			WithHint("what it learned is kept, and `annals ingest` goes on from there")
	}
	if err == nil && r.gotNothing() {
		reasons := strings.Join(slices.Sorted(maps.Keys(r.facts.Rejected)), ", ")
		chunks := text.Plural(r.facts.Counts.Pending, "chunk")
		err = problem.Unavailable("no_answer", "the model gave no answer that could be read for %s: %s", chunks, strings.ReplaceAll(reasons, "_", " ")).
			WithHint("run it again; if answers are cut off, raise thinking_tokens in your model settings, and otherwise name a more capable model")
	}
	if r.wrote {
		err = errors.Join(err, r.end(context.WithoutCancel(ctx), status))
	}
	k.forget()
	return r.account(status), err
}

// gotNothing reports whether a model was asked, and none of its answers could be read.
func (r *run) gotNothing() bool {
	return r.Extractor == extract.ByModel && !r.DryRun && r.facts.Counts.Pending > 0 && r.answered == 0
}

func (k *Knowledge) newRun(ctx context.Context, o Options) (r *run, err error) {
	o.Extractor = cmp.Or(o.Extractor, extract.ByRules)
	r = &run{Knowledge: k, Options: o, id: event.ItemID(project.RandomHex(8)), reported: time.Now(), facts: ingestion.Facts{
		Extractor: o.Extractor, Lane: cmp.Or(o.Lane, "both"), Skipped: []ingestion.Skipped{}, SkippedBy: map[string]int{}, Rejected: map[string]int{},
	}}
	if o.Lane != "" && o.Lane != Preview && o.Lane != Deep {
		return nil, problem.Invalid("usage", "%q is no lane", o.Lane).WithHint("they are preview and deep")
	}
	tuning, err := k.Tuning(ctx)
	if err != nil {
		return nil, err
	}
	switch o.Extractor {
	case extract.ByRules:
		if r.extractor, err = tuning.Rules.Extractor(); err != nil {
			return nil, err
		}
	case extract.ByAgent:
		r.extractor = extract.Agent{}
	case extract.ByModel:
		if o.Client == nil && o.Hub == nil {
			return nil, problem.Invalid("no_model", "no model is configured").
				WithHint("set ANNALS_MODEL_URL and ANNALS_MODEL, or have your coding agent read with --extractor agent")
		}
		if o.Hub != nil && tuning.Prompt != "" {
			return nil, problem.Invalid("own_prompt", "this project has a prompt of its own, and a hub's workers use only the built-in one").
				WithHint("use --extractor model without --hub")
		}
		state, err := k.projectState(ctx)
		if err != nil {
			return nil, err
		}
		r.extractor = extract.Model{Client: o.Client, Remote: o.Hub, Cache: answers{r}, State: state, Tuning: tuning}
		r.facts.Model = "hub"
		if o.Hub == nil {
			r.facts.Model = o.Client.Model(false)
		}
	default:
		return nil, problem.Invalid("usage", "%q is no extractor", o.Extractor).WithHint("they are rules, model and agent")
	}
	r.marker, _, err = k.markers().Get(ctx, k.store.Checkout)
	return r, err
}

func (r *run) do(ctx context.Context) (status string, err error) {
	snapshot, err := (&worktree.Reader{Format: r.format()}).Take(ctx, r.store.Project.Repo, r.marker.Snapshot)
	if err != nil {
		return "", err
	}
	whole, last := "", r.marker
	if last.Last != "" && !last.Reconciled && !r.DryRun { // it was cut short, even if with nothing left to read
		if err := r.note(ctx, nil); err != nil {
			return "", err
		}
	}
	if r.isWholeRepository() && r.Lane != Preview {
		whole = r.Extractor + " " + r.extractor.Version()
	}
	if whole != "" && whole == last.Whole && sameContent(snapshot, last.Snapshot) {
		r.facts.Counts.Files, r.facts.Counts.Unchanged = last.Files, last.Files
	} else if err := r.readChanged(ctx, snapshot); err != nil {
		return "", err
	}
	if r.DryRun {
		return ingestion.DryRun, nil
	}
	if err := r.reconcileIfChanged(ctx); err != nil {
		return "", err
	}
	if r.Client != nil && r.Extractor == extract.ByModel && !r.gotNothing() {
		if err := errors.Join(r.judgeByModel(ctx), r.reconcileIfChanged(ctx)); err != nil {
			return "", err
		}
	}
	if whole != "" && r.facts.Counts.Pending == 0 {
		r.marker.Whole = whole
		r.marker.Snapshot = snapshot
		r.marker.Files = r.facts.Counts.Files
	}
	switch {
	case r.facts.Counts.Pending > 0 && r.Extractor == extract.ByAgent:
		status = ingestion.Waiting
	case r.wrote:
		status = ingestion.Completed
	default:
		status = ingestion.Unchanged
	}
	if !r.wrote && r.marker.hasMovedFrom(last) {
		err = r.markers().Put(ctx, r.store.Checkout, r.marker) // so that the next need not look either
	}
	return status, err
}

func sameContent(a, b worktree.Snapshot) bool {
	return a.Head == b.Head && maps.EqualFunc(a.Dirty, b.Dirty, func(a, b worktree.Dirty) bool { return a.Blob == b.Blob })
}

// note stores events, and before the first of them the ingestion's own.
func (r *run) note(ctx context.Context, drafts []store.Draft) error {
	if !r.wrote {
		last, err := r.item(ctx, r.marker.Last)
		if err != nil {
			return err
		}
		if facts := ingestion.FactsOf(last); last.Status == ingestion.Running || last.Status == ingestion.Interrupted {
			r.facts.Resumes = last.ID
			drafts = append(drafts, report(last.ID, last.Title, ingestion.Interrupted, *facts))
		}
		r.wrote = true
		r.marker.Last = r.id
		r.marker.Reconciled = false
		r.marker.Whole = ""
		if err := r.markers().Put(ctx, r.store.Checkout, r.marker); err != nil {
			return err
		}
		drafts = append(drafts, r.report(ingestion.Running))
	}
	return r.store.Note(ctx, drafts...)
}

func (r *run) end(ctx context.Context, status string) (err error) {
	if err := r.store.Note(ctx, r.report(status)); err != nil {
		return err
	}
	if r.marker.Position, err = r.store.Local.End(ctx); err != nil {
		return err
	}
	return r.markers().Put(ctx, r.store.Checkout, r.marker)
}

func (r *run) report(status string) store.Draft {
	it := r.account(status)
	facts := *ingestion.FactsOf(it)
	if status == ingestion.Running {
		facts.Skipped = []ingestion.Skipped{} // or each checkpoint would hold them again
	}
	return report(r.id, it.Title, status, facts)
}

func report(id event.ItemID, title, status string, facts ingestion.Facts) store.Draft {
	body := ingestion.Reported{Content: item.Content{Type: ingestion.Type, Title: title}, Status: status, Facts: facts}
	return store.Draft{Item: id, Op: ingestion.OpReported, Body: body}
}

// account returns the ingestion as an item. One that wrote nothing has the id of the last that did.
func (r *run) account(status string) item.Item {
	const mostSkipped = 1000
	facts, now := r.facts, r.store.Now()
	facts.Skipped = slices.Concat(facts.Skipped, r.byName)
	facts.Skipped = append([]ingestion.Skipped{}, facts.Skipped[:min(len(facts.Skipped), mostSkipped)]...)
	if r.Client != nil {
		facts.Usage = r.Client.Spent()
	}
	what := "the repository"
	if !r.isWholeRepository() {
		what = cmp.Or(text.Line(strings.Join(r.Paths, ", "), 100), "standard input")
	}
	return item.Item{
		ID: r.marker.Last, Type: ingestion.Type, Title: fmt.Sprintf("Ingestion of %s by %s", what, r.Extractor), Status: status, Place: item.Unsaved,
		Fields: map[string]string{}, Paths: []string{}, CreatedAt: now, UpdatedAt: now, Detail: &facts,
	}
}

const answersTable = "model answer"

// answers is the model's cache, in the local store.
type answers struct{ *run }

func (a answers) table() local.Table[extract.Cached] {
	return local.NewTable[extract.Cached](a.store.Local, answersTable)
}

func (a answers) Get(ctx context.Context, key string) (extract.Cached, bool, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.table().Get(ctx, key)
}

func (a answers) Put(ctx context.Context, key string, answer extract.Cached) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.table().Put(ctx, key, answer)
}
