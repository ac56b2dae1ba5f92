package why

import (
	"cmp"
	"slices"
	"strings"

	"annals/internal/provenance/blame"
	"annals/internal/provenance/evidence"
	"annals/internal/provenance/mark"
	"annals/internal/store/git"
	"annals/internal/text"
	"annals/internal/text/unidiff"
)

// change is what one commit did to the lines asked about. The work tree's has no commit.
type change struct {
	commit string
	merge  bool
	was    string // the file's name before it
	blocks []block
	// removed is every line that git shows it to have taken out, and added where each that it put in stood.
	removed []string
	added   []evidence.Place
}

// lineHistory is the changes to some lines, newest first.
type lineHistory []change

// origin returns where a line that a commit replaced first stood, if the history leaves no doubt of it.
func (h lineHistory) origin(replacedBy, line string) (evidence.Place, bool) {
	i := slices.IndexFunc(h, func(c change) bool { return c.commit == replacedBy })
	if i < 0 || !slices.Contains(h[i].removed, line) {
		return evidence.Place{}, false
	}
	for _, c := range h[i+1:] {
		same := slices.DeleteFunc(slices.Clone(c.added), func(p evidence.Place) bool { return p.Text != line })
		if len(same) == 1 {
			return same[0], true
		}
		if len(same) > 1 || c.merge {
			break
		}
	}
	return evidence.Place{}, false
}

// block is lines that took the place of others.
type block struct {
	removed, added []string
	above, below   mark.Mark // the nearest significant lines
}

func marksOf(lines []string) mark.Marks {
	marks := make(mark.Marks, len(lines))
	for i, line := range lines {
		marks[i] = mark.Of(line)
	}
	return marks
}

// readChange reads a diff of git log -L. It compares the sides anew, so that lines which were only reformatted are in no block.
func readChange(commit git.Commit, diff string) change {
	c := change{commit: commit.ID, merge: commit.Parents > 1}
	var old, now []string
	for _, file := range unidiff.Parse(diff) {
		if file.From != "" {
			c.was = strings.TrimPrefix(file.From, "a/")
		}
		for _, hunk := range file.Hunks {
			old = append(old, hunk.Without(unidiff.Added)...)
			now = append(now, hunk.Without(unidiff.Removed)...)
			c.note(hunk, strings.TrimPrefix(file.To, "b/"))
		}
	}
	marks := marksOf(now)
	for _, ch := range mark.Diff(marksOf(old), marks) {
		const reach = 4 // lines
		b := block{removed: old[ch.Old.Start:ch.Old.End], added: now[ch.New.Start:ch.New.End]}
		above := marks.In(mark.Span{Start: ch.New.Start - reach, End: ch.New.Start}).Significant()
		below := marks.In(mark.Span{Start: ch.New.End, End: ch.New.End + reach}).Significant()
		if len(above) > 0 && len(below) > 0 {
			b.above, b.below = above[len(above)-1], below[0]
		}
		c.blocks = append(c.blocks, b)
	}
	return c
}

// note keeps a hunk's changed lines.
func (c *change) note(hunk unidiff.Hunk, path string) {
	at := hunk.NewStart - 1
	for _, line := range hunk.Lines {
		if line.Op == unidiff.Removed {
			c.removed = append(c.removed, line.Text)
			continue
		}
		if line.Op == unidiff.Added {
			c.added = append(c.added, evidence.Place{Commit: c.commit, Path: path, Line: at, Text: line.Text})
		}
		at++
	}
}

// undo takes lines back to before the change. It returns those of them that
// the change wrote, and whether it did anything to them, if only to move them.
func (c change) undo(followed map[mark.Mark]bool) (wrote []string, touched bool) {
	var removed, added mark.Marks
	for _, b := range c.blocks {
		removed, added = append(removed, marksOf(b.removed)...), append(added, marksOf(b.added)...)
	}
	wasThere, isThere := removed.Counts(), added.Counts()
	var replaced []string
	for _, b := range c.blocks {
		ours := slices.DeleteFunc(slices.Clone(b.added), func(line string) bool { return !followed[mark.Of(line)] })
		cutBetweenOurs := len(b.added) == 0 && followed[b.above] && followed[b.below]
		touched = touched || len(ours) > 0 || cutBetweenOurs
		ours = slices.DeleteFunc(ours, func(line string) bool { return wasThere[mark.Of(line)] > 0 })
		if len(ours) == 0 {
			continue
		}
		// Of a block that wrote other lines too, only those that are like ours were replaced by ours.
		// Git cuts the added side to the lines asked about, so a block that lost many more than ours wrote others too.
		whole := len(ours) == len(marksOf(b.added).Significant()) && len(marksOf(b.removed).Significant()) <= 2*len(ours)
		words := text.SetOf(strings.Join(ours, " "))
		for _, line := range b.removed {
			if isThere[mark.Of(line)] == 0 && (whole || resembles(line, words)) {
				replaced = append(replaced, line)
			}
		}
		wrote = append(wrote, ours...)
	}
	for _, m := range marksOf(wrote) {
		delete(followed, m)
	}
	for _, m := range marksOf(replaced).Significant() {
		followed[m] = true
	}
	return wrote, touched
}

// resembles reports whether at least half of a line's words are among words.
func resembles(line string, words text.Set) bool {
	its := text.SetOf(line)
	return len(its) > 0 && 2*its.Shared(words) >= len(its)
}

// merged returns the lines that a merge may have made some lines of, for git shows no diff of one.
func merged(lines string, older []change) (sources mark.Marks) {
	words := text.SetOf(lines)
	for _, c := range older {
		for _, b := range c.blocks {
			sources = append(sources, marksOf(slices.DeleteFunc(slices.Clone(b.added), func(line string) bool { return !resembles(line, words) }))...)
		}
	}
	return sources.Significant()
}

// follow picks the band's own history out of its span's, by following its lines, and then those that they replaced.
func (b *Band) follow(changes lineHistory) {
	present := mark.Lines(b.Text).Significant().Counts()
	followed, unwritten := map[mark.Mark]bool{}, map[mark.Mark]bool{}
	for m := range present {
		followed[m], unwritten[m] = true, true
	}
	own := slices.IndexFunc(changes, func(c change) bool { return c.commit == b.Commit })
	if own < 0 && b.Commit != "" {
		b.Commits = append(b.Commits, Commit{ID: b.Commit})
		return
	}
	most := 0
	for i, c := range changes {
		if i < own { // it is later than the lines, so any like them that it added are others
			c.blocks = slices.DeleteFunc(slices.Clone(c.blocks), func(b block) bool { return len(b.added) > 0 })
		}
		if i == own && c.merge {
			for _, m := range merged(b.Text, changes[i+1:]) {
				followed[m] = true
			}
		}
		wrote, touched := c.undo(followed)
		concernsBand := touched || i == own
		if !concernsBand || c.commit == "" {
			continue
		}
		var earlier []string
		share := 0
		for _, line := range wrote {
			if m := mark.Of(line); unwritten[m] {
				share, unwritten[m] = share+m.Len(), false
			} else if present[m] == 0 {
				earlier = append(earlier, line)
			}
		}
		b.Commits = append(b.Commits, Commit{ID: c.commit})
		if share > most && b.Commit != "" {
			b.wroteIn, most = c.commit, share
		}
		if len(earlier) > 0 {
			b.Earlier = append(b.Earlier, Version{Writer: blame.Writer{Origin: blame.Unknown}, Text: shorten(earlier), Commit: &Commit{ID: c.commit}})
		}
		if len(b.Commits) == maxHistory {
			return
		}
	}
}

// WrittenIn returns the commit whose message speaks for the band, or "" if it is not committed.
// Where the last commit only moved or reformatted its lines, that is the one which wrote most of them.
func (b *Band) WrittenIn() string { return cmp.Or(b.wroteIn, b.Commit) }
