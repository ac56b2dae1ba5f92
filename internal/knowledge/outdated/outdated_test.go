package outdated

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"annals/internal/knowledge/source"
	"annals/internal/store/git"
	"annals/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// change writes files, removes those with no content, and commits.
func change(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		if content != "" {
			testenv.Write(t, dir, name, content)
		} else if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	testenv.Git(t, dir, "add", "-A")
	testenv.Git(t, dir, "commit", "-m", "change")
}

func find(ctx context.Context, t *testing.T, dir string, memo *Memo) (found []string, report Report) {
	t.Helper()
	repo, _ := git.At(dir)
	files, err := repo.Fields(t.Context(), "ls-files", "-z")
	if err != nil {
		t.Fatal(err)
	}
	read := func(name string) ([]byte, error) { return os.ReadFile(filepath.Join(dir, name)) }
	report = Find(ctx, Checkout{Repo: repo, Files: files, Read: read, Document: func(name string) *source.Document {
		data, _ := read(name)
		d, _ := source.Read(name, data, nil)
		return d
	}}, memo)
	for _, it := range report.Items {
		found = append(found, strings.TrimSpace(fmt.Sprintf("%s:%d %s %s %s", it.Path, it.Line, it.Kind, it.Reference, it.NewName)))
	}
	return found, report
}

func expect(t *testing.T, dir string, memo *Memo, want ...string) {
	t.Helper()
	if got, report := find(t.Context(), t, dir, memo); !slices.Equal(got, want) || report.Incomplete != "" {
		t.Errorf("got:\n%s\nwant:\n%s\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"), report.Incomplete)
	}
}

const program = `package main

func loadCart() {}

func main() {
	flag.Bool("dry-run", false, "change nothing")
	os.Getenv("SHOP_TOKEN")
}
`

func TestEachKindIsFoundWithItsNewName(t *testing.T) {
	dir := testenv.Repo(t)
	change(t, dir, map[string]string{
		"main.go": program, "Makefile": "check:\n\tgo vet\n", "package.json": "{\"scripts\": {\n\"e2e\": \"run-it\"\n}}\n",
		"web/old/page.js": "export const page = 1\n", "tools/gen.sh": "echo generate all\n",
		"README.md":      "Call `loadCart()`.\nGive --dry-run, and set SHOP_TOKEN.\n\n```\nmake check\nnpm run e2e\n```\n\nSee [it](tools/gen.sh).\n",
		"docs/AGENTS.md": "Pages are in `web/old/`.\n",
	})
	memo := &Memo{}
	expect(t, dir, memo)
	change(t, dir, map[string]string{
		"main.go":  strings.NewReplacer("func loadCart", "// It was loadCart.\nfunc readCart", "dry-run", "pretend", "SHOP_TOKEN", "SHOP_KEY").Replace(program),
		"Makefile": "build:\n\tgo build\n\nall: build\n", "package.json": "{\"scripts\": {\n\"browser\": \"run-it\"\n}}\n",
		"web/old": "", "web/new/page.js": "export const page = 1\n", "tools/gen.sh": "", "tools/make.sh": "echo generate all\n",
	})
	change(t, dir, map[string]string{"tools/make.sh": "", "bin/make.sh": "echo generate all\n"})
	want := []string{
		"docs/AGENTS.md:1 folder web/old/ web/new",
		"README.md:1 symbol loadCart readCart",
		"README.md:2 flag --dry-run --pretend",
		"README.md:2 variable SHOP_TOKEN SHOP_KEY",
		"README.md:5 script check",
		"README.md:6 script e2e browser",
		"README.md:9 file tools/gen.sh bin/make.sh",
	}
	expect(t, dir, memo, want...)
	expect(t, dir, memo, want...)
	expect(t, dir, &Memo{}, want...)

	change(t, dir, map[string]string{"main.go": program})
	expect(t, dir, memo, slices.Delete(want, 1, 4)...)
}

func TestWhatOnlyLooksOutdated(t *testing.T) {
	const names = "See `src/gone.go` and `loadCart`.\n"
	dir := testenv.Repo(t)
	change(t, dir, map[string]string{
		"src/gone.go": program, "src/keep.go": "package main\n", "dist.js": "built\n", "settings.json": "{}\n",
		"run.sh": "git commit --no-verify\nCOUNT_ALL=3\necho $COUNT_ALL $XDG_CACHE_HOME\nuseEffect()\n",
		"README.md": "Put yours in `path/to/file.go`, `dist.js` or `settings.json`, as https://example.com/src/gone.go says.\n\n" +
			"Try `--no-verify`, `COUNT_ALL`, `XDG_CACHE_HOME` and `useEffect()`.\n",
		"CHANGELOG.md": names, "docs/adr/0001-cart.md": names, "docs/plans/cart.md": names, "docs/upgrading.md": names, "docs/told.md": names,
	})
	change(t, dir, map[string]string{
		"src/gone.go": "", "dist.js": "", ".gitignore": "dist.js\n", "settings.json": "", "run.sh": "true\n",
		"src/keep.go":  "package main\n\nconst settings = \"settings.json\"\n",
		"docs/told.md": "We removed `src/gone.go` and `loadCart`.\n",
	})
	change(t, dir, map[string]string{"docs/later.md": "Another project has a `src/gone.go`.\n"})
	expect(t, dir, &Memo{})
}

func TestAFlagOutlivesItsNameOnlyWhereFieldsMakeFlags(t *testing.T) {
	const literal = "package main\n\nvar dryRun = flag.Bool(\"dry-run\", false, \"\")\n"
	dir := testenv.Repo(t)
	change(t, dir, map[string]string{"main.go": literal, "README.md": "Give --dry-run.\n"})
	change(t, dir, map[string]string{"main.go": strings.Replace(literal, "dry-run", "pretend", 1)})
	expect(t, dir, &Memo{}, "README.md:1 flag --dry-run --pretend")
	change(t, dir, map[string]string{"main.rs": "struct Args {\n    #[arg(long)]\n    dry_run: bool,\n}\n"})
	expect(t, dir, &Memo{})
	change(t, dir, map[string]string{"main.rs": "", "args.go": "package main\n\ntype Args struct {\n\tDryRun bool `help:\"change nothing\"`\n}\n"})
	expect(t, dir, &Memo{})
}

func TestSettingsThatStillNameAFileDoNotKeepIt(t *testing.T) {
	dir := testenv.Repo(t)
	change(t, dir, map[string]string{".node-version": "24\n", "ci.yml": "version-file: .node-version\n", "README.md": "See `.node-version`.\n"})
	change(t, dir, map[string]string{".node-version": ""})
	expect(t, dir, &Memo{}, "README.md:1 file .node-version")
}

func TestAFolderOfCodeIsNotOneThatTheProgramMakes(t *testing.T) {
	dir := testenv.Repo(t)
	change(t, dir, map[string]string{
		"schema/up.js": "up()\n", "logs/first.txt": "started\n", "main.js": "open('schema', 'logs')\n",
		"AGENTS.md": "## Migration\n\nSee `schema/` and `logs/`.\n",
	})
	change(t, dir, map[string]string{"schema": "", "logs": ""})
	expect(t, dir, &Memo{}, "AGENTS.md:3 folder schema/")
}

func TestAFileIsNotReportedAgainAsItsFolder(t *testing.T) {
	dir := testenv.Repo(t)
	change(t, dir, map[string]string{"web/page.js": "page()\n", "README.md": "Pages are in `web/`.\nStart at `web/page.js`.\n"})
	change(t, dir, map[string]string{"web": ""})
	expect(t, dir, &Memo{}, "README.md:1 folder web/", "README.md:2 file web/page.js")
}

func TestAScriptMayBeRunInAnotherFolder(t *testing.T) {
	const scripts = `{"scripts": {"dev": "serve"}}`
	dir := testenv.Repo(t)
	change(t, dir, map[string]string{
		"package.json": scripts, "web/package.json": scripts,
		"README.md": "```\ncd web\nnpm run dev\n```\n\nAt the top, use `npm run dev`.\n",
	})
	change(t, dir, map[string]string{"package.json": "{}"})
	expect(t, dir, &Memo{}, "README.md:6 script dev")
}

func TestADocumentThatAskedForARemovalIsNotOutdatedByIt(t *testing.T) {
	dir := testenv.Repo(t)
	change(t, dir, map[string]string{
		"main.go":      program + "\nfunc saveCart() {}\n",
		"docs/cart.md": "Today `loadCart` calls `saveCart`.\n\n1. Remove the `loadCart` function.\n",
	})
	change(t, dir, map[string]string{"main.go": "package main\n"})
	expect(t, dir, &Memo{}, "docs/cart.md:1 symbol saveCart")
}

func TestAMemberOfAnotherTypeIsNotOutdated(t *testing.T) {
	const kept = "package main\n\ntype CartStore struct{}\n"
	dir := testenv.Repo(t)
	change(t, dir, map[string]string{
		"main.go":                      kept + "\nfunc (CartStore) Flush() {}\n",
		"README.md":                    "Call `CartStore.Flush`.\n\nIt calls the platform's `StreamWriter.Flush`.\n",
		"docs/cart-migration/scope.md": "Drop `CartStore.Flush`.\n",
	})
	change(t, dir, map[string]string{"main.go": kept})
	expect(t, dir, &Memo{}, "README.md:1 symbol Flush")
}

func TestAManualsExamplesAreNotOutdated(t *testing.T) {
	dir := testenv.Repo(t)
	change(t, dir, map[string]string{
		"docs/_static/style.css": "a {}\n", "examples/form/app.py": "def input_field():\n    pass\n",
		"shop/page.py":   "footer = 'end'\n\ndef render():\n    pass\n",
		"docs/manual.md": "Link your `style.css`, call `input_field()`, and fill the `footer` block.\n\nThen use `render`.\n\n```\nload(\"page.html\")\n```\n",
		"www/page.html":  "<p>\n",
	})
	change(t, dir, map[string]string{"docs/_static": "", "examples": "", "www": "", "shop/page.py": "pass\n"})
	expect(t, dir, &Memo{}, "docs/manual.md:3 symbol render")
}

func TestAManualMayDefineWhatItNames(t *testing.T) {
	dir := testenv.Repo(t)
	change(t, dir, map[string]string{
		"tool/cmd/root.go": program, "Makefile": "check:\n\tgo vet\n", "lib/hooks.go": "package lib\n",
		"lib/env.go": "package lib\n\nvar level = os.Getenv(\"SHOP_LOG_LEVEL\")\n",
		"README.md": "In your `cmd/root.go`:\n\n```\nflag.Bool(\"dry-run\", false, \"\")\n```\n\n```\ncheck:\n\ttrue\n```\n\n" +
			"Give `--dry-run` or run `make check`, with SHOP_LOG_LEVEL set.\n\nSee [lib/hooks.go](https://example.com/blob/v1/lib/hooks.go).\n",
	})
	change(t, dir, map[string]string{
		"tool": "", "Makefile": "", "lib/hooks.go": "",
		"lib/env.go": "package lib\n\nvar level = os.Getenv(program + \"_LOG_LEVEL\")\n",
	})
	expect(t, dir, &Memo{})
}

func TestAManualNamesLessThanAGuideForDevelopers(t *testing.T) {
	const text = "Try your `setup.py`.\n\n```\n$ shop find cart\nsrc/cart.js\n$ node src/cart.js\n```\n"
	const example = "```\nimport { loadCart } from 'other'\nloadCart()\n```\n"
	dir := testenv.Repo(t)
	change(t, dir, map[string]string{
		"package.json": `{"name": "shop"}`, "setup.py": "pass\n", "src/cart.js": "export function loadCart() {}\n",
		"docs/manual.md": strings.Replace(text, "$ node src/cart.js\n", "", 1), "docs/run.md": "```\nnode src/cart.js\n```\n", "docs/development.md": text,
		"docs/other.md": example, "docs/own.md": strings.Replace(example, "other", "shop", 1),
		"docs/api.rst": "API\n===\n\n.. versionadded:: 0.4\n   ``loadCart``\n",
	})
	change(t, dir, map[string]string{"setup.py": "", "src": ""})
	expect(t, dir, &Memo{},
		"docs/development.md:1 file setup.py", "docs/development.md:5 file src/cart.js", "docs/development.md:6 file src/cart.js",
		"docs/own.md:2 symbol loadCart", "docs/own.md:3 symbol loadCart", "docs/run.md:2 file src/cart.js")
}

func TestAProgramStandsInForItsScript(t *testing.T) {
	dir := testenv.Repo(t)
	change(t, dir, map[string]string{
		"package.json":     `{"scripts": {"shop": "node cli/bin.js", "tsc": "tsc -b", "e2e": "run-it"}}`,
		"cli/package.json": `{"bin": {"shop": "bin.js"}}`,
		"README.md":        "```\nyarn shop\npnpm tsc\nyarn e2e\nnpm run shop\n```\n",
	})
	change(t, dir, map[string]string{"package.json": "{}"})
	expect(t, dir, &Memo{}, "README.md:4 script e2e", "README.md:5 script shop")
}

func TestASearchThatIsCutShortSaysSoAndGoesOnLater(t *testing.T) {
	dir := testenv.Repo(t)
	change(t, dir, map[string]string{"main.go": program, "README.md": "Call `loadCart`.\n"})
	change(t, dir, map[string]string{"main.go": "package main\n"})
	ended, stop := context.WithCancel(t.Context())
	stop()
	memo := &Memo{}
	if _, report := find(ended, t, dir, memo); !report.CutShort {
		t.Errorf("got %+v", report)
	}
	expect(t, dir, memo, "README.md:1 symbol loadCart")
}

func FuzzReferences(f *testing.F) {
	f.Add("Call `a.loadCart()` or [this](../a%20b.md#c), with --no-x=1 and $SHOP_TOKEN.\n\n```\nnpm run e2e && ./tools/*\n```\n", "check: a\n@b c:\n[tasks.\"d\"]\n  e:\n")
	f.Fuzz(func(t *testing.T, document, code string) {
		d, err := source.Read("docs/a.md", []byte(document), nil)
		if err != nil {
			t.Skip()
		}
		for _, r := range referencesIn(d) {
			if !strings.Contains(d.Lines[r.line-1], r.written) || slices.ContainsFunc(r.places(), func(p string) bool { return !filepath.IsLocal(p) }) {
				t.Errorf("%+v is not at its line, or leads outside", r)
			}
			newFinder().add(r.name)
			for _, file := range []string{"Makefile", "mise.toml", "Taskfile.yml", "package.json", "a.go"} {
				(&codeFile{path: file, text: code}).defines(r.name)
			}
		}
	})
}

func TestExamplesInAnAgentsRulesAndStagesOfWork(t *testing.T) {
	dir := testenv.Repo(t)
	change(t, dir, map[string]string{
		"src/keep.js": "keep()\n", "src/gone.js": "gone()\n", "src/types.js": "types()\n", "src/input.json": "{}\n", "src/task_1.txt": "one\n",
		"AGENTS.md":            "Name them like `task_1.txt`.\n\n```js\nimport { A } from './types.js'\nparse('src/input.json')\nload('src/gone.js')\n```\n",
		"docs/cart-phase-1.md": "Create `src/gone.js`.\n",
	})
	change(t, dir, map[string]string{"src/gone.js": "", "src/types.js": "", "src/input.json": "", "src/task_1.txt": ""})
	expect(t, dir, &Memo{}, "AGENTS.md:6 file src/gone.js")
}

func TestAnExamplesCallOfOneWordCountsOnlyOnTheProjectsModule(t *testing.T) {
	dir := testenv.Repo(t)
	change(t, dir, map[string]string{
		"src/shop/pay.py": "def refund(cents):\n    return -cents\n\ndef connect(host):\n    return host\n",
		"locale/fr.po":    "# refund\nmsgid \"Paid back\"\n",
		"README.md":       "# Shop\n\n```pycon\n>>> shop.refund(100)\n>>> socket.connect(host)\n```\n",
	})
	change(t, dir, map[string]string{"src/shop/pay.py": "def repay(cents):\n    return -cents\n"})
	expect(t, dir, &Memo{}, "README.md:4 symbol refund repay")
}
