package text

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Unified compares two contents of a file. Line ends are left out of it, since one side may be as git stores it.
func Unified(path, before, after string) string {
	if before == after {
		return ""
	}
	if IsBinary(before) || IsBinary(after) {
		return "Binary file " + path + " differs\n"
	}
	plain := strings.NewReplacer("\r\n", "\n")
	return udiff.Unified("a/"+path, "b/"+path, plain.Replace(before), plain.Replace(after))
}

// IsBinary reports whether content is no text, as git would judge it.
func IsBinary(content string) bool {
	const gitLooksAt = 8000 // bytes
	return strings.Contains(content[:min(len(content), gitLooksAt)], "\x00")
}
