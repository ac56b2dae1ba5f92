package knowledge

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/extract"
	"annals/internal/knowledge/source"
	"annals/internal/store/item"
)

// check returns evidence as it stands now: at its present lines, or stale. It also reports
// whether it belongs here, which an unsaved piece no longer does once an ingestion has gone past it.
func (k *Knowledge) check(ctx context.Context, e atom.Evidence) (_ atom.Evidence, belongs bool, err error) {
	state, err := k.stateOf(ctx, e)
	name := sourceOf(e)
	listed := slices.Contains(state.Evidence, e.Key)
	belongs = listed || e.Place == item.Saved
	isOutside := e.Outside || filepath.IsAbs(e.Path)
	switch {
	case err != nil:
		return e, false, err
	// A ledger is anyone's writing, so a file outside the repository is opened only if it was ingested here.
	case isOutside && state.Version == "":
		e.Stale = !belongs
		return e, belongs, nil
	case strings.HasPrefix(e.Path, pipedPrefix):
		return e, true, nil
	case !belongs && state.Blob != "" && state.Blob == k.blobOf(name): // these very bytes no longer give it
		e.Stale = true
		return e, false, nil
	case e.Blob == k.blobOf(name):
		return e, true, nil
	}
	places := []string{name}
	if k.blobOf(name) == "" && belongs && !e.Outside {
		places = k.renamesOf(ctx, e)
	}
	for _, place := range places {
		d := k.document(ctx, place)
		if d == nil {
			continue
		}
		q, found := d.Find(e.Snippet, e.Start)
		if found && k.statusStands(d, e) {
			e.Start, e.End, e.Snippet = q.Start, q.End, q.Snippet
			if place != name {
				e.Path = place
			}
			return e, true, nil
		}
	}
	// An agent's evidence stays listed while any chunk that it has answered is left, its own or not.
	e.Stale = true
	isReread := state.Blob != "" && state.Blob == k.blobOf(name)
	awaitsIngestion := listed && !isReread
	return e, e.Place == item.Saved || awaitsIngestion, nil
}

// statusStands reports whether a document still gives evidence the status that it did.
// The old word may well stand somewhere in a decision record, so that is read again.
func (k *Knowledge) statusStands(d *source.Document, e atom.Evidence) bool {
	if e.Decision != "" {
		now, known := k.seen.decisions[d.Path]
		if !known {
			drafts := extract.Structural(d)
			if i := slices.IndexFunc(drafts, func(draft atom.Draft) bool { return draft.Main }); i >= 0 {
				now = drafts[i]
			}
			k.seen.decisions[d.Path] = now
		}
		reworded := atom.Canonical(now.StatusQuote.Snippet) != atom.Canonical(e.StatusSnippet)
		inherited := e.StatusSnippet != "" || e.Status == atom.Active
		if now.Main && inherited {
			return !reworded || cmp.Or(now.Status, atom.Active) == e.Status
		}
	}
	_, found := d.Find(e.StatusSnippet, 1)
	return found || e.StatusSnippet == ""
}

// renamesOf returns the files that a source which is gone may have become: those with its name, then those that hold its words.
func (k *Knowledge) renamesOf(ctx context.Context, e atom.Evidence) []string {
	const mostPlaces, mostSearches = 5, 30
	s := k.sight()
	if slices.ContainsFunc(s.renamed[e.Path], func(place string) bool { return k.holds(ctx, place, e) }) {
		return s.renamed[e.Path]
	}
	_, _ = k.workFiles(ctx) // without them, it reads as stale
	sameKind := func(name string) bool { return path.Ext(name) == path.Ext(e.Path) && source.SkipName(name) == nil }
	places := slices.DeleteFunc(slices.Clone(s.files), func(name string) bool {
		return path.Base(name) != path.Base(e.Path) || !sameKind(name) || !k.holds(ctx, name, e)
	})
	if len(places) == 0 && s.searches < mostSearches {
		s.searches++
		places = slices.DeleteFunc(k.withWordsOf(ctx, e.Snippet), func(name string) bool { return !k.holds(ctx, name, e) })
		// Words cannot be searched for in a PDF or a DOCX, but the same bytes can be.
		isBinary := path.Ext(e.Path) == ".pdf" || path.Ext(e.Path) == ".docx"
		if len(places) == 0 && isBinary {
			places = slices.DeleteFunc(slices.Clone(s.files), func(name string) bool { return !sameKind(name) || k.blobOf(name) != e.Blob })
		}
	}
	s.renamed[e.Path] = append(s.renamed[e.Path], places[:min(len(places), mostPlaces)]...)
	return s.renamed[e.Path]
}

// withWordsOf returns a few sources that have all the longest words of a snippet, however its lines are now wrapped.
func (k *Knowledge) withWordsOf(ctx context.Context, snippet string) []string {
	const mostWords, mostFiles = 8, 20
	words := strings.Fields(snippet)
	slices.SortStableFunc(words, func(a, b string) int { return len(b) - len(a) })
	args := []string{"grep", "-z", "-I", "--files-with-matches", "--untracked", "--fixed-strings", "--all-match"}
	for _, word := range words[:min(len(words), mostWords)] {
		args = append(args, "-e", word)
	}
	files, _ := k.store.Project.Fields(ctx, append(args, "--", ":(exclude).annals")...) // finding none is an error too
	files = slices.DeleteFunc(files, func(name string) bool { return source.SkipName(name) != nil })
	slices.SortStableFunc(files, func(a, b string) int { return source.Priority(a) - source.Priority(b) })
	return files[:min(len(files), mostFiles)]
}

func (k *Knowledge) holds(ctx context.Context, name string, e atom.Evidence) bool {
	d := k.document(ctx, name)
	if d == nil {
		return false
	}
	_, found := d.Find(e.Snippet, e.Start)
	return found
}

// evidenceOf returns the evidence that belongs to an atom here, what stands first.
// Where two pieces stand at one place, the one that the last ingestion here found has the word, and otherwise the later.
func (k *Knowledge) evidenceOf(ctx context.Context, f *atom.Facts) (evidence []atom.Evidence, standing int, err error) {
	var listed, others, stale []atom.Evidence
	for _, e := range slices.Backward(f.Evidence) {
		state, err := k.stateOf(ctx, e)
		if err != nil {
			return nil, 0, err
		}
		if slices.Contains(state.Evidence, e.Key) {
			listed = append(listed, e)
		} else {
			others = append(others, e)
		}
	}
	for _, e := range append(listed, others...) {
		e, belongs, err := k.check(ctx, e)
		samePlace := func(other atom.Evidence) bool {
			mayBeSameLine := other.Start == e.Start || e.Stale
			return other.Path == e.Path && mayBeSameLine
		}
		switch {
		case err != nil:
			return nil, 0, err
		case !belongs || slices.ContainsFunc(evidence, samePlace):
		case e.Stale:
			stale = append(stale, e)
		default:
			evidence = append(evidence, e)
		}
	}
	slices.SortStableFunc(evidence, compareEvidence)
	standing = len(evidence)
	for _, e := range stale {
		if !slices.ContainsFunc(evidence, func(other atom.Evidence) bool { return other.Path == e.Path }) {
			evidence = append(evidence, e)
		}
	}
	return evidence, standing, nil
}

func compareEvidence(a, b atom.Evidence) int {
	switch {
	case a.Path == b.Path:
		return a.Start - b.Start
	case a.Outside && !b.Outside:
		return 1
	case b.Outside && !a.Outside:
		return -1
	}
	return cmp.Or(source.Priority(a.Path)-source.Priority(b.Path), strings.Compare(a.Path, b.Path))
}
