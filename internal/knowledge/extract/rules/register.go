package rules

import (
	"path"
	"slices"
	"strings"

	"annals/internal/knowledge/source"
)

// register is the manner of a whole document. The same "should" binds in a specification, and is advice in a guide.
type register int

const (
	plain         register = iota // nothing tells
	guide                         // a README, manual or tutorial
	design                        // a decision record, proposal or description of an architecture
	standard                      // a technical specification: it explains much, and marks what binds with key words
	specification                 // its business is to say what is required, in whatever words
)

var (
	specTitles   = &lexicon{list: `requirements, requirement, specification, spec, srs, prd, user stories, acceptance criteria`}
	designTitles = &lexicon{list: `design, architecture, proposal, rfc, decisions, internals, threat model`}
	// Documents that tell of the past or of how to behave, or that restate the code.
	unreadTitles = &lexicon{list: `changelog, change log, release notes, code of conduct, contributor covenant, license agreement, what's new, release process, release guide, rfc process,
		api reference, cli reference, command reference, configuration reference, config reference, protocol documentation`}
	unreadFiles = &lexicon{list: `changelog, changes, history, news, releases, release-notes, release_notes, authors, contributors, contributing, governance, maintainers, adopters, releasing, release_process, release-process, code_of_conduct,
		code-of-conduct, notice, patents, template, adr-template, pull_request_template, issue_template`}
	unreadFolders  = &lexicon{list: `relnotes, release-notes, release_notes, changelog, changelogs, .changelog, .changeset`}
	templateTitles = &lexicon{list: `title, template, short title, adr template, decision template, record template, rfc template, proposal template, title of the decision`}
)

// passedOver reports whether the whole document is a template, a history, a licence or a reference.
func (r *reader) passedOver() bool {
	return isUnreadPath(r.doc.Path) || isUnreadTitle(r.title) || slices.ContainsFunc(r.doc.Blocks, isUnfilledStatus)
}

func isUnreadPath(file string) bool {
	file = strings.ToLower(file)
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	switch {
	case unreadFiles.has(strings.TrimLeft(name, "0123456789x-_")), strings.Contains(file, "_template/"):
		return true
	case slices.ContainsFunc(strings.Split(path.Dir(file), "/"), unreadFolders.has):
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
	case len(w) <= 8 && unreadTitles.in(w) && !imperatives.opens(w), w.at(len(w)-1) == "release" && hasDigit(title):
		return true
	case templateTitles.is(w), isPlaceholder(title), strings.Contains(title, "{") && strings.HasSuffix(title, "}"):
		return true
	}
	return strings.HasPrefix(title, "NUMBER") || strings.Contains(title, "NNN") || strings.Contains(title, "XXX")
}

// isUnfilledStatus reports whether b still offers the choice of statuses, as a template does.
func isUnfilledStatus(b source.Block) bool {
	labelled := len(b.Under) > 0 && isStatusLabel(b.Under[len(b.Under)-1]) || b.Key == "status" || strings.HasPrefix(b.Text, "Status:")
	if !labelled || b.Kind == source.Row || b.Kind == source.Verbatim || hasDigit(b.Text) && !strings.ContainsAny(b.Text, "{[") {
		return false
	}
	w := wordsOf(b.Text)
	return accepted.in(w) && proposed.in(w) && (superseded.in(w) || rejected.in(w))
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

func (r *reader) registerOf(units []*unit) register {
	if r.isRecord {
		return design
	}
	var binding, promised, formal, shouted, technical, addressed int
	for _, u := range units {
		if u.words.count(codeWord) > 0 {
			technical++
		}
		switch {
		case theReader.in(u.words) && !isStory(u.words):
			addressed++
		case obligations.in(u.words) || isStory(u.words):
			binding++
			if u.words.count("shall") > 0 || shouts(u.text) {
				formal++
			}
			if shouts(u.text) && !strings.Contains(u.text, "SHALL") {
				shouted++
			}
		case futures.in(u.words) && aboutSystem(u.words):
			promised++
		}
	}
	var code, howTo, listed int
	for _, b := range r.doc.Blocks {
		switch b.Kind {
		case source.Verbatim:
			code++
		case source.Heading:
			if w := wordsOf(b.Text); guideHeadings.in(w) {
				howTo++
			} else if specHeadings.in(w) {
				listed++
			}
		}
	}
	n, title := len(units), wordsOf(r.title)
	chatty := addressed*12 > n && addressed > binding/2
	switch {
	case formal > 0 && formal*20 >= n && !chatty,
		(listed > 0 || specTitles.in(title) && howTo == 0) && !chatty && code*8 <= n,
		binding+promised >= 3 && (binding+promised)*7 >= n && !chatty && howTo == 0 && code*10 <= n:
		if listed == 0 && n > 5 && (shouted*2 > binding || technical*6 > n || code*12 > n) {
			return standard
		}
		return specification
	case (designTitles.in(title) || r.standing.stated) && !chatty:
		return design
	case chatty || howTo > 0 || code > 1:
		return guide
	}
	return plain
}

var (
	guideHeadings = &lexicon{list: `install, installation, installing, usage, getting started, quick start, quickstart, tutorial, api, license, contributing, synopsis`}
	specHeadings  = &lexicon{list: `functional requirements, non-functional requirements, user stories, acceptance criteria, product requirements, specific requirements`}
)

// shouts reports whether s has a key word of a standard, in capitals.
func shouts(s string) bool {
	return strings.Contains(s, "MUST") || strings.Contains(s, "SHALL") || strings.Contains(s, "SHOULD") || strings.Contains(s, " MAY ")
}
