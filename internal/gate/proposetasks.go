package gate

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
)

// scripts returns the scripts of the package.json at the root.
func (t workTree) scripts() map[string]string {
	var manifest struct{ Scripts map[string]string }
	_ = json.Unmarshal([]byte(t.read("package.json")), &manifest) // one that cannot be read has no script
	return manifest.Scripts
}

func (t workTree) packageManager() string {
	switch {
	case t.has("bun.lock", "bun.lockb"):
		return "bun"
	case t.has("pnpm-lock.yaml"):
		return "pnpm"
	case t.has("yarn.lock"):
		return "yarn"
	}
	return "npm"
}

// scriptCommand returns the command that runs a script of package.json. `bun test` would be Bun's own test runner.
func (t workTree) scriptCommand(name string) string {
	manager := t.packageManager()
	if name == "test" && manager != "bun" {
		return manager + " test"
	}
	return manager + " run " + name
}

// tasks returns the commands that run the tasks which the repository defines, in each way that they may be written.
func (t workTree) tasks() []string {
	var tasks []string
	manager := t.packageManager()
	for _, name := range slices.Sorted(maps.Keys(t.scripts())) {
		tasks = append(tasks, manager+" run "+name, t.scriptCommand(name))
		if manager == "pnpm" || manager == "yarn" {
			tasks = append(tasks, manager+" "+name)
		}
	}
	for line := range strings.Lines(t.read("mise.toml", ".mise.toml", ".config/mise.toml")) {
		if name, isTask := strings.CutPrefix(strings.TrimSpace(line), "[tasks."); isTask {
			tasks = append(tasks, "mise run "+strings.Trim(name, `"']`))
		}
	}
	for _, file := range t.files {
		for _, folder := range []string{"mise-tasks/", ".mise-tasks/", ".mise/tasks/", "mise/tasks/"} {
			if name, isTask := strings.CutPrefix(file, folder); isTask {
				name = strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), "/_default")
				tasks = append(tasks, "mise run "+strings.ReplaceAll(name, "/", ":"))
			}
		}
	}
	return slices.Concat(tasks,
		targets("make", "", t.read("Makefile", "makefile", "GNUmakefile")),
		targets("just", "", t.read("justfile", "Justfile", ".justfile")),
		targets("task", "  ", t.read("Taskfile.yml", "Taskfile.yaml")),
	)
}

// targets returns a command for each line of a task file that has an indent, a name and a colon.
func targets(runner, indent, content string) []string {
	var commands []string
	for line := range strings.Lines(content) {
		rest, isIndented := strings.CutPrefix(line, indent)
		head, after, hasColon := strings.Cut(rest, ":")
		name, _, _ := strings.Cut(strings.TrimPrefix(head, "@"), " ")
		if isIndented && hasColon && !strings.HasPrefix(after, "=") && isPlainCommand(name) {
			commands = append(commands, runner+" "+name)
		}
	}
	return commands
}

// ciCommands returns the lines of the CI files that could be simple commands, each once.
func (t workTree) ciCommands() []string {
	files := slices.DeleteFunc(slices.Clone(t.files), func(file string) bool {
		isWorkflow := strings.HasSuffix(path.Dir(file), "/workflows") && strings.HasPrefix(file, ".")
		return !isWorkflow && !slices.Contains([]string{".gitlab-ci.yml", ".circleci/config.yml", ".travis.yml", "azure-pipelines.yml"}, file)
	})
	var commands []string
	for line := range strings.Lines(t.read(files...)) {
		line = strings.TrimSpace(line)
		for _, key := range []string{"- ", "run:", "script:", "command:"} {
			line = strings.TrimSpace(strings.TrimPrefix(line, key))
		}
		line = strings.Trim(line, `"'`)
		if isPlainCommand(line) && !slices.Contains(commands, line) {
			commands = append(commands, line)
		}
	}
	return commands
}

// isPlainCommand reports whether a line is only words, with nothing that a shell or CI would expand.
func isPlainCommand(line string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 -_.:/=,"
	return line != "" && strings.Trim(line, allowed) == ""
}
