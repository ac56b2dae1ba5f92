package transcript

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"time"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
	"annals/internal/store/sqlite"
)

// This file reads OpenCode's database, and never writes it.

func isDatabase(f io.ReaderAt) bool {
	const magic = "SQLite format 3\x00"
	head := make([]byte, len(magic))
	_, err := f.ReadAt(head, 0)
	return err == nil && string(head) == magic
}

// describeDatabase returns the sessions whose folder is wanted. The size of one is its number of parts.
func describeDatabase(ctx context.Context, path string, wanted func(dir string) bool) ([]Source, error) {
	db, err := sqlite.OpenReadOnly(ctx, path)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	tables, err := sqlite.Value[int](ctx, db, `SELECT count(*) FROM sqlite_schema WHERE name IN ('session', 'message', 'part')`)
	if err != nil || tables != 3 {
		return nil, cmp.Or(err, ErrNotTranscript)
	}

	var (
		sources                []Source
		id, root, dir          string
		created, updated, last int64
	)
	err = db.Each(ctx, `
		WITH RECURSIVE tree(id, root) AS (
			SELECT id, id FROM session WHERE coalesce(parent_id, '') = ''
			UNION SELECT session.id, root FROM session JOIN tree ON parent_id = tree.id)
		SELECT id, root, directory, time_created, time_updated FROM tree JOIN session USING (id) ORDER BY id`,
		nil, []any{&id, &root, &dir, &created, &updated}, func() error {
			if !wanted(dir) {
				return nil
			}
			s := Source{Path: path, Agent: agent.OpenCode, Session: root, Dir: dir, Started: time.UnixMilli(created).UTC()}
			if id != root {
				s.Subagent = id
			}
			err := db.Each(ctx, `SELECT count(*), coalesce(max(time_updated), 0) FROM part WHERE session_id = ?`,
				[]any{id}, []any{&s.Size, &last}, nil)
			s.Modified = time.UnixMilli(max(updated, last)).UTC()
			sources = append(sources, s)
			return err
		})
	return sources, err
}

// database decodes the messages of the source's session, a part at a time.
func (r reading) database(ctx context.Context) error {
	db, err := sqlite.OpenReadOnly(ctx, r.source.Path)
	if err != nil {
		return err
	}
	defer db.Close()

	var (
		messageID, partID string
		info, data        []byte
	)
	return db.Each(ctx, `SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id`,
		[]any{cmp.Or(r.source.Subagent, r.source.Session)}, []any{&messageID, &info}, func() error {
			m := openCodeMessage{id: messageID, info: loose.Of(info).Object()}
			err := db.Each(ctx, `SELECT id, data FROM part WHERE message_id = ? ORDER BY id`,
				[]any{messageID}, []any{&partID, &data}, func() error {
					part, _ := scannerAt(bytes.NewReader(data), 0).message() // shrunk as it would be in an export
					m.part(r.queue, partID, part)
					return r.release(false)
				})
			m.end(r.queue)
			return err
		})
}
