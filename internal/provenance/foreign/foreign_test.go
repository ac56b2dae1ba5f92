package foreign_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"annals/internal/provenance/foreign"
	"annals/internal/store/git"
	"annals/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// files holds contents by path.
type files map[string]string

type repo struct {
	git.Repo
	t testing.TB
}

func newRepo(t testing.TB, args ...string) repo {
	r, _ := git.At(testenv.Repo(t, args...))
	return repo{r, t}
}

func (r repo) git(args ...string) string { return testenv.Git(r.t, r.Root, args...) }

func (r repo) commit(message string, content files) string {
	for path, text := range content {
		testenv.Write(r.t, r.Root, path, text)
	}
	testenv.Commit(r.t, r.Root, message)
	return r.git("rev-parse", "HEAD")
}

// store points a ref at a new commit that holds only the given files.
func (r repo) store(ref string, content files) {
	stream := bytes.NewBufferString("commit " + ref + "\ncommitter T <t@example.com> 1 +0000\ndata 0\n")
	for path, text := range content {
		fmt.Fprintf(stream, "M 644 inline %s\ndata %d\n%s\n", path, len(text), text)
	}
	if _, err := r.Output(r.t.Context(), stream, "fast-import", "--quiet", "--force"); err != nil {
		r.t.Fatal(err)
	}
}

// expect reads one version, and compares its claims as show writes them.
func (r repo) expect(commit, path, want string) {
	r.t.Helper()
	v := foreign.Version{Commit: commit, Path: path}
	claims, err := readWhole(r.t.Context(), r.Repo, []foreign.Version{v})
	if got := show(claims[v]); err != nil || got != want {
		r.t.Errorf("%s: error %v\n got %s\nwant %s", path, err, got, want)
	}
}

func show(claims []foreign.Claim) string {
	var all []string
	for _, c := range claims {
		all = append(all, strings.Join(strings.Fields(fmt.Sprintf("%d-%d %s %s %s %s %s %s",
			c.Start, c.End, c.Source, c.Human, c.Agent, c.AgentSession, c.Model, c.Prompt)), " "))
	}
	return strings.Join(all, "; ")
}

func TestReadStartsFewProcesses(t *testing.T) {
	r := newRepo(t)
	var versions []foreign.Version
	notes, checkpoints := files{}, files{}
	for i := range 8 {
		path := fmt.Sprint("f", i)
		commit := r.commit(fmt.Sprintf("Add\n\nEntire-Checkpoint: ab%010d", i), files{path: "one\ntwo\n"})
		versions = append(versions, foreign.Version{Commit: commit, Path: path})
		notes[commit] = path + "\n  h_00000000000001 1\n" + metadata
		checkpoints[fmt.Sprintf("ab/%010d/0/full.jsonl", i)] = prompt("add") + write(path, "one\ntwo\n")
	}
	expect := func(processes int, want string) {
		t.Helper()
		log := filepath.Join(t.TempDir(), "log")
		t.Setenv("GIT_TRACE", log)
		claims, err := readWhole(t.Context(), r.Repo, versions)
		trace, _ := os.ReadFile(log)
		if n := strings.Count(string(trace), "built-in: git"); err != nil || n != processes {
			t.Errorf("%d processes and error %v, want %d", n, err, processes)
		}
		for _, v := range versions {
			if got := show(claims[v]); got != want {
				t.Errorf("%s has %q, want %q", v.Path, got, want)
			}
		}
	}
	expect(1, "")
	r.store("refs/notes/ai", notes)
	r.store(branch, checkpoints)
	expect(3, "1-1 git-ai Dev <dev@example.com>; 2-2 entire claude s1 add")
}

// readWhole reads the claims on every line of some versions.
func readWhole(ctx context.Context, repo git.Repo, versions []foreign.Version) (map[foreign.Version][]foreign.Claim, error) {
	wanted := map[foreign.Version][]int{}
	for _, v := range versions {
		wanted[v] = nil
	}
	reader := foreign.Open(ctx, repo)
	defer reader.Close()
	return reader.Read(ctx, wanted)
}
