package rules

import (
	"path"
	"slices"
	"strings"

	"annals/internal/knowledge/source"
)

// register is the manner of a whole document. The same "should" binds in a specification, and is advice in a guide.
// Beside "shall", key words in capitals and user stories, these make a requirement:
//
//   - in a specification or bare statements: must, should, needs to, what the system or its users
//     will, can or may do, and a rule in the present tense, such as "Every failed attempt is logged";
//   - in a standard: must and should in a main clause;
//   - in a design: must, listed goals, and should under a heading that says "Decision";
//   - in a guide: must, unless it is about an argument or a step of setting up.
type register int

const (
	plain         register = iota // nothing tells
	guide                         // a README, manual or tutorial
	design                        // a decision record, proposal or description of an architecture
	standard                      // a technical specification: it explains much, and marks what binds with key words
	specification                 // its business is to say what is required, in whatever words
	statements                    // a bare list of sentences, or a single one: only its own wording tells what each is
)

// lists reports whether requirements are to be expected anywhere in such a document.
func (g register) lists() bool { return g == specification || g == statements }

var (
	specTitles   = &lexicon{list: `requirements, requirement, specification, spec, srs, prd, user stories, acceptance criteria`}
	designTitles = &lexicon{list: `design, architecture, proposal, rfc, decisions, internals, threat model`}
	// Documents that tell of the past or of how to behave, or that restate the code.
	unreadTitles = &lexicon{list: `changelog, change log, release notes, code of conduct, contributor covenant, license agreement, what's new, release process, release guide, rfc process,
		charter, governance, triage, style guide, coding style, code standards, coding standards, contributing, contributor guide, contribution guidelines, process guide, security policy, deprecation policy,
		api reference, cli reference, command reference, configuration reference, config reference, protocol documentation`}
	unreadFiles = &lexicon{list: `changelog, changes, upgrading, conduct, history, news, releases, release-notes, release_notes, authors, contributors, governance, maintainers, adopters, releasing, release_process, release-process, code_of_conduct,
		code-of-conduct, notice, patents, template, adr-template, pull_request_template, issue_template`}
	unreadFolders  = &lexicon{list: `relnotes, release-notes, release_notes, changelog, changelogs, .changelog, .changeset, blog, _posts, workflows`}
	templateTitles = &lexicon{list: `title, template, short title, adr template, decision template, record template, rfc template, proposal template, title of the decision`}
)

// passedOver reports whether the whole document is a template, a history, a licence or a reference.
func (r *reader) passedOver() bool {
	if r.doc.Role.GivesConventions() || r.doc.Role == source.Spec {
		return isPlaceholder(r.title)
	}
	return isUnreadPath(r.doc.Path) || isUnreadTitle(r.title) || slices.ContainsFunc(r.doc.Blocks, isUnfilledStatus)
}

func isUnreadPath(file string) bool {
	file = strings.ToLower(file)
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	stem, _, _ := strings.Cut(name, ".") // of "contributing.en.md"
	folders := strings.Split(path.Dir(file), "/")
	switch {
	case unreadFiles.has(strings.TrimLeft(stem, "0123456789x-_")), strings.Contains(file, "_template/"):
		return true
	case slices.ContainsFunc(folders, unreadFolders.has):
		return true
	case slices.Contains(folders, "notes") && strings.Count(name, ".") == 2 && hasDigit(name): // those of a release, as in "notes/1.6.0.md"
		return true
	case strings.HasPrefix(name, "release-process"), strings.HasSuffix(name, "-proposal-template"), strings.HasSuffix(name, "-design-template"):
		return true
	case hasDigit(name) && !strings.HasPrefix(name, "changelog"):
		return false // a numbered record may be about templates or licences
	}
	return strings.HasPrefix(name, "changelog") || strings.HasPrefix(name, "license") || strings.HasPrefix(name, "licence") ||
		strings.HasSuffix(name, " license") || strings.HasSuffix(name, "template")
}

func isUnreadTitle(title string) bool {
	w := wordsOf(title)
	switch {
	case len(w) <= 8 && unreadTitles.in(w) && !imperatives.opens(w), w.last() == "release" && hasDigit(title):
		return true
	case templateTitles.is(w), isPlaceholder(title), strings.Contains(title, "{") && strings.HasSuffix(title, "}"):
		return true
	}
	return strings.HasPrefix(title, "NUMBER") || strings.Contains(title, "NNN") || strings.Contains(title, "XXX")
}

// isUnfilledStatus reports whether b still offers the choice of statuses, as a template does.
func isUnfilledStatus(b source.Block) bool {
	labelled := isStatusLabel(words(b.Under).last()) || b.Key == "status" || strings.HasPrefix(b.Text, "Status:")
	if !labelled || b.Kind == source.Row || b.Kind == source.Verbatim {
		return false
	}
	if hasDigit(b.Text) && !strings.ContainsAny(b.Text, "{[") {
		return false // a history, with dates or the numbers of other records
	}
	w := wordsOf(b.Text)
	offersEnd := superseded.in(w) || rejected.in(w)
	return accepted.in(w) && proposed.in(w) && offersEnd
}

// isPlaceholder reports whether s is all a blank to be filled in, such as "{short title}".
func isPlaceholder(s string) bool {
	s = strings.TrimRight(s, ". ")
	if len(s) < 3 {
		return false
	}
	switch s[:1] + s[len(s)-1:] {
	case "{}", "[]", "<>":
		return strings.Count(s, s[:1]) == 1 || strings.HasPrefix(s, "{{")
	}
	return false
}

// census counts the signs of a document's register.
type census struct {
	units     int
	openers   int // units that open their block or line
	binding   int // with a word of obligation, and stories
	shall     int
	shouted   int // with another key word in capitals
	promised  int // "The system will …"
	addressed int // to "you"
	technical int // with inline code

	code, headings                            int // blocks
	guideHeadings, specHeadings, planHeadings int
}

func (r *reader) census(units []*unit) census {
	c := census{units: len(units)}
	count := func(n *int, holds bool) {
		if holds {
			*n++
		}
	}
	for _, u := range units {
		w := u.words
		addressed := theReader.in(w) && !isStory(w)
		asksForSomething := obligations.in(w) || isStory(w)
		binding := asksForSomething && !addressed
		count(&c.openers, u.first)
		count(&c.technical, w.count(codeWord) > 0)
		count(&c.addressed, addressed)
		count(&c.binding, binding)
		count(&c.shall, binding && w.count("shall") > 0)
		count(&c.shouted, binding && w.count("shall") == 0 && shouts(u.text))
		count(&c.promised, !addressed && !binding && futures.in(w) && aboutSystem(w))
	}
	for _, b := range r.doc.Blocks {
		count(&c.code, b.Kind == source.Verbatim)
		if b.Kind == source.Heading {
			w := wordsOf(unnumbered(b.Text))
			c.headings++
			count(&c.guideHeadings, guideHeadings.in(w))
			count(&c.specHeadings, specHeadings.in(w))
			count(&c.planHeadings, proposalHeadings.is(w))
		}
	}
	return c
}

// oneIn reports whether count is at least one in every n units.
func (c census) oneIn(n, count int) bool { return count > 0 && count*n >= c.units }

// isBareList reports whether the document is one sentence, or many that each stand alone and of which a fair share bind.
func (c census) isBareList() bool {
	barePair := c.units == 2 && c.headings == 0
	if c.units == 1 || barePair {
		return c.headings <= 1 && c.code == 0
	}
	flat := c.headings == 0 || c.units >= 20*c.headings
	return flat && c.openers*4 >= c.units*3 && c.oneIn(8, c.binding+c.promised) && !c.oneIn(10, c.code+c.technical)
}

func (r *reader) registerOf(units []*unit) register {
	c, title := r.census(units), wordsOf(r.title)
	chatty := c.oneIn(12, c.addressed) && c.addressed > c.binding/2
	technical := c.shouted*2 > c.binding || c.oneIn(6, c.technical) || c.oneIn(12, c.code)
	formal := c.oneIn(20, c.shall+c.shouted)
	titledAsSpec := specTitles.in(title) && c.guideHeadings == 0
	saysItIsSpec := c.specHeadings > 0 || titledAsSpec
	titled := saysItIsSpec && !c.oneIn(8, c.code)
	insistent := c.binding >= 3 && c.oneIn(7, c.binding+c.promised) && c.guideHeadings == 0 && !c.oneIn(10, c.code)
	proposal := c.planHeadings >= 2 && !specTitles.in(title)
	switch {
	case r.isRecord, proposal && !formal:
		return design
	case chatty:
		return guide
	case c.isBareList() && c.units > 20, c.isBareList() && !specTitles.in(title):
		return statements
	case formal, titled:
		if c.specHeadings > 0 || !technical || c.units <= 5 {
			return specification
		}
		return standard
	case designTitles.in(title), r.standing.stated:
		return design
	case insistent && c.headings <= 1 && !technical:
		return specification
	case insistent:
		return standard
	case c.guideHeadings > 0, c.code > 1:
		return guide
	}
	return plain
}

var (
	guideHeadings = &lexicon{list: `install, installation, installing, usage, getting started, quick start, quickstart, tutorial, api, license, contributing, synopsis`}
	// proposalHeadings are those of a document that argues for a change.
	proposalHeadings = &lexicon{list: `motivation, why, background, goals, non-goals, non goals, proposal, alternatives, alternatives considered, high-level design, detailed design, open issues`}
	specHeadings     = &lexicon{list: `functional requirements, non-functional requirements, user stories, acceptance criteria, product requirements, specific requirements`}
)

// shouts reports whether s has a key word of a standard, in capitals.
func shouts(s string) bool {
	return strings.Contains(s, "MUST") || strings.Contains(s, "SHALL") || strings.Contains(s, "SHOULD") || strings.Contains(s, " MAY ")
}
