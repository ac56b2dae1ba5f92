package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"annals/internal/hub"
	"annals/internal/llm"
	"annals/internal/store/event"
	"annals/internal/store/local"
	"annals/internal/testenv"
	"annals/internal/workspace"
)

var frozenDir = filepath.Join("testdata", "frozen")

// checkoutMark stands in a specimen for the folder of the checkout.
const checkoutMark = "$CHECKOUT"

// specimen is a folder of what one version wrote. Once that version is released, it never changes.
//
//   - annals/ is .annals/: a config with every key, a ledger with a pack and loose segments, and generated files.
//   - private/ has the local store and sessions' journals, from .git/annals/.
//   - project.bundle, uncommitted.patch and sessions.bundle are the repository and the session store.
//   - settings.toml and lessons/ are the user's settings, with every key, and a promoted lesson.
//   - answers.jsonl has commands, and what they answered.
type specimen string

// recorded is a line of answers.jsonl.
type recorded struct {
	Command []string `json:"command"`
	Answer  any      `json:"answer"`
}

func specimens(t *testing.T) (all []specimen) {
	found, _ := filepath.Glob(filepath.Join(frozenDir, "*", "answers.jsonl")) // the pattern is sound
	if len(found) == 0 {
		t.Fatal("nothing is frozen")
	}
	for _, path := range found {
		dir, err := filepath.Abs(filepath.Dir(path))
		must(t, err)
		all = append(all, specimen(dir))
	}
	return all
}

// In each specimen, verify must find nothing, no command may warn, each recorded answer must be part of today's, and the open task must still finish.
func TestFrozenStoresOpenWhole(t *testing.T) {
	t.Parallel()
	for _, s := range specimens(t) {
		t.Run(filepath.Base(string(s)), s.opensWhole)
	}
}

func TestFrozenStoresHoldEveryOperation(t *testing.T) {
	t.Parallel()
	holdEveryOperation(t, specimens(t)...)
}

// The settings name servers, so they are only read, and no command runs with them.
func TestFrozenSettingsAreRead(t *testing.T) {
	for _, s := range specimens(t) {
		home := testenv.Dir(t)
		t.Setenv("HOME", home)
		t.Setenv("AppData", home)
		copyTree(t, s.path("settings.toml"), filepath.Join(userFolder(home), "settings.toml"))
		if client, err := llm.FromSettings(strings.Clone); client == nil || err != nil {
			t.Errorf("%s names no model: %v", s, err)
		}
		if got, err := hub.ReadSettings(); got.URL == "" || got.Token == "" || !got.Background || err != nil {
			t.Errorf("%s gives the hub %+v: %v", s, got, err)
		}
	}
}

func (s specimen) path(names ...string) string {
	return filepath.Join(string(s), filepath.Join(names...))
}

// thaw returns a new checkout and home that stand as the story left its own, less all that is disposable.
func (s specimen) thaw(t *testing.T) (dir, home string) {
	dir, home = testenv.Dir(t), testenv.Dir(t)
	private := filepath.Join(dir, ".git", "annals")
	testenv.Git(t, dir, "clone", "--quiet", "--branch", "main", s.path("project.bundle"), ".")
	testenv.Git(t, dir, "apply", s.path("uncommitted.patch"))
	copyTree(t, s.path("annals"), filepath.Join(dir, ".annals"))
	copyTree(t, s.path("private"), private)
	moveJournals(t, private, checkoutMark, filepath.ToSlash(dir))
	testenv.Git(t, private, "clone", "--quiet", "--mirror", s.path("sessions.bundle"), "sessions.git")
	copyTree(t, s.path("lessons"), filepath.Join(userFolder(home), "lessons"))
	return dir, home
}

// moveJournals replaces the folders that the states of sessions name, given in pairs of old and new.
func moveJournals(t *testing.T, private string, pairs ...string) {
	states, _ := filepath.Glob(filepath.Join(private, "journals", "*", "state.json")) // the pattern is sound
	for _, path := range states {
		must(t, os.WriteFile(path, []byte(strings.NewReplacer(pairs...).Replace(string(unpacked(t, path)))), 0o644))
	}
}

func (s specimen) opensWhole(t *testing.T) {
	dir, home := s.thaw(t)
	ask := func(args ...string) any {
		t.Helper()
		cmd := command(dir, args...)
		cmd.Env = append(cmd.Env, testenv.Env(home)...)
		v, exit := answer(t, cmd)
		if exit != 0 || at(v, "warnings") != "absent" {
			t.Errorf("annals %v: exit %d: %v", args, exit, v)
		}
		return v
	}
	expect(t, ask("verify"), "findings", "[]")
	for line := range bytes.Lines(unpacked(t, s.path("answers.jsonl"))) {
		var was recorded
		must(t, json.Unmarshal(line, &was))
		if lost := missing(was.Answer, portable(t, ask(was.Command...), dir)); lost != "" {
			t.Errorf("annals %s: answer%s", strings.Join(was.Command, " "), lost)
		}
	}
	ask("refresh", "--check")

	// Work goes on from there.
	expect(t, ask("finish"), "accepted", true)
	ask("view", "prd", "--write")
	expect(t, ask("verify"), "findings", "[]")

	// The promoted lesson reaches another repository.
	dir = initialized(t)
	expect(t, ask("lessons", "--query", "refund loses a cent"), "items.len", 1)
}

// portable returns an answer with checkoutMark for the folder in which it was given.
func portable(t *testing.T, answer any, dir string) (v any) {
	data, err := json.Marshal(answer)
	must(t, err)
	must(t, json.Unmarshal(bytes.ReplaceAll(data, []byte(dir), []byte(checkoutMark)), &v))
	return v
}

// missing describes the first part of was that now lacks, or returns "". An object may
// have gained fields, and a list entries, anywhere among those that it had.
func missing(was, now any) string {
	switch was := was.(type) {
	case map[string]any:
		if fields, ok := now.(map[string]any); ok {
			for _, name := range slices.Sorted(maps.Keys(was)) {
				if lost := missing(was[name], fields[name]); lost != "" {
					return "." + name + lost
				}
			}
			return ""
		}
	case []any:
		if rest, ok := now.([]any); ok {
			for i, entry := range was {
				n := slices.IndexFunc(rest, func(v any) bool { return missing(entry, v) == "" })
				if n < 0 {
					return fmt.Sprintf("[%d]%s", i, missing(entry, append(rest, nil)[0]))
				}
				rest = rest[n+1:]
			}
			return ""
		}
	default:
		if was == now {
			return ""
		}
	}
	return fmt.Sprintf(" was %v, and is %v", was, now)
}

func TestAnAnswerMayOnlyGrow(t *testing.T) {
	var was any
	must(t, json.Unmarshal([]byte(`{"items":[{"id":"a"},{"id":"b"}],"ok":false}`), &was))
	for text, want := range map[string]string{
		`{"items":[{"id":"a","new":1},{"id":"c"},{"id":"b"}],"ok":false,"more":[]}`: "",
		`{"items":[{"id":"a"},{"id":"b"}]}`:                                         ".ok was false, and is <nil>",
		`{"items":[{"id":"a"},{"id":"c"}],"ok":false}`:                              ".items[1].id was b, and is c",
		`{"items":[{"id":"b"},{"id":"a"}],"ok":false}`:                              ".items[1] was map[id:b], and is <nil>",
	} {
		var now any
		must(t, json.Unmarshal([]byte(text), &now))
		if got := missing(was, now); got != want {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
}

// holdEveryOperation fails unless each operation is in a ledger or, if it is private, in a local store.
func holdEveryOperation(t *testing.T, all ...specimen) {
	held := map[event.Op]bool{}
	for _, s := range all {
		for _, pattern := range []string{"*.jsonl", "*.jsonl.gz"} {
			files, _ := filepath.Glob(s.path("annals", "ledger", "*", pattern)) // the pattern is sound
			if len(files) == 0 {
				t.Errorf("the ledger of %s has no %s", s, pattern)
			}
			for _, file := range files {
				for line := range bytes.Lines(unpacked(t, file)) {
					e, err := event.Parse(bytes.TrimSpace(line))
					must(t, err)
					held[e.Op] = true
				}
			}
		}
		for _, e := range s.localEvents(t) {
			held[e.Op] = held[e.Op] || e.Private
		}
	}
	for _, op := range workspace.Catalog().Ops() {
		if !held[op] {
			t.Errorf("%s is not frozen: have story.txtar write it, and freeze that as docs/compatibility.md says", op)
		}
	}
}

func (s specimen) localEvents(t *testing.T) (events []event.Event) {
	dir := testenv.Dir(t) // opening a store may migrate it
	copyTree(t, s.path("private", local.File), filepath.Join(dir, local.File))
	store, err := local.Open(t.Context(), dir)
	must(t, err)
	defer store.Close()
	corrupt, err := store.All(t.Context(), func(e event.Event) error { events = append(events, e); return nil })
	if must(t, err); corrupt > 0 {
		t.Errorf("the local store of %s has %d lines that cannot be read", s, corrupt)
	}
	return events
}

// userFolder returns where a user with this home keeps settings and promoted lessons.
func userFolder(home string) string {
	config := map[string]string{"darwin": "Library/Application Support", "windows": "."}[runtime.GOOS]
	return filepath.Join(home, cmp.Or(config, ".config"), "annals")
}

// copyTree copies a file or a folder, over whatever is there.
func copyTree(t *testing.T, from, to string) {
	t.Helper()
	must(t, filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		testenv.Write(t, to, strings.TrimPrefix(path, from), string(data))
		return err
	}))
}

// unpacked returns a file's bytes, or a pack's lines.
func unpacked(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if must(t, err); filepath.Ext(path) != ".gz" {
		return data
	}
	r, err := gzip.NewReader(bytes.NewReader(data))
	must(t, err)
	data, err = io.ReadAll(r)
	must(t, err)
	return data
}
