package shell

import (
	"slices"
	"strings"

	"annals/internal/text"
)

// arguments are the words after a program's name. Lists of options are separated by spaces.
type arguments []word

// at returns the text of the i-th argument, or "" if there is none.
func (a arguments) at(i int) string {
	if i < len(a) {
		return a[i].text
	}
	return ""
}

// index returns the place of the first argument that is exactly one of list, or -1.
func (a arguments) index(list string) int {
	return slices.IndexFunc(a, func(w word) bool { return text.Among(w.text, list) })
}

// known reports that no argument could turn into an option when it is expanded.
func (a arguments) known() bool {
	return !slices.ContainsFunc(a, func(w word) bool {
		if w.kind == pattern {
			braces := strings.HasPrefix(w.text, "{") && w.text != "{}"
			return braces || w.isFlag()
		}
		return w.kind == unknown
	})
}

// lack reports that none of the options is given, even in a cluster such as -ni or shortened such as --in-pl.
func (a arguments) lack(options string) bool {
	return a.known() && !slices.ContainsFunc(a, func(w word) bool {
		if !w.isFlag() || w.text == "--" {
			return false
		}
		name, _, _ := strings.Cut(w.text, "=")
		for option := range strings.FieldsSeq(options) {
			inCluster := len(option) == 2 && w.text[1] != '-' && strings.Contains(name, option[1:])
			if inCluster || strings.HasPrefix(option, name) {
				return true
			}
		}
		return false
	})
}

// operands returns the arguments that are neither options nor the values of the options listed.
func (a arguments) operands(valued string) arguments {
	var operands arguments
	for i := 0; i < len(a); i++ {
		switch {
		case a[i].text == "--":
			return append(operands, a[i+1:]...)
		case text.Among(a[i].text, valued):
			i++
		case !a[i].isFlag():
			operands = append(operands, a[i])
		}
	}
	return operands
}

// value returns what is given to one of the options, as in -n 5, -n5 or --lines=5.
func (a arguments) value(options string) (string, bool) {
	for i, w := range a {
		for option := range strings.FieldsSeq(options) {
			switch rest, found := strings.CutPrefix(w.text, option); {
			case found && rest == "":
				return a.at(i + 1), true
			case found && (len(option) == 2 || rest[0] == '='):
				return strings.TrimPrefix(rest, "="), true
			}
		}
	}
	return "", false
}

// folded returns the arguments with their options in lower case, as PowerShell compares them.
func (a arguments) folded() arguments {
	a = slices.Clone(a)
	for i, w := range a {
		if w.isFlag() {
			a[i].text = strings.ToLower(w.text)
		}
	}
	return a
}
