package db

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"annals/internal/hub"
	"annals/internal/problem"
	"annals/internal/store/project"
)

// A token is this prefix, its id, "_" and 128 random bits. Those are too many to guess, so a plain hash is enough to store.
const tokenPrefix = "annals_"

func hashOf(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}

// AddToken returns a new token for a project, which it makes if need be. Only the token's hash is kept.
func (d *DB) AddToken(ctx context.Context, name string, write bool, note string) (string, error) {
	const longest, allowed = 64, "abcdefghijklmnopqrstuvwxyz0123456789-_."
	if name == "" || len(name) > longest || strings.Trim(name, allowed) != "" {
		return "", problem.Invalid("bad_project", "%q cannot be a project's name", name).
			WithHint("use up to %d lower-case letters, digits, dots, dashes and underscores", longest)
	}
	id := project.RandomHex(6)
	token := tokenPrefix + id + "_" + rand.Text()
	_, err := d.pool.Exec(ctx, `
		WITH p AS (INSERT INTO projects (name) VALUES ($1) ON CONFLICT (name) DO UPDATE SET name = excluded.name RETURNING id)
		INSERT INTO tokens (id, project, hash, may_write, note) SELECT $2, id, $3, $4, $5 FROM p`, name, id, hashOf(token), write, note)
	if err != nil {
		return "", err
	}
	return token, nil
}

// Token describes a token without giving it away.
type Token struct {
	ID, Project string
	Write       bool
	Note        string
	Created     time.Time
	Revoked     *time.Time
}

// Tokens returns the tokens of a project, or of all if name is empty.
func (d *DB) Tokens(ctx context.Context, name string) ([]Token, error) {
	rows, _ := d.pool.Query(ctx, `SELECT t.id, p.name, may_write, note, t.created_at, revoked_at
		FROM tokens t JOIN projects p ON p.id = t.project WHERE $1 IN ('', p.name) ORDER BY p.name, t.created_at`, name) // the rows carry the error
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Token])
}

// Revoke ends a token, for every process from its next request on. Doing so again changes nothing.
func (d *DB) Revoke(ctx context.Context, id string) error {
	done, err := d.pool.Exec(ctx, "UPDATE tokens SET revoked_at = coalesce(revoked_at, now()) WHERE id = $1", id)
	if err == nil && done.RowsAffected() == 0 {
		return problem.NotFound("no_such_token", "no token has that id").WithHint("`annals-hub token list` shows ids")
	}
	return err
}

// Authenticate returns what a token grants, and whether it grants anything.
func (d *DB) Authenticate(ctx context.Context, token string) (a hub.Access, ok bool, err error) {
	if !strings.HasPrefix(token, tokenPrefix) {
		return a, false, nil
	}
	err = d.pool.QueryRow(ctx, `SELECT t.id, p.id, p.name, p.repository, may_write
		FROM tokens t JOIN projects p ON p.id = t.project WHERE hash = $1 AND revoked_at IS NULL`, hashOf(token)).
		Scan(&a.Token, &a.Project, &a.Name, &a.Repository, &a.Write)
	if errors.Is(err, pgx.ErrNoRows) {
		return a, false, nil
	}
	return a, err == nil, err
}

// Bind binds a project to a repository unless it has one, and returns the one that it has.
func (d *DB) Bind(ctx context.Context, p hub.ProjectID, repository string) (bound string, err error) {
	err = d.pool.QueryRow(ctx, "UPDATE projects SET repository = coalesce(nullif(repository, ''), $2) WHERE id = $1 RETURNING repository", p, repository).Scan(&bound)
	return bound, err
}
