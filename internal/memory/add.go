package memory

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"annals/internal/code"
	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/worktree"
	"annals/internal/testrun"
	"annals/internal/text"
)

// maxSignatures is how many of an output's failures one record answers to.
const maxSignatures = 50

// Report is a record to add.
type Report struct {
	item.Content
	// Seen holds the failures in the failing command's output, if that was given.
	Seen []testrun.Failure
	// Source and Note describe this occurrence of a failure.
	Source, Note string

	occurrences []failure.Occurrence // those of a candidate, in place of this report's own
}

// Added is the result of Add.
type Added struct {
	Item    item.Item
	Created bool
	// Counted says that a known failure gained an occurrence.
	Counted bool
	// Kept names the fields of a known failure that keep a value other than the one given.
	Kept []string
	// LookAlike is a record with the same common symptom as the new one, and another cause.
	LookAlike *item.Item
	// Vague says that the output showed nothing to know the failure by, so that its symptom has to do.
	Vague bool
}

// Add writes a record to the ledger. Adding the same one again changes nothing,
// and adding a known failure adds an occurrence to it.
func (m Memory) Add(ctx context.Context, r Report) (Added, error) {
	r.Content = m.clean(r.Content)
	if err := record.Check(r.Content); err != nil {
		return Added{}, err
	}
	if r.Type == record.Failure {
		return m.addFailure(ctx, r)
	}
	if len(r.Seen) > 0 || r.Source != "" || r.Note != "" {
		return Added{}, problem.Invalid("usage", "only a failure has output, or an occurrence with a source and a note, and this is a %s", r.Type).
			WithHint("put the text in a field, as with --field source=TEXT")
	}
	var added Added
	err := m.store.Locked(ctx, func() error {
		digest := record.Digest(r.Content)
		h, err := m.store.Index.History(ctx, event.ItemID(digest))
		if err != nil {
			return err
		}
		var drafts []store.Draft
		added.Created = !h.Found || h.Item.Removed()
		if added.Created || h.Item.Place == item.Unmerged {
			drafts = append(drafts, store.Draft{Item: h.Item.ID, Op: record.OpAdded, Key: digest, Body: record.Added{Content: r.Content}})
		} else {
			for _, link := range r.Links {
				if !slices.Contains(h.Item.Links, link) {
					drafts = append(drafts, store.Draft{Item: h.Item.ID, Op: item.OpLinked, Body: link})
				}
			}
		}
		if _, err := m.store.Commit(ctx, drafts...); err != nil {
			return err
		}
		added.Item, err = m.item(ctx, h.Item.ID)
		return err
	})
	return added, err
}

func (m Memory) addFailure(ctx context.Context, r Report) (added Added, err error) {
	tracker := m.newTracker()
	given := len(r.Seen)
	r.Seen = particular(r.Seen)
	added.Vague = given > 0 && len(r.Seen) == 0
	if len(r.Seen) > 0 {
		if tracker.content, err = worktree.ContentOf(ctx, m.store.Project.Repo); err != nil {
			return added, err
		}
	}
	err = m.store.Locked(ctx, func() error {
		if err := tracker.load(ctx); err != nil {
			return err
		}
		subject, err := m.identify(ctx, r)
		if err != nil {
			return err
		}
		known := subject.known
		body := subject.body
		seen := subject.failures
		added.LookAlike = subject.lookAlike
		id, facts := known.ID, failure.FactsOf(known)
		if facts == nil {
			added.Created = true
			id, err = m.newFailureID(ctx, body)
			if err != nil {
				return err
			}
			if len(r.Paths) == 0 && len(seen) > 0 {
				body.Paths = m.pathsOf(ctx, seen[0], tracker.streaks[body.Signatures[0].Fingerprint()].RedAt)
			}
		}
		o, joins, err := m.reportedOccurrence(ctx, r, body, known, tracker.countedKey(seen))
		if err != nil {
			return err
		}
		body.Occurrences = []failure.Occurrence{o}
		if r.occurrences != nil {
			body.Occurrences = r.occurrences
		}
		added.Counted = facts != nil && !facts.Counts(o.Key)
		var drafts []store.Draft
		if added.Created || added.Counted || known.Place == item.Unmerged || !slices.Contains(facts.Reports, body.Report) || joins {
			drafts = append(drafts, store.Draft{Item: id, Op: failure.OpAdded, Key: event.Digest(body.Report, o.Key), Body: body})
		}
		hasFlaked := tracker.reported(seen, id)
		knownFlake := facts != nil && facts.Flaky
		if hasFlaked && !knownFlake {
			drafts = append(drafts, flaked(id))
		}
		answered, err := m.answeredBy(ctx, id, body.Signatures)
		if err != nil {
			return err
		}
		if _, err := m.store.Commit(ctx, append(drafts, answered...)...); err != nil {
			return err
		}
		if added.Item, err = m.item(ctx, id); err != nil {
			return err
		}
		return tracker.save(ctx)
	})
	for _, name := range record.FieldOrder(added.Item) {
		if given := r.Fields[name]; given != "" && given != item.Unknown && given != added.Item.Fields[name] && name != "symptom" {
			added.Kept = append(added.Kept, name)
		}
	}
	return added, err
}

// particular returns the failures that can be told from others.
func particular(failures []testrun.Failure) []testrun.Failure {
	return slices.DeleteFunc(slices.Clone(failures), testrun.IsVague)
}

// A subject is the failure that a report is about.
type subject struct {
	known     item.Item  // its record, if it has one
	lookAlike *item.Item // see Added
	body      failure.Added
	failures  []testrun.Failure // those of the output that are meant
}

// identify works out which failure a report is about. Of several in one output,
// those that have no record yet are taken to be meant; if all have one, the first.
func (m Memory) identify(ctx context.Context, r Report) (s subject, err error) {
	s.body = failure.Added{Content: r.Content, Report: record.Digest(r.Content)}
	if len(r.Seen) == 0 {
		s.body.Signatures = []failure.Signature{failure.Described(r.Content)}
		known, lookAlike, err := m.matchDescribed(ctx, r, s.body.Signatures[0])
		s.known = known
		if lookAlike.ID != "" {
			s.lookAlike = &lookAlike
		}
		return s, err
	}
	var unrecorded []testrun.Failure
	for _, f := range r.Seen {
		it, err := m.recordOf(ctx, r, failure.SignatureOf(f))
		switch {
		case err != nil:
			return s, err
		case it == nil:
			unrecorded = append(unrecorded, f)
		case s.known.ID == "" || s.known.ID == it.ID:
			s.known = *it
			s.failures = append(s.failures, f)
		}
	}
	if len(unrecorded) > 0 {
		s.known, s.failures = item.Item{}, unrecorded
	}
	s.failures = s.failures[:min(len(s.failures), maxSignatures)]
	for _, f := range s.failures {
		s.body.Signatures = append(s.body.Signatures, failure.SignatureOf(f))
	}
	if facts := failure.FactsOf(s.known); facts != nil {
		s.body.Discriminator = facts.Discriminator
	}
	s.body.Report = event.Digest(s.body.Report, s.failures[0].Excerpt)
	return s, nil
}

// recordOf returns the record of a failure that a report gives the output of, or nil. Where the output alone cannot
// decide, because it is cut, fits several records or shares only a cause with one, what the report says does.
func (m Memory) recordOf(ctx context.Context, r Report, s failure.Signature) (*item.Item, error) {
	found, err := m.lookUp(ctx, s)
	if err != nil {
		return nil, err
	}
	doubtful := found.similar
	if it := found.exact; it != nil {
		if answersTo(*it, s) || answersTo(*it, s.Coarse()) || s.Cause().Name == "" {
			return it, nil
		}
		doubtful = []item.Item{*it}
	}
	for _, it := range doubtful {
		if failure.Likeness(s, it) >= failure.Partial && failure.HaveOneFix(r.Content, item.Content{Title: it.Title, Fields: it.Fields}) {
			return &it, nil
		}
	}
	return nil, nil
}

// reportedOccurrence returns the occurrence that a report stands for, and whether it newly joins one that a tool counted.
// A report that differs from the day's earlier one gets a note, so that it is an entry of its own.
func (m Memory) reportedOccurrence(
	ctx context.Context, r Report, body failure.Added, known item.Item, counted string,
) (o failure.Occurrence, joins bool, err error) {
	o = m.occurrence(r.Source, r.Note)
	facts := failure.FactsOf(known)
	if facts == nil {
		return o, false, nil
	}
	entries, err := m.entriesOf(ctx, known)
	o.Key = entries.keyOf(o)
	switch {
	case counted != "" && facts.Counts(counted):
		o.Key = counted
	case r.Note == "" && facts.Counts(o.Key) && !slices.Contains(facts.Reports, body.Report):
		o = m.occurrence(r.Source, fmt.Sprintf("reported again: %s (%.6s)", text.Line(r.Title, 80), body.Report))
	}
	own := o.Key
	o.Key = m.incidentOf(ctx, known, entries, o)
	o.Excerpt = body.Signatures[0].Excerpt
	return o, o.Key != own, err
}

// pathsOf returns the files that a failure concerns: those that its output names, and
// the source that was edited since it was last red, if that is little enough to be its fix.
func (m Memory) pathsOf(ctx context.Context, f testrun.Failure, redAt time.Time) []string {
	const fewEdits = 3
	named := m.existing(f.Files)
	if redAt.IsZero() {
		return named
	}
	tracked, _ := m.store.Project.Fields(ctx, "ls-files", "-z", "--deduplicate") // without them, the output's files will do
	edited := slices.DeleteFunc(tracked, func(file string) bool {
		if !code.IsSource(file) || code.IsTest(file) || slices.Contains(named, file) {
			return true
		}
		info, err := os.Lstat(filepath.Join(m.store.Project.Root, file))
		return err != nil || !info.ModTime().After(redAt)
	})
	if len(edited) > fewEdits {
		return named
	}
	return append(named, edited...)
}

// existing returns those of paths that name a file in the work tree.
func (m Memory) existing(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(p string) bool {
		if !filepath.IsLocal(p) {
			return true
		}
		info, err := os.Lstat(filepath.Join(m.store.Project.Root, p))
		return err != nil || info.IsDir()
	})
}
