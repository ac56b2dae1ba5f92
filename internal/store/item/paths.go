package item

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// IsGlob reports whether a path holds characters that may be meant as a pattern.
func IsGlob(p string) bool { return strings.ContainsAny(p, "*?[{") }

// Stem returns the folder that everything a path or glob names lies in, or the
// path itself if it is no glob. The root is ".".
func Stem(p string) string {
	for IsGlob(p) {
		p = path.Dir(p)
	}
	return p
}

// Composed returns the spelling that paths are compared in. A letter and its accent may be one character or two, depending on what named the file.
func Composed(p string) string { return norm.NFC.String(p) }

// Overlap reports whether two repository-relative paths, each a file, a folder
// or a glob, have something in common. A glob without a slash matches at any
// depth, as in .gitignore.
func Overlap(a, b string) bool {
	return Covers(a, b) || Covers(b, a)
}

// Covers reports whether all that inner names lies within outer.
func Covers(outer, inner string) bool {
	outer, inner = Composed(outer), Composed(inner)
	if outer == "." || outer == inner || strings.HasPrefix(inner, outer+"/") {
		return true
	}
	if !IsGlob(outer) {
		return false
	}
	if !strings.Contains(outer, "/") {
		outer = "**/" + outer
	}
	for p := inner; p != "." && p != "/"; p = path.Dir(p) {
		if ok, _ := doublestar.Match(outer, p); ok {
			return true
		}
	}
	return false
}
