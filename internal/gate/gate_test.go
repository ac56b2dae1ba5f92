package gate

import (
	"context"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"annals/internal/gate/task"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/project"
	"annals/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newProject returns a repository with a memory and these files, none of them committed.
func newProject(t *testing.T, files map[string]string) *project.Project {
	t.Helper()
	dir := testenv.Repo(t)
	testenv.Write(t, dir, project.ConfigFile, "")
	for name, content := range files {
		testenv.Write(t, dir, name, content)
	}
	p, err := project.Find(t.Context(), dir)
	must(t, err)
	return p
}

func TestRulesHoldWhereTheirPathsAreTouched(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the rule needs sh")
	}
	rule := []task.Rule{{ID: "0123456789abcdef", Title: "Money is no float", Command: "grep -q cents billing/sum.txt", Paths: []string{"billing"}}}
	for _, c := range []struct {
		name          string
		then, now     []task.Rule
		path, content string
		rules, intact string
	}{
		{"broken", rule, rule, "billing/sum.txt", "float", task.Fail, task.Pass},
		{"kept", rule, rule, "billing/sum.txt", "cents", task.Pass, task.Pass},
		{"untouched", rule, rule, "README.md", "float", task.Skipped, task.Pass},
		{"retired since the start", rule, nil, "billing/sum.txt", "float", task.Fail, task.Fail},
		{"proven since the start", nil, rule, "billing/sum.txt", "float", task.Fail, task.Pass},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, map[string]string{"billing/sum.txt": "nothing"})
			testenv.Commit(t, p.Root, "start")
			s, err := store.Open(t.Context(), p, store.Options{Catalog: item.NewCatalog(task.Part()), Actor: event.Actor{Kind: event.Person}})
			must(t, err)
			defer s.Close()
			g := &Gate{Store: s, Settings: DefaultSettings(), Rules: fixed(c.then), Progress: func(string) {}}
			g.Recall = func(_ context.Context, r Run) ([]Known, error) { return make([]Known, len(r.Report.Failures)), nil }
			_, err = g.Start(t.Context(), "", Plan{Content: item.Content{Title: "Sum"}})
			must(t, err)

			testenv.Write(t, p.Root, c.path, c.content)
			g.Rules = fixed(c.now)
			j, err := g.Finish(t.Context(), Claim{})
			must(t, err)
			verdict := func(name string) Verdict { return j.Doctrines[slices.Index(task.Doctrines(), name)] }
			if verdict(task.Rules).Result != c.rules || verdict(task.GateIntact).Result != c.intact || j.Accepted == (c.rules == task.Fail) {
				t.Fatalf("want rules %s and gate-intact %s, got %+v", c.rules, c.intact, j)
			}
			for _, f := range verdict(task.Rules).Findings {
				if !strings.Contains(f.Message, rule[0].Title) {
					t.Errorf("%q does not name the rule", f.Message)
				}
			}
		})
	}
}

func TestProposeOnlyWhereThereAreTests(t *testing.T) {
	type files = map[string]string
	for _, c := range []struct {
		files files
		want  string
	}{
		{files{}, ""},
		{files{"go.mod": "", "a/a_test.go": ""}, "go test ./..."},
		{files{"go.mod": "", "a.go": ""}, ""},
		{files{"go.mod": "", ".gitignore": "build", "build/a_test.go": ""}, ""},
		{files{"Cargo.toml": "", "src/lib.rs": "#[test]\nfn adds() {}"}, "cargo test"},
		{files{"Cargo.toml": "", "src/lib.rs": "fn add() {}"}, ""},
		{files{"package.json": `{"scripts":{"test":"vitest run"}}`, "pnpm-lock.yaml": ""}, "pnpm test"},
		{files{"package.json": `{"scripts":{"test":"echo \"Error: no test specified\" && exit 1"}}`}, ""},
		{files{"package.json": "{"}, ""},
		{files{"pyproject.toml": "", "uv.lock": "", "tests/test_a.py": ""}, "uv run pytest"},
		{files{"pyproject.toml": "", "a.py": ""}, ""},
		{files{"requirements.txt": "pytest>=8", "tests/test_a.py": ""}, "pytest"},
		{files{"requirements.txt": "flask", "tests/test_a.py": ""}, ""},
		{files{"pom.xml": "", "mvnw": "", "src/test/java/ATest.java": ""}, "./mvnw test"},
		{files{"build.gradle.kts": "", "src/test/kotlin/ATest.kt": ""}, "gradle test"},
		{files{"Makefile": "test:\n\t./check\n"}, "make test"},
		{files{"Makefile": "latest:\n\t./fetch\n"}, ""},
		{files{"Makefile": "test:\n", "go.mod": "", "a_test.go": "", "package.json": `{"scripts":{"test":"jest"}}`}, "go test ./...; npm test"},
	} {
		if got := strings.Join(Propose(t.Context(), newProject(t, c.files).Repo), "; "); got != c.want {
			t.Errorf("for %v: got %q, want %q", c.files, got, c.want)
		}
	}
}

func fixed(rules []task.Rule) func(context.Context) ([]task.Rule, error) {
	return func(context.Context) ([]task.Rule, error) { return rules, nil }
}
