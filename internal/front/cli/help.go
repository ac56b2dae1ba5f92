package cli

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
)

// helpWidth is the longest line of a help page, examples aside.
const helpWidth = 100

// setHelp gives root its front page, and keeps every other help page within helpWidth. Root must have its commands.
func setHelp(root *cobra.Command) {
	all := offerFullHelp(root)
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) {
		if cmd == root && !*all {
			fmt.Fprint(cmd.OutOrStdout(), frontPage(root))
			return
		}
		about := cmd.Long
		if about == "" {
			about = strings.TrimSuffix(cmd.Short, ".") + "."
		}
		for line := range strings.Lines(about + "\n\n" + cmd.UsageString()) {
			line = strings.TrimRight(line, " \n")
			if !strings.Contains(cmd.Example, line) { // an example must survive being pasted
				line = wrap(line)
			}
			fmt.Fprintln(cmd.OutOrStdout(), line)
		}
	})
}

// wrap breaks a line at spaces. In a line of two columns, such as a flag and
// its meaning, what follows a break stays in the second.
func wrap(line string) string {
	if utf8.RuneCountInString(line) <= helpWidth {
		return line
	}
	rest := strings.TrimLeft(line, " ")
	hang := 3 * (len(line) - len(rest))
	if _, second, ok := strings.Cut(rest, "  "); ok {
		rest = strings.TrimLeft(second, " ")
		hang = len(line) - len(rest)
	}
	out := []string{strings.TrimSuffix(line, rest)}
	for i, word := range unbreakable(rest) {
		switch last := &out[len(out)-1]; {
		case i == 0:
			*last += word
		case utf8.RuneCountInString(*last+" "+word) <= helpWidth:
			*last += " " + word
		default:
			out = append(out, strings.Repeat(" ", hang)+word)
		}
	}
	return strings.Join(out, "\n")
}

// unbreakable returns the words of s, with an optional flag and its value as one.
func unbreakable(s string) (words []string) {
	for word := range strings.FieldsSeq(s) {
		if n := len(words) - 1; n >= 0 && strings.Count(words[n], "[") > strings.Count(words[n], "]") {
			words[n] += " " + word
		} else {
			words = append(words, word)
		}
	}
	return words
}
