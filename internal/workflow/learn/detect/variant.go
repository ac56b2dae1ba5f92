package detect

import (
	"path"
	"slices"
	"strings"

	"annals/internal/provenance/session"
	"annals/internal/testrun"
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
	asksForHelp := slices.ContainsFunc(p.worked.Words, func(word string) bool { return among(word, "--help -h help --version") })
	if asksForHelp || mentions(strings.ToLower(p.complaint.Detail), forbidding) {
		return Fix{}, false
	}
	if p.quotesPattern() && !harmful(p.worked) {
		return Fix{Failed: p.failed, Worked: p.worked, Quoted: true, OneMachine: true}, true
	}
	for _, connect := range []func() (Trigger, bool){
		p.otherProgram, p.withoutWrapper, p.withoutArgument, p.withVariable, p.withOption, p.withRunner, p.inFolder,
	} {
		trigger, connected := connect()
		if connected && !harmful(p.worked) && !weakens(p.failed, p.worked) {
			return Fix{Trigger: trigger, Failed: p.failed, Worked: p.worked, OneMachine: p.isAboutMachine(trigger)}, true
		}
	}
	return Fix{}, false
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
	if p.complaint.Cause.Kind == testrun.CauseCommand {
		_, unwrapped := wraps(p.failed, p.worked)
		findsProgram := p.worked.Source != "" || (p.worked.Words[0] != p.failed.Words[0] && !unwrapped && !p.areRivals())
		isInterpreter := among(strings.TrimRight(p.complaint.Cause.Name, "0123456789."), "python pip node ruby java php")
		return isInterpreter || !findsProgram || !usesProjectTools(p.worked)
	}
	return among(p.failed.Words[0], systemTools)
}

// usesProjectTools reports whether a command takes its program from the project's own environment.
func usesProjectTools(c Command) bool {
	const runners = "npx bunx pnpx uvx"
	const managers = "uv poetry pipenv pdm hatch rye pixi conda bundle npm pnpm yarn bun mise nix devbox direnv composer make just task"
	program := c.Words[0]
	isProjectFile := strings.Contains(program, "/") && machinePathIn(program) < 0
	return c.Source != "" || isProjectFile || among(program, runners) || among(program, managers)
}

// wraps returns the words that outer has before all of inner's, if it ends with them.
func wraps(outer, inner Command) ([]string, bool) {
	n := len(outer.Words) - len(inner.Words)
	if n <= 0 || !slices.Equal(outer.Words[n:], inner.Words) {
		return nil, false
	}
	return outer.Words[:n], true
}

// runsSameProgram reports whether the command that worked reaches the failed one's program in
// another way, with the same arguments: through a runner, by a path, or under a related name.
func (p pair) runsSameProgram() bool {
	program, args := path.Base(p.failed.Words[0]), p.failed.Words[1:]
	n := len(p.worked.Words) - len(args)
	if n <= 0 || !slices.Equal(p.worked.Words[n:], args) {
		return false
	}
	way := p.worked.Words[:n]
	if slices.Equal(way, p.failed.Words[:1]) {
		return p.worked.Source != p.failed.Source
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
		return among(p.failed.Words[0], rivals) && among(p.worked.Words[0], rivals)
	})
}

// usesOlderSearch reports whether a search for the same thing was made with the tool that every system has.
func (p pair) usesOlderSearch() bool {
	sought := p.failed.operands()
	return among(p.failed.Words[0]+">"+p.worked.Words[0], "rg>grep ag>grep fd>find") && len(sought) > 0 && slices.Contains(p.worked.Words, sought[0])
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

// withoutWrapper: a wrapper objected to the command, which worked without it.
func (p pair) withoutWrapper() (Trigger, bool) {
	wrapper, ok := wraps(p.failed, p.worked)
	if !ok || among(wrapper[0], "docker podman firejail bwrap ssh kubectl") { // those run it somewhere else on purpose
		return Trigger{}, false
	}
	head := p.worked.Head()
	through := func(words []string) Trigger { return Trigger{Head: slices.Concat(wrapper, words), Always: true} }
	for _, arg := range p.worked.args() {
		if name := nameOf(arg); isPlain(name) && p.complaint.says(rejecting) && names(p.complaint.line(), name) {
			trigger := through(head)
			trigger.With = name
			return trigger, true
		}
	}
	for n := len(head); n > 0; n-- {
		if p.complaint.says(rejecting) && p.complaint.blames(head[n-1]) {
			return through(head[:n]), true
		}
	}
	namesWrapper := names(p.complaint.Detail, path.Base(wrapper[0]))
	return through(head), namesWrapper || p.complaint.says("unknown command|unsupported command|unrecognized command|invalid command")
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
	sameSubject := len(operands) == 0 || len(missingFrom(p.failed.operands(), operands)) < len(operands)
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

// withVariable: the error names a variable, and the same command worked with it set.
func (p pair) withVariable() (Trigger, bool) {
	trigger := Trigger{Head: p.failed.Head()}
	if !slices.Equal(trigger.Head, p.worked.Head()) || p.failed.Target() != p.worked.Target() {
		return Trigger{}, false
	}
	for _, assignment := range missingFrom(p.failed.Env, p.worked.Env) {
		name := nameOf(assignment)
		findsModules := p.complaint.Cause.Kind == testrun.CauseModule && among(name, "PYTHONPATH NODE_PATH RUBYLIB CLASSPATH PERL5LIB")
		if !p.failed.has(name+"=") && (names(p.complaint.Detail, name) || findsModules) {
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
	if !sameOtherwise || among(p.failed.Words[0], "git gh") || isUsage(p.complaint.line()) {
		return Trigger{}, false
	}
	detail, _, _ := strings.Cut(p.complaint.Detail, "Usage") // which lists every option
	for _, flag := range missingFrom(p.failed.Words, p.worked.flags()) {
		name := nameOf(flag)
		isNamed := len(name) > 2 && names(detail, name)
		suppliesTags := among(name, "-tags --tags") && p.complaint.says("build constraints")
		suppliesVariable := name == "--env-file" && p.complaint.Cause.Kind == testrun.CauseVariable
		if !p.failed.has(name) && (isNamed || suppliesTags || suppliesVariable) {
			return Trigger{Head: p.failed.Head(), Without: name}, true
		}
	}
	return Trigger{}, false
}

// withRunner: the same work succeeded through a program that the error names, or in the project's environment, which has what was missing.
func (p pair) withRunner() (Trigger, bool) {
	trigger := Trigger{Head: p.failed.Head()}
	program := p.worked.Words[0]
	isNamed := program != p.failed.Words[0] && names(p.complaint.Detail, program)
	if p.swapsProgram() {
		trigger.Always = true
		return trigger, isNamed
	}
	if !p.runsSameProgram() {
		return Trigger{}, false
	}
	cause := p.complaint.Cause.Kind
	suppliesModule := cause == testrun.CauseModule && usesProjectTools(p.worked) && !p.edited
	suppliesVariable := cause == testrun.CauseVariable && mentions(program, "env|doppler|infisical|mise|op")
	return trigger, isNamed || suppliesModule || suppliesVariable
}

// inFolder: at the root the command found no project, and it worked in a folder.
func (p pair) inFolder() (Trigger, bool) {
	const projectFiles = "package.json|cargo.toml|go.mod|main module|pyproject.toml|pom.xml|makefile|gemfile|gradle|mix.exs|composer.json|" +
		"manage.py|tsconfig|configuration file|missing script|script not found|no rule to make|project or solution|no_pkg_manifest|no_importer_manifest"
	moved := p.failed.Dir == "" && p.worked.Dir != "" && p.worked.Dir != session.Elsewhere
	isNamed := names(p.complaint.line(), p.worked.Dir) && p.complaint.says("run|cd |from")
	foundNone := p.complaint.says(projectFiles) || p.complaint.Cause.Kind == testrun.CauseModule
	return Trigger{Head: p.failed.Head(), AtRoot: true}, moved && slices.Equal(p.failed.Words, p.worked.Words) && (isNamed || foundNone)
}
