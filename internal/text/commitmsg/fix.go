package commitmsg

import (
	"slices"
	"strings"

	"annals/internal/code"
)

// IsFix reports whether a message, or a task's title, says that it mends a defect in the product.
func IsFix(message string) bool {
	subject, _ := split(message)
	return slices.ContainsFunc(strings.FieldsFunc(subject, func(r rune) bool { return r > 0x7f || !isLetter(byte(r)) }),
		func(word string) bool { return isAny(word, "fix", "fixes", "fixed", "bug", "crash") })
}

// IsFixOf is [IsFix] for a commit that changed paths.
func IsFixOf(message string, paths []string) bool {
	return IsFix(message) && (len(paths) == 0 || slices.ContainsFunc(paths, func(p string) bool { return !code.IsProse(p) }))
}
