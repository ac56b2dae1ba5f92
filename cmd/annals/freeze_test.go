package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/rogpeppe/go-internal/testscript"

	"annals/internal/hub"
	"annals/internal/llm"
	"annals/internal/testenv"
	"annals/internal/testenv/surface"
	"annals/internal/workspace"
)

var freezeAs = flag.String("freeze", "", "keep what the story writes in testdata/frozen/`NAME`, which must be new")

// TestFreeze plays testdata/frozen/story.txtar and makes a specimen of what it
// wrote. Without -freeze that is only checked, so that the story stays playable.
func TestFreeze(t *testing.T) {
	t.Parallel()
	into := specimen(filepath.Join(testenv.Dir(t), "specimen"))
	var questions [][]string
	params := scriptsIn(frozenDir)
	params.Dir, params.Files = "", []string{filepath.Join(frozenDir, "story.txtar")}
	params.Cmds["keep"] = plain(1, func(_ *testscript.TestScript, args []string) { questions = append(questions, args) })
	params.Cmds["model"] = plain(0, func(ts *testscript.TestScript, _ []string) {
		for _, entry := range writer(t).Env() {
			name, value, _ := strings.Cut(entry, "=")
			ts.Setenv(name, value)
		}
	})
	params.WorkdirRoot = testenv.Dir(t) // which outlives the script
	played := false
	params.Cmds["end"] = plain(0, func(*testscript.TestScript, []string) { played = true })
	t.Run("play", func(t *testing.T) { testscript.Run(t, params) })
	if !played {
		t.Skip("the story was not played to its end")
	}
	into.take(t, filepath.Join(params.WorkdirRoot, "script-story"), questions)

	into.usesEveryKey(t, "annals/config.toml", surface.Keys("", reflect.TypeFor[workspace.Config]()))
	into.usesEveryKey(t, "settings.toml", slices.Concat(surface.Keys("model", reflect.TypeFor[llm.Settings]()), surface.Keys("hub", reflect.TypeFor[hub.Settings]())))
	into.lacks(t, params.WorkdirRoot)
	into.opensWhole(t)
	holdEveryOperation(t, into)
	if *freezeAs != "" && !t.Failed() {
		must(t, os.Mkdir(filepath.Join(frozenDir, *freezeAs), 0o755))
		copyTree(t, string(into), filepath.Join(frozenDir, *freezeAs))
	}
}

// take fills the specimen from the folder in which the story was played.
func (s specimen) take(t *testing.T, work string, questions [][]string) {
	dir := filepath.Join(work, "shop")
	private := filepath.Join(dir, ".git", "annals")
	for _, name := range []string{"config.toml", "ledger", "generated"} {
		copyTree(t, filepath.Join(dir, ".annals", name), s.path("annals", name))
	}
	for _, name := range []string{"checkout", "local.db", "journals", "unsealed"} {
		copyTree(t, filepath.Join(private, name), s.path("private", name))
	}
	watched, _ := filepath.Glob(s.path("private", "journals", "*", "watch-*")) // the pattern is sound
	for _, path := range watched {
		must(t, os.Remove(path)) // these caches are of one disk
	}
	moveJournals(t, s.path("private"), dir, checkoutMark, work, checkoutMark+"/..")
	copyTree(t, filepath.Join(work, "settings.toml"), s.path("settings.toml"))
	copyTree(t, filepath.Join(userFolder(filepath.Join(work, ".home")), "lessons"), s.path("lessons"))
	testenv.Git(t, dir, "bundle", "create", s.path("project.bundle"), "main")
	testenv.Git(t, dir, "diff", "--output", s.path("uncommitted.patch"))
	testenv.Git(t, filepath.Join(private, "sessions.git"), "bundle", "create", s.path("sessions.bundle"), "--all")

	// The answers come from the original, so that whatever the copying lost is missed.
	var lines bytes.Buffer
	for _, args := range questions {
		must(t, json.NewEncoder(&lines).Encode(recorded{args, portable(t, annals(t, dir, args...), dir)}))
	}
	must(t, os.WriteFile(s.path("answers.jsonl"), lines.Bytes(), 0o644))
}

func (s specimen) usesEveryKey(t *testing.T, name string, keys []surface.Key) {
	data, err := os.ReadFile(s.path(name))
	must(t, err)
	var file any
	must(t, toml.Unmarshal(data, &file))
	for _, key := range keys {
		if !sets(file, strings.Split(key.Name, ".")) {
			t.Errorf("the story's %s does not set %s", name, key.Name)
		}
	}
}

func sets(v any, path []string) bool {
	table, _ := v.(map[string]any)
	for name, value := range table {
		if (path[0] == name || path[0] == "*") && (len(path) == 1 || sets(value, path[1:])) {
			return true
		}
	}
	return false
}

// lacks checks that no file, event or session holds a text.
func (s specimen) lacks(t *testing.T, text string) {
	dir, _ := s.thaw(t)
	if strings.Contains(testenv.Git(t, filepath.Join(dir, ".git", "annals", "sessions.git"), "log", "--all", "--patch"), text) {
		t.Errorf("a session holds %s", text)
	}
	must(t, filepath.WalkDir(string(s), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if bytes.Contains(unpacked(t, path), []byte(text)) {
			t.Errorf("%s holds %s", path, text)
		}
		return nil
	}))
}
