package why

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"annals/internal/provenance/commit"
	"annals/internal/provenance/evidence"
	"annals/internal/provenance/mark"
	"annals/internal/text"
)

// The kinds of Source.
const (
	FromComment     = "comment"
	FromChangelog   = "changelog"
	FromCommit      = "commit" // an earlier one, whose part of the lines still stands
	FromPullRequest = "pull_request"
	FromDocument    = "document"
)

// Source is something in the repository that explains a band, besides its writer's own words.
type Source struct {
	Kind string `json:"kind" jsonschema:"comment, changelog, commit, pull_request or document"`
	Text string `json:"text"`
	// Citation is a commit, or PATH:LINE for a comment or a document, which then have Path and Line too.
	Citation string `json:"citation"`
	Path     string `json:"path,omitempty"`
	Line     int    `json:"line,omitempty"`

	general  bool // it documents a whole function
	restates bool // it is in much the same words as its code
}

func sourceAt(kind, words, path string, line int) Source {
	return Source{Kind: kind, Text: text.Cut(words, maxQuote), Citation: fmt.Sprint(path, ":", line), Path: path, Line: line}
}

// SplitPlace returns the file and line of a citation, or false if it is a step, a commit or an item.
func SplitPlace(citation string) (path, line string, ok bool) {
	i := strings.LastIndexByte(citation, ':')
	if i < 0 || strings.Trim(citation[:i], "0123456789abcdef") == "" {
		return "", "", false
	}
	return citation[:i], citation[i+1:], true
}

// keyLines returns the lines of a band that say most, the most first. Their history is taken for the band's.
func (e *explainer) keyLines(b *Band) (lines []int) {
	const most = 4
	for line := b.Start - 1; line < b.End; line++ {
		lines = append(lines, line)
	}
	slices.SortStableFunc(lines, func(a, b int) int { return e.weightOf(b) - e.weightOf(a) })
	return lines[:min(len(lines), most)]
}

func (e *explainer) keyLine(b *Band) int { return e.keyLines(b)[0] }

// weightOf says how much a line says. A comment counts for little.
func (e *explainer) weightOf(line int) int {
	comments := e.comments()
	i, _ := slices.BinarySearchFunc(comments, line+1, func(c evidence.Comment, end int) int { return c.Lines.End - end })
	if i < len(comments) && comments[i].Lines.Has(line) && !comments[i].Trailing {
		return e.file.Marks[line].Len() / 10
	}
	return e.file.Marks[line].Len()
}

// traceBand returns the history of a band's lines. If they were only moved together, it is that of those which most came from one commit.
func (e *explainer) traceBand(ctx context.Context, b *Band) (steps []evidence.Step) {
	votes, top := map[string]int{}, 0
	for i, line := range e.keyLines(b) {
		if e.file.Marks[line].Trivial() {
			break
		}
		own := e.trace(ctx, line, false)
		if len(own) == 0 || (i == 0 && !own[0].Mechanical) {
			return own
		}
		origin := own[len(own)-1].ID
		votes[origin] += e.weightOf(line) + 1
		if votes[origin] > top {
			steps, top = own, votes[origin]
		}
	}
	return steps
}

// trace returns the commits that made a line of the file, or none if it is not committed.
func (e *explainer) trace(ctx context.Context, line int, whole bool) []evidence.Step {
	first := e.file.Lines[line]
	if first.Commit == "" || e.isCutOff(first.Commit) {
		return nil
	}
	return e.tracer.Trace(ctx, evidence.Place{Commit: first.Commit, Path: first.PathThen, Line: first.LineThen}, whole)
}

// addOrigin looks through the commits that only moved a band's lines or renamed things in them, to the one that chose them.
func (e *explainer) addOrigin(ctx context.Context, b *Band) error {
	steps := e.traceBand(ctx, b)
	if len(steps) == 0 {
		return nil
	}
	b.focused = steps[len(steps)-1].Focused
	if !steps[0].Mechanical {
		return nil
	}
	for _, step := range steps {
		i := slices.IndexFunc(b.Commits, func(c Commit) bool { return c.ID == step.ID })
		if i < 0 {
			i, b.Commits = len(b.Commits), append(b.Commits, *e.commit(step.ID))
		}
		b.Commits[i].Mechanical = step.Mechanical
		b.wroteIn = step.ID
	}
	// What stood here before a renaming is the same lines, and no earlier version.
	b.Earlier = slices.DeleteFunc(b.Earlier, func(v Version) bool {
		return slices.ContainsFunc(steps, func(step evidence.Step) bool { return step.ID == v.Commit.ID })
	})
	return nil
}

// addSources adds what the repository says of a band. A comment counts if it stands beside or right above
// the lines, opens their block, or is nearby and uses their words. A document's sentence or row counts if it
// gives the value that the line sets among the line's own words, or names its constant.
func (e *explainer) addSources(ctx context.Context, b *Band) error {
	const maxComments, shortBand = 2, 3
	on := evidence.CommentsOn(e.comments(), e.texts(), b.span())
	for _, c := range on[:min(len(on), maxComments)] {
		b.Sources = append(b.Sources, e.commentSource(c))
	}
	if id := b.WrittenIn(); id != "" && !e.isCutOff(id) {
		b.Sources = append(b.Sources, e.cameWith(ctx, id, b.Text)...)
	}
	if len(b.Reasoning) == 0 {
		b.Sources = append(b.Sources, e.earlierReasons(b)...)
	}
	if tip := e.tip(ctx); b.span().Len() <= shortBand && tip != "" {
		for _, p := range evidence.Documents(ctx, e.repo, e.objects, tip, e.file.Path, e.file.Lines[e.keyLine(b)].Text) {
			b.Sources = append(b.Sources, sourceAt(FromDocument, e.redact(p.Text), p.Path, p.Line))
		}
	}
	return nil
}

func (e *explainer) tip(ctx context.Context) string { return cmp.Or(e.file.Rev, e.repo.Commit(ctx)) }

func (e *explainer) redact(s string) string { return e.ws.Store().Redactor().Text(s) }

func (e *explainer) commentSource(c evidence.Comment) Source {
	s := sourceAt(FromComment, e.redact(c.Text), e.file.Path, c.Lines.Start+1)
	s.general, s.restates = c.Documents, c.Restates(e.texts())
	return s
}

// cameWith returns the changelog entry and the pull request that came with a commit.
func (e *explainer) cameWith(ctx context.Context, id, source string) (sources []Source) {
	c := e.commits[id]
	entries, read := e.entries[id]
	if !read {
		entries = evidence.ChangelogEntries(e.objects, c)
		e.entries[id] = entries
	}
	if entry, ok := bestEntry(entries, source); ok {
		sources = append(sources, Source{Kind: FromChangelog, Text: text.Cut(e.redact(entry.Text), maxQuote), Citation: id, Path: entry.Path})
	}
	if commit.PullRequestIn(id, c.Message) != nil {
		return sources // it is the pull request, squashed
	}
	merge := e.tracer.Commit(ctx, e.merges.Of(ctx, e.repo, e.tip(ctx), c))
	if pull := commit.PullRequestIn(merge.ID, merge.Message); pull != nil {
		sources = append(sources, Source{Kind: FromPullRequest, Text: strings.TrimSpace(fmt.Sprintf("#%d %s", pull.Number, pull.Title)), Citation: merge.ID})
	}
	return sources
}

// bestEntry returns a commit's only entry, or of several the one that has most to do with some code.
func bestEntry(entries []evidence.Entry, source string) (evidence.Entry, bool) {
	if len(entries) == 0 {
		return evidence.Entry{}, false
	}
	words := text.SetOf(source)
	fit := func(entry evidence.Entry) int { return text.SetOf(entry.Text).Shared(words) }
	best := slices.MaxFunc(entries, func(a, b evidence.Entry) int { return fit(a) - fit(b) })
	return best, len(entries) == 1 || fit(best) > 0
}

// earlierReasons returns the latest explanation in an earlier commit whose version the band has only added to.
func (e *explainer) earlierReasons(b *Band) []Source {
	for _, v := range b.Earlier {
		c := v.Commit
		if c == nil || c.reason == "" || v.Session != "" || e.isSweeping(c.ID) || !survivesIn(v.Text, b.Text) {
			continue
		}
		if c.small || evidence.Mentions(c.reason, b.Text) {
			return []Source{{Kind: FromCommit, Text: c.reason, Citation: c.ID}}
		}
	}
	return nil
}

// survivesIn reports whether the present lines still say what an earlier version said: all its numbers, and most of its words.
func survivesIn(earlier, present string) bool {
	words := text.SetOf(earlier)
	return len(words) > 0 && text.HasNumbersOf(present, earlier) && 4*words.Shared(text.SetOf(present)) >= 3*len(words)
}

// texts returns the file's lines.
func (e *explainer) texts() []string {
	if e.lineTexts == nil {
		for _, line := range e.file.Lines {
			e.lineTexts = append(e.lineTexts, line.Text)
		}
	}
	return e.lineTexts
}

func (e *explainer) textOf(span mark.Span) string {
	texts := e.texts()
	return strings.Join(texts[max(span.Start, 0):min(span.End, len(texts))], "\n")
}

// HasReason reports whether anything explains the band. A pull request that only repeats the commit's subject does not.
func (b *Band) HasReason() bool {
	return len(b.Reasoning) > 0 || slices.ContainsFunc(b.Sources, func(s Source) bool { return !b.isRepeatedBy(s) })
}

func (b *Band) isRepeatedBy(s Source) bool {
	return s.repeats("") || slices.ContainsFunc(b.Commits, func(c Commit) bool { return s.repeats(c.Subject) })
}

// repeats reports whether a source is a pull request whose title says no more than a commit's subject.
func (s Source) repeats(subject string) bool {
	_, title, _ := strings.Cut(s.Text, " ")
	return s.Kind == FromPullRequest && (title == "" || strings.EqualFold(subject, title))
}
