package whycmd

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/provenance/blame"
	"annals/internal/store/git"
	"annals/internal/text"
	"annals/internal/workflow/why"
)

// Render prints the answer to the question if there was one, and otherwise each band with its chain.
func (o WhyOutput) Render(p *page.Page) {
	if o.question != "" {
		o.renderAnswer(p)
		return
	}
	said := map[string]int{}
	for _, b := range o.Bands {
		renderBand(p, o.Path, b, said)
	}
	if o.Rest != "" {
		p.Next("annals why %s", p.Path(o.Rest))
	} else {
		p.Next("--ask QUESTION answers from all this; annals session show SESSION:STEP, annals show ID or git show COMMIT opens a citation")
	}
}

func (o WhyOutput) renderAnswer(p *page.Page) {
	if len(o.Answer) == 0 {
		p.Line("Nothing recorded about this file answers that. Without --ask, `annals why` shows all that there is.")
		return
	}
	p.Line("%v  %v", page.Strong(placeOf(o.Path, o.About.Start, o.About.End)), page.Faint(text.Line(o.aboutText, 100)))
	for _, s := range o.Answer {
		p.Line("%v %v", s.Text, page.Faint(cite(s.Citations...)))
	}
	p.Line("")
	if o.Model != "" {
		p.Line("%v", page.Faint("Written by "+o.Model+" from the evidence cited."))
	}
	if path, line, isPlace := why.SplitPlace(o.Answer[0].Citations[0]); isPlace {
		p.Next("annals why %s", text.ShellQuote(path+":"+line))
	} else {
		p.Next("%s", opener(o.Answer[0].Citations[0]))
	}
}

// opener returns the command that opens a citation.
func opener(citation string) string {
	short := strings.Trim(cite(citation), "[]")
	switch {
	case strings.Contains(citation, ":"):
		return "annals session show " + short
	case git.IsID(citation):
		return "git show " + short
	}
	return "annals show " + short
}

// cite shortens citations for a person to read and type.
func cite(citations ...string) string {
	short := make([]string, len(citations))
	for i, c := range citations {
		if _, _, isPlace := why.SplitPlace(c); isPlace {
			short[i] = c
			continue
		}
		id, step, isStep := strings.Cut(c, ":")
		short[i] = id[:min(len(id), 8)]
		if isStep {
			short[i] += ":" + step
		}
	}
	return "[" + strings.Join(short, ", ") + "]"
}

// chain is the rows under a band.
type chain struct {
	rows [][]any
	last string
	// said holds the line of the band that first said a thing, and line is this band's.
	said map[string]int
	line int
}

// isNew reports whether no earlier band has said a thing.
func (c *chain) isNew(thing ...any) bool {
	key := fmt.Sprint(thing...)
	c.said[key] = cmp.Or(c.said[key], c.line)
	return c.said[key] == c.line
}

func (c *chain) add(label, format string, args ...any) {
	value := strings.TrimSpace(fmt.Sprintf(format, args...))
	shown := label
	if label == c.last {
		shown = ""
	}
	c.rows, c.last = append(c.rows, []any{page.Faint(shown), value}), label
}

func placeOf(path string, start, end int) string {
	if end > start {
		return fmt.Sprint(path, ":", start, "-", end)
	}
	return fmt.Sprint(path, ":", start)
}

func renderBand(p *page.Page, path string, b why.Band, said map[string]int) {
	const shownLines = 6
	if commit, ok := writtenIn(b); ok {
		b.Author = commit.Author
	}
	p.Line("%v  %v  %v", page.Strong(placeOf(path, b.Start, b.End)), writerOf(b.Line), labelOf(b.Line))
	lines := strings.Split(b.Text, "\n")
	for i, line := range lines[:min(len(lines), shownLines)] {
		p.Line("  %v %v", page.Faint(fmt.Sprintf("%4d │", b.Start+i)), text.Cut(line, 160))
	}
	if len(lines) > shownLines {
		p.Line("  %v", page.Faint("     │ and "+text.Plural(len(lines)-shownLines, "more line")))
	}
	c := &chain{said: said, line: b.Start}
	if writer := fmt.Sprint(b.WrittenIn(), b.AgentSession, b.Step); c.isNew(writer) {
		c.addReasons(b)
	} else {
		c.add("Reason", "as for line %d", said[writer])
		c.addSources(b)
	}
	c.addPast(b)
	p.Table("  ", c.rows)
	p.Line("")
}

func writtenIn(b why.Band) (why.Commit, bool) {
	for _, commit := range b.Commits {
		if commit.ID == b.WrittenIn() {
			return commit, true
		}
	}
	return why.Commit{}, false
}

func (c *chain) addReasons(b why.Band) {
	if q := b.Intent; q != nil && q.Kind != "commit" {
		c.add("Intent", "%s %s", text.Line(strings.ReplaceAll(q.Text, "\n", ": "), 300), cite(q.Citation))
	}
	if a := b.Attempt; a != nil {
		words := fmt.Sprintf("%s, step %d, %s (%s)", a.Agent, b.Step, b.Time.Format(app.DateLayout), b.Basis)
		if a.Number > 0 {
			words = fmt.Sprintf("#%d by %s", a.Number, words)
		}
		if !a.Whole {
			words += "; only its summary is here, and `annals session pull` fetches it if it was pushed"
		}
		c.add("Attempt", "%s", words)
	}
	commit, isCommitted := writtenIn(b)
	switch {
	case !isCommitted:
		c.add("Commit", "not committed yet")
	case commit.IsCutOff() && b.Attempt == nil:
		c.add("Commit", "not known, since this clone lacks the history before %s", cite(commit.ID))
	default:
		c.add("Commit", "%s", describeCommit(commit))
	}
	for _, q := range b.Reasoning {
		c.add("Reason", "%s %s", text.Line(q.Text, 600), cite(q.Citation))
	}
	mayHaveMore := commit.IsCutOff() || (b.Attempt != nil && !b.Attempt.Whole)
	if !b.HasReason() && !mayHaveMore {
		c.add("Reason", "no reason recorded")
	}
	c.addSources(b)
	var read []string
	for _, q := range b.Read {
		read = append(read, q.Text)
	}
	if len(read) > 0 {
		c.add("Read", "%s", strings.Join(read, ", "))
	}
	for _, t := range b.Tests {
		c.add("Tests", "%s %s %s", t.Name, t.Standing(), cite(t.Citation))
	}
}

func (c *chain) addSources(b why.Band) {
	labels := map[string]string{
		why.FromComment: "Comment", why.FromChangelog: "Changelog", why.FromCommit: "Earlier reason", why.FromPullRequest: "Pull request", why.FromDocument: "Document",
	}
	for _, s := range b.Sources {
		if c.isNew(s.Citation, s.Text) {
			c.add(labels[s.Kind], "%s %s", text.Line(s.Text, 400), cite(s.Citation))
		}
	}
}

func (c *chain) addPast(b why.Band) {
	for _, v := range b.Earlier {
		if words := describeVersion(v); c.isNew(words) {
			c.add("Earlier", "%s", words)
		}
	}
	var mechanical []string
	for _, commit := range b.Commits {
		isEarlier := slices.ContainsFunc(b.Earlier, func(v why.Version) bool { return v.Commit != nil && v.Commit.ID == commit.ID })
		switch {
		case commit.ID == b.WrittenIn() || isEarlier || !c.isNew("history", commit.ID):
		case commit.Mechanical && commit.ID != b.Commit:
			mechanical = append(mechanical, commit.ID)
		default:
			c.add("History", "%s", describeCommit(commit))
		}
	}
	if len(mechanical) > 0 {
		c.add("History", "also moved, reformatted or renamed in %s", cite(mechanical...))
	}
	for _, v := range b.Later {
		if c.isNew("later", v.Line) {
			c.add("Later", "line %d: %s", v.Line, describeVersion(v))
		}
	}
	for _, r := range b.Rejected {
		if c.isNew(r.ID) {
			c.add("Rejected", "%s %s%s", text.Line(r.Reason, 400), cite(string(r.ID)), cmp.Or(quoteLines(r.Lines()), "\n  "+r.Summary(140)))
		}
	}
	for _, it := range b.Items {
		switch {
		case !c.isNew(it.ID):
		case it.Asked && it.Path != "":
			c.add("Asked for", "%s:%d%s: %s %s", it.Path, it.Line, strings.TrimPrefix(" ("+it.Status+")", " (active)"), text.Line(it.Text, 300), cite(string(it.ID)))
		default:
			c.add("Recorded", "%s: %s %s", it.Type, text.Line(it.Title, 120), cite(string(it.ID)))
		}
	}
}

func describeCommit(c why.Commit) string {
	words := fmt.Sprintf("%s, %s: %s", c.Author, c.Time.Format(app.DateLayout), c.Subject)
	if tickets := slices.DeleteFunc(slices.Clone(c.Tickets), func(t string) bool { return strings.Contains(c.Subject, t) }); len(tickets) > 0 {
		words += " (" + strings.Join(tickets[:min(len(tickets), 3)], ", ") + ")"
	}
	return words + " " + cite(c.ID)
}

func describeVersion(v why.Version) string {
	var parts []string
	if v.Session != "" {
		parts = append(parts, writerOf(blame.Line{Writer: v.Writer}))
	}
	if v.Intent != nil {
		parts = append(parts, "for "+strconv.Quote(text.Line(v.Intent.Text, 80)))
	}
	if v.Commit != nil {
		if len(parts) > 0 {
			parts = append(parts, "in "+cite(v.Commit.ID))
		} else {
			parts = append(parts, describeCommit(*v.Commit))
		}
	}
	return cmp.Or(strings.Join(parts, " "), "not committed yet") + quoteLines(strings.Split(v.Text, "\n"))
}

func quoteLines(lines []string) (quoted string) {
	const shown = 3
	for i, line := range lines {
		if i == shown {
			return quoted + "\n  │ …"
		}
		line = strings.TrimSpace(line)
		if line != "" {
			quoted += "\n  │ " + text.Cut(line, 140)
		}
	}
	return quoted
}
