// Package unidiff reads unified diffs, as git prints them and as sessions and rejected paths store them.
// A stored diff may be redacted or cut short, so the line counts in a hunk's header are not relied on.
package unidiff

import (
	"strconv"
	"strings"

	"annals/internal/store/git"
)

// Op says what a diff did to a line.
type Op byte

// The operations, as a diff prints them.
const (
	Kept    Op = ' '
	Added   Op = '+'
	Removed Op = '-'
)

// Line is a line of a hunk, without its sign or its line end.
type Line struct {
	Op   Op
	Text string
}

// Hunk is some changed lines and their context.
type Hunk struct {
	// NewStart is the line of the later version at which it starts, from 1. It is 0 if the header does not say.
	NewStart int
	// Heading is the function or section that it lies in, if the header says.
	Heading string
	Lines   []Line
}

// File is a diff of one file. From and To are its names as printed, with any "a/" or "b/", or "" for no file.
type File struct {
	From, To string
	Hunks    []Hunk
}

// Without returns the text of one version's lines: without Added, those before the change, and without Removed, those after it.
func (h Hunk) Without(op Op) []string {
	var texts []string
	for _, line := range h.Lines {
		if line.Op != op {
			texts = append(texts, line.Text)
		}
	}
	return texts
}

// Parse returns the files of a diff. Whatever is no part of one is skipped.
func Parse(diff string) []File {
	var p parser
	for rest := diff; rest != ""; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		p.read(strings.TrimRight(line, "\r"), rest)
	}
	return p.files
}

type parser struct {
	files  []File
	inHunk bool
	// fromGit says that a "diff" line opens each file, so that a line of a hunk cannot be taken for a header.
	fromGit bool
}

func (p *parser) read(line, rest string) {
	switch {
	case line == "":
	case strings.HasPrefix(line, "diff "):
		p.fromGit = true
		p.startFile()
	case !p.fromGit && opensFile(line, rest):
		p.startFile()
		p.file().From = name(line)
	case strings.HasPrefix(line, "@@"):
		_, heading, _ := strings.Cut(line, " @@ ")
		p.file().Hunks = append(p.file().Hunks, Hunk{NewStart: newStart(line), Heading: heading})
		p.inHunk = true
	case p.inHunk:
		p.addLine(line)
	case strings.HasPrefix(line, "--- "):
		p.file().From = name(line)
	case strings.HasPrefix(line, "+++ "):
		p.file().To = name(line)
	}
}

// opensFile reports whether a line and the next are the two names of a file, and not a removed and an added line.
func opensFile(line, rest string) bool {
	hasOldName := strings.HasPrefix(line, "--- a/") || line == "--- /dev/null"
	newNameFollows := rest == "" || strings.HasPrefix(rest, "+++ ") // or the diff was cut short
	return hasOldName && newNameFollows
}

func (p *parser) startFile() {
	p.files = append(p.files, File{})
	p.inHunk = false
}

// file returns the file that is being read. An agent's patch may have hunks and no header.
func (p *parser) file() *File {
	if len(p.files) == 0 {
		p.startFile()
	}
	return &p.files[len(p.files)-1]
}

func (p *parser) addLine(line string) {
	op := Op(line[0])
	if op != Kept && op != Added && op != Removed {
		return // such as "\ No newline at end of file"
	}
	hunks := p.file().Hunks
	hunk := &hunks[len(hunks)-1]
	hunk.Lines = append(hunk.Lines, Line{op, line[1:]})
}

// name returns the file that a "---" or "+++" line names.
func name(line string) string {
	printed := strings.TrimSuffix(line[len("--- "):], "\t")
	if printed == "/dev/null" {
		return ""
	}
	return git.Unquote(printed)
}

// newStart returns the 7 of "@@ -5,2 +7,3 @@".
func newStart(header string) int {
	_, after, _ := strings.Cut(header, " +")
	after, _, _ = strings.Cut(after, " ")
	first, _, _ := strings.Cut(after, ",")
	start, _ := strconv.Atoi(first)
	return start
}
