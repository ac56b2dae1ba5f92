package testrun

import (
	"slices"
	"strings"
)

// installReader reads the failures of package managers: npm, pnpm, Yarn, pip and uv. Each wraps
// a line or two that name the package at fault in advice that is the same for every package.
type installReader struct{ *scan }

var (
	pnpmError = pattern{needle: "ERR_PNPM_", expr: `^[\s\x{2009}\[]*(?:Error: )?ERR_PNPM_\w+`}
	yarnError = pattern{prefix: "error ", expr: `^error (?:\S+@\S+: The (?:engine|platform|CPU) |Couldn't find (?:any versions|package) |` +
		`Your lockfile needs|An unexpected error occurred: )`}
	yarnCode = pattern{prefix: "➤ YN", expr: `^➤ (YN\d{4}): [│┌└·]? ?(.*)`}
	pipError = pattern{prefix: "ERROR: ", expr: `^ERROR: (?:Could not find a version that satisfies|No matching distribution found for|Cannot install .* conflicting dependencies)`}
	uvError  = pattern{needle: "No solution found when resolving", expr: `^(?:error:| *×) No solution found when resolving`}
)

func (r *installReader) read(line string) bool {
	switch {
	case isNpmLine(line):
		r.collect(line, isNpmLine, func(lines []string) { r.offerLines("npm", npmReport(lines)) })
	case pnpmError.matches(line):
		r.collect(line, pnpmReport(), r.offerPnpm)
	case yarnError.matches(line):
		r.offerLines("yarn", []string{line})
	case yarnCode.matches(line):
		r.collect(line, yarnCode.matches, r.offerYarn)
	case pipError.matches(line):
		r.collect(line, func(next string) bool {
			return next == "" || isIndented(next) || hasPrefix(next, "The conflict is", "ERROR: No matching")
		}, r.offerPip)
	case uvError.matches(line):
		r.collect(line, isIndented, func(lines []string) {
			r.offerLines("uv", []string{lines[0], unwrap(before(lines[1:], startingWith("hint:", "help:")))})
		})
	default:
		return false
	}
	return true
}

func isNpmLine(line string) bool { return hasPrefix(line, "npm error", "npm ERR!") }

// withoutManager removes the mark and the topic that npm puts before each line of a failure.
func withoutManager(line string) string {
	if !isNpmLine(line) {
		return line
	}
	line = strings.TrimPrefix(strings.TrimPrefix(line, "npm error"), "npm ERR!")
	return npmTopic.replace(strings.TrimPrefix(line, " "), "")
}

var (
	// npmRoutine matches what npm says of any script that fails, and of where it ran.
	npmRoutine = pattern{expr: `^(?:Lifecycle script |(?:code|errno) (?:-?\d+|ELIFECYCLE)$|(?:workspace|location|command|signal|syscall) |Exit status |Failed at the |This is probably not|` +
		` *(?:in workspace|at location): |\S+@\S* \S+: ` + "`" + `)`}
	npmAdvice = pattern{expr: `^(?:Note that you can|Did you mean|To see a list|Fix the upstream|For a full report|A complete log|Clean install a project|Usage:|This is related to)`}
	npmTopic  = pattern{expr: `^(?:4\d\d|notsup|notarget|engine|network|enoent)(?: +|$)`}
	npmPeer   = pattern{prefix: "peer", expr: `^peer(?:Optional)? \S+@.* from `}
)

// npmReport returns the lines that say what npm failed at. There are none if it only ran a script.
func npmReport(printed []string) (lines []string) {
	for _, line := range printed {
		lines = append(lines, withoutManager(line))
	}
	lines = slices.DeleteFunc(before(lines, npmAdvice.matches), isNpmRoutine)
	// The tree that leads to a conflict differs with every other dependency.
	if i := slices.Index(lines, "Could not resolve dependency:"); i >= 0 && i+1 < len(lines) && npmPeer.matches(lines[i+1]) {
		return []string{lines[0], lines[i], lines[i+1]}
	}
	return lines
}

// isNpmRoutine reports whether npm would print line whichever package was at fault.
func isNpmRoutine(line string) bool {
	isProjectPath := hasPrefix(line, "path ") && !contains(line, "node_modules")
	return line == "" || isProjectPath || npmRoutine.matches(line) || hasPrefix(line, "gyp info ", "gyp ERR! System", "gyp ERR! cwd")
}

func pnpmReport() func(string) bool {
	const maxLines = 20
	left := maxLines
	inReport := until("Progress: ", "Packages: ", "npm ", "make")
	return func(line string) bool {
		left--
		return left > 0 && inReport(line) && !pnpmError.matches(line)
	}
}

func (r *installReader) offerPnpm(lines []string) {
	if contains(lines[0], "ERR_PNPM_RECURSIVE_") && !contains(lines[0], "not found") { // A package's script has said why.
		r.offerLines("pnpm", nil)
		return
	}
	lines = before(lines, startingWith("help:", "This error happened", "The latest release", "If you need", "Note that in CI", "No authorization header"))
	r.offerLines("pnpm", lines)
}

func (r *installReader) offerYarn(lines []string) {
	if !contains(lines[len(lines)-1], "Failed with errors") {
		return
	}
	// These codes are of progress and of warnings about peers.
	routine := []string{"YN0000", "YN0002", "YN0007", "YN0013", "YN0032", "YN0060", "YN0061", "YN0085", "YN0086", "YN0088"}
	r.offerLines("yarn", slices.DeleteFunc(lines, func(line string) bool {
		m := yarnCode.match(line)
		return m == nil || slices.Contains(routine, m[1])
	}))
}

func (r *installReader) offerPip(lines []string) {
	shown := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !hasPrefix(line, "ERROR: ") })
	for _, cause := range lines[1:] {
		if name, rest, found := strings.Cut(unindent(cause), " "); found && contains(rest, " depends on ") {
			_, needed, _ := strings.Cut(rest, " depends on ")
			shown = append(shown, "    "+name+" depends on "+needed)
		}
	}
	r.offerLines("pip", shown)
}

// unwrap joins lines that were broken at the terminal's width.
func unwrap(lines []string) string {
	var words []string
	for _, line := range lines {
		words = append(words, strings.Fields(withoutMargin(line))...)
	}
	return strings.Join(words, " ")
}
