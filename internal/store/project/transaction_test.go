package project_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"annals/internal/problem"
	"annals/internal/store/fault"
	"annals/internal/store/git"
	"annals/internal/store/project"
	"annals/internal/testenv"
)

func view(contents map[string]string) (files []project.File) {
	for name, content := range contents {
		files = append(files, project.File{Path: name, Data: fmt.Appendf(nil, "# %s\n%s\n", project.Mark(name), content)})
	}
	return files
}

func publishView(t *testing.T, p *project.Project, contents map[string]string) error {
	t.Helper()
	plan, err := p.PlanView("out/view", view(contents))
	if err != nil {
		return err
	}
	return p.Apply(t.Context(), plan)
}

func scratchProject(t *testing.T) *project.Project {
	t.Helper()
	repo, _ := git.At(testenv.Repo(t))
	return project.Open(repo)
}

// filesOf returns every file and folder of the work tree.
func filesOf(t *testing.T, p *project.Project) map[string]string {
	t.Helper()
	all, root := map[string]string{}, os.DirFS(p.Root)
	err := fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		if name == ".git" {
			return fs.SkipDir
		}
		content, _ := fs.ReadFile(root, name)
		all[name] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// failFrom fails the nth step. If lasting, it fails all later ones too, so that nothing is tidied, as after a kill.
func failFrom(n int, lasting bool, do func()) (struck bool) {
	fault.Inject = func(string) error {
		if n--; n == 0 || n < 0 && lasting {
			struck = true
			return errors.New("injected")
		}
		return nil
	}
	defer func() { fault.Inject = nil }()
	do()
	return struck
}

func TestApplyIsAllOrNothing(t *testing.T) {
	next := map[string]string{"same.md": "1", "changed.md": "2", "deep/er/new.md": "2"}
	for name, first := range map[string]map[string]string{"absent": nil, "present": {"same.md": "1", "changed.md": "1", "dropped.md": "1"}} {
		for _, killed := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", killed ", killed), func(t *testing.T) {
				model := scratchProject(t)
				if err := publishView(t, model, next); err != nil {
					t.Fatal(err)
				}
				failed := 0
				for n, struck := 1, true; struck; n++ {
					p := scratchProject(t)
					if err := publishView(t, p, first); err != nil {
						t.Fatal(err)
					}
					want := filesOf(t, p)
					var err error
					struck = failFrom(n, killed, func() { err = publishView(t, p, next) })
					if killed || err == nil {
						failFrom(2, true, func() { _ = p.Recover(t.Context()) }) // recovery is killed too
						if err := p.Recover(t.Context()); err != nil {
							t.Fatal(err)
						}
					}
					got, complete := filesOf(t, p), filesOf(t, model)
					if err == nil || killed && maps.Equal(got, complete) {
						want = complete
					} else {
						failed++
					}
					if !maps.Equal(got, want) || p.Interrupted() {
						t.Fatalf("fault at step %d (%v): got %q, want %q", n, err, got, want)
					}
				}
				if failed < 10 {
					t.Errorf("only %d steps could fail", failed)
				}
			})
		}
	}
}

func TestRecoverSparesWhatWasEditedSince(t *testing.T) {
	p := scratchProject(t)
	swaps := 0
	fault.Inject = func(step string) error {
		if step == "swap file" {
			swaps++
		}
		if swaps > 1 {
			return errors.New("killed")
		}
		return nil
	}
	err := publishView(t, p, map[string]string{"a.md": "1", "b.md": "1"})
	fault.Inject = nil
	if err == nil || !p.Interrupted() {
		t.Fatalf("not interrupted: %v", err)
	}
	testenv.Write(t, p.Root, "out/view/a.md", "mine")
	if err := p.Recover(t.Context()); err != nil {
		t.Fatal(err)
	}
	if got := filesOf(t, p); got["out/view/a.md"] != "mine" || len(got) != 4 {
		t.Errorf("left %q", got)
	}
}

func TestViewStaysInside(t *testing.T) {
	for _, link := range []string{"out", "out/view", "out/view/pages", "out/view/pages/a.md"} {
		p, away := scratchProject(t), testenv.Dir(t)
		name := filepath.Join(p.Root, link)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.Symlink(away, name)); err != nil {
			t.Skip(err)
		}
		err := publishView(t, p, map[string]string{"index.md": "1", "pages/a.md": "1"})
		if left, _ := os.ReadDir(away); err == nil || problem.From(err).Code != "outside_repository" || len(left) > 0 {
			t.Errorf("through %s: error %v, and %d files outside", link, err, len(left))
		}
	}
	for _, generated := range []string{"..", "a/../../b", "/abs", ".git"} {
		if dir, err := scratchProject(t).ViewDir(project.Paths{Generated: generated}, "view"); err == nil {
			t.Errorf("%s gave %s", generated, dir)
		}
	}
}

func TestConvertedLineEndsAreCurrent(t *testing.T) {
	p := scratchProject(t)
	testenv.Write(t, p.Root, "v/a.md", "# "+project.Mark("a.md")+"\r\n1\r\n")
	if plan, err := p.PlanView("v", view(map[string]string{"a.md": "1"})); err != nil || !plan.Empty() {
		t.Errorf("plan %v, error %v", plan, err)
	}
}

func TestIsGenerated(t *testing.T) {
	mark := project.Mark("a.md")
	for content, want := range map[string]bool{"<!-- " + mark + " -->\n": true, "{\n\"generated\": \"" + mark: true, "# Notes\n\nIt says " + mark: false, "": false} {
		if project.IsGenerated([]byte(content)) != want {
			t.Errorf("%q: want %v", content, want)
		}
	}
}

func TestHoldsVersion(t *testing.T) {
	for _, c := range []struct {
		output, pin string
		want        bool
	}{
		{"go version go1.26.1 linux", "1.26.1", true},
		{"v1.4.2+dirty", "1.4.2", true},
		{"This is 1.4.", "1.4", true},
		{"tool 1.4.2", "1.4.*", true},
		{"tool 1.4.2", "1.4", false},
		{"tool 1.4.2", "4.2", false},
		{"tool 11.4", "1.4", false},
		{"tool 1.40", "1.4.*", false},
		{"tool 1.4-rc1", "1.4", false},
		{"", "1.4", false},
	} {
		if project.HoldsVersion(c.output, c.pin) != c.want {
			t.Errorf("%q in %q: want %v", c.pin, c.output, c.want)
		}
	}
}
