package knowledge

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/source"
	"annals/internal/store/event"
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
