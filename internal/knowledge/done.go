package knowledge

import (
	"context"
	"path/filepath"
	"regexp"
	"sync"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/source"
)

var (
	// createsFile matches "Create src/a.go", and createsIn also "Create the parser in src/a.go".
	createsFile = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\bCreate (?:the |a )?(?:new )?(?:file )?` + filePattern)
	})
	createsIn = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bCreate (?:\S+ ){0,12}?` + filePattern) })
)

const filePattern = "`?([\\w.-]+(?:/[\\w.-]+)*\\.[a-z]{1,5})(?:[`,;: )]|\\.?$|\\. )"

// isVisiblyDone reports whether the work tree shows that an action item, or the whole plan that an atom is from, has been done.
func (k *Knowledge) isVisiblyDone(ctx context.Context, f *atom.Facts) bool {
	e := f.Evidence[0]
	if e.Outside {
		return false
	}
	if f.Kind == atom.ActionItem {
		if match := createsFile().FindStringSubmatch(e.Snippet); match != nil && source.IsDocument(e.Path) {
			return k.hasFile(match[1])
		}
	}
	finished, known := k.sight().finished[e.Path]
	if !known {
		finished = source.RoleOf(e.Path) == source.Plan && k.isCarriedOut(k.document(ctx, e.Path))
		k.seen.finished[e.Path] = finished
	}
	return finished
}

// isCarriedOut reports whether nobody ticks a plan's boxes, and most of the files that it says to create are there.
func (k *Knowledge) isCarriedOut(plan *source.Document) bool {
	const fewest = 3
	if plan == nil {
		return false
	}
	made := map[string]bool{}
	there := 0
	for _, b := range plan.Blocks {
		if b.Box == "x" {
			return false
		}
		match := createsIn().FindStringSubmatch(b.Text)
		if b.Box == "" || match == nil || made[match[1]] {
			continue
		}
		made[match[1]] = true
		if k.hasFile(match[1]) {
			there++
		}
	}
	return there >= fewest && 3*there >= 2*len(made)
}

func (k *Knowledge) hasFile(name string) bool { return filepath.IsLocal(name) && !k.isGone(name) }
