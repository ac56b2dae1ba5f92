package rules

import (
	"path"
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/source"
)

// addPurpose adds what the opening of a document says that the project is, and returns the unit that says it.
func (r *reader) addPurpose(units []*unit) *unit {
	const mostWithBadges, mostTried = 12, 6
	p, ok := r.projectInTitle()
	if !ok {
		return nil
	}
	isBadges := func(u *unit) bool { return strings.HasPrefix(u.text, "|") }
	units = slices.DeleteFunc(slices.Clone(units[:min(len(units), mostWithBadges)]), isBadges)
	for i, u := range units[:min(len(units), mostTried)] {
		w := wordsOf(strings.ReplaceAll(u.text, "`", ""))
		if !couldStatePurpose(u, w) {
			continue
		}
		if len(u.block.Under) > 1 && !openings.in(wordsOf(u.heading())) {
			break
		}
		draft := draftOf(atom.DomainSignal, 0.8)
		switch {
		case r.register != standard && p.isDefinedBy(w, i == 0):
			if selfEvident.opens(w) && p.hasName() {
				draft.Body = p.name + ": " + u.text
			}
		case i == 0 && r.isTagLine(p, u, w):
			draft.Body = p.name + ": " + u.text
		default:
			continue
		}
		r.addUnit(u, draft)
		return u
	}
	return nil
}

// project is what a document's title calls the project.
type project struct {
	name        string
	nameWords   words
	onFrontPage bool
}

func (p project) hasName() bool { return areaName(p.name) != "" }

// projectInTitle returns the project that the title names, unless the document is not one that introduces it.
func (r *reader) projectInTitle() (project, bool) {
	dir, file := path.Split(strings.ToLower(r.doc.Path))
	isReadme := file == "readme" || strings.HasPrefix(file, "readme.")
	isTop := dir == "" || dir == "docs/" || dir == "doc/" || dir == ".github/" || path.IsAbs(dir)
	introduces := openings.in(wordsOf(file)) || strings.HasPrefix(file, "index.") || r.doc.Named
	isOpening := isTop && introduces
	if !isReadme && !isOpening && !r.register.lists() {
		return project{}, false // a page deep in a manual opens with its own topic
	}
	name, _, _ := strings.Cut(strings.ReplaceAll(r.title, "`", ""), " - ")
	name, _, _ = strings.Cut(name, ": ")
	p := project{name: name, nameWords: wordsOf(name), onFrontPage: isReadme && isTop && roleOfHeading(name) == general}
	if len(p.nameWords) == 1 { // "parcel-locker" is "Parcel Locker" in a sentence
		p.nameWords = append(p.nameWords, wordsOf(strings.ReplaceAll(name, "-", " "))...)
	}
	if !p.onFrontPage {
		p.nameWords = p.nameWords.head(2) // a page that only mentions another tool in its title does not say what this project is
	}
	return p, true
}

// couldStatePurpose reports whether u, whose words are w, is a whole sentence of prose about more than the document or its folder.
func couldStatePurpose(u *unit, w words) bool {
	inProse := u.block.Kind == source.Paragraph || u.block.Kind == source.Quotation
	if !inProse || len(w) < 4 || u.leadsIn() || u.role != general {
		return false
	}
	return !documentTalk.in(w[:3]) && !sideMatters.in(w.head(6)) && !illustrations.in(w) && !pointsAway(w)
}

// isDefinedBy reports whether w says what the project is or does, as "Parcel is a library for …" does.
func (p project) isDefinedBy(w words, isFirstSentence bool) bool {
	const longestSubject, shortestRest = 6, 3
	at, end := essences.find(w)
	if at <= 0 || at > longestSubject || len(w)-end < shortestRest {
		return false
	}
	// A README may open with a logo, or a word such as "Introduction", in place of a title.
	untitled := p.onFrontPage && isFirstSentence && !p.hasName() && at == 1 && !pronouns.opens(w)
	named := slices.ContainsFunc(w[:at], func(s string) bool { return !generic.has(s) && slices.Contains(p.nameWords, s) })
	if !untitled && !named && !selfEvident.opens(w) {
		return false
	}
	callsItArtefact := articles.has(w[end-1]) && w[end-1] != "the" && artefacts.in(w[end:].head(8))
	return p.onFrontPage || callsItArtefact
}

// isTagLine reports whether the document's first sentence u, whose words are w, is a line such as "Fast backups for busy people".
func (r *reader) isTagLine(p project, u *unit, w words) bool {
	if !p.onFrontPage || !p.hasName() || len(p.nameWords) > 3 || r.register != guide || !r.installs() {
		return false
	}
	if len(u.block.Under) >= 2 || len(u.block.Links) >= 3 || subordinators.opens(w) || notices.opens(w) || theReader.opens(w) {
		return false
	}
	return !auxiliary.in(w[:4]) || selfEvident.opens(w)
}

// installs reports whether the document tells how to get or use something, as a project's front page does.
func (r *reader) installs() bool {
	return slices.ContainsFunc(r.doc.Blocks, func(b source.Block) bool { return b.Kind == source.Heading && frontPage.in(wordsOf(b.Text)) })
}

var (
	sideMatters = &lexicon{list: `directory, folder, tutorial, script, scripts`}
	frontPage   = &lexicon{list: `install, installation, installing, getting started, quick start, quickstart, license, licence, usage`}
	openings    = &lexicon{list: `overview, introduction, about, what, purpose, description, summary, scope`}
	essences    = &lexicon{list: `is a, is an, is the, provides, implements, helps, lets, allows, enables, aims to, gives, makes, offers, turns, contains`}
	artefacts   = &lexicon{list: `library, tool, framework, service, system, application, app, platform, package, server, client, program, toolkit, engine, database, implementation`}
)
