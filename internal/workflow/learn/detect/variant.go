package detect

import (
	"path"
	"slices"
	"strings"

	"annals/internal/provenance/session"
	"annals/internal/testrun"
	"annals/internal/text"
)

// Fix is what made a failed command work: another form of it, or a step before it.
type Fix struct {
	Trigger Trigger `json:"trigger,omitzero"`
	Failed  Command `json:"failed"`
	Worked  Command `json:"worked"`
	Step    int     `json:"step"`
	// Quoted says that Worked is Failed with an argument in quotes. Any command may need that, so it has no trigger.
	Quoted bool `json:"quoted,omitempty"`
	// OneMachine says that it tells of the machine, and not of the project.
	OneMachine bool `json:"one_machine,omitempty"`
}

// IsCure reports whether Worked is a step to take first, rather than another form of Failed.
func (f Fix) IsCure() bool { return len(f.Trigger.Head) == 0 }

// Distance is how many words the two commands differ by.
func (f Fix) Distance() int {
	failed, worked := slices.Concat(f.Failed.Env, f.Failed.Words), slices.Concat(f.Worked.Env, f.Worked.Words)
	return len(missingFrom(failed, worked)) + len(missingFrom(worked, failed))
}

// pair is a command that failed with a complaint, and a later one that worked.
type pair struct {
	failed, worked Command
	complaint      Complaint
	// output is that of the one that worked.
	output string
	// edited says that files were changed in between, which may be why it worked.
	edited bool
}

// variant returns the fix that the pair shows, if the complaint connects the two and nothing is lost by it.
func (p pair) variant() (Fix, bool) {
	if p.worked.AsksForHelp() || harmful(p.worked) || mentions(strings.ToLower(p.complaint.Detail), forbidding) {
		return Fix{}, false
	}
	if p.quotesPattern() {
		return Fix{Failed: p.failed, Worked: p.worked, Quoted: true, OneMachine: true}, true
	}
	plain := p
	plain.failed, plain.worked = p.failed.withoutDisplayOptions(), p.worked.withoutDisplayOptions()
	for _, tried := range []pair{p, plain} {
		if trigger, connected := tried.connect(); connected && !trigger.Matches(p.worked) {
			return Fix{Trigger: trigger, Failed: p.failed, Worked: p.worked, OneMachine: tried.isAboutMachine(trigger)}, true
		}
	}
	return Fix{}, false
}

// connect returns the trigger of the first way in which the complaint explains the change.
func (p pair) connect() (Trigger, bool) {
	if trigger, connected := p.inFolder(); connected { // whose paths differ, and so are no new targets
		return trigger, true
	}
	if weakens(p.failed, p.worked) {
		return Trigger{}, false
	}
	for _, way := range []func() (Trigger, bool){
		p.otherProgram, p.withoutWrapper, p.otherWrapper, p.withoutArgument, p.otherTask, p.withVariable, p.withOption, p.withRunner,
	} {
		if trigger, connected := way(); connected {
			return trigger, true
		}
	}
	return Trigger{}, false
}

// quotesPattern reports whether the shell took an argument for a pattern, and the same words worked in quotes.
func (p pair) quotesPattern() bool {
	return p.complaint.Text == unmatchedPattern && p.worked.literal && slices.Equal(p.failed.Words, p.worked.Words)
}

func (p pair) isAboutMachine(t Trigger) bool {
	changes := missingFrom(slices.Concat(p.failed.Env, p.failed.Words), slices.Concat(p.worked.Env, p.worked.Words, []string{p.worked.Source}))
	if machinePathIn(strings.Join(slices.Concat(changes, t.Head), " ")) >= 0 || strings.HasPrefix(p.worked.Words[0], "/") {
		return true
	}
	if p.complaint.Cause.Kind == testrun.CauseCommand && !t.AtRoot {
		_, unwrapped := wraps(p.failed, p.worked)
		isOtherWay := p.worked.Words[0] != p.failed.Words[0] || len(t.Head) > 1
		findsProgram := p.worked.Source != "" || (isOtherWay && !unwrapped && !p.areRivals())
		isInterpreter := text.Among(strings.TrimRight(p.complaint.Cause.Name, "0123456789."), "python pip node ruby java php")
		return isInterpreter || !findsProgram || !usesProjectTools(p.worked)
	}
	return text.Among(p.failed.Words[0], systemTools)
}

// managers run a program in the project's own environment.
const managers = "uv poetry pipenv pdm hatch rye pixi conda bundle npm pnpm yarn bun mise nix devbox direnv composer make just task"

// usesProjectTools reports whether a command takes its program from the project's own environment.
func usesProjectTools(c Command) bool {
	const runners = "npx bunx pnpx uvx"
	program := c.Words[0]
	isProjectFile := strings.Contains(program, "/") && machinePathIn(program) < 0
	return c.Source != "" || isProjectFile || text.Among(program, runners) || text.Among(program, managers)
}

// runsSameProgram reports whether the command that worked reaches the failed one's program in
// another way, with the same arguments: through a runner, by a path, or under a related name.
func (p pair) runsSameProgram() bool {
	head := p.failed.Head()
	runsModule := len(head) > 2 && head[1] == "-m" // python -m pytest is pytest
	if runsModule && p.failed.Words[0] != p.worked.Words[0] {
		p.failed = p.failed.from(2)
		return slices.Equal(p.failed.Words, p.worked.Words) || p.runsSameProgram()
	}
	program, args := path.Base(p.failed.Words[0]), p.failed.Words[1:]
	n := len(p.worked.Words) - len(args)
	if n <= 0 || !slices.Equal(p.worked.Words[n:], args) {
		return false
	}
	way := p.worked.Words[:n]
	if slices.Equal(way, p.failed.Words[:1]) {
		return p.worked.Source != p.failed.Source || (p.worked.has("PATH=") && !p.failed.has("PATH="))
	}
	stem := func(name string) string {
		return strings.TrimRight(strings.TrimPrefix(path.Base(name), "g"), "w0123456789.")
	}
	return stem(way[n-1]) == stem(program) || strings.Join(way, "-") == program
}

// echoesFailed reports whether what worked is a task that printed the failed command as it ran it.
func (p pair) echoesFailed() bool {
	line := strings.Join(p.failed.Words, " ") + "\n"
	return len(p.failed.Words) > 1 && (strings.Contains(p.output, "$ "+line) || strings.Contains(p.output, "> "+line))
}

// swapsProgram reports whether the same work was given to another program, as in yarn test and npm run test.
func (p pair) swapsProgram() bool {
	work := func(c Command) []string { return missingFrom([]string{"run"}, c.Words[1:]) }
	hasSubcommand := len(p.failed.Head()) > 1
	return p.failed.Words[0] != p.worked.Words[0] && hasSubcommand && slices.Equal(work(p.failed), work(p.worked))
}

// areRivals reports whether the two programs are known to take the same commands.
func (p pair) areRivals() bool {
	return slices.ContainsFunc([]string{"npm pnpm yarn bun", "npx bunx pnpx", "docker podman nerdctl", "terraform tofu", "conda mamba micromamba"}, func(rivals string) bool {
		return text.Among(p.failed.Words[0], rivals) && text.Among(p.worked.Words[0], rivals)
	})
}

// usesOlderSearch reports whether a search for the same thing was made with the tool that every system has.
func (p pair) usesOlderSearch() bool {
	sought := p.failed.operands()
	return text.Among(p.failed.Words[0]+">"+p.worked.Words[0], "rg>grep ag>grep fd>find") && len(sought) > 0 && slices.Contains(p.worked.Words, sought[0])
}

// otherProgram: the program is not installed, and the same thing worked without it.
func (p pair) otherProgram() (Trigger, bool) {
	cause := p.complaint.Cause
	if cause.Kind != testrun.CauseCommand {
		return Trigger{}, false
	}
	trigger := Trigger{Head: []string{cause.Name}, Always: true}
	if slices.Contains(p.failed.Wrappers, cause.Name) {
		return trigger, !slices.Contains(p.worked.Wrappers, cause.Name) && slices.Equal(p.failed.Words, p.worked.Words)
	}
	_, unwrapped := wraps(p.failed, p.worked)
	sameWork := unwrapped || p.runsSameProgram() || p.echoesFailed() || (p.swapsProgram() && p.areRivals()) || p.usesOlderSearch()
	trigger.Head = p.failed.Words[:1]
	return trigger, path.Base(p.failed.Words[0]) == cause.Name && sameWork
}

// withoutArgument: the program rejected an option or a subcommand, and worked once that was dropped or respelled.
func (p pair) withoutArgument() (Trigger, bool) {
	if p.failed.Words[0] != p.worked.Words[0] || p.complaint.Cause.Kind != "" {
		return Trigger{}, false
	}
	head, dropped := p.failed.Head(), missingFrom(p.worked.names(), p.failed.names())
	if !slices.Equal(head, p.worked.Head()) {
		return Trigger{Head: head, Always: true}, p.respellsSubcommand()
	}
	operands := p.worked.operands()
	sharesOperand := slices.ContainsFunc(operands, func(word string) bool { return word != elided && p.failed.has(word) })
	sameSubject := len(operands) == 0 || sharesOperand || slices.Equal(operands, p.failed.operands())
	for _, flag := range dropped {
		isOnlyChange := len(dropped) == 1 && len(p.worked.Words) == len(p.failed.Words)-1
		blamed := p.complaint.says(rejecting) && p.complaint.blames(flag)
		unlisted := isUsage(p.complaint.line()) && isOnlyChange
		if isFlag(flag) && isPlain(flag) && sameSubject && (blamed || unlisted) {
			return Trigger{Head: head, With: flag, Always: true}, true
		}
	}
	return Trigger{}, false
}

// respellsSubcommand reports whether a rejected subcommand or task gave way to one that the error suggests or that is spelled alike.
func (p pair) respellsSubcommand() bool {
	failedHead, workedHead := p.failed.Head(), p.worked.Head()
	wrong, right := failedHead[len(failedHead)-1], workedHead[len(workedHead)-1]
	if len(failedHead) == 1 || len(workedHead) == 1 || !p.complaint.says(rejecting) || !p.complaint.blames(wrong) {
		return false
	}
	letters := func(name string) string { return strings.Join(partsOf(name), "") }
	isAlike := strings.HasPrefix(letters(wrong), letters(right)) || strings.HasPrefix(letters(right), letters(wrong))
	isSuggested := names(p.complaint.Detail, right) && mentions(strings.ToLower(p.complaint.Detail), "did you mean|similar|instead")
	return slices.Equal(p.failed.args(), p.worked.args()) && (isAlike || isSuggested)
}

// otherTask: there is no such task, and another command made that kind of check of the whole project.
func (p pair) otherTask() (Trigger, bool) {
	const noSuchTask = "missing script|script not found|no rule to make|no task|does not contain recipe|couldn't find a script|\" not found"
	head, purpose := p.failed.Head(), purposeOf(p.failed)
	isMissing := len(head) > 1 && p.complaint.says(noSuchTask) && p.complaint.blames(head[len(head)-1])
	isSameCheck := purpose != "" && Check(p.worked) == purpose && checksTypes(p.failed) == checksTypes(p.worked)
	isStandIn := isSameCheck && p.failed.Dir == p.worked.Dir && !slices.Equal(head, p.worked.Head()) && !p.edited
	return Trigger{Head: head, AtRoot: true}, isMissing && isStandIn && p.failed.Dir == ""
}

// withVariable: the error names a variable, and the same command worked with it set.
func (p pair) withVariable() (Trigger, bool) {
	trigger := Trigger{Head: p.failed.Head()}
	if !slices.Equal(trigger.Head, p.worked.Head()) || p.failed.Target() != p.worked.Target() {
		return Trigger{}, false
	}
	for _, assignment := range missingFrom(p.failed.Env, p.worked.Env) {
		name := nameOf(assignment)
		findsModules := p.complaint.Cause.Kind == testrun.CauseModule && text.Among(name, "PYTHONPATH NODE_PATH RUBYLIB CLASSPATH PERL5LIB")
		tool, isHome := strings.CutSuffix(name, "_HOME")
		findsTool := isHome && p.complaint.says(lacking) && p.complaint.says(strings.ToLower(tool))
		if !p.failed.has(name+"=") && (names(p.complaint.Detail, name) || findsModules || findsTool) {
			trigger.Without = name + "="
			return trigger, true
		}
	}
	loads := p.worked.loadsEnvironment() && !p.failed.loadsEnvironment()
	return trigger, loads && p.complaint.Cause.Kind == testrun.CauseVariable
}

// withOption: the error names an option or its value, and the same command worked with it.
func (p pair) withOption() (Trigger, bool) {
	// What git and gh ask for depends on the state of a branch.
	sameOtherwise := p.failed.Words[0] == p.worked.Words[0] && len(missingFrom(p.worked.Words, p.failed.Words)) == 0
	if !sameOtherwise || text.Among(p.failed.Words[0], "git gh") || isUsage(p.complaint.line()) {
		return Trigger{}, false
	}
	detail, _, _ := strings.Cut(p.complaint.Detail, "Usage") // which lists every option
	for _, flag := range missingFrom(p.failed.Words, p.worked.flags()) {
		name := nameOf(flag)
		isNamed := len(name) > 2 && names(detail, name)
		suppliesTags := text.Among(name, "-tags --tags") && p.complaint.says("build constraints")
		suppliesVariable := name == "--env-file" && p.complaint.Cause.Kind == testrun.CauseVariable
		findsProject := text.Among(name, "--manifest-path --prefix --cwd --dir --directory --project --package-path -C") && p.complaint.says(projectFiles)
		if !p.failed.has(name) && (isNamed || suppliesTags || suppliesVariable || findsProject) {
			return Trigger{Head: p.failed.Head(), Without: name, AtRoot: findsProject && p.failed.Dir == ""}, true
		}
	}
	return Trigger{}, false
}

// withRunner: the same work succeeded through a program that the error names, or in the project's environment, which has what was missing.
func (p pair) withRunner() (Trigger, bool) {
	trigger := Trigger{Head: p.failed.Head()}
	program := p.worked.Words[0]
	isNamed := program != p.failed.Words[0] && names(p.complaint.Detail, program)
	if p.swapsProgram() && !p.runsSameProgram() {
		trigger.Always = true
		needsWorkspaces := p.areRivals() && strings.Contains(p.complaint.Detail, "workspace:")
		return trigger, isNamed || needsWorkspaces
	}
	if !p.runsSameProgram() {
		return Trigger{}, false
	}
	cause := p.complaint.Cause.Kind
	suppliesModule := cause == testrun.CauseModule && usesProjectTools(p.worked) && !p.edited
	suppliesVariable := cause == testrun.CauseVariable && mentions(program, "env|doppler|infisical|mise|op")
	return trigger, isNamed || suppliesModule || suppliesVariable
}

// projectFiles holds what tools name when they find no project in a folder.
const projectFiles = "package.json|cargo.toml|go.mod|main module|pyproject.toml|pom.xml|makefile|gemfile|gradle|mix.exs|composer.json|" +
	"package.swift|pubspec.yaml|deno.json|build.zig|cmakelists.txt|manage.py|tsconfig|configuration file|missing script|script not found|" +
	"no rule to make|project or solution|no_pkg_manifest|no_importer_manifest"

// inFolder: at the root the command found no project, and it worked in a folder.
func (p pair) inFolder() (Trigger, bool) {
	moved := p.failed.Dir == "" && p.worked.Dir != "" && p.worked.Dir != session.Elsewhere
	isNamed := names(p.complaint.line(), p.worked.Dir) && p.complaint.says("run|cd |from")
	foundNone := p.complaint.says(projectFiles) || p.complaint.Cause.Kind == testrun.CauseModule
	isSame := slices.Equal(p.failed.Env, p.worked.Env) && slices.EqualFunc(p.failed.Words, p.worked.Words, func(atRoot, inFolder string) bool {
		return atRoot == inFolder || path.Clean(atRoot) == path.Join(p.worked.Dir, inFolder)
	})
	return Trigger{Head: p.failed.Head(), AtRoot: true}, moved && isSame && (isNamed || foundNone)
}
