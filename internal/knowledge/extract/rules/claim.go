package rules

import (
	"path"
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/source"
)

var (
	// reliance says what a system is made of, or where it keeps or runs things.
	reliance = &lexicon{list: `uses, use, relies on, rely on, depends on, depend on, is built on, is built with, are built with, is based on, is written in, are written in, runs on, run on,
		is stored in, are stored in, is stored as, are stored as, stores, is hosted on, are hosted on, is hosted in, is deployed to, is deployed on, are deployed to, are deployed on,
		is backed by, is powered by, is implemented in, is implemented with, is handled by, are handled by, communicates, communicate, talks to, connects to, are cached in, is cached in,
		is encrypted, are encrypted, are hashed, are signed, is served, are served, authenticates, authenticate, is persisted, are persisted, are sent through, are sent via, requires, are kept in, is kept in`}
	current  = &lexicon{list: `is the current, are the current, is the only supported, is the primary, is the source of truth, is the single source of truth, is our, is the standard`}
	absolute = &lexicon{list: `never, always, does not support, do not support, is not supported, are not supported, only supports, supports only, does not store, does not use, does not require,
		is stateless, is read-only, are immutable, is immutable, is append-only, is idempotent, are idempotent, is thread-safe, is not thread-safe, is safe for concurrent, has no dependencies,
		is enabled by default, is disabled by default, are enabled by default, are disabled by default, is enabled, is disabled`}
	limits = &lexicon{list: `time out, times out, timeout, expire, expires, limit, limited, limits, maximum, minimum, at most, at least, up to, retained, kept, retries, retried, every,
		default, defaults, capped, listens, within, valid for, lasts, last, rotated, deleted after, after, per, runs, holds, allows, accepts, port`}
	measures = &lexicon{list: `ms, millisecond, milliseconds, second, seconds, minute, minutes, hour, hours, day, days, week, weeks, month, months, year, years, bytes, kb, mb, gb, tb, kib, mib, gib,
		times, attempts, retries, requests, connections, characters, replicas, nodes, users, workers, percent, instances, items, files, threads`}
	past       = &lexicon{list: `was, were, had, used to, previously, originally, formerly, no longer, will, can, may, if, when, unless, we'll, resulting in, still, suppose, assume, imagine, say, such as, often, usually, typically, sometimes, many, some, most`}
	mechanisms = &lexicon{list: `authentication, auth, authorization, storage, caching, logging, encryption, hashing, messaging, persistence, sessions, cookies, tokens, database, queue`}
)

// claim finds a statement about the system that could be checked, and so could be contradicted.
func (r *reader) claim(u *unit) (atom.Draft, bool) {
	w := wordsOf(withoutConnective(u.text))
	unnamedDefault := r.register == guide && w.at(0) == "the" && w.at(1) == "default"
	if !isAssertion(u, w) || !hasOwnSubject(u, w) || unnamedDefault {
		return atom.Draft{}, false
	}
	// main reports whether l holds the verb of the main clause.
	main := func(l *lexicon) bool {
		at, end := l.find(w)
		return at > 0 && w.at(end) != "of" && at <= 7 && !subordinators.in(w[:at]) && w[at-1] != "to" && !articles.has(w[at-1]) && !auxiliary.in(w[:at-1]) && w[at-1] != "for" && w[at-1] != "of"
	}
	ours := aboutSystem(w) && r.register != guide || theAuthor.has(w[0]) || selfEvident.opens(w) || r.title != "" && strings.EqualFold(w[0], r.title)
	terse := r.register != guide && len(w) <= 14 && w.count(codeWord) == 0
	switch {
	case quantified(w) && limits.in(w) && (r.register != guide || !arguments.in(w[:3]) && w.count(codeWord) == 0),
		main(reliance) && (namesProduct(u.text) || mechanisms.in(w) && (ours || terse)),
		main(current) && (terse || ours),
		main(absolute) && (ours || terse && r.register != specification):
		draft := draftOf(atom.Claim, 0.65)
		if negations.in(w) {
			draft.Polarity = negative
		}
		return draft, true
	}
	return atom.Draft{}, false
}

// isAssertion reports whether u, whose words are w, is prose that says flatly how things are.
func isAssertion(u *unit, w words) bool {
	if len(w) < 4 || len(w) > 35 || w.count(codeWord) > 2 || u.cells != nil || u.role == usage || u.asks() || u.leadsIn() {
		return false
	}
	return !slices.ContainsFunc([]*lexicon{theReader, hedges, past, obligations, documentTalk, chores}, func(l *lexicon) bool { return l.in(w) })
}

// hasOwnSubject reports whether u says what it is about, as a command, a fragment or the description of an option does not.
func hasOwnSubject(u *unit, w words) bool {
	opensWithVerb := !auxiliary.in(w.head(3)) && (imperatives.opens(w) && subjectOf(u.text) == "" || isBehaviour(w[0]) && !quantified(w))
	fragment := u.block.Kind == source.Item && !capitalised(u.text) || u.parent != nil && !isSentence(u) || strings.HasPrefix(u.text, "-")
	setting := w[0] == codeWord || bareSubjects.opens(w) || w[0] == "the" && len(w) == 6 && w[5] == "default" && !systems.has(w[1])
	return !opensWithVerb && !fragment && !setting && !subordinators.opens(w) && (!dangles(w) || w[0] == "it")
}

// bareSubjects leave out what they are about.
var bareSubjects = &lexicon{list: `to, just, simply, default, defaults, the feature, the option, the flag, the total, the default is, the default value, by default it, the maximum is, the minimum is, the limit is, max, maximum, minimum, up to, at most, at least`}

// quantified reports whether w has a number with a unit, or a port.
func quantified(w words) bool {
	for i, word := range w {
		unit := strings.TrimLeft(word, "0123456789")
		if (unit == "" || numerals.has(word)) && (measures.has(w.at(i+1)) || measures.has(w.at(i+2)) || w.at(i-1) == "port") || unit != word && (unit == "s" || measures.has(unit)) {
			return true
		}
	}
	return false
}

var numerals = &lexicon{list: `two, three, four, five, six, seven, eight, nine, ten, twelve, thirty, sixty`}

// addPurpose adds what the opening of a document says that the project is, and returns the unit that says it.
func (r *reader) addPurpose(units []*unit) *unit {
	name, _, _ := strings.Cut(strings.ReplaceAll(r.title, "`", ""), " - ")
	name, _, _ = strings.Cut(name, ": ")
	nameWords := wordsOf(name)
	if len(nameWords) == 1 { // "parcel-locker" is "Parcel Locker" in a sentence
		nameWords = append(nameWords, wordsOf(strings.ReplaceAll(name, "-", " "))...)
	}
	dir, file := path.Split(strings.ToLower(r.doc.Path))
	isReadme, isTop := file == "readme" || strings.HasPrefix(file, "readme."), dir == "" || dir == "docs/" || dir == "doc/" || dir == ".github/" || path.IsAbs(dir)
	isOpening := isTop && (openings.in(wordsOf(file)) || strings.HasPrefix(file, "index.") || r.doc.Named)
	if !isReadme && !isOpening && !r.register.lists() {
		return nil // a page deep in a manual opens with its own topic
	}
	front := isReadme && isTop && roleOfHeading(name) == general
	if !front {
		nameWords = nameWords.head(2) // a page that only mentions another tool in its title does not say what this project is
	}
	units = slices.DeleteFunc(slices.Clone(units[:min(len(units), 12)]), func(u *unit) bool { return strings.HasPrefix(u.text, "|") }) // badges
	for _, u := range units[:min(len(units), 6)] {
		w := wordsOf(strings.ReplaceAll(u.text, "`", ""))
		if u.block.Kind != source.Paragraph && u.block.Kind != source.Quotation || len(w) < 4 || u.leadsIn() || u.role != general || documentTalk.in(w[:3]) || sideMatters.in(w.head(6)) || illustrations.in(w) || pointsAway(w) {
			continue
		}
		if n := len(u.block.Under); n > 1 && !openings.in(wordsOf(u.block.Under[n-1])) {
			break
		}
		at, end := essences.find(w)
		// A README may open with a logo, or a word such as "Introduction", in place of a title.
		untitled := front && u == units[0] && areaName(name) == "" && at == 1 && !pronouns.opens(w)
		named := at > 0 && at <= 6 && (untitled || selfEvident.opens(w) || len(nameWords) > 0 && slices.ContainsFunc(w[:at], func(s string) bool { return !generic.has(s) && slices.Contains(nameWords, s) }))
		draft := draftOf(atom.DomainSignal, 0.8)
		switch {
		case named && (front || articles.has(w[end-1]) && w[end-1] != "the" && artefacts.in(w[end:].head(8))) && len(w)-end >= 3 && r.register != standard:
			if selfEvident.opens(w) && areaName(name) != "" {
				draft.Body = name + ": " + u.text
			}
		case u == units[0] && front && r.register == guide && r.installs() && len(u.block.Under) < 2 && !subordinators.opens(w) && !notices.opens(w) && len(nameWords) <= 3 && areaName(name) != "" && !theReader.opens(w) && (!auxiliary.in(w[:4]) || selfEvident.opens(w)) && len(u.block.Links) < 3:
			draft.Body = name + ": " + u.text // a tag line
		default:
			continue
		}
		r.addUnit(u, draft)
		return u
	}
	return nil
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
