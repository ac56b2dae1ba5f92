package testrun

import (
	"slices"
	"strings"
)

// Bounds on an excerpt.
const (
	maxExcerptLines = 20
	maxExcerptBytes = 1500
	maxExcerptLine  = 300 // bytes
	maxFrames       = 5
)

// gist returns the message that lines open with: its first few lines that are
// not blank, up to a frame or a quotation of source code.
func gist(lines []string) string {
	const maxLines = 8
	var message []string
	for _, line := range lines {
		if len(message) == maxLines || isFrame(line) || quotedSource.matches(line) ||
			hasPrefix(unindent(line), "Caused by: ", "stack backtrace:", "note: run with ", "Require stack:") {
			break
		}
		if line != "" {
			message = append(message, unindent(line))
		}
	}
	return strings.Join(message, "\n")
}

var quotedSource = pattern{needle: "|", expr: `^[\s>]*\d+ ?\|`}

// excerpt picks from lines those that best show message, in their own order:
// the heading, the message, the top project frames, then the message's neighbours.
func excerpt(lines []string, message string) string {
	lines = readable(lines)
	headline, _, _ := strings.Cut(message, "\n")
	key := max(0, slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, headline) }))

	chosen := make([]string, len(lines))
	count, size := 0, 0
	choose := func(i int) {
		if i < 0 || i >= len(lines) || chosen[i] != "" || count == maxExcerptLines {
			return
		}
		if line := clip(lines[i], maxExcerptLine); size+len(line) < maxExcerptBytes {
			chosen[i] = line
			count++
			size += len(line) + 1
		}
	}
	choose(0)
	choose(key)
	for i, frames := 0, 0; i < len(lines) && frames < maxFrames; i++ {
		if fileOn(lines[i]) != "" {
			choose(i)
			frames++
		}
	}
	for distance := 1; distance < maxExcerptLines; distance++ {
		choose(key + distance)
		choose(key - distance)
	}
	return strings.Join(slices.DeleteFunc(chosen, func(line string) bool { return line == "" }), "\n")
}

// readable returns lines without blanks, underlining and library frames.
func readable(lines []string) (kept []string) {
	for i := 0; i < len(lines); i++ {
		switch line := lines[i]; {
		case strings.Trim(line, " \t^~_-=|⎯") == "":
		case i == 0 || !isLibrary(line):
			kept = append(kept, line)
		case pythonFrame.matches(line): // Python quotes the source below the frame,
			for i+1 < len(lines) && indentOf(lines[i+1]) > indentOf(line) {
				i++
			}
		case len(kept) > 1 && kept[len(kept)-1] == lines[i-1] && isGoOrRustLocation(line):
			kept = kept[:len(kept)-1] // and Go and Rust name the function above it.
		}
	}
	return kept
}

// isGoOrRustLocation reports whether a library's frame is the second of two lines, the one with the file.
func isGoOrRustLocation(frame string) bool {
	return hasPrefix(unindent(frame), "/", "_testmain.go") || contains(frame, "/rustc/")
}
