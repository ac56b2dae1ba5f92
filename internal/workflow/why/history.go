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

// changes returns the history of a span of the file, newest first.
func (e *explainer) changes(ctx context.Context, span mark.Span, bands int) (changes []change, err error) {
	rev, path := e.file.Rev, e.file.Path
	if rev == "" {
		var committed []byte
		rev = e.repo.Commit(ctx)
		// After a git mv, the last commit has the file under an earlier name.
		named := slices.IndexFunc(e.file.Paths, func(name string) bool {
			committed, err = e.objects.Read(rev + ":" + name)
			return err == nil
		})
		if named < 0 || rev == "" {
			return nil, nil
		}
		path = e.file.Paths[named]
		var uncommitted change
		uncommitted, span = e.sinceCommit(string(committed), span)
		changes = append(changes, uncommitted)
		if span.Len() == 0 {
			return changes, nil
		}
	}
	args := append([]string{"log", fmt.Sprint("--max-count=", maxHistory*min(bands+1, 8)), fmt.Sprintf("-L%d,%d:%s", span.Start+1, span.End, path)}, git.LogFormat()...)
	out := e.lineLog(ctx, args, rev)
	for record := range strings.SplitSeq("\n"+string(out), "\n\x01") {
		head, diff, _ := strings.Cut(record, "\x00")
		if c, ok := git.ParseCommit(head); ok {
			change := readChange(c, diff)
			changes = append(changes, change)
			if change.was != "" && !slices.Contains(e.names, change.was) {
				e.names = append(e.names, change.was)
			}
		}
	}
	return changes, ctx.Err()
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
