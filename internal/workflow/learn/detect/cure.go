package detect

import (
	"path"
	"slices"
	"strings"

	"annals/internal/testrun"
	"annals/internal/text"
)

// cures reports whether c is a step that a complaint calls for: it asks for it, or c supplies what it says is missing.
func cures(complaint Complaint, c Command) bool {
	fetches := text.Among(c.Words[0], "curl wget")
	movesBranch := c.Words[0] == "git" && !c.does("submodule lfs fetch")                                   // which no error calls for in general
	changesWork := c.does("fix seed load downgrade rollback undo") || (c.does("migrate") && c.does("dev")) // which may reset the database
	if fetches || movesBranch || changesWork || harmful(c) || acceptsResults(c) || mentions(strings.ToLower(complaint.Detail), forbidding) {
		return false
	}
	if isAskedFor(complaint, c) {
		return c.setsUp()
	}
	cause := complaint.Cause
	namesMissing := slices.ContainsFunc(slices.Concat(c.Words[1:], c.Env), func(word string) bool { return names(word, cause.Name) })
	switch cause.Kind {
	case testrun.CauseCommand, testrun.CauseModule:
		installsAll := c.does("install ci sync restore download get i") && len(missingFrom([]string{"."}, c.operands())) == len(c.requirementFiles())
		installsIt := c.does("install add get") && c.installs(cause.Name) && changesMachine(c)  // a dependency that is added stays so
		if c.builds() && cause.Language == "JavaScript" && strings.HasPrefix(cause.Name, "@") { // as the packages of a workspace are named
			return true
		}
		return (installsAll && c.serves(cause.Language)) || installsIt || c.activates() || c.generates(cause.Name)
	case testrun.CauseVariable:
		copiesSettings := c.Words[0] == "cp" && strings.Contains(c.Words[len(c.Words)-1], ".env") && c.copiesExample()
		return copiesSettings || c.activates() || (c.Words[0] == "export" && namesMissing)
	case testrun.CauseService:
		return c.does("up start")
	}
	return c.generates(complaint.line()) || c.makesFileIn(complaint)
}

// isAskedFor reports whether the complaint spells out the command.
func isAskedFor(complaint Complaint, c Command) bool {
	if c.ReadOnly {
		return false
	}
	if head := c.Head(); len(head) > 1 {
		return names(complaint.Detail, c.task()) || (text.Among(head[0], "npx bunx") && names(complaint.Detail, strings.Join(c.Words[1:], " ")))
	}
	if len(c.Words) == 2 && names(complaint.Detail, strings.Join(c.Words, " ")) { // a task with a dot in its name
		return true
	}
	script := strings.TrimPrefix(c.Words[0], "./")
	if text.Among(script, "sh bash python python3 node") && len(c.Words) > 1 {
		script = strings.TrimPrefix(c.Words[1], "./")
	}
	return strings.ContainsAny(script, "/.") && names(complaint.Detail, script)
}

// setsUp reports whether a command is of a kind that prepares a checkout. An error may ask for anything, and only these are safe to repeat.
func (c Command) setsUp() bool {
	const verbs = "install i ci sync restore download get fetch tidy vendor lock init setup bootstrap prepare configure " +
		"generate codegen gen build rebuild compile precompile migrate up start submodule lfs activate"
	return c.does(verbs) || hasPart(path.Base(c.Words[0]), verbs) || (len(c.Words) > 1 && hasPart(path.Base(c.Words[1]), verbs))
}

// serves reports whether the command may install the modules of a language, which is "" if it is not known.
func (c Command) serves(language string) bool {
	for other, managers := range map[string]string{
		"JavaScript": "npm pnpm yarn bun", "Python": "pip pip3 uv poetry pipenv pdm", "Ruby": "bundle", "Go": "go",
	} {
		if text.Among(c.Words[0], managers) {
			return language == "" || language == other
		}
	}
	return true
}

// copiesExample reports whether cp takes a file that the project offers for copying, and not somebody's real settings.
func (c Command) copiesExample() bool {
	operands := c.operands()
	return len(operands) == 2 && hasPart(path.Base(operands[0]), "example sample template dist defaults")
}

// does reports whether one of the command's first words, or a part of a task's name, is among verbs.
func (c Command) does(verbs string) bool {
	for _, word := range c.Words[1:min(len(c.Words), 5)] {
		if !isFlag(word) && !strings.Contains(word, "/") && hasPart(word, verbs) {
			return true
		}
	}
	return false
}

func (c Command) requirementFiles() []string {
	return slices.DeleteFunc(c.operands(), func(operand string) bool {
		return !strings.HasSuffix(operand, ".txt") && !strings.HasPrefix(operand, ".[") && !text.Among(operand, "install dev test all")
	})
}

// installs reports whether an argument could be the package that has a module or a program, as pyyaml has yaml.
func (c Command) installs(name string) bool {
	fold := strings.NewReplacer("-", "", "_", "")
	name, _, _ = strings.Cut(strings.ToLower(name), ".")
	return slices.ContainsFunc(c.Words[1:], func(word string) bool {
		return strings.Contains(fold.Replace(strings.ToLower(word)), fold.Replace(name))
	})
}

func (c Command) activates() bool { return text.Among(c.Words[0], "source .") }

// generates reports whether the command makes the kind of thing that a complaint misses.
func (c Command) generates(missing string) bool {
	missing = strings.ToLower(missing)
	switch {
	case c.does("generate codegen gen"):
		return mentions(missing, "generat|/gen/|_pb|.prisma")
	case c.does("migrate"):
		return mentions(missing, "migrat|relation |no such table")
	case c.builds():
		return mentions(missing, "dist/|build/|resolve entry for package|not been built")
	}
	return false
}

func (c Command) builds() bool {
	isBundler := text.Among(path.Base(c.Head()[len(c.Head())-1]), "tsdown tsup rollup unbuild webpack")
	return isBundler || c.does("build compile") || (c.has("tsc") && c.has("-b"))
}

// makesFileIn reports whether the command's last word is a file that the complaint misses.
func (c Command) makesFileIn(complaint Complaint) bool {
	last := c.Words[len(c.Words)-1]
	makes := c.Words[0] == "mkdir" || (c.Words[0] == "cp" && c.copiesExample())
	return makes && machinePathIn(last) < 0 && complaint.says(lacking) && names(complaint.line(), path.Base(last))
}

// changesMachine reports whether a cure installs or starts something outside the project.
func changesMachine(c Command) bool {
	const systemManagers = "brew apt apt-get dnf yum pacman apk choco winget scoop pipx rustup gem systemctl service open colima launchctl nvm"
	isGlobal := c.has("-g") || c.has("--global") || c.has("--user")
	installsProgram := text.Among(strings.Join(c.Head(), "_"), "go_install cargo_install uv_tool_install")
	installsPackage := strings.HasPrefix(c.Words[0], "pip") && len(c.requirementFiles()) == 0 && !c.has("-e")
	return text.Among(c.Words[0], systemManagers) || isGlobal || installsProgram || installsPackage || machinePathIn(c.String()) >= 0
}
