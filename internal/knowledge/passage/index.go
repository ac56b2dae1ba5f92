package passage

import (
	"context"
	"errors"
	"maps"
	"math"
	"os"
	"path"
	"slices"
	"strings"

	"annals/internal/knowledge/source"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/sqlite"
	"annals/internal/text"
)

// File is the index's name in a checkout's private folder. Its number goes up whenever the same documents would give another index.
const File = "passages-3.db"

// The index holds terms and no text. They are made by text.Terms, so the tokenizer only has to part them at spaces.
const schema = `
CREATE TABLE documents (path TEXT PRIMARY KEY, stamp TEXT, hash TEXT) WITHOUT ROWID;
CREATE TABLE passages (n INTEGER PRIMARY KEY, id TEXT, path TEXT, weight REAL, current INTEGER, digest TEXT, title TEXT);
CREATE INDEX passages_by_path ON passages (path);
CREATE VIRTUAL TABLE terms USING fts5 (heading, context, body, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '.'");`

// Index finds passages by their terms. It is a function of the work tree, and may be deleted at any time.
type Index struct {
	db *sqlite.DB
}

// Documents is what an index is made from.
type Documents struct {
	// Stamps holds, by path, what changes when a document does. An empty stamp has it read again.
	Stamps map[string]string
	// Read returns a redacted document, or nil.
	Read func(path string) *source.Document
}

// Open returns the index in a file, or with "" one in memory, brought up to date. One that is damaged is made anew.
func Open(ctx context.Context, file string, docs Documents) (*Index, error) {
	ix, err := open(ctx, file, docs)
	if sqlite.IsDamaged(err) && file != "" {
		Remove(file)
		return open(ctx, file, docs)
	}
	return ix, err
}

// Remove deletes an index's files, as far as it can.
func Remove(file string) {
	for _, ending := range []string{"", "-wal", "-shm", "-journal"} {
		_ = os.Remove(file + ending) // most do not exist
	}
}

func open(ctx context.Context, file string, docs Documents) (*Index, error) {
	db, err := sqlite.Open(ctx, file)
	if err != nil {
		return nil, err
	}
	ix := &Index{db}
	if err = db.Migrate(ctx, schema); err == nil {
		err = ix.update(ctx, docs)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return ix, nil
}

// Close releases the index.
func (ix *Index) Close() { _ = ix.db.Close() }

func (ix *Index) update(ctx context.Context, docs Documents) error {
	changed := maps.Clone(docs.Stamps)
	hashes := map[string]string{}
	var file, stamp, hash string
	err := ix.db.Each(ctx, "SELECT path, stamp, hash FROM documents", nil, []any{&file, &stamp, &hash}, func() error {
		if now := docs.Stamps[file]; now != "" && now == stamp {
			delete(changed, file)
		} else {
			changed[file], hashes[file] = now, hash
		}
		return nil
	})
	if err != nil || len(changed) == 0 {
		return err
	}
	return ix.db.Write(ctx, func() error {
		for _, file := range slices.Sorted(maps.Keys(changed)) {
			if _, exists := docs.Stamps[file]; !exists {
				err = errors.Join(ix.remove(ctx, file), ix.db.Exec(ctx, "DELETE FROM documents WHERE path = ?", file))
			} else {
				err = ix.put(ctx, file, changed[file], hashes[file], docs.Read(file))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (ix *Index) remove(ctx context.Context, file string) error {
	if err := ix.db.Exec(ctx, "DELETE FROM terms WHERE rowid IN (SELECT n FROM passages WHERE path = ?)", file); err != nil {
		return err
	}
	return ix.db.Exec(ctx, "DELETE FROM passages WHERE path = ?", file)
}

// put indexes a document, which is nil if it cannot be read, unless its text has the hash that it had.
func (ix *Index) put(ctx context.Context, file, stamp, oldHash string, d *source.Document) error {
	hash := "none"
	if d != nil {
		hash = d.SanitizedHash
	}
	if err := ix.db.Exec(ctx, "INSERT OR REPLACE INTO documents VALUES (?, ?, ?)", file, stamp, hash); err != nil || hash == oldHash {
		return err
	}
	if err := ix.remove(ctx, file); err != nil || d == nil {
		return err
	}
	terms := func(s string) string { return strings.Join(slices.Collect(text.Terms(s)), " ") }
	for i, id := range IDs(d) {
		c := d.Chunks[i]
		var body strings.Builder
		for _, b := range d.BlocksIn(c.Start, c.End) {
			if b.Start < c.Start || b.End > c.End {
				body.WriteString(d.TextOf(source.Chunk{Start: max(b.Start, c.Start), End: min(b.End, c.End)}) + "\n")
			} else if b.Kind != source.Heading {
				body.WriteString(b.Text + "\n")
			}
		}
		own := max(len(c.Under)-1, 0)
		around := strings.TrimSuffix(path.Base(file), path.Ext(file)) + " " + strings.Join(c.Under[:own], " ")
		heading, above, rest := terms(strings.Join(c.Under[own:], " ")), terms(around), terms(body.String())
		weight := weightOf(d, c, strings.Count(heading+above+rest, " ")+3)
		digest := event.Digest(heading, rest)
		err := ix.db.Exec(ctx, "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?)", string(id), file, weight, d.Role.IsCurrent(), digest, heading)
		if err == nil {
			err = ix.db.Exec(ctx, "INSERT INTO terms (rowid, heading, context, body) VALUES (last_insert_rowid(), ?, ?, ?)", heading, above, rest)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// weightOf goes by the document's role. BM25 favours short texts, so it also marks down
// a section of few terms, which seldom holds an answer, and a scenario, which tells of one case only.
func weightOf(d *source.Document, c source.Chunk, terms int) float64 {
	const enough = 200
	weight := d.Role.Weight() * math.Pow(float64(min(terms, enough)), 0.2)
	if n := len(c.Under); n > 0 && strings.HasPrefix(c.Under[n-1], "Scenario") {
		weight *= 0.7
	}
	return weight
}

// Hit names a passage.
type Hit struct {
	ID   event.ItemID
	Path string
}

// Query is a search. A passage matches if it has any of the terms.
type Query struct {
	Terms text.Set
	// Under, if set, is the file or folder to search in.
	Under string
	// OnlyCurrent leaves out the documents that do not claim to describe the project as it is.
	OnlyCurrent bool
	Limit       int // 0 for all
}

// Search returns the best matches, and how many there are in all. They are scored by BM25, in which a
// heading counts fivefold and the headings above it twofold, and then by their weight and their title.
func (ix *Index) Search(ctx context.Context, q Query) (hits []Hit, total int, err error) {
	if len(q.Terms) == 0 {
		return nil, 0, nil
	}
	anyTerm := `"` + strings.Join(slices.Sorted(maps.Keys(q.Terms)), `" OR "`) + `"` // a term holds no quote
	var all []match
	var m match
	const query = `SELECT id, path, digest, title, -bm25(terms, 5, 2, 1) * weight AS score FROM terms JOIN passages ON n = terms.rowid
		WHERE terms MATCH ? AND current >= ? ORDER BY score DESC, path, n`
	err = ix.db.Each(ctx, query, []any{anyTerm, q.OnlyCurrent}, []any{&m.ID, &m.Path, &m.digest, &m.title, &m.score}, func() error {
		if q.Under != "" && !item.Overlap(m.Path, q.Under) {
			return nil
		}
		total++
		if q.Limit == 0 || len(all) < max(q.Limit, reranked) {
			all = append(all, m)
		}
		return nil
	})
	rerank(all[:min(len(all), reranked)], q.Terms)
	for _, m := range all {
		if q.Limit == 0 || len(hits) < q.Limit {
			hits = append(hits, m.Hit)
		}
	}
	return hits, total, err
}

// Named returns up to two passages whose ids begin with a prefix.
func (ix *Index) Named(ctx context.Context, prefix string) (hits []Hit, err error) {
	var hit Hit
	const query = "SELECT id, path FROM passages WHERE substr(id, 1, ?) = ? LIMIT 2"
	err = ix.db.Each(ctx, query, []any{len(prefix), prefix}, []any{&hit.ID, &hit.Path}, func() error {
		hits = append(hits, hit)
		return nil
	})
	return hits, err
}

// Digest changes whenever the text of a document does.
func (ix *Index) Digest(ctx context.Context) (string, error) {
	hashes, err := sqlite.Column[string](ctx, ix.db, "SELECT path || hash FROM documents ORDER BY path")
	return event.Digest(hashes...), err
}
