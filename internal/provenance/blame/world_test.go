package blame_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"annals/internal/agent"
	"annals/internal/provenance/attempt"
	"annals/internal/provenance/blame"
	"annals/internal/provenance/session"
	"annals/internal/provenance/trail"
	"annals/internal/store"
	"annals/internal/store/git"
	"annals/internal/store/item"
	"annals/internal/store/project"
	"annals/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const person = "person"

// world is a real repository in which two agents and a person work on a file.
type world struct {
	*testing.T
	*typist
	project  *project.Project
	sessions *session.Store
	agents   [2]string // each one's present session
	// file is the work tree's, and head the last commit's.
	file, head source
	commits    int // that may be rewritten
	story      []string
}

func newWorld(t *testing.T, seed uint64) *world {
	root := testenv.Repo(t)
	testenv.Write(t, root, ".annals/config.toml", "")
	repo, _ := git.At(root)
	w := &world{T: t, typist: &typist{Rand: rand.New(rand.NewPCG(seed, 0))}, project: project.Open(repo), agents: [2]string{"a", "b"}}
	w.sessions = session.Open(w.project)
	w.file = source{"pay.go", slices.Concat(w.function(person), w.function(person), w.function(person)), style{"\t", `"`, 100}}
	w.write()
	w.git(person, "add --all", "commit --message start")
	w.head = w.file
	return w
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatalf("%v, after:\n%s", err, strings.Join(w.story, "\n"))
	}
}

func (w *world) anyone() string { return pick(w.typist, person, w.agents[0], w.agents[1]) }

func (w *world) write() { testenv.Write(w, w.project.Root, w.file.path, w.file.String()) }

// act does something as a person, or as an agent's call between its two hooks.
func (w *world) act(who string, c agent.Call, do func()) {
	w.story = append(w.story, fmt.Sprint(who, ": ", c.Tool, c.Command))
	if who == person {
		do()
		return
	}
	hook := func(record func(*session.Recorder, context.Context, agent.Event) (session.Outcome, error)) {
		r, err := w.sessions.Record(w.Context(), agent.Claude, who)
		w.check(err)
		_, err = record(r, w.Context(), agent.Event{Call: &c})
		w.check(errors.Join(err, r.Close()))
	}
	time.Sleep(time.Millisecond) // which is as fine as steps' times are
	hook((*session.Recorder).Before)
	do()
	c.Result = &agent.Result{Exit: new(0)}
	hook((*session.Recorder).After)
}

// git runs git commands as one shell command.
func (w *world) git(who string, commands ...string) {
	w.act(who, agent.Call{Kind: agent.CallCommand, Command: "git " + strings.Join(commands, " && git ")}, func() {
		for _, command := range commands {
			cmd := exec.Command("git", append([]string{"-c", "maintenance.auto=false"}, strings.Fields(command)...)...)
			cmd.Dir = w.project.Root
			if out, err := cmd.CombinedOutput(); err != nil {
				w.check(fmt.Errorf("%w: %s", err, out))
			}
		}
	})
}

// save makes the work tree's file next, with an edit tool or a command.
func (w *world) save(who string, next source) {
	c := agent.Call{Kind: agent.CallEdit, Tool: "Write", Edits: []agent.Edit{{Path: next.path, Content: new(next.String())}}}
	if w.IntN(4) == 0 {
		c = agent.Call{Kind: agent.CallCommand, Command: "python3 rewrite.py"}
	}
	w.file = next
	w.act(who, c, w.write)
}

func (w *world) edit(mayMove bool) {
	who := w.anyone()
	w.save(who, w.change(w.file, who, mayMove))
}

func (w *world) commit(options string) {
	w.git(w.anyone(), fmt.Sprintf("commit --all --allow-empty --message %s %s", w.name(), options))
	w.head = w.file
	if options == "" {
		w.commits++
	}
}

// commitPart commits only some of the new lines, as `git add --patch` does.
func (w *world) commitPart() {
	cut := w.IntN(len(w.file.statements) + 1)
	w.head.style, w.head.statements = w.file.style, slices.DeleteFunc(slices.Clone(w.file.statements), func(st *statement) bool {
		return !slices.Contains(w.head.statements, st) && slices.Index(w.file.statements, st) >= cut
	})
	testenv.Write(w, w.project.GitDir, "part", w.head.String())
	blob := testenv.Git(w, w.project.Root, "hash-object", "-w", ".git/part")
	w.git(w.anyone(), "update-index --cacheinfo 100644,"+blob+","+w.file.path, "commit --allow-empty --message part")
	w.commits++
}

func (w *world) squash() {
	n := w.IntN(w.commits + 1)
	w.git(w.anyone(), fmt.Sprint("reset --soft HEAD~", n))
	w.commits -= n
	w.commit("")
}

func (w *world) stash() {
	if w.file.String() == w.head.String() {
		return
	}
	w.git(w.anyone(), "stash")
	testenv.Write(w, w.project.Root, "notes.txt", w.name())
	w.git(person, "add notes.txt", "commit --message unrelated")
	w.git(w.anyone(), "stash pop")
	w.commits++
}

// diverge makes commits on two branches, and joins them with git commands. A person settles any conflict.
func (w *world) diverge(join ...string) {
	w.commit("")
	base := w.file
	work := func() source {
		for range 1 + w.IntN(2) {
			w.edit(false)
			w.commit("")
		}
		return w.file
	}
	w.git(w.anyone(), "checkout -B topic")
	topic := work()
	w.git(w.anyone(), "checkout main")
	w.file = base
	merged := work().merge(base, topic)
	w.git(w.anyone(), join...)
	w.file, w.head, w.commits = merged, merged, 0
	if got, _ := os.ReadFile(filepath.Join(w.project.Root, merged.path)); string(got) != merged.String() {
		w.save(person, merged)
		w.commit("--amend")
	}
}

func (w *world) rename() {
	path := w.name() + ".go"
	w.git(w.anyone(), "mv "+w.file.path+" "+path)
	w.file.path = path
	w.commit("")
}

func (w *world) format() {
	w.file.style = style{pick(w.typist, "\t", "  ", "    "), pick(w.typist, `"`, "'"), pick(w.typist, 36, 48, 100)}
	w.act(w.anyone(), agent.Call{Kind: agent.CallCommand, Command: "make format"}, w.write)
}

// happen makes one random thing happen.
func (w *world) happen() {
	others := []func(){
		func() { w.commit("") },
		func() { w.commit("--amend") },
		func() { w.diverge("rebase -X theirs main topic", "checkout -B main") },
		func() { w.diverge("cherry-pick -X theirs --keep-redundant-commits main..topic") },
		func() { w.git(w.anyone(), "checkout HEAD -- "+w.file.path); w.file = w.head },
		func() { w.agents[w.IntN(2)] = w.name() },
		w.commitPart, w.squash, w.stash, w.rename, w.format,
	}
	if w.IntN(5) < 3 {
		w.edit(true)
	} else {
		pick(w.typist, others...)()
	}
}

func (w *world) blame() *blame.File {
	ctx := w.Context()
	w.check(w.sessions.SealPending(ctx))
	s, err := store.Open(ctx, w.project, store.Options{Catalog: item.NewCatalog(attempt.Part())})
	w.check(err)
	defer s.Close()
	trails, err := trail.Open(ctx, w.project, w.sessions, func(string) {})
	w.check(err)
	defer trails.Close()
	b := blame.Blamer{
		Project: w.project, Sessions: w.sessions.Reader(ctx), Trails: trails, Ledger: s.Index, Warn: w.Errorf,
		TaskAt: func(context.Context, session.ID, time.Time) (blame.Task, error) { return blame.Task{}, nil },
	}
	defer b.Sessions.Close()
	f, err := b.File(ctx, w.file.path, "")
	w.check(err)
	return f
}
