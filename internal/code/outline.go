package code

import "path"

// Outline is what a source file holds.
type Outline struct{}

// IsSource reports whether OutlineOf reads a file of this name.
func IsSource(file string) bool { return path.Ext(file) == ".go" }

// OutlineOf outlines a file.
func OutlineOf(string, []byte) Outline { return Outline{} }

// Revision is one edit to one file.
type Revision struct {
	Path          string
	Before, After Outline
}

// Loss is a test that no longer runs.
type Loss struct {
	Path, Test string
	Skipped    bool
}

// Losses returns the tests that revisions deleted or skipped.
func Losses([]Revision) []Loss { return nil }
