package why

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"annals/internal/provenance/blame"
	"annals/internal/provenance/mark"
	"annals/internal/store/git"
	"annals/internal/text"
	"annals/internal/text/commitmsg"
)

// maxHistory is how many commits, and earlier versions, a band lists.
const maxHistory = 8

// change is what one commit did to the lines asked about. The work tree's has no commit.
type change struct {
	commit string
	blocks []block
}

// block is lines that took the place of others.
type block struct{ removed, added []string }

func marksOf(lines []string) mark.Marks { return mark.Lines(strings.Join(lines, "\n")).Telling() }

// addHistory gives each band the commits that changed its lines, and what they replaced.
func (e *Explainer) addHistory(ctx context.Context, bands []Band) error {
	changes, err := e.changes(ctx, mark.Span{Start: bands[0].Start - 1, End: bands[len(bands)-1].End}, len(bands))
	if err != nil {
		return err
	}
	var ids []string
	for i := range bands {
		b := &bands[i]
		b.follow(changes)
		for _, c := range b.Commits {
			ids = append(ids, c.ID)
		}
		for _, line := range e.later(b) {
			ids = append(ids, line.Commit)
		}
	}
	slices.Sort(ids)
	if e.commits, err = e.Repo.Commits(ctx, slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return id == "" })); err != nil {
		return err
	}
	for _, b := range bands {
		for i, c := range b.Commits {
			b.Commits[i] = *e.commit(c.ID)
		}
		for i, v := range b.Earlier {
			b.Earlier[i].Commit = e.commit(v.Commit.ID)
		}
	}
	return nil
}

// commit describes a commit that addHistory has read. There is none for "".
func (e *Explainer) commit(id string) *Commit {
	if id == "" {
		return nil
	}
	c := e.commits[id]
	_, revert := commitmsg.Reverts(c.Message)
	return &Commit{
		ID: id, Author: c.Author, Time: c.Time, Subject: text.Line(c.Subject(), 200), Body: text.Cut(commitmsg.Body(c.Message), maxQuote),
		Tickets: commitmsg.Tickets(c.Message), Fix: commitmsg.IsFix(c.Message), Revert: revert,
	}
}

// changes returns the history of a span of the file, newest first.
func (e *Explainer) changes(ctx context.Context, span mark.Span, bands int) (changes []change, err error) {
	rev := e.File.Rev
	if rev == "" {
		rev = e.Repo.Commit(ctx)
		committed, err := e.objects.Read(rev + ":" + e.File.Path)
		if err != nil || rev == "" {
			return nil, nil //nolint:nilerr // git does not know the file by this name yet, so it has no history
		}
		var uncommitted change
		uncommitted, span = e.sinceCommit(string(committed), span)
		if changes = append(changes, uncommitted); span.Len() == 0 {
			return changes, nil
		}
	}
	args := append([]string{"log", fmt.Sprint("--max-count=", maxHistory*min(bands+1, 8)), fmt.Sprintf("-L%d,%d:%s", span.Start+1, span.End, e.File.Path)}, git.LogFormat()...)
	out, err := e.Repo.Output(ctx, nil, append(args, rev)...)
	for record := range strings.SplitSeq("\n"+string(out), "\n\x01") {
		head, diff, _ := strings.Cut(record, "\x00")
		if c, ok := git.ParseCommit(head); ok {
			changes = append(changes, change{c.ID, readBlocks(diff)})
		}
	}
	return changes, err
}

// sinceCommit returns what the work tree has changed in a span, and where the span lies in the committed content.
func (e *Explainer) sinceCommit(committed string, span mark.Span) (c change, was mark.Span) {
	changes, lines := mark.Diff(mark.Lines(committed), e.File.Marks), strings.Split(committed, "\n")
	back := func(line int) mark.Span {
		at, kept := mark.Back(changes, line)
		if !kept {
			return changes[at].Old
		}
		return mark.Span{Start: at, End: at + 1}
	}
	for _, ch := range changes {
		if ch.New.Start < span.End && span.Start < ch.New.End {
			b := block{removed: lines[ch.Old.Start:ch.Old.End]}
			for _, line := range e.File.Lines[ch.New.Start:ch.New.End] {
				b.added = append(b.added, line.Text)
			}
			c.blocks = append(c.blocks, b)
		}
	}
	return c, mark.Span{Start: back(span.Start).Start, End: back(span.End - 1).End}
}

func readBlocks(diff string) (blocks []block) {
	inHunk, open := false, false
	for line := range strings.Lines(diff) {
		line = strings.TrimRight(line, "\r\n")
		switch {
		case strings.HasPrefix(line, "@@"), strings.HasPrefix(line, "diff --git"):
			inHunk, open = line[0] == '@', false
		case !inHunk || strings.HasPrefix(line, `\`):
		case line == "" || line[0] == ' ':
			open = false
		default:
			if !open {
				blocks, open = append(blocks, block{}), true
			}
			if b := &blocks[len(blocks)-1]; line[0] == '-' {
				b.removed = append(b.removed, line[1:])
			} else {
				b.added = append(b.added, line[1:])
			}
		}
	}
	return blocks
}

// follow picks the band's own history out of its span's, by following its lines, and then those that they replaced.
func (b *Band) follow(changes []change) {
	present := mark.Lines(b.Text).Telling().Counts()
	followed := mark.Lines(b.Text).Telling().Counts()
	if b.Commit != "" && !slices.ContainsFunc(changes, func(c change) bool { return c.commit == b.Commit }) {
		b.Commits = append(b.Commits, Commit{ID: b.Commit})
	}
	for _, c := range changes {
		var earlier []string
		touched, wrote := c.commit == b.Commit, false
		for _, block := range c.blocks {
			if marksOf(block.added).Share(followed) == 0 && (len(block.added) > 0 || len(b.lines) == 1) {
				continue
			}
			removed := marksOf(block.removed).Counts()
			for _, line := range block.added {
				m := mark.Of(line)
				if wrote = wrote || present[m] > 0 && removed[m] == 0; followed[m] > 0 && present[m] == 0 && removed[m] == 0 {
					earlier = append(earlier, line)
				}
			}
			if touched = true; len(block.added) > 0 {
				for m := range removed {
					followed[m]++
				}
			}
		}
		if !touched || c.commit == "" || len(b.Commits) == maxHistory {
			continue
		}
		if b.Commits = append(b.Commits, Commit{ID: c.commit}); wrote && b.wroteIn == "" && b.Commit != "" {
			b.wroteIn = c.commit
		}
		if len(earlier) > 0 {
			b.Earlier = append(b.Earlier, Version{Writer: blame.Writer{Origin: blame.Unknown}, Text: shorten(earlier), Commit: &Commit{ID: c.commit}})
		}
	}
}

// author returns the commit whose message speaks for the band: the one that wrote its lines, where a later one only moved or indented them.
func (b *Band) author() string {
	if b.wroteIn != "" {
		return b.wroteIn
	}
	return b.Commit
}

func shorten(lines []string) string {
	const most = 12
	return strings.ToValidUTF8(text.Cut(strings.Join(lines[:min(len(lines), most)], "\n"), maxQuote), "\uFFFD")
}
