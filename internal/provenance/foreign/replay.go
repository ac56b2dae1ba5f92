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
	if text = withLF(text); text == d.text {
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
	w = make(writers, len(final.lines))
	for _, line := range added {
		if line <= len(w) {
			w[line-1] = final.writers[line-1]
		}
	}
	// Once someone else has changed the file, a brace or blank line with nothing of the agent's beside it may be anyone's.
	for start, end := 0, 0; start < len(w); start = end + 1 {
		for end = start; end < len(w) && w[end] != nil; end++ {
		}
		if d.text == committed || slices.ContainsFunc(final.lines[start:end], func(s string) bool { return wordLength(s) > 0 }) {
			n += end - start
		} else {
			clear(w[start:end])
		}
	}
	return w, n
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
