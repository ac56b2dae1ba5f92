package knowledge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/extract"
	"annals/internal/knowledge/ingestion"
	"annals/internal/knowledge/source"
	"annals/internal/store"
	"annals/internal/store/worktree"
	"annals/internal/text"
)

// job is a file to read, and what was last made of it.
type job struct {
	file
	was sourceState
}

// reading is what was made of a file. It holds none of the document, so that many can wait for one write.
type reading struct {
	path      string
	state     sourceState
	unchanged bool
	atoms     []atom.Extracted
	rejected  map[string]int
	chunks    int
	answered  int // the chunks for which a model gave an answer
	annotated int
	piped     string
	doubt     string // about its encoding
	err       error  // the ingestion cannot go on
}

// readChanged reads the sources that are not as they were when this extractor last read them.
func (r *run) readChanged(ctx context.Context, snapshot worktree.Snapshot) error {
	files, covers, err := r.findFiles(ctx, r.Options, snapshot)
	if err != nil {
		return err
	}
	states, err := r.states().Under(ctx, r.stateKey(r.Extractor, ""))
	if err != nil {
		return err
	}
	var jobs []job
	for _, f := range files {
		was := states[f.path]
		skip := f.skip()
		if skip != nil && !was.Named { // one that was once named is kept up to date
			r.facts.SkippedBy[skip.Reason]++
			r.byName = append(r.byName, ingestion.Skipped{Path: f.path, Reason: skip.Reason, Detail: skip.Detail})
			continue
		}
		delete(states, f.path)
		f.named = f.named || was.Named
		r.facts.Counts.Files++
		if f.seen != "" && f.seen == was.Seen && !was.Outside && r.isDone(was) {
			r.count(reading{path: f.path, state: was, unchanged: true})
		} else {
			jobs = append(jobs, job{f, was})
		}
	}
	var gone []string
	for name, was := range states {
		if !covers(name) || r.Lane == Preview {
			continue
		}
		if !was.Outside || r.blobOf(name) == "" {
			gone = append(gone, r.stateKey(r.Extractor, name))
		}
	}
	if err := r.workInLanes(ctx, jobs); err != nil || len(gone) == 0 || r.DryRun {
		return err
	}
	return errors.Join(r.note(ctx, nil), r.states().Change(ctx, nil, gone))
}

// workInLanes reads the most valuable sources, and if many others follow, first makes what those gave fit to plan from.
func (r *run) workInLanes(ctx context.Context, jobs []job) error {
	const many = 100
	deep := slices.IndexFunc(jobs, func(j job) bool { return source.Priority(j.path) > 0 })
	restIsQuick := len(jobs)-deep < many && r.Extractor != extract.ByModel
	if deep < 0 || r.DryRun || restIsQuick {
		return r.work(ctx, jobs)
	}
	if err := r.work(ctx, jobs[:deep]); err != nil {
		return err
	}
	r.facts.Previewed = true
	if r.wrote {
		if err := errors.Join(r.reconcileIfChanged(ctx), r.note(ctx, []store.Draft{r.report(ingestion.Running)})); err != nil {
			return err
		}
		r.marker.Reconciled = false
		r.Progress(fmt.Sprintf("read the main documents; %s to go", text.Plural(len(jobs)-deep, "more file")))
	}
	return r.work(ctx, jobs[deep:])
}

// isDone reports whether reading the same bytes again would give nothing new.
func (r *run) isDone(was sourceState) bool {
	hasChunksToAsk := len(was.Pending) > 0 && r.Extractor != extract.ByAgent
	return was.Version == r.extractor.Version() && !hasChunksToAsk
}

// work reads files on every core, and writes what they give in batches, each of which is a checkpoint.
func (r *run) work(ctx context.Context, jobs []job) error {
	const batch = 2000 // atoms
	reading, stop := context.WithCancel(ctx)
	defer stop()
	done := r.startReaders(reading, jobs)
	keeping := context.WithoutCancel(ctx)
	// The first write comes soon, so that there is something to look at.
	next := time.NewTimer(200 * time.Millisecond)
	defer next.Stop()
	var waiting pile
	var failure error
	for open := true; open; {
		due := false
		select {
		case <-next.C:
			due = true
		case one, more := <-done:
			open = more
			if more {
				waiting.add(one)
				failure = cmp.Or(failure, one.err)
			}
		}
		if due || !open || waiting.atoms >= batch {
			failure = cmp.Or(r.checkpoint(keeping, waiting.readings), failure)
			waiting = pile{}
			next.Reset(time.Second)
		}
		if failure != nil {
			stop()
		}
	}
	return cmp.Or(ctx.Err(), failure)
}

type pile struct {
	readings []reading
	atoms    int
}

func (p *pile) add(one reading) {
	p.readings = append(p.readings, one)
	p.atoms += len(one.atoms)
}

func (r *run) startReaders(ctx context.Context, jobs []job) <-chan reading {
	workers := runtime.GOMAXPROCS(0)
	if model, ok := r.extractor.(extract.Model); ok {
		workers = model.Concurrency()
	}
	todo, done := make(chan job, len(jobs)), make(chan reading, 256)
	for _, j := range jobs {
		todo <- j
	}
	close(todo)
	var wg sync.WaitGroup
	for range workers {
		wg.Go(func() {
			for j := range todo {
				if ctx.Err() == nil {
					done <- r.readOne(ctx, j)
				}
			}
		})
	}
	go func() {
		wg.Wait()
		close(done)
	}()
	return done
}

// maxAtomsOfSource bounds memory, since a source's atoms are stored in one transaction.
const maxAtomsOfSource = 20_000

// readOne takes a file through hygiene, extraction and reflection.
func (r *run) readOne(ctx context.Context, j job) reading {
	out := reading{path: j.path, state: sourceState{Seen: j.seen, Version: r.extractor.Version(), Outside: j.outside, Named: j.named}}
	var err error
	data := j.data
	if data == nil {
		data, err = r.read(j.path)
	}
	if err == nil && !source.Worth(j.path, data) && len(j.was.Evidence) == 0 {
		return out
	}
	var d *source.Document
	if err == nil {
		out.state.Blob = r.format().BlobID(data)
		if out.state.Blob == j.was.Blob && j.outside == j.was.Outside && r.isDone(j.was) {
			out.unchanged = true
			out.state = j.was
			out.state.Seen = j.seen
			return out
		}
		d, err = source.Read(j.path, data, r.store.Redactor().Text)
	}
	if err != nil {
		if !errors.As(err, &out.state.Skip) {
			out.state.Skip = &source.Skip{Reason: "unreadable", Detail: err.Error()}
			out.state.Seen = ""
		}
		return out
	}
	d.Named = j.named
	out.state.describe(d)
	extractor := r.extractor
	if r.DryRun && r.Extractor == extract.ByModel {
		extractor = extract.Agent{} // which says what would be sent, and sends nothing
	}
	offer, err := extractor.Extract(ctx, d)
	out.err = err
	out.answered, out.rejected = offer.Answered, offer.Rejected
	out.chunks, out.annotated = len(d.Chunks), len(d.Annotations)
	out.doubt = d.Doubt
	if j.data != nil {
		out.piped = strings.Join(d.Lines, "\n")
	}
	// What an agent has said of a chunk holds for as long as the chunk is there.
	answered := func(id string) bool { return slices.Contains(j.was.Answered, id) && j.was.Version == out.state.Version }
	out.state.Answered = slices.DeleteFunc(slices.Clone(offer.Pending), func(id string) bool { return !answered(id) })
	out.state.Pending = slices.DeleteFunc(offer.Pending, answered)
	// What one model has said holds until another has answered for the whole file.
	awaitsModel := r.Extractor == extract.ByModel && len(out.state.Pending) > 0
	if len(out.state.Answered) > 0 || awaitsModel {
		out.state.Evidence = j.was.Evidence
	}
	if len(offer.Drafts) > maxAtomsOfSource {
		out.state.Skip = &source.Skip{Reason: "too_large", Detail: fmt.Sprintf("it gives over %d statements; split it", maxAtomsOfSource)}
		return out
	}
	out.take(d, offer.Drafts, r.Extractor, r.id)
	return out
}

// count adds a file to the ingestion's figures.
func (r *run) count(one reading) {
	c := &r.facts.Counts
	switch skip := one.state.Skip; {
	case skip != nil:
		r.facts.SkippedBy[skip.Reason]++
		r.facts.Skipped = append(r.facts.Skipped, ingestion.Skipped{Path: one.path, Reason: skip.Reason, Detail: skip.Detail})
		c.Files--
	case one.unchanged:
		c.Unchanged++
	default:
		c.Read++
		if one.state.Outside {
			c.Outside++
		}
	}
	c.Chunks += one.chunks
	c.Pending += len(one.state.Pending)
	c.Annotations += one.annotated
	c.Atoms += len(one.atoms)
	if one.doubt != "" && r.Warn != nil {
		r.Warn(one.path + " " + one.doubt + "; if that is wrong, save it as UTF-8")
	}
	r.answered += one.answered
	for reason, n := range one.rejected {
		r.facts.Rejected[reason] += n
	}
}

// checkpoint stores what some files gave, and then that they were read, so that a kill in between only costs reading them again.
func (r *run) checkpoint(ctx context.Context, readings []reading) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	states := make(map[string]sourceState, len(readings))
	var atoms []atom.Extracted
	changed := false
	for _, one := range readings {
		r.count(one)
		if !one.unchanged || one.state.Seen != "" {
			states[r.stateKey(r.Extractor, one.path)] = one.state
		}
		atoms = append(atoms, one.atoms...)
		hasVersion := one.state.Blob != "" || one.state.Seen != ""
		if hasVersion && !one.unchanged {
			changed = true
		}
		if one.piped != "" && !r.DryRun {
			if err := r.piped().Put(ctx, one.path, one.piped); err != nil {
				return err
			}
		}
	}
	drafts, err := r.absorb(ctx, atoms)
	if err != nil || r.DryRun {
		return err
	}
	// Between files, a hub gives its own progress.
	hubReports := r.Hub != nil && len(readings) == 0
	if time.Since(r.reported) > 2*time.Second && !hubReports {
		c := r.facts.Counts
		r.Progress(fmt.Sprintf("%d of %s, %s", c.Read+c.Unchanged, text.Plural(c.Files, "file"), text.Plural(c.Atoms, "atom")))
		r.reported = time.Now()
		if r.wrote && changed {
			drafts = append(drafts, r.report(ingestion.Running))
		}
	}
	hasEvents := len(drafts) > 0 || !r.wrote // the first note also stores the ingestion's own
	if changed && hasEvents {
		if err := r.note(ctx, drafts); err != nil {
			return err
		}
	}
	if len(states) == 0 {
		return nil
	}
	return r.states().Change(ctx, states, nil)
}
