package foreign

import (
	"slices"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"

	"annals/internal/agent"
)

// draft is a file at one moment of a session.
type draft struct {
	text    string
	lines   []string
	writers writers
}

// replay makes a session's edits again, on a file as it was before a commit, and
// returns the writers of the lines that the commit added.
//
// A transcript also holds what was done for earlier commits, and may run on past this
// one. The draft that counts is the last of those that explain the most of the added lines.
func replay(before string, edits []edit, committed string, added []int) writers {
	lines := splitLines(committed)
	best, most := make(writers, len(lines)), 0
	var unfit []edit
	d := draft{}.become(before, nil)
	for _, e := range edits {
		if e.Before != nil {
			d = d.become(*e.Before, nil)
		}
		after, fits := e.Apply(d.text)
		switch {
		case e.Delete:
			d = draft{}
		case !fits:
			unfit = append(unfit, e)
		case e.Before != nil || !madeAlready(e.Edit, d.text):
			d = d.become(after, e.writer)
			if w, n := d.explain(committed, added); n >= most {
				best, most = w, n
			}
		}
	}
	for _, e := range slices.Backward(unfit) {
		best.claimDistinct(e, lines, added)
	}
	return best
}

// become returns the draft with a new text, whose new lines are the writer's.
func (d draft) become(text string, writer *Claim) draft {
	text = withLF(text)
	if text == d.text {
		return d
	}
	next := draft{text: text, lines: splitLines(text)}
	kept := 0
	for _, diff := range lcs.DiffLines(d.lines, next.lines) {
		next.writers = append(next.writers, d.writers[kept:diff.Start]...)
		next.writers = append(next.writers, slices.Repeat(writers{writer}, diff.ReplEnd-diff.ReplStart)...)
		kept = diff.End
	}
	next.writers = append(next.writers, d.writers[kept:]...)
	return next
}

// explain returns the writers that the draft gives the added lines of a text, and how many lines have one.
func (d draft) explain(committed string, added []int) (w writers, n int) {
	final := d.become(committed, nil)
	w = final.onAdded(added)
	// Once someone else has changed the file, a brace or blank line with nothing of the agent's beside it may be anyone's.
	for start, end := 0, 0; start < len(w); start = end + 1 {
		end = w.stretchEnd(start)
		if d.text == committed || slices.ContainsFunc(final.lines[start:end], func(s string) bool { return wordLength(s) > 0 }) {
			n += end - start
		} else {
			clear(w[start:end])
		}
	}
	return w, n
}

// onAdded returns the draft's writers of the added lines alone.
//
// A block that is put after a line like its own last could as well have been put
// before it, and git may see it either way. Such a block is moved to where git has it.
func (d draft) onAdded(added []int) writers {
	w, isAdded := slices.Clone(d.writers), make([]bool, len(d.lines))
	for _, line := range added {
		if line <= len(w) {
			isAdded[line-1] = true
		}
	}
	move := func(from, to int) bool {
		if to < 0 || to >= len(w) || w[to] != nil || isAdded[from] || !isAdded[to] || d.lines[from] != d.lines[to] {
			return false
		}
		w[from], w[to] = nil, w[from]
		return true
	}
	for start, end := 0, 0; start < len(w); start = end + 1 {
		end = w.stretchEnd(start)
		for start < end && move(start, end) {
			start, end = start+1, end+1
		}
		for first, last := start, end-1; first <= last && move(last, first-1); {
			first, last = first-1, last-1
		}
	}
	for i := range w {
		if !isAdded[i] {
			w[i] = nil
		}
	}
	return w
}

// stretchEnd returns the first line from start on that has no writer.
func (w writers) stretchEnd(start int) int {
	for start < len(w) && w[start] != nil {
		start++
	}
	return start
}

// madeAlready reports whether an edit only inserts what the text has in that place, as one for an earlier commit does.
func madeAlready(e agent.Edit, text string) bool {
	return e.Content == nil && !slices.ContainsFunc(e.Replacements, func(r agent.Replacement) bool {
		return !strings.Contains(r.New, r.Old) || !strings.Contains(text, r.New)
	})
}

// claimDistinct credits an edit that could not be replayed, since something unrecorded changed the file before it.
// It gets only the added lines that it wrote whole, that say enough, and that the file holds once.
func (w writers) claimDistinct(e edit, lines []string, added []int) {
	const enough = 12
	for _, r := range e.Replacements {
		old := splitLines(withLF(r.Old))
		for _, line := range splitLines(withLF(r.New)) {
			if wordLength(line) < enough || slices.Contains(old, line) {
				continue
			}
			i := slices.Index(lines, line)
			if _, isAdded := slices.BinarySearch(added, i+1); isAdded && i >= 0 && w[i] == nil && !slices.Contains(lines[i+1:], line) {
				w[i] = e.writer
			}
		}
	}
}

// wordLength counts the letters and digits in s.
func wordLength(s string) (n int) {
	for _, r := range s {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			n++
		}
	}
	return n
}
