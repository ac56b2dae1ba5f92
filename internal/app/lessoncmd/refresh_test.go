package lessoncmd_test

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"annals/internal/app"
	"annals/internal/app/registry"
	"annals/internal/store/event"
	"annals/internal/store/fault"
	"annals/internal/store/project"
	"annals/internal/testenv"
)

// lessonRepo is a repository whose capabilities are called as a server's client calls them.
type lessonRepo struct {
	*testing.T
	app.Caller
}

func newLessonRepo(t *testing.T, config string) lessonRepo {
	t.Helper()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, testenv.Dir(t))
	}
	r := lessonRepo{t, app.Caller{Transport: app.HTTP, Dir: testenv.Repo(t), Actor: event.Actor{Kind: event.Person, Name: "Dev"}}}
	testenv.Write(t, r.Dir, project.ConfigFile, "schema = '"+project.Schema+"'\n"+config)
	testenv.Write(t, r.Dir, "a.go", "package a\n")
	testenv.Commit(t, r.Dir, "start")
	r.addLesson("First")
	return r
}

// call returns the code of a capability's error, or "".
func (r lessonRepo) call(name, input string) string {
	all := registry.All()
	answer := all[slices.IndexFunc(all, func(c app.Capability) bool { return c.Name == name })].InvokeJSON(r.Context(), r.Caller, []byte(input))
	if answer.Err != nil {
		return answer.Err.Code
	}
	return ""
}

func (r lessonRepo) expect(code, name, input string) {
	r.Helper()
	if got := r.call(name, input); got != code {
		r.Fatalf("%s %s: error %q, want %q", name, input, got, code)
	}
}

func (r lessonRepo) addLesson(title string) {
	r.expect("", "add", `{"type":"failure","title":"`+title+`","paths":["a.go"],"fields":{"symptom":"`+title+`","trigger":"t","root_cause":"r","fix":"f"}}`)
}

// bytesIn returns every file and folder below a folder of the repository.
func (r lessonRepo) bytesIn(dir string) map[string]string {
	all := map[string]string{}
	err := filepath.WalkDir(filepath.Join(r.Dir, dir), func(name string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(name)
		all[name] = string(content)
		return err
	})
	if err != nil {
		r.Fatal(err)
	}
	return all
}

func TestRefreshSurvivesEveryFault(t *testing.T) {
	r := newLessonRepo(t, "")
	defer func() { fault.Inject = nil }()
	for _, state := range []string{"absent", "present"} {
		before, faults := r.bytesIn(project.Dir), 0
		for ; ; faults++ {
			left := faults
			fault.Inject = func(string) error {
				if left--; left == -1 {
					return errors.New("injected")
				}
				return nil
			}
			if r.call("refresh", "") == "" {
				break
			}
			if !maps.Equal(r.bytesIn(project.Dir), before) {
				t.Fatalf("files %s: the fault at step %d changed them", state, faults)
			}
		}
		if fault.Inject = nil; faults < 16 {
			t.Errorf("files %s: only %d steps could fail", state, faults)
		}
		r.expect("", "refresh", "")
		r.expect("", "lessons", `{"refresh":"require-current"}`)
		r.addLesson("Since they were " + state)
	}
}

func TestCheckingChangesNoByte(t *testing.T) {
	r := newLessonRepo(t, "")
	unchanged := func(code string) {
		t.Helper()
		before := r.bytesIn(".") // the git directory too
		r.expect(code, "lessons", `{"paths":["a.go"],"refresh":"require-current"}`)
		r.expect(code, "lessons", `{"refresh":"require-current"}`)
		r.expect("", "refresh", `{"check":true}`)
		if !maps.Equal(r.bytesIn("."), before) {
			t.Errorf("with the result %q, some byte changed", code)
		}
	}
	unchanged("stale")
	r.expect("", "refresh", "")
	unchanged("")
	r.addLesson("Second")
	unchanged("stale")
	r.expect("", "refresh", "")
	testenv.Write(t, r.Dir, project.LedgerDir+"/2020-01/damaged.jsonl", "not an event\n")
	unchanged("stale")
}

func TestAServerRunsPinsOnlyWithLeave(t *testing.T) {
	r := newLessonRepo(t, "[pins.tools.git]\ncommand = 'echo 1.0'\nversion = '1.0'\n")
	r.expect("", "refresh", "")
	r.expect("commands_not_allowed", "lessons", `{"refresh":"require-current"}`)
	r.MayRunStored = true
	r.expect("", "lessons", `{"refresh":"require-current"}`)
}
