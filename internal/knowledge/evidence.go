package knowledge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/extract"
	"annals/internal/knowledge/source"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/redact"
)

// sight is what has been read of the work tree and the index, to judge many atoms at the cost of few reads.
type sight struct {
	blobs     map[string]string // "" for a file that is absent
	docs      map[string]*source.Document
	states    map[string]sourceState
	renamed   map[string][]string
	files     []string // the work tree's, once asked for
	searches  int
	targets   map[string]map[string]bool // by kind of key, the items that others link to
	absorbing map[event.ItemID]bool
	finished  map[string]bool       // by path, whether a plan is visibly carried out
	decisions map[string]atom.Draft // by path, a decision record's own decision as it now reads
}

func (k *Knowledge) sight() *sight {
	if k.seen.blobs == nil {
		k.seen = sight{
			blobs: map[string]string{}, docs: map[string]*source.Document{}, states: map[string]sourceState{}, renamed: map[string][]string{},
			targets: map[string]map[string]bool{}, absorbing: map[event.ItemID]bool{}, decisions: map[string]atom.Draft{}, finished: map[string]bool{},
		}
	}
	return &k.seen
}

// forget makes the next question look again.
func (k *Knowledge) forget() { k.seen = sight{} }

const pipedPrefix = "stdin:"

var errNotAFile = errors.New("it is not a plain file")

// read returns a source's bytes. It touches no store, so any goroutine may call it.
func (k *Knowledge) read(name string) (data []byte, err error) {
	if !filepath.IsAbs(name) {
		if name, err = k.store.Project.Contain(name); err != nil {
			return nil, err
		}
	}
	switch info, err := os.Stat(name); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errNotAFile
	case info.Size() > source.MaxBytes:
		return nil, &source.Skip{Reason: "too_large", Detail: fmt.Sprintf("it has %d MB, and the limit is %d", info.Size()>>20, source.MaxBytes>>20)}
	}
	return os.ReadFile(name)
}

func (k *Knowledge) blobOf(name string) string {
	blob, known := k.sight().blobs[name]
	if !known {
		if data, err := k.read(name); err == nil {
			blob = k.format().BlobID(data)
		}
		k.seen.blobs[name] = blob
	}
	return blob
}

// document returns a source as it is now, or nil if it cannot be read.
func (k *Knowledge) document(ctx context.Context, name string) *source.Document {
	const kept = 64
	d, known := k.sight().docs[name]
	if known {
		return d
	}
	if len(k.seen.docs) == kept {
		clear(k.seen.docs)
	}
	data, err := k.read(name)
	if strings.HasPrefix(name, pipedPrefix) {
		var held string
		held, _, err = k.piped().Get(ctx, name)
		data = []byte(held)
	}
	if err == nil {
		d, _ = source.Read(name, data, k.store.Redactor().Text) // a source that is skipped now says nothing
	}
	k.seen.docs[name] = d
	return d
}

// sourceOf returns the name that evidence's source was read by. An event spells the user's home folder as "~".
func sourceOf(e atom.Evidence) string {
	if e.Outside {
		return redact.ExpandHome(e.Path)
	}
	return e.Path
}

func (k *Knowledge) stateOf(ctx context.Context, e atom.Evidence) (state sourceState, err error) {
	key := k.stateKey(e.Extractor, sourceOf(e))
	state, known := k.sight().states[key]
	if !known {
		state, _, err = k.states().Get(ctx, key)
		k.seen.states[key] = state
	}
	return state, err
}

// check returns evidence as it stands now: at its present lines, or stale. It also reports
// whether it belongs here, which an unsaved piece no longer does once an ingestion has gone past it.
func (k *Knowledge) check(ctx context.Context, e atom.Evidence) (_ atom.Evidence, belongs bool, err error) {
	state, err := k.stateOf(ctx, e)
	name := sourceOf(e)
	listed := slices.Contains(state.Evidence, e.Key)
	belongs = listed || e.Place == item.Saved
	switch {
	case err != nil:
		return e, false, err
	// A ledger is anyone's writing, so a file outside the repository is opened only if it was ingested here.
	case (e.Outside || filepath.IsAbs(e.Path)) && state.Version == "":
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
	return e, e.Place == item.Saved || listed && (state.Blob == "" || state.Blob != k.blobOf(name)), nil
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
		if inherited := e.StatusSnippet != "" || e.Status == atom.Active; now.Main && inherited {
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
		if ext := path.Ext(e.Path); len(places) == 0 && (ext == ".pdf" || ext == ".docx") {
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
		if state, err := k.stateOf(ctx, e); err != nil {
			return nil, 0, err
		} else if slices.Contains(state.Evidence, e.Key) {
			listed = append(listed, e)
		} else {
			others = append(others, e)
		}
	}
	for _, e := range append(listed, others...) {
		e, belongs, err := k.check(ctx, e)
		samePlace := func(other atom.Evidence) bool { return other.Path == e.Path && (other.Start == e.Start || e.Stale) }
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
	if a.Path == b.Path {
		return a.Start - b.Start
	}
	if a.Outside != b.Outside {
		return map[bool]int{true: 1, false: -1}[a.Outside]
	}
	return cmp.Or(source.Priority(a.Path)-source.Priority(b.Path), strings.Compare(a.Path, b.Path))
}
