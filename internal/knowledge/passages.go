package knowledge

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"annals/internal/knowledge/passage"
	"annals/internal/knowledge/source"
	"annals/internal/store/item"
	"annals/internal/text"
)

// workFiles returns the work tree's files that git does not ignore. Some may have been deleted.
func (k *Knowledge) workFiles(ctx context.Context) (files []string, err error) {
	s := k.sight()
	if s.files == nil {
		s.files, err = k.store.Project.Fields(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate")
	}
	return s.files, err
}

// openPassages returns the index of the documents as they are now, or nil if there are none. The caller closes it.
func (k *Knowledge) openPassages(ctx context.Context) (*passage.Index, error) {
	// A file that was written just now may be written again within the same tick of its clock.
	const tick = 2 * time.Second
	files, err := k.workFiles(ctx)
	docs := passage.Documents{Stamps: map[string]string{}, Read: func(name string) *source.Document { return k.document(ctx, name) }}
	for _, name := range files {
		if !source.IsDocument(name) {
			continue
		}
		info, err := os.Lstat(filepath.Join(k.store.Project.Root, name))
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		docs.Stamps[name] = ""
		if time.Since(info.ModTime()).Abs() > tick {
			docs.Stamps[name] = fmt.Sprint(info.Size(), info.ModTime().UnixNano())
		}
	}
	if err != nil || len(docs.Stamps) == 0 {
		return nil, err
	}
	_, dir := k.store.Project.StateDirs()
	if dir == "" {
		return passage.Open(ctx, "", docs)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("index the documents: %w", err)
	}
	return passage.Open(ctx, filepath.Join(dir, passage.File), docs)
}

// Passages returns up to limit sections of the documents that match a query, best first, and how many there are in all.
// A limit of 0 gives all. Under, if set, is a file, folder or glob to search in.
func (k *Knowledge) Passages(ctx context.Context, query, under string, limit int) (found []item.Item, total int, err error) {
	ix, err := k.openPassages(ctx)
	if ix == nil {
		return nil, 0, err
	}
	defer ix.Close()
	terms := termsOf(query)
	hits, total, err := ix.Search(ctx, passage.Query{Terms: terms, Under: under, Limit: limit})
	for _, hit := range hits {
		if d, c, exists := k.chunkOf(ctx, hit); exists {
			it := k.passageItem(hit, d, c, passage.Excerpt(d, c, terms))
			passage.FactsOf(it).Coverage = Coverage(query, strings.Join(c.Under, " ")+" "+d.TextOf(c))
			found = append(found, it)
		}
	}
	return found, total, err
}

// Coverage returns the share of a query's terms that a text has, by which matches of different kinds can be compared.
func Coverage(query, s string) float64 {
	terms := termsOf(query)
	return float64(terms.Shared(text.SetOf(s))) / float64(max(len(terms), 1))
}

// functionWords hold a question together. Documents use them seldom enough for BM25 to take them for its subject.
var functionWords = sync.OnceValue(func() text.Set {
	return text.SetOf("whether may before after some any all each one another other such more most only not own " +
		"like get up out off over through between difference without")
})

// termsOf returns a query's terms, without its function words if it has others.
func termsOf(query string) text.Set {
	terms := text.Set{}
	for term := range text.Query(query) {
		terms[term] = true
	}
	if terms.Shared(functionWords()) < len(terms) {
		maps.DeleteFunc(terms, func(term string, _ bool) bool { return functionWords()[term] })
	}
	return terms
}

// Passage returns, with all its text, the passage whose id begins with a name, and false if there is not just one.
func (k *Knowledge) Passage(ctx context.Context, name string) (it item.Item, found bool, err error) {
	const shortest = 4
	name = strings.ToLower(name)
	if len(name) < shortest || strings.Trim(name, "0123456789abcdef") != "" {
		return it, false, nil
	}
	ix, err := k.openPassages(ctx)
	if ix == nil {
		return it, false, err
	}
	defer ix.Close()
	hits, err := ix.Named(ctx, name)
	if err != nil || len(hits) != 1 {
		return it, false, err
	}
	d, c, found := k.chunkOf(ctx, hits[0])
	if found {
		it = k.passageItem(hits[0], d, c, source.Quote{Start: c.Start, End: c.End, Snippet: d.TextOf(c)})
	}
	return it, found, nil
}

func (k *Knowledge) chunkOf(ctx context.Context, hit passage.Hit) (*source.Document, source.Chunk, bool) {
	if d := k.document(ctx, hit.Path); d != nil {
		if i := slices.Index(passage.IDs(d), hit.ID); i >= 0 {
			return d, d.Chunks[i], true
		}
	}
	return nil, source.Chunk{}, false
}

func (k *Knowledge) passageItem(hit passage.Hit, d *source.Document, c source.Chunk, q source.Quote) item.Item {
	var written time.Time
	if info, err := os.Stat(filepath.Join(k.store.Project.Root, d.Path)); err == nil {
		written = info.ModTime().UTC()
	}
	return item.Item{
		ID: hit.ID, Type: passage.Type, Title: passage.Title(d, c), Status: "active", Place: item.Unsaved,
		Fields: map[string]string{"role": string(d.Role)}, Paths: []string{d.Path}, CreatedAt: written, UpdatedAt: written,
		Detail: &passage.Facts{
			Evidence: []passage.Evidence{{Path: d.Path, Start: c.Start, End: c.End, Snippet: q.Snippet}},
			Role:     d.Role, Line: q.Start, Suspect: d.Suspect(q.Start, q.End),
		},
	}
}
