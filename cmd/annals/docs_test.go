package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"annals/internal/app"
	"annals/internal/app/registry"
	"annals/internal/testenv"
)

// manual returns the text of the README and of each page, by its path.
func manual(t *testing.T) map[string]string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(testenv.Module(), "docs", "*.md"))
	must(t, err)
	pages := map[string]string{}
	for _, path := range append(paths, filepath.Join(testenv.Module(), "README.md")) {
		data, err := os.ReadFile(path)
		must(t, err)
		pages[path] = string(data)
	}
	return pages
}

func captures(pattern, s string) (all []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(s, -1) {
		all = append(all, match[1])
	}
	return all
}

func blocks(language, page string) []string {
	return captures("(?ms)^```"+language+"\n(.*?)^```", page)
}

func TestManualLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	pages, unkept := manual(t), regexp.MustCompile(`[^\w -]`)
	for path, page := range pages {
		for _, link := range captures(`\]\(([^):\s]+)\)`, regexp.MustCompile("(?s)```.*?```|`[^`\n]*`").ReplaceAllString(page, "")) {
			file, anchor, _ := strings.Cut(link, "#")
			target := filepath.Join(filepath.Dir(path), cmp.Or(file, filepath.Base(path)))
			_, err := os.Stat(target)
			if err != nil || anchor != "" && !slices.ContainsFunc(captures(`(?m)^#+ (.*)`, pages[target]), func(heading string) bool {
				return strings.ReplaceAll(unkept.ReplaceAllString(strings.ToLower(heading), ""), " ", "-") == anchor
			}) {
				t.Errorf("%s links to %s, which is not there", filepath.Base(path), link)
			}
		}
	}
}

func TestManualNamesRealCommandsAndFlags(t *testing.T) {
	t.Parallel()
	dir, helps := testenv.Dir(t), map[string]string{}
	for path, page := range manual(t) {
		for _, mention := range captures("(?m)(?:`|^|^\\$ |run: )annals ([a-z][^`\n#]*)", page) {
			mention, _, _ = strings.Cut(mention, " -- ")
			words := strings.Fields(mention)
			name := words[:1]
			if len(words) > 1 && slices.ContainsFunc(registry.All(), func(c app.Capability) bool { return c.Name == words[0]+"."+words[1] }) {
				name = words[:2]
			}
			key := strings.Join(name, " ")
			if helps[key] == "" {
				out, err := command(dir, append(slices.Clip(name), "--help")...).CombinedOutput()
				if helps[key] = string(out); err != nil || !strings.Contains(helps[key], "annals "+key) {
					t.Errorf("%s names `annals %s`, which is no command", filepath.Base(path), key)
				}
			}
			for _, flag := range captures(` (--[a-z-]+)`, regexp.MustCompile(`"[^"]*"|'[^']*'`).ReplaceAllString(mention, "")) {
				if !strings.Contains(helps[key], flag) {
					t.Errorf("%s gives `annals %s` the flag %s, which it lacks", filepath.Base(path), key, flag)
				}
			}
		}
	}
}

// shop makes the repository that the manual's examples speak of. Its one test fails.
func shop(t *testing.T) string {
	t.Helper()
	dir := testenv.Repo(t)
	for name, content := range map[string]string{
		"go.mod":                      "module shop\n\ngo 1.22\n",
		"refund.go":                   "package shop\n\nfunc Split(cents int) (int, int) {\n\treturn cents / 2, cents / 2\n}\n",
		"split_test.go":               "package shop\n\nimport \"testing\"\n\nfunc TestSplit(t *testing.T) {\n\tif a, b := Split(101); a+b != 101 { t.Errorf(\"got %d, want 101\", a+b) }\n}\n",
		"billing/go.mod":              "module billing\n",
		"billing/refund.go":           "package billing\n",
		"build/test-results/unit.log": redLog,
		"decisions.csv":               "type,title,what,alternatives,why\ndecision,\xd6\xe5\xed\xfb,cents,floats,exact\n",
		"records.jsonl":               `{"type":"question","title":"Round up?","fields":{"asked":"who pays"}}`,
	} {
		testenv.Write(t, dir, name, content)
	}
	testenv.Commit(t, dir, "Begin")
	annals(t, dir, "init", "--agent", "none")
	testenv.Commit(t, dir, "Add Annals")
	return dir
}

// runExample runs shell commands, of which annals may answer yes or no, and may not fail.
func runExample(t *testing.T, dir, script string) string {
	t.Helper()
	if _, err := exec.LookPath("sh"); err != nil || testing.Short() {
		t.Skip("the examples need sh, and take seconds")
	}
	cmd := command(dir)
	cmd.Path, _ = exec.LookPath("sh")
	cmd.Args = []string{"sh", "-ec", "annals() { command annals \"$@\" || [ $? = 1 ]; }\n" + script}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v in\n%s\n%s", err, script, out)
	}
	return string(out)
}

// Examples that need an id, a server, another repository or this one's source are only held to the real commands and flags.
func TestManualExamplesRun(t *testing.T) {
	t.Parallel()
	needsMore := regexp.MustCompile(`\bID\b|annals(-hub| serve| sync)|--hub|git (push|fetch)|go install|\.\./`)
	for path, page := range manual(t) {
		for _, script := range blocks("sh", page) {
			if regexp.MustCompile(`(?m)(^|\| )annals `).MatchString(script) && !needsMore.MatchString(script) && filepath.Base(path) != "reference.md" {
				t.Run(filepath.Base(path), func(t *testing.T) {
					t.Parallel()
					runExample(t, shop(t), script)
				})
			}
		}
	}
}

func TestGuideShowsARealRun(t *testing.T) {
	t.Parallel()
	guide := manual(t)[filepath.Join(testenv.Module(), "docs", "guide.md")]
	scripts, dir, clone := blocks("sh", guide), shop(t), filepath.Join(testenv.Dir(t), "clone")
	runExample(t, dir, scripts[slices.IndexFunc(scripts, func(s string) bool { return strings.Contains(s, "add failure") })])
	testenv.Commit(t, dir, "Record the failure")
	testenv.Git(t, dir, "clone", "--quiet", ".", clone)

	prompt, want, _ := strings.Cut(blocks("console", guide)[0], "\n")
	timing := regexp.MustCompile(`\d+\.\d+s`)
	if got := runExample(t, clone, strings.TrimPrefix(prompt, "$ ")); timing.ReplaceAllString(got, "") != timing.ReplaceAllString(want, "") {
		t.Errorf("the guide shows\n%s\nand the program prints\n%s", want, got)
	}
}

func TestManualConfigIsValid(t *testing.T) {
	t.Parallel()
	dir := initialized(t)
	config, err := os.ReadFile(filepath.Join(dir, ".annals", "config.toml"))
	must(t, err)
	examples := blocks("toml", manual(t)[filepath.Join(testenv.Module(), "docs", "configuration.md")])
	testenv.Write(t, dir, ".annals/config.toml", string(config)+strings.Join(examples, ""))
	expect(t, annals(t, dir, "verify"), "ok", len(examples) > 0)
}
