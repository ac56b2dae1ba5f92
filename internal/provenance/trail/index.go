package trail

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"annals/internal/provenance/mark"
	"annals/internal/provenance/session"
	"annals/internal/store/project"
	"annals/internal/store/sqlite"
	"annals/internal/text"
)

// indexFile is the index's name. Its number goes up whenever what Of returns, or its encoding, changes.
const indexFile = "trails-5.db"

const schema = `
CREATE TABLE revision (value TEXT);
CREATE TABLE sessions (id TEXT PRIMARY KEY, tip TEXT, fault TEXT) WITHOUT ROWID;
CREATE INDEX faults ON sessions (id) WHERE fault != '';
CREATE TABLE trails (path TEXT, session TEXT, reworked INTEGER, body BLOB, PRIMARY KEY (path, session)) WITHOUT ROWID;
CREATE INDEX reworked ON trails (session) WHERE reworked;
CREATE TABLE samples (mark INTEGER, path TEXT, PRIMARY KEY (mark, path)) WITHOUT ROWID`

// Index holds the trails of every sealed session of a clone. It is a function
// of the session store, so it may be deleted at any time.
type Index struct {
	db *sqlite.DB // nil if there are no sessions
	// rebuild makes the index anew.
	rebuild func(context.Context) error
}

// Open returns the index, brought up to date. The caller closes it.
func Open(ctx context.Context, p *project.Project, sessions *session.Store, progress func(string)) (*Index, error) {
	revision := sessions.Revision()
	if revision == "" {
		return &Index{}, nil
	}
	ix := &Index{}
	ix.rebuild = func(ctx context.Context) error {
		if err := errors.Join(ix.Close(), Drop(p)); err != nil {
			return err
		}
		return ix.open(ctx, p, sessions, revision, progress)
	}
	err := ix.open(ctx, p, sessions, revision, progress)
	if sqlite.IsDamaged(err) {
		err = ix.rebuild(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("index the sessions: %w", errors.Join(err, ix.Close()))
	}
	return ix, nil
}

func (ix *Index) open(ctx context.Context, p *project.Project, sessions *session.Store, revision string, progress func(string)) (err error) {
	path, _ := p.StateDirs()
	if path != "" {
		path = filepath.Join(path, indexFile)
	}
	ix.db, err = sqlite.Open(ctx, path)
	if err != nil {
		return err
	}
	if err := ix.db.Migrate(ctx, schema); err != nil {
		return err
	}
	if indexed, err := sqlite.Value[string](ctx, ix.db, "SELECT value FROM revision"); err != nil || indexed == revision {
		return err
	}
	return ix.db.Write(ctx, func() error { return ix.update(ctx, sessions, revision, progress) })
}

// Drop deletes the index of every version.
func Drop(p *project.Project) (err error) {
	for _, dir := range []string{project.CommonState(p.Repo), project.SandboxState(p.Repo)} {
		names, _ := fs.Glob(os.DirFS(dir), "trails-*")
		for _, name := range names {
			err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
		}
	}
	return err
}

// Close releases the index.
func (ix *Index) Close() error {
	if ix.db == nil {
		return nil
	}
	db := ix.db
	ix.db = nil
	return db.Close()
}

func (ix *Index) update(ctx context.Context, sessions *session.Store, revision string, progress func(string)) error {
	tips, err := sessions.Tips(ctx)
	if err != nil {
		return err
	}
	behind, gone := maps.Clone(tips), false
	var id session.ID
	var tip string
	err = ix.db.Each(ctx, "SELECT id, tip FROM sessions", nil, []any{&id, &tip}, func() error {
		gone = gone || tips[id] == ""
		if tips[id] == tip {
			delete(behind, id)
		}
		return nil
	})
	if err == nil && gone {
		behind, err = tips, ix.db.Script(ctx, "DELETE FROM sessions; DELETE FROM trails; DELETE FROM samples")
	}
	if err != nil {
		return err
	}
	if len(behind) > 100 {
		progress("Indexing " + text.Plural(len(behind), "session") + ", once…")
	}
	r := sessions.Reader(ctx)
	defer r.Close()
	for _, id := range slices.Sorted(maps.Keys(behind)) {
		if err := ix.add(ctx, r, id, behind[id]); err != nil {
			return err
		}
	}
	return errors.Join(ix.db.Exec(ctx, "DELETE FROM revision"), ix.db.Exec(ctx, "INSERT INTO revision VALUES (?)", revision))
}

// add indexes a session. One that cannot be read is noted as a fault, and the rest go on.
func (ix *Index) add(ctx context.Context, r *session.Reader, id session.ID, tip string) error {
	var trails []Trail
	s, fault := r.Session(id)
	if fault == nil {
		trails, fault = Of(r, s)
	}
	said := ""
	if fault != nil {
		said = fault.Error()
	}
	err := ix.db.Exec(ctx, "INSERT OR REPLACE INTO sessions VALUES (?, ?, ?)", string(id), tip, said)
	for _, t := range trails {
		err = errors.Join(err, ix.db.Exec(ctx, "INSERT OR REPLACE INTO trails VALUES (?, ?, ?, ?)", t.Path, string(id), t.Reworked(), t.encode()))
		for _, m := range t.samples() {
			err = errors.Join(err, ix.db.Exec(ctx, "INSERT OR IGNORE INTO samples VALUES (?, ?)", int64(m), t.Path))
		}
	}
	return err
}

// minSample is the least length of a line by which a trail is found from another file.
const minSample = 12

// samples returns some of the lines that the session wrote: each hunk's longest, and one in eight of the rest.
// A version that it saw vanish counts as a line, since the file may have gone on under another name.
func (t Trail) samples() (samples mark.Marks) {
	for _, e := range t.Edits {
		if e.Before != "" && e.After == "" {
			samples = append(samples, mark.Of(e.Before))
		}
		for _, hunk := range e.Hunks {
			written := slices.DeleteFunc(hunk.Written(), func(m mark.Mark) bool { return m.Len() < minSample })
			if len(written) > 0 {
				longest := slices.Max(written)
				samples = append(samples, slices.DeleteFunc(written, func(m mark.Mark) bool { return m != longest && m>>20%8 != 0 })...)
			}
		}
	}
	return samples
}

// At returns the trails of a file.
func (ix *Index) At(ctx context.Context, path string) ([]Trail, error) {
	if ix.db == nil {
		return nil, nil
	}
	trails, err := ix.at(ctx, path)
	if (sqlite.IsDamaged(err) || errors.Is(err, errDamaged)) && ix.rebuild(ctx) == nil {
		return ix.at(ctx, path)
	}
	return trails, err
}

func (ix *Index) at(ctx context.Context, path string) (trails []Trail, err error) {
	var body []byte
	err = ix.db.Each(ctx, "SELECT body FROM trails WHERE path = ?", []any{path}, []any{&body}, func() error {
		t, err := decode(body)
		trails = append(trails, t)
		return err
	})
	return trails, err
}

// Homes returns the files in which sessions wrote any of these lines, as far as the samples tell.
// The mark of a Version finds the file that was last seen with it.
// A line that was written in many files says nothing, and is passed over.
func (ix *Index) Homes(ctx context.Context, lines mark.Marks) (map[string]int, error) {
	const most = 3
	homes := map[string]int{}
	if ix.db == nil {
		return homes, nil
	}
	return homes, ix.db.Read(ctx, func() error {
		for m := range lines.Counts() {
			if m.Len() < minSample {
				continue
			}
			paths, err := sqlite.Column[string](ctx, ix.db, "SELECT path FROM samples WHERE mark = ? LIMIT ?", int64(m), most+1)
			if err != nil {
				return err
			}
			if len(paths) <= most {
				for _, path := range paths {
					homes[path]++
				}
			}
		}
		return nil
	})
}

// Rework names a session that may have taken its own lines out again.
type Rework struct {
	Session session.ID
	Tip     string
}

// Reworks returns the sessions that reworked a file, or with no path any file.
func (ix *Index) Reworks(ctx context.Context, path string) (all []Rework, err error) {
	if ix.db == nil {
		return nil, nil
	}
	query, args := "SELECT DISTINCT id, tip FROM trails INDEXED BY reworked JOIN sessions ON id = session WHERE reworked", []any(nil)
	if path != "" {
		query, args = "SELECT id, tip FROM trails JOIN sessions ON id = session WHERE path = ? AND reworked", []any{path}
	}
	var r Rework
	err = ix.db.Each(ctx, query, args, []any{&r.Session, &r.Tip}, func() error {
		all = append(all, r)
		return nil
	})
	return all, err
}

// Faults says why sessions could not be indexed.
func (ix *Index) Faults(ctx context.Context) ([]string, error) {
	if ix.db == nil {
		return nil, nil
	}
	return sqlite.Column[string](ctx, ix.db, "SELECT fault FROM sessions WHERE fault != ''")
}
