// Package fixes remembers what the fixes in a project's history changed, and tells when an edit undoes one.
//
// Code is compared as n-grams of its tokens, so that layout and comments do not count, and a fix
// is known wherever its code has moved to. Only hashes are kept, never the code.
package fixes

import (
	"path"
	"slices"
	"strings"

	"annals/internal/code"
	"annals/internal/provenance/mark"
	"annals/internal/text"
	"annals/internal/text/commitmsg"
)

// Hunk is a change to the code at one place in a file.
type Hunk struct {
	// Added and Removed are the n-grams that it put in and took out, and Context those that it left.
	Added   Hashes `json:"a,omitempty"`
	Removed Hashes `json:"r,omitempty"`
	Context Hashes `json:"c,omitempty"`
	// AddedTerms and RemovedTerms are the same for single names, literals and operators.
	AddedTerms   Hashes `json:"at,omitempty"`
	RemovedTerms Hashes `json:"rt,omitempty"`
	// AddedLines and RemovedLines are the same for whole lines that say something.
	AddedLines   Hashes `json:"al,omitempty"`
	RemovedLines Hashes `json:"rl,omitempty"`

	// Line is where it starts in the later version, from 1.
	Line int `json:"-"`
	// old is the text that it replaced.
	old string
	// deletedName is set if all that it does is to delete declarations, and names the first.
	deletedName string
}

// maxHunks is how many places in a file are compared. More than that is a rewrite.
const maxHunks = 200

// IsGuarded reports whether fixes to a file are looked after: it is code or configuration of the product's own.
func IsGuarded(file string) bool {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		if slices.Contains([]string{"vendor", "_workspace", "node_modules", "third_party", "dist", "docs", "doc", "examples", "benchmarks", ".annals"}, folder) {
			return false
		}
	}
	name := path.Base(file)
	generated := strings.Contains(name, "-lock.") || strings.Contains(name, ".min.") || strings.Contains(name, ".pb.")
	return code.SyntaxOf(file) != nil && commitmsg.IsProduct(file) && !generated
}

// Compare returns the hunks that make one version of a file of another. Changes to comments, layout and imports give none.
func Compare(file, before, after string) []Hunk {
	if before == after || !IsGuarded(file) || text.IsBinary(before) || text.IsBinary(after) {
		return nil
	}
	before, after = withoutTests(before), withoutTests(after)
	old, now := newSource(file, before), newSource(file, after)
	start, oldEnd, newEnd := differingLines(before, after)
	oldMarks, oldOffsets := old.lines(start, oldEnd)
	newMarks, newOffsets := now.lines(start, newEnd)
	changes := joinNear(mark.Diff(oldMarks, newMarks))
	if len(changes) > maxHunks {
		return nil
	}
	firstLine := strings.Count(before[:start], "\n") + 1
	var hunks []Hunk
	for _, c := range changes {
		oldFrom, oldTo := oldOffsets[c.Old.Start], oldOffsets[c.Old.End]
		newFrom, newTo := newOffsets[c.New.Start], newOffsets[c.New.End]
		if old.onlyImports(oldFrom, oldTo) && now.onlyImports(newFrom, newTo) {
			continue
		}
		// Both sides get the same context, or a change nearby would be taken for part of this one.
		above, removed, below := old.tokens(oldFrom, oldTo)
		_, added, _ := now.tokens(newFrom, newTo)
		h := hunkOf(slices.Concat(above, removed, below), slices.Concat(above, added, below))
		if len(h.Added)+len(h.Removed) > 0 {
			h.Line, h.old = firstLine+c.New.Start, before[oldFrom:oldTo]
			if len(termsOf(added)) == 0 || now.onlyImports(newFrom, newTo) {
				h.deletedName = strings.Clone(old.declaredName(oldFrom, oldTo))
			}
			oldLines, newLines := linesOf(h.old), linesOf(after[newFrom:newTo])
			h.AddedLines, h.RemovedLines = newLines.minus(oldLines), oldLines.minus(newLines)
			hunks = append(hunks, h)
		}
	}
	return hunks
}

// withoutTests cuts off the module of tests with which a file of Rust ends.
func withoutTests(content string) string {
	product, _, _ := strings.Cut(content, "\n#[cfg(test)]\nmod tests {")
	return product
}

func hunkOf(before, after []token) Hunk {
	oldGrams, newGrams := gramsOf(before), gramsOf(after)
	oldTerms, newTerms := termsOf(before), termsOf(after)
	h := Hunk{
		Added: newGrams.minus(oldGrams), Removed: oldGrams.minus(newGrams),
		AddedTerms: newTerms.minus(oldTerms), RemovedTerms: oldTerms.minus(newTerms),
	}
	h.Context = oldGrams.minus(h.Removed)
	return h
}

func linesOf(text string) Hashes {
	var lines []uint32
	for _, m := range mark.Lines(text).Significant() {
		lines = append(lines, uint32(m)^uint32(m>>32))
	}
	return sorted(lines)
}

// differingLines returns the offsets of the whole lines outside which two texts are the same.
func differingLines(before, after string) (start, beforeEnd, afterEnd int) {
	for start < len(before) && start < len(after) && before[start] == after[start] {
		start++
	}
	start = strings.LastIndexByte(before[:start], '\n') + 1
	beforeEnd, afterEnd = len(before), len(after)
	for beforeEnd > start && afterEnd > start && before[beforeEnd-1] == after[afterEnd-1] {
		beforeEnd--
		afterEnd--
	}
	restOfLine, _, found := strings.Cut(before[beforeEnd:], "\n")
	if !found {
		return start, len(before), len(after)
	}
	return start, beforeEnd + len(restOfLine) + 1, afterEnd + len(restOfLine) + 1
}

// lines returns the marks of the lines between two offsets, and the offset at which each starts and the last ends.
func (s source) lines(from, to int) (marks mark.Marks, offsets []int) {
	offsets = []int{from}
	for line := range strings.Lines(s.text[from:to]) {
		m := mark.Of(line)
		// A mark leaves out spaces and commas, which matter in a string, and in some languages before the line.
		spaced := strings.TrimSpace(line)
		if s.indented {
			spaced = strings.TrimRight(line, " \t\r\n")
		}
		m ^= mark.Mark(len(spaced))
		from += len(line)
		marks, offsets = append(marks, m), append(offsets, from)
	}
	return marks, offsets
}

func (s source) onlyImports(from, to int) bool {
	changed := s.text[from:to]
	if strings.TrimSpace(changed) == "" {
		return true
	}
	first := to - len(strings.TrimLeft(changed, " \t\r\n"))
	last := from + len(strings.TrimRight(changed, " \t\r\n)"))
	return s.inImport(first) && s.inImport(last)
}

// joinNear makes one change of those that only a line or two keep apart.
func joinNear(changes []mark.Change) (joined []mark.Change) {
	const maxGap = 2
	for _, c := range changes {
		last := len(joined) - 1
		if last >= 0 && c.Old.Start-joined[last].Old.End <= maxGap {
			joined[last].Old.End, joined[last].New.End = c.Old.End, c.New.End
		} else {
			joined = append(joined, c)
		}
	}
	return joined
}
