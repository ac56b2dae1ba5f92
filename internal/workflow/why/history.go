package why

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/provenance/mark"
	"annals/internal/store/git"
	"annals/internal/text"
	"annals/internal/text/commitmsg"
)

// maxHistory is how many commits, and earlier versions, a band lists.
const maxHistory = 8

// fewFiles is the most that a small commit changes.
const fewFiles = 4

// addHistory gives each band the commits that changed its lines, and what they replaced.
func (e *explainer) addHistory(ctx context.Context, bands []Band) error {
	changes := e.changes(ctx, bands)
	if err := ctx.Err(); err != nil {
		return err
	}
	e.tracer.Logged = changes.origin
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
	read, err := e.repo.Commits(ctx, slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return e.commits[id].ID != "" }))
	if err != nil {
		return err
	}
	maps.Copy(e.commits, read)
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
func (e *explainer) commit(id string) *Commit {
	if id == "" {
		return nil
	}
	c := e.commits[id]
	body, reason := commitmsg.Body(c.Message), commitmsg.Reason(c.Message)
	reverted, revert := commitmsg.Reverts(c.Message)
	if revert {
		body, reason = reverted.Reason, reverted.Reason
	}
	return &Commit{
		ID: id, Author: c.Author, Time: c.Time, Subject: text.Line(c.Subject(), 200), Body: text.Cut(body, maxQuote),
		Tickets: commitmsg.Tickets(c.Message), Fix: commitmsg.IsFix(c.Message), Revert: revert,
		reason: text.Cut(reason, maxQuote), small: len(c.Files) <= fewFiles, cutOff: e.isCutOff(id),
	}
}

// isSweeping reports whether a commit is a renaming or a refactoring across many files.
// Its message is about no one line, and it changes tests only to keep them running.
func (e *explainer) isSweeping(id string) bool {
	c := e.commits[id]
	return len(c.Files) > fewFiles && commitmsg.IsUpkeep(c.Message)
}

// changes returns the history of some bands' lines.
func (e *explainer) changes(ctx context.Context, bands []Band) lineHistory {
	most := maxHistory * min(len(bands)+1, 8)
	// Blame has been through the commits since a band's own, so git need not compare them again.
	if first := bands[0].Line; len(bands) == 1 && e.standsAsCommitted(bands[0]) {
		return e.log(ctx, first.Commit, first.PathThen, mark.Span{Start: first.LineThen, End: first.LineThen + len(bands[0].lines)}, most)
	}
	span := mark.Span{Start: bands[0].Start - 1, End: bands[len(bands)-1].End}
	if e.file.Rev != "" {
		return e.log(ctx, e.file.Rev, e.file.Path, span, most)
	}
	head := e.repo.Commit(ctx)
	// After a git mv, the last commit has the file under an earlier name.
	for _, name := range e.file.Paths {
		committed, err := e.objects.Read(head + ":" + name)
		if err != nil || head == "" {
			continue
		}
		uncommitted, was := e.sinceCommit(string(committed), span)
		return append(lineHistory{uncommitted}, e.log(ctx, head, name, was, most)...)
	}
	return nil
}

// standsAsCommitted reports whether a band's commit has its lines just as they are now, and in a row.
func (e *explainer) standsAsCommitted(b Band) bool {
	if b.Commit == "" || e.isCutOff(b.Commit) {
		return false
	}
	content, _ := e.objects.Read(b.Commit + ":" + b.PathThen) // without it there are no lines
	then := strings.Split(string(content), "\n")
	for i, line := range b.lines {
		at := b.LineThen + i
		if line.LineThen != at || line.PathThen != b.PathThen || at >= len(then) || strings.TrimSuffix(then[at], "\r") != line.Text {
			return false
		}
	}
	return true
}

// log returns the latest changes to some lines of a file in a commit.
func (e *explainer) log(ctx context.Context, commit, path string, span mark.Span, most int) (changes lineHistory) {
	if span.Len() == 0 {
		return nil
	}
	args := append([]string{"log", fmt.Sprint("--max-count=", most), fmt.Sprintf("-L%d,%d:%s", span.Start+1, span.End, path)}, git.LogFormat()...)
	for record := range strings.SplitSeq("\n"+string(e.lineLog(ctx, args, commit)), "\n\x01") {
		head, diff, _ := strings.Cut(record, "\x00")
		if c, ok := git.ParseCommit(head); ok {
			change := readChange(c, diff)
			changes = append(changes, change)
			if change.was != "" && !slices.Contains(e.names, change.was) {
				e.names = append(e.names, change.was)
			}
		}
	}
	return changes
}

// lineLog runs git log -L, and returns as much as it can print.
func (e *explainer) lineLog(ctx context.Context, args []string, rev string) []byte {
	out, err := e.repo.Output(ctx, nil, append(args, rev)...)
	if err == nil {
		return out
	}
	// Git may have wanted a missing object only to look for a rename. One that left the content as it was is found without.
	again, err := git.Run(git.Offline(e.repo.Command(ctx, append(args, "-M100%", rev)...)))
	if err != nil && ctx.Err() == nil {
		e.ws.Warn("the earlier versions of these lines may be incomplete: %s", text.Line(err.Error(), 200))
	}
	if len(again) > len(out) {
		return again
	}
	return out
}

// sinceCommit returns what the work tree has changed in a span, and where the span lies in the committed content.
func (e *explainer) sinceCommit(committed string, span mark.Span) (c change, was mark.Span) {
	changes, lines := mark.Diff(mark.Lines(committed), e.file.Marks), strings.Split(committed, "\n")
	back := func(line int) mark.Span {
		at, kept := mark.Back(changes, line)
		if !kept {
			return changes[at].Old
		}
		return mark.Span{Start: at, End: at + 1}
	}
	now := e.texts()
	for _, ch := range changes {
		if ch.New.Start < span.End && span.Start < ch.New.End {
			c.blocks = append(c.blocks, block{removed: lines[ch.Old.Start:ch.Old.End], added: now[ch.New.Start:ch.New.End]})
		}
	}
	return c, mark.Span{Start: back(span.Start).Start, End: back(span.End - 1).End}
}

// isCutOff reports whether the history that this clone can read ends at a commit, which then seems to have written everything.
func (e *explainer) isCutOff(commit string) bool {
	if c := e.file.Commits[commit]; c != nil && c.CutOff {
		return true
	}
	if commit == "" || e.commits[commit].Parents > 0 {
		return false
	}
	shallow, _ := os.ReadFile(filepath.Join(e.repo.CommonDir, "shallow")) // most clones have none
	return strings.Contains(string(shallow), commit)
}

func shorten(lines []string) string {
	const most = 12
	return strings.ToValidUTF8(text.Cut(strings.Join(lines[:min(len(lines), most)], "\n"), maxQuote), "\uFFFD")
}
