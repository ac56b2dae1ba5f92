package rules

import (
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
	if !isAssertion(u, w) || !hasOwnSubject(u, w) || unnamedDefault || !r.isCheckable(u, w) {
		return atom.Draft{}, false
	}
	draft := draftOf(atom.Claim, 0.65)
	if negations.in(w) {
		draft.Polarity = negative
	}
	return draft, true
}

// isCheckable reports whether the assertion u, whose words are w, gives a limit, a part of the system or a fact that always holds.
func (r *reader) isCheckable(u *unit, w words) bool {
	inGuide := r.register == guide
	hasCode := w.count(codeWord) > 0
	aboutArgument := hasCode || arguments.in(w[:3])
	isReference := inGuide && aboutArgument
	ours := r.isAboutProject(w)
	terse := !inGuide && len(w) <= 14 && !hasCode
	oursOrTerse := ours || terse
	relies := isMainVerb(reliance, w)
	switch {
	case quantified(w) && limits.in(w) && !isReference,
		relies && namesProduct(u.text),
		relies && mechanisms.in(w) && oursOrTerse,
		isMainVerb(current, w) && oursOrTerse:
		return true
	case r.register == specification:
		return ours && isMainVerb(absolute, w)
	}
	return oursOrTerse && isMainVerb(absolute, w)
}

// isAboutProject reports whether the subject of w is the project, its system or its authors.
func (r *reader) isAboutProject(w words) bool {
	isSystem := r.register != guide && aboutSystem(w)
	isTitle := r.title != "" && strings.EqualFold(w[0], r.title)
	return isSystem || isTitle || theAuthor.has(w[0]) || selfEvident.opens(w)
}

// isMainVerb reports whether the first of verbs in w is the verb of its main clause.
func isMainVerb(verbs *lexicon, w words) bool {
	const longestSubject = 7
	at, end := verbs.find(w)
	if at <= 0 || at > longestSubject {
		return false
	}
	before := w[at-1]
	isNoun := articles.has(before) || before == "for" || before == "of" || w.at(end) == "of"
	return !isNoun && before != "to" && !subordinators.in(w[:at]) && !auxiliary.in(w[:at-1])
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
	if dangles(w) && w[0] != "it" {
		return false
	}
	return !opensWithVerb(u, w) && !isFragment(u) && !describesSetting(w) && !subordinators.opens(w)
}

func opensWithVerb(u *unit, w words) bool {
	if auxiliary.in(w.head(3)) {
		return false
	}
	orders := imperatives.opens(w) && subjectOf(u.text) == ""
	describes := isBehaviour(w[0]) && !quantified(w)
	return orders || describes
}

func isFragment(u *unit) bool {
	lowerCaseItem := u.block.Kind == source.Item && !capitalised(u.text)
	needsLeadIn := u.parent != nil && !isSentence(u)
	return lowerCaseItem || needsLeadIn || strings.HasPrefix(u.text, "-")
}

func describesSetting(w words) bool {
	givesDefault := w[0] == "the" && len(w) == 6 && w[5] == "default" && !systems.has(w[1]) // "The cache is enabled by default"
	return w[0] == codeWord || bareSubjects.opens(w) || givesDefault
}

// bareSubjects leave out what they are about.
var bareSubjects = &lexicon{list: `to, just, simply, default, defaults, the feature, the option, the flag, the total, the default is, the default value, by default it, the maximum is, the minimum is, the limit is, max, maximum, minimum, up to, at most, at least`}

// quantified reports whether w has a number with a unit, or a port.
func quantified(w words) bool {
	for i, word := range w {
		unit := strings.TrimLeft(word, "0123456789")
		if unit != word && isUnit(unit) { // as in "30s"
			return true
		}
		if unit != "" && !numerals.has(word) {
			continue
		}
		if measures.has(w.at(i+1)) || measures.has(w.at(i+2)) || w.at(i-1) == "port" {
			return true
		}
	}
	return false
}

func isUnit(suffix string) bool { return suffix == "s" || measures.has(suffix) }

var numerals = &lexicon{list: `two, three, four, five, six, seven, eight, nine, ten, twelve, thirty, sixty`}
