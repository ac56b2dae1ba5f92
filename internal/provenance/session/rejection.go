package session

import (
	"slices"
	"strings"

	"annals/internal/agent/shell"
	"annals/internal/text"
)

// rejectionOf returns the first line of a read-only command's output if it says that one of the
// command's own options or programs is not known. The rest is files' content, and is never kept.
func rejectionOf(command, output string) string {
	const longest = 200
	line, _, _ := strings.Cut(strings.TrimSpace(output), "\n")
	lower := strings.ToLower(line)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(lower, phrase) })
	}
	rejectsOption := says("unknown ", "unrecognized ", "illegal ", "invalid ", "unexpected ") && says("option", "flag", "argument", "switch")
	lacksProgram := says("command not found", ": not found")
	isUsage := strings.HasPrefix(lower, "usage: ")
	if !rejectsOption && !lacksProgram && !isUsage {
		return ""
	}
	words := text.Words(line, "-_")
	commands, _ := shell.Commands(command)
	for _, c := range commands {
		namesOption := slices.ContainsFunc(c.Args, func(arg string) bool {
			name, _, _ := strings.Cut(arg, "=")
			return strings.HasPrefix(name, "-") && (slices.Contains(words, name) || slices.Contains(words, strings.TrimLeft(name, "-")))
		})
		startsWithProgram := strings.HasPrefix(strings.TrimPrefix(lower, "usage: "), c.Name+" ") || strings.HasPrefix(lower, c.Name+": ")
		namesProgram := slices.ContainsFunc(append(c.Wrappers, c.Name), func(name string) bool { return slices.Contains(words, name) })
		if startsWithProgram || (rejectsOption && namesOption) || (lacksProgram && namesProgram) {
			return text.Cut(line, longest)
		}
	}
	return ""
}
