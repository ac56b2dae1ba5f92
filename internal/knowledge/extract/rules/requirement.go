package rules

import (
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
)

var (
	obligations  = &lexicon{list: `shall, must, should, mustn't, shouldn't`}
	prohibitions = &lexicon{list: `shall not, must not, should not, may not, will not, shall never, must never, should never, will never, mustn't, shouldn't, won't,
		cannot, can't, can not, not allowed, not permitted, is prohibited, are prohibited, is forbidden`}
	storyHeadings = &lexicon{list: `story, stories`}
	wishes        = &lexicon{list: `i want, i need, i can, i would like, i'd like, i should, i must, we want, i am able, i expect, i wish`}
	// asides use a word of obligation without laying one down.
	asides = &lexicon{list: `should be noted, must be noted, should note, must have been, should have been, should be aware, should come as, should be obvious, should be read,
		to be interpreted as, be referred to as, in no event, be liable, the reader should, readers should, rfc 2119, rfc2119`}
	// guesses use "should" for what is likely or merely wise.
	guesses = &lexicon{list: `should be enough, should be fine, should suffice, should be sufficient, should work, should look, should see, should now, should probably,
		should be familiar, should consider, should be straightforward, should just, should not be a problem, should be ok, should consult, should first, should help, should not matter,
		must be taken, should be taken, must necessarily, the reader, readers`}
	hedges = &lexicon{list: `might, maybe, perhaps, probably, likely, hopefully, would, could, possibly, for example, for instance, e g, seems, think, believe, hope, assumed, anticipated,
		the idea is, ideally, in general, typically, something`}
	// chores are what a person does to get the software, or to take part in its project.
	chores = &lexicon{list: `installed, install, pull request, pull requests, pr, prs, commit message, commit messages, contributor, contributors, contribution, contributions,
		maintainer, maintainers, collaborators, reviewer, reviewers, newcomers, proposals, the proposal must, mailing list, community call, slack channel, issue tracker, github issue,
		security team, vulnerability reports, bug reports, patch release, patch releases, feature release, release notes, changelog`}
	// preparations are what a person does to set the software up.
	preparations = &lexicon{list: `configured, configure, created, create, enabled, enable, set, specified, specify, provided, provide, passed, pass, added, add, deployed, run, running,
		granted, present, available, exist, defined, supplied, updated, upgraded, restarted, mounted, placed, used, use, have, first, done`}
	arguments = &lexicon{list: `value, values, argument, arguments, parameter, parameters, option, options, function, functions, method, callback, string, object, array,
		flag, field, property, type, name, key, one, result, variable, caller, callers, path, file, directory, line, first, second, last`}
)

// isStory reports whether w is a user story: "As a …, I want …".
func isStory(w words) bool { return w.at(0) == "as" && articles.has(w.at(1)) && wishes.in(w) }

// requirement finds a sentence that says what the system or those who use it have to do, or have to be able to do.
func (r *reader) requirement(u *unit) (atom.Draft, bool) {
	draft := draftOf(atom.Requirement, r.obligation(u))
	if isStory(u.words) {
		draft.Tags = []string{"user-story"}
	}
	if prohibitions.in(u.words) || u.words.at(0) == "no" {
		draft.Polarity = negative
	}
	return draft, draft.Confidence > 0
}

// obligation returns how sure it is that u is a requirement, or 0.
func (r *reader) obligation(u *unit) float64 {
	w := u.words
	at, _ := obligations.find(w)
	shouted := at >= 0 && shouts(u.text)
	formal := shouted || w.at(at) == "shall"
	switch {
	case isStory(w):
		return 0.9
	case len(w) < 3, u.asks(), asides.in(w), theReader.opens(w), quotesKeyWord(u.text):
		return 0
	case at > 0 && !formal && isReported(w, at):
		return 0
	case r.register.lists() && formal:
		return 0.9
	case r.register.lists():
		return r.specified(u, at)
	case theReader.in(w), guesses.in(w), lacksSubject(u, at):
		return 0
	case formal:
		return 0.9
	case r.register == standard && strings.Contains(u.text, " MAY "):
		return 0.7
	case u.role == usage, chores.in(w):
		return 0
	case u.role == requirements && r.register != guide:
		return r.goal(u, at)
	case at >= 0 && u.cells == nil && r.binds(u, at):
		return 0.7
	}
	return 0
}

// isReported reports whether the obligation at w[at] is only spoken of, as in "It marks the doors that should stay shut".
func isReported(w words, at int) bool {
	if w.count("shall")+w.count("must")+w.count("should") != 1 {
		return false
	}
	lead := w[max(at-3, 0):at]
	inQuestion := slices.Contains(lead, "how") || slices.Contains(lead, "whether")
	inRelativeClause := w[at-1] == "that" && auxiliary.in(w[:at]) && !futures.in(w[:at])
	return inQuestion || inRelativeClause
}

// quotesKeyWord reports whether s is about a key word, and does not use it.
func quotesKeyWord(s string) bool {
	return strings.Contains(s, `"MUST`) || strings.Contains(s, "“MUST")
}

// lacksSubject reports whether nothing says who is bound by the word at u.words[at], as in "Optional and must be short".
func lacksSubject(u *unit, at int) bool {
	if u.role == requirements || u.term != "" {
		return false
	}
	afterFragment := u.words.at(at-1) == "and" && at <= 3 && !auxiliary.in(u.words[:at])
	return at == 0 || u.words[0] == "may" || afterFragment
}

// specified weighs a sentence of a document whose business is requirements. Its "must" or "should", if any, is at u.words[at].
func (r *reader) specified(u *unit, at int) float64 {
	p := u.parent
	switch {
	case at >= 0 && u.role != background, u.words.at(at) == "must":
		return 0.8
	case p != nil && u.first && !isSentence(u) && obligations.in(p.words) && r.obligation(p) > 0:
		return 0.75
	}
	return r.implied(u)
}

// goal weighs a sentence in a section of goals or requirements, in a document that is mostly about something else.
func (r *reader) goal(u *unit, at int) float64 {
	switch {
	case at >= 0 && isListed(u), at >= 0 && !hedges.in(u.words):
		return 0.8
	case slices.ContainsFunc(u.block.Under, func(h string) bool { return storyHeadings.in(wordsOf(h)) }):
		return 0 // a step of a story
	case u.cells != nil, !capitalised(u.text), !isListed(u):
		return 0
	case imperatives.opens(u.words), isSentence(u), u.words[0] == "be":
		return r.implied(u)
	}
	return 0
}

// binds reports whether the "must" or "should" at u.words[at] lays down a rule, outside a specification.
func (r *reader) binds(u *unit, at int) bool {
	w := u.words
	subject := w[:at]
	if condition, _, ok := strings.Cut(u.text, ", "); ok && subordinators.opens(w) {
		subject = subject[min(len(wordsOf(condition)), at):]
	}
	if len(w) < 5 || len(subject) == 0 || auxiliary.in(subject) || hedges.in(w) || w.count(codeWord) > 2 || strings.Contains(u.text, ": Must") {
		return false
	}
	telling := w[0] != "the" || aboutSystem(w) || quantified(w)
	if !telling && len(w) < 7 {
		return false // it leans on its paragraph
	}
	strong := strings.HasPrefix(w[at], "must") || w.at(at+1) == "never" || w.at(at+1) == "always"
	direct := !dangles(w) && !subordinators.in(subject)
	switch r.register {
	case guide:
		// What a caller must pass or prepare is reference material, and the code says it better.
		prepares := preparations.has(verbAfter(w, at+1)) && !prohibitions.in(w)
		reference := w.count(codeWord) > 0 || arguments.in(subject) || prepares
		needsLeadIn := u.parent != nil && !u.completes
		simple := len(subject) <= 5 && !subordinators.in(w[:at]) && !needsLeadIn
		return strong && direct && telling && simple && !reference && !theAuthor.in(w)
	case standard:
		firm := strong || direct
		return firm && !theAuthor.in(w)
	case design:
		if strong {
			return !subordinators.in(subject)
		}
		return direct && u.role == outcome && u.isDecided()
	}
	adviceOnCode := !strong && w.count(codeWord) > 0
	return direct && !theAuthor.in(w) && !adviceOnCode
}
