// Package textindex searches texts that are not items, such as the turns of sessions. It is
// a SQLite file that may be deleted at any time: whoever fills it can fill it again.
//
// A source has a key and a version, and is cut into parts. Each part has a title, which
// counts for more, a body, and data of the caller's that comes back with a hit.
package textindex

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"

	"annals/internal/store/sqlite"
	"annals/internal/text"
)

// The words are split and stemmed by text.Terms, so SQLite has only to part them at spaces.
const schema = `
CREATE TABLE sources (key TEXT PRIMARY KEY, version TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE parts (n INTEGER PRIMARY KEY, key TEXT NOT NULL, data BLOB NOT NULL);
CREATE INDEX parts_by_key ON parts (key);
CREATE VIRTUAL TABLE terms USING fts5(title, body, content='', contentless_delete=1, detail=full, tokenize="ascii tokenchars '._'");
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(terms, 'row')`

// Index is an open text index whose parts carry data of type T.
type Index[T any] struct{ db *sqlite.DB }

// Part is a piece of a source that can be found by itself.
type Part[T any] struct {
	Title, Body string
	Data        T
}

// Hit is a part that matched.
type Hit[T any] struct {
	Key   string
	Data  T
	Score float64 // by BM25
	// Matched is how many of the terms it holds.
	Matched int
}

// Open opens the index in a file, and begins it anew if it is absent or damaged. An empty name gives one in memory.
func Open[T any](ctx context.Context, file string) (*Index[T], error) {
	db, err := open(ctx, file)
	if sqlite.IsDamaged(err) && os.Remove(file) == nil {
		db, err = open(ctx, file)
	}
	if err != nil {
		return nil, err
	}
	return &Index[T]{db}, nil
}

func open(ctx context.Context, file string) (*sqlite.DB, error) {
	db, err := sqlite.Open(ctx, file)
	if err != nil {
		return nil, err
	}
	// Nothing here is the only copy, so no write waits for the disk.
	if err := cmp.Or(db.Script(ctx, "PRAGMA synchronous = OFF"), db.Migrate(ctx, schema)); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Close releases the file.
func (ix *Index[T]) Close() error { return ix.db.Close() }

// Versions returns the version of each source, by its key.
func (ix *Index[T]) Versions(ctx context.Context) (map[string]string, error) {
	versions := map[string]string{}
	var key, version string
	return versions, ix.db.Each(ctx, "SELECT key, version FROM sources", nil, []any{&key, &version}, func() error {
		versions[key] = version
		return nil
	})
}

// Put replaces a source's parts, all or none. Their text must be redacted already.
func (ix *Index[T]) Put(ctx context.Context, key, version string, parts []Part[T]) error {
	return ix.db.Write(ctx, func() error {
		if err := ix.Remove(ctx, key); err != nil {
			return err
		}
		for _, part := range parts {
			if err := ix.insert(ctx, key, part); err != nil {
				return err
			}
		}
		return ix.db.Exec(ctx, "INSERT INTO sources VALUES (?, ?)", key, version)
	})
}

func (ix *Index[T]) insert(ctx context.Context, key string, part Part[T]) error {
	data, err := json.Marshal(part.Data)
	if err != nil {
		return err
	}
	if err := ix.db.Exec(ctx, "INSERT INTO parts (key, data) VALUES (?, ?)", key, data); err != nil {
		return err
	}
	return ix.db.Exec(ctx, "INSERT INTO terms (rowid, title, body) VALUES (last_insert_rowid(), ?, ?)", termsOf(part.Title), termsOf(part.Body))
}

func termsOf(s string) string { return strings.Join(slices.Collect(text.Terms(s)), " ") }

// Remove takes a source out of every answer. Its words may linger in the file: to erase them, delete that.
func (ix *Index[T]) Remove(ctx context.Context, key string) error {
	return ix.db.Write(ctx, func() error {
		return errors.Join(
			ix.db.Exec(ctx, "DELETE FROM terms WHERE rowid IN (SELECT n FROM parts WHERE key = ?)", key),
			ix.db.Exec(ctx, "DELETE FROM parts WHERE key = ?", key),
			ix.db.Exec(ctx, "DELETE FROM sources WHERE key = ?", key),
		)
	})
}

// Search returns at most limit parts, or with -1 all, that hold any of the terms, best first. The terms are as text.Terms gives them.
func (ix *Index[T]) Search(ctx context.Context, terms []string, limit int) (hits []Hit[T], err error) {
	if len(terms) == 0 {
		return nil, nil
	}
	// A term has no quotation mark in it, so each is a plain string to FTS5.
	match := `"` + strings.Join(terms, `" OR "`) + `"`
	const query = `SELECT n, key, data, -score FROM parts JOIN (
		SELECT rowid AS n, bm25(terms, 3, 1) AS score FROM terms WHERE terms MATCH ? ORDER BY score LIMIT ?
	) USING (n) ORDER BY score, key, n`
	var n int
	var hit Hit[T]
	var data []byte
	places := map[int]int{} // in hits, by the part's number
	err = ix.db.Each(ctx, query, []any{match, limit}, []any{&n, &hit.Key, &data, &hit.Score}, func() error {
		places[n] = len(hits)
		hits = append(hits, hit)
		return json.Unmarshal(data, &hits[places[n]].Data)
	})
	if err != nil {
		return nil, err
	}
	for _, term := range terms {
		holders, err := sqlite.Column[int](ctx, ix.db, "SELECT rowid FROM terms WHERE terms MATCH ?", `"`+term+`"`)
		if err != nil {
			return nil, err
		}
		for _, n := range holders {
			if i, isHit := places[n]; isHit {
				hits[i].Matched++
			}
		}
	}
	return hits, nil
}

// Frequencies returns how many parts hold each of the terms, and how many parts there are.
func (ix *Index[T]) Frequencies(ctx context.Context, terms []string) (holding map[string]int, parts int, err error) {
	holding = map[string]int{}
	err = ix.db.Read(ctx, func() error {
		for _, term := range terms {
			if holding[term], err = sqlite.Value[int](ctx, ix.db, "SELECT doc FROM vocabulary WHERE term = ?", term); err != nil {
				return err
			}
		}
		parts, err = sqlite.Value[int](ctx, ix.db, "SELECT count(*) FROM parts")
		return err
	})
	return holding, parts, err
}
