package foreign_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"annals/internal/provenance/foreign"
)

const metadata = `---
{"schema_version":"authorship/3.0.0","base_commit_sha":"",
"prompts":{
 "00000000000000aa":{"agent_id":{"tool":"cursor","id":"c1","model":"m1"},"messages":[{"type":"user","text":"round down"},{"type":"assistant","text":"done"}]},
 "00000bb":{"agent_id":{"tool":"codex","id":"x1"},"messages":[{"type":"user","text":"this"},{"type":"user","text":"that"}]}},
"sessions":{"s_00000000000001":{"agent_id":{"tool":"claude","id":"s1","model":"m2"}}},
"humans":{"h_00000000000001":{"author":"Dev <dev@example.com>"}}}
`

var nineLines = strings.Repeat("line\n", 9)

func TestNotes(t *testing.T) {
	const note = "a.go\n  00000000000000aa 1-3,5\n  00000bb 6\n  h_00000000000001 3\n" +
		"  s_00000000000001::t_00000000000001 7\n  s_00000000000001::t_00000000000002 8-4000000000\n" +
		"\"b c.go\"\n  00000bb 2\n" + metadata
	for _, format := range []string{"sha1", "sha256"} {
		r := newRepo(t, "--object-format="+format)
		commit := r.commit("Add", files{"a.go": nineLines, "b c.go": nineLines, "d.go": nineLines})
		for ref, name := range map[string]string{
			"refs/notes/ai":                  commit,
			"refs/notes/ai-remote/origin":    commit[:2] + "/" + commit[2:],
			"refs/notes/remotes/origin/ai":   commit[:2] + "/" + commit[2:4] + "/" + commit[4:],
			"refs/remotes/upstream/notes/ai": commit,
		} {
			r.store(ref, files{name: note})
			r.expect(commit, "a.go", "1-2 git-ai cursor c1 m1 round down; 3-3 git-ai Dev <dev@example.com>; "+
				"5-5 git-ai cursor c1 m1 round down; 6-6 git-ai codex x1; 7-9 git-ai claude s1 m2")
			r.expect(commit, "b c.go", "2-2 git-ai codex x1")
			r.expect(commit, "d.go", "")
			r.git("update-ref", "-d", ref)
		}
		r.store("refs/notes/commits", files{commit: note})
		r.expect(commit, "a.go", "")

		r.store("refs/notes/a/ai", files{commit: note})
		r.store("refs/notes/ai", files{commit: metadata})
		r.expect(commit, "a.go", "") // this clone's own note stands
	}
}

func TestDamagedNotesAreNamedAndTheRestIsRead(t *testing.T) {
	r := newRepo(t)
	good := foreign.Version{Commit: r.commit("Add", files{"a": nineLines}), Path: "a"}
	bad := foreign.Version{Commit: r.commit("Add", files{"b": nineLines}), Path: "b"}
	for _, note := range []string{
		"prose", "b\n---\n{", "b\n  00000bb 0\n" + metadata, "b\n  00000bb 3-2\n" + metadata, "b\n  00000bb x\n" + metadata,
		strings.Replace(metadata, "3.0.0", "4.0.0", 1),
		"b\n  00000bb " + strings.Repeat("1-9,", 200) + "\n" + metadata,
	} {
		r.store("refs/notes/ai", files{good.Commit: "a\n  00000bb 1\n" + metadata, bad.Commit: note})
		claims, err := readWhole(t.Context(), r.Repo, []foreign.Version{bad, good})
		if err == nil || !strings.Contains(err.Error(), bad.Commit[:12]) || len(claims) != 1 || claims[good] == nil {
			t.Errorf("%.30q: got %v and error %v", note, claims, err)
		}
	}
}

func TestAnUnknownKeyCostsOnlyItsOwnEntry(t *testing.T) {
	r := newRepo(t)
	second := r.commit("Add", files{"b": nineLines})
	first := r.commit("Add", files{"a": nineLines}) // no ancestor, so that every note is searched
	describesOthers := strings.NewReplacer("00000000000000aa", "00000000000000cc", "cursor", "amp").Replace(metadata)
	r.store("refs/notes/ai", files{
		first:  "a\n  00000000000000aa 1\n" + metadata,
		second: "b\n  00000bb 1-2\n  human 2-3\n  00000000000000aa 4\n  00000000000000ff 5\n  s_ffffffffffffff::t_1 6\n" + describesOthers,
	})
	r.expect(second, "b", "1-2 git-ai codex x1; 4-4 git-ai cursor c1 m1")
}

func TestALargeNoteGivesTheSameClaimsEachTime(t *testing.T) {
	r := newRepo(t)
	commit := r.commit("Add", files{"a": nineLines})
	var indented bytes.Buffer
	long := strings.ReplaceAll(strings.TrimPrefix(metadata, "---\n"), `"this"`, `"`+strings.Repeat("this ", 10_000)+`"`)
	if err := errors.Join(json.Indent(&indented, []byte(long), "", "  "), os.Mkdir(filepath.Join(r.GitDir, "annals"), 0o700)); err != nil {
		t.Fatal(err)
	}
	r.store("refs/notes/ai", files{commit: "a\n  00000000000000aa 1\n  00000bb 2\n  h_00000000000001 3\n---\n" + indented.String()})
	for range 2 {
		r.expect(commit, "a", "1-1 git-ai cursor c1 m1 round down; 2-2 git-ai codex x1; 3-3 git-ai Dev <dev@example.com>")
	}
}

func TestTextIsRedactedAndBounded(t *testing.T) {
	const password = "xK9vQ2mZ7pL4wR8t"
	r := newRepo(t)
	v := foreign.Version{Commit: r.commit("Add", files{"a": nineLines}), Path: "a"}
	noise := `postgres://app:` + password + `@db/shop \u001b[2J` + strings.Repeat(" more", 2000)
	r.store("refs/notes/ai", files{v.Commit: "a\n  00000000000000aa 1\n" + strings.NewReplacer("round down", noise, "m1", noise).Replace(metadata)})
	claims, err := readWhole(t.Context(), r.Repo, []foreign.Version{v})
	if got := show(claims[v]); err != nil || !strings.Contains(got, "[redacted") || strings.Contains(got, password) ||
		strings.Contains(got, "\x1b") || len(got) > 2300 {
		t.Errorf("got %d bytes, %.400q, and error %v", len(got), got, err)
	}
}

func TestWrittenNotesAreReadBackWhole(t *testing.T) {
	claims := []foreign.Claim{
		{Start: 1, End: 2, Source: foreign.GitAI, Agent: "claude", AgentSession: "s1", Model: "m1"},
		{Start: 3, End: 3, Source: foreign.GitAI, Human: "Dev <dev@example.com>"},
		{Start: 4, End: 4, Source: foreign.GitAI, Agent: "claude", AgentSession: "s1", Model: "m2"},
		{Start: 5, End: 5, Source: foreign.GitAI, Agent: "codex"},
		{Start: 7, End: 9, Source: foreign.GitAI, Agent: "claude", AgentSession: "s1", Model: "m1"},
	}
	r := newRepo(t)
	theirs := r.commit("Add", files{"old": nineLines})
	r.store("refs/notes/ai", files{theirs: "old\n  00000bb 1\n" + metadata})

	c, content := foreign.Commit{Files: map[string][]foreign.Claim{}}, files{}
	for _, path := range []string{"a.go", "dir/with space.go", "---", "  indented", "é.go"} {
		c.Files[path], content[path] = claims, nineLines
	}
	c.ID = r.commit("Add", content)
	for _, want := range []int{1, 0} {
		n, err := foreign.AddNotes(t.Context(), r.Repo, []foreign.Commit{{ID: theirs, Files: map[string][]foreign.Claim{"old": claims}}, c})
		if n != want || err != nil {
			t.Fatalf("added %d with error %v, want %d", n, err, want)
		}
	}
	for path := range content {
		v := foreign.Version{Commit: c.ID, Path: path}
		if got, err := readWhole(t.Context(), r.Repo, []foreign.Version{v}); err != nil || !reflect.DeepEqual(got[v], claims) {
			t.Errorf("%s: got %s and error %v", path, show(got[v]), err)
		}
	}
	r.expect(theirs, "old", "1-1 git-ai codex x1")
	if got := r.git("notes", "--ref=ai", "show", c.ID); got+"\n" != string(c.Note()) {
		t.Errorf("git shows %s", got)
	}
}

func TestTrace(t *testing.T) {
	c := foreign.Commit{ID: "abc", Time: time.Date(2025, 3, 1, 12, 0, 0, 0, time.FixedZone("", 3600)), Files: map[string][]foreign.Claim{
		"none": nil,
		"a.go": {
			{Start: 1, End: 1, Agent: "claude", AgentSession: "s 1", Model: "m1", Prompt: "private"},
			{Start: 2, End: 3, Agent: "claude", AgentSession: "s 1", Model: "m1", Prompt: "also private"},
			{Start: 4, End: 4, Human: "Dev"},
		},
	}}
	var got, other struct{ ID string }
	_ = json.Unmarshal(c.Trace(), &got)
	_ = json.Unmarshal(foreign.Commit{ID: "abd"}.Trace(), &other)
	if !regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-8[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`).MatchString(got.ID) || got == other {
		t.Errorf("two commits have the ids %q and %q", got.ID, other.ID)
	}
	want := `{"version":"0.1.0","id":"` + got.ID + `","timestamp":"2025-03-01T11:00:00Z","vcs":{"type":"git","revision":"abc"},` +
		`"files":[{"path":"a.go","conversations":[{"contributor":{"type":"ai","model_id":"m1"},"ranges":[{"start_line":1,"end_line":3}],` +
		`"related":[{"type":"session","url":"annals:agent/claude/s%201"}]},{"contributor":{"type":"human"},"ranges":[{"start_line":4,"end_line":4}]}]}]}` + "\n"
	if string(c.Trace()) != want {
		t.Errorf("\n got %swant %s", c.Trace(), want)
	}
	if note := string(c.Note()); strings.Contains(note, "private") || strings.Contains(note, "messages") || !strings.Contains(note, `"m1"`) {
		t.Errorf("the note is %s", note)
	}
}
