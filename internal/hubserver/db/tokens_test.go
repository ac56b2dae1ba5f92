package db_test

import (
	"strings"
	"sync"
	"testing"

	"annals/internal/hub"
	"annals/internal/hubserver/db"
	"annals/internal/hubserver/hubtest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func open(t *testing.T, pg *hubtest.Postgres) *db.DB {
	t.Helper()
	d := must(db.Open(t.Context(), pg.URL))
	t.Cleanup(d.Close)
	return d
}

func TestTokens(t *testing.T) {
	ctx, d := t.Context(), open(t, hubtest.New(t))
	writer, reader := must(d.AddToken(ctx, "shop", true, "CI")), must(d.AddToken(ctx, "shop", false, ""))
	w, _, _ := d.Authenticate(ctx, writer)
	r, _, _ := d.Authenticate(ctx, reader)
	if !w.Write || r.Write || w.Project != r.Project || r.Name != "shop" {
		t.Fatalf("the tokens grant %+v and %+v", w, r)
	}
	var stored string
	if err := d.Pool().QueryRow(ctx, "SELECT string_agg(t::text || encode(hash, 'escape'), '') FROM tokens t").Scan(&stored); err != nil || strings.Contains(stored, writer[len(writer)-20:]) {
		t.Errorf("the table holds the token, or cannot be read: %v", err)
	}
	if err := d.Revoke(ctx, w.Token); err != nil {
		t.Fatal(err)
	}
	for token, want := range map[string]bool{writer: false, reader: true, reader + "A": false, "": false} {
		if _, ok, err := d.Authenticate(ctx, token); ok != want || err != nil {
			t.Errorf("%q is accepted: %v, %v", token, ok, err)
		}
	}
	if list := must(d.Tokens(ctx, "shop")); len(list) != 2 || list[0].Revoked == nil || list[0].Note != "CI" || list[1].Revoked != nil {
		t.Errorf("listed %+v", list)
	}
	if _, err := d.AddToken(ctx, "a/../b", true, ""); !hub.Is(err, "bad_project") {
		t.Errorf("a path as a project's name: %v", err)
	}
}

func TestMigrationsRunOnceAndRefuseANewerSchema(t *testing.T) {
	pg := hubtest.New(t)
	var starting sync.WaitGroup
	for range 5 {
		starting.Go(func() { open(t, pg) })
	}
	starting.Wait()
	must(open(t, pg).Pool().Exec(t.Context(), "INSERT INTO migrations (version) VALUES (9999)"))
	if _, err := db.Open(t.Context(), pg.URL); !hub.Is(err, "newer_database") {
		t.Errorf("opened a newer schema: %v", err)
	}
}
