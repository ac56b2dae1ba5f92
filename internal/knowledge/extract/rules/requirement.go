package rules

import (
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/source"
)

var (
	obligations = &lexicon{list: `shall, must, should, mustn't, shouldn't`}
	// duties bind as well, but are common in explanations too.
	duties = &lexicon{list: `is required to, are required to, be required to, is required, are required, needs to, need to, has to, have to, may not, may only, can only,
		is to be, are to be, is mandatory, are mandatory, is not allowed, are not allowed, is not permitted, are not permitted, is prohibited, are prohibited, is forbidden,
		is allowed to, are allowed to, is able to, are able to, be able to, ought to, is responsible for, are responsible for, is expected to, are expected to,
		is restricted to, are restricted to, is limited to, are limited to, will require, requires that`}
	promises    = &lexicon{list: `will allow, will be able to, will not be able to, will provide, will support, will let, will enable, is required to`}
	futures     = &lexicon{list: `will, won't`}
	permissions = &lexicon{list: `can, may, cannot, can't`}
	// systems and actors are what requirements are about.
	systems = &lexicon{list: `system, systems, subsystem, software, application, app, product, platform, service, server, client, tool, program, module, component,
		interface, ui, gui, api, website, site, portal, database, device, controller, engine, screen, page, form, dashboard, backend, back-end, frontend, front-end,
		gateway, solution, framework, library, editor, window, dialog, menu, game, unit, processor, function, feature, report, button, field, worker, daemon, agent, cli`}
	actors = &lexicon{list: `user, users, administrator, administrators, admin, admins, operator, operators, customer, customers, manager, managers, member, members,
		visitor, visitors, guest, guests, owner, owners, staff, student, students, player, players, employee, employees, patient, patients, clients, actor, subscriber,
		sender, senders, recipient, recipients, buyer, buyers, seller, sellers, teacher, teachers, author, authors, supervisor, supervisors, driver, drivers`}
	behaviours = &lexicon{list: `allows, allow, provides, provide, supports, support, displays, display, shows, show, enables, enable, lets, permits, permit, stores, store,
		sends, send, validates, validate, generates, generate, records, record, logs, log, notifies, notify, prevents, prevent, rejects, reject, accepts, accept, checks, check,
		verifies, verify, creates, create, updates, update, deletes, delete, saves, save, calculates, calculate, returns, return, prompts, prompt, maintains, maintain,
		ensures, ensure, enforces, enforce, encrypts, encrypt, exports, export, imports, import, tracks, track, monitors, monitor, uses, use, requires, require, offers, offer,
		retrieves, retrieve, receives, receive, handles, handle, includes, include, keeps, keep, runs, run, reads, writes, responds, respond, presents, alerts, assigns, manages`}
	// asides use a word of obligation without laying one down.
	asides = &lexicon{list: `should be noted, must be noted, should note, should be enough, should be fine, should suffice, should be sufficient, should work, should look,
		should see, should now, should probably, should be obvious, should be familiar, should be read, must have been, should have been, should be aware, should come as,
		to be interpreted as, be referred to as, in no event, be liable, the reader, readers, should consider, should be straightforward, should just, should not be a problem, should be ok, rfc 2119, rfc2119`}
	documentTalk = &lexicon{list: `this document, this doc, this page, this section, this chapter, this specification, this srs, this report, this appendix, the document, the srs, this paper,
		figure, the following section, the next section, this adr, this proposal, this guide, the remainder of, section, chapter, appendix`}
	hedges = &lexicon{list: `might, maybe, perhaps, probably, likely, hopefully, would, could, possibly, for example, for instance, e g, seems, think, believe, hope, assumed, anticipated,
		the idea is, ideally, in general, typically, something`}
	// chores are what a person does to get or build the software.
	chores = &lexicon{list: `installed, install, pull request, pull requests, pr, prs, commit message, contributors, contributions,
		mailing list, community call, maintainers team, slack channel`}
)

// isStory reports whether w is a user story: "As a …, I want …".
func isStory(w words) bool { return w.at(0) == "as" && articles.has(w.at(1)) && wishes.in(w) }

var wishes = &lexicon{list: `i want, i need, i can, i would like, i'd like, i should, i must, we want, i am able, i expect, i wish`}

// requirement finds a sentence that says what the system or those who use it have to do, or have to be able to do.
func (r *reader) requirement(u *unit) (atom.Draft, bool) {
	confidence := r.obligation(u)
	if confidence == 0 {
		return atom.Draft{}, false
	}
	draft := draftOf(atom.Requirement, confidence)
	if isStory(u.words) {
		draft.Tags = []string{"user-story"}
	}
	if prohibitions.in(u.words) || u.words.at(0) == "no" {
		draft.Polarity = negative
	}
	return draft, true
}

var prohibitions = &lexicon{list: `shall not, must not, should not, may not, will not, shall never, must never, should never, will never, mustn't, shouldn't, won't,
	cannot, can't, can not, not allowed, not permitted, is prohibited, are prohibited, is forbidden`}

// obligation returns how sure it is that u is a requirement, or 0.
func (r *reader) obligation(u *unit) float64 {
	w := u.words
	if isStory(w) {
		return 0.9
	}
	if len(w) < 3 || strings.HasSuffix(u.text, "?") || asides.in(w) || theReader.in(w) && (r.register != specification || theReader.opens(w)) {
		return 0
	}
	at, _ := obligations.find(w)
	if (at == 0 || w[0] == "may") && u.role != requirements && r.register != specification {
		return 0
	}
	if p := u.parent; at < 0 && p != nil && u.first && r.register == specification && !isSentence(u) && obligations.in(p.words) && r.obligation(p) > 0 {
		return 0.75
	}
	switch {
	case strings.Contains(u.text, `"MUST`) || strings.Contains(u.text, "“MUST"):
		return 0 // about the word
	case at >= 0 && (w[at] == "shall" || shouts(u.text)):
		return 0.9
	case at >= 0 && r.register == specification && (u.role != background || w[at] == "must"):
		return 0.8
	case r.register == specification:
		return implied(u)
	case r.register == standard && strings.Contains(u.text, " MAY "):
		return 0.7
	case u.role == usage || chores.in(w) || u.cells != nil && u.role != requirements:
		return 0
	case at >= 0:
		return r.advice(u, at)
	case u.role == requirements && r.register != guide && u.cells == nil && capitalised(u.text) && (imperatives.opens(w) || isSentence(u) || w[0] == "be"):
		return implied(u)
	case r.register != standard && w[0] == "the" && (w[1] == "system" || w[1] == "user" || w[1] == "application") && promises.match(w, 2) > 0:
		return implied(u)
	case r.register == plain && len(u.block.Under) == 0 && (futures.in(w) || duties.in(w) || actors.in(w[:3])) && aboutSystem(w):
		return implied(u)
	}
	return 0
}

// advice weighs a "must" or "should" at w[at] outside a specification.
func (r *reader) advice(u *unit, at int) float64 {
	w := u.words
	subject := w[:at]
	if comma := strings.Index(u.text, ", "); comma > 0 && subordinators.opens(w) {
		subject = subject[min(len(wordsOf(u.text[:comma])), at):]
	}
	if u.role == requirements && r.register != guide {
		return 0.8
	}
	if r.register == plain && len(u.block.Under) == 0 {
		return 0.7
	}
	if subordinators.in(subject) && auxiliary.in(subject) || auxiliary.in(subject) || hedges.in(w) || len(w) < 5 || len(subject) == 0 || strings.Contains(u.text, ": Must") || w.count(codeWord) > 2 {
		return 0
	}
	if len(w) < 7 && w[0] == "the" && !aboutSystem(w) && !quantified(w) {
		return 0 // it leans on its paragraph
	}
	strong := strings.HasPrefix(w[at], "must") || w.at(at+1) == "never" || w.at(at+1) == "always"
	switch r.register {
	case guide:
		// What a caller must pass is reference material, and the code says it better.
		if !strong || w.count(codeWord) > 0 || dangles(w) || len(subject) > 5 || arguments.in(subject) || theAuthor.in(w) || subordinators.in(w[:at]) || u.parent != nil && !u.completes {
			return 0
		}
		if w[0] == "the" && !aboutSystem(w) && !quantified(w) {
			return 0 // a step of setting it up
		}
		return 0.6
	case standard:
		if theAuthor.in(w) || !strong && (dangles(w) || subordinators.in(subject)) {
			return 0
		}
	case design:
		if !strong && (u.role != outcome || dangles(w) || subordinators.in(subject)) {
			return 0
		}
	default:
		if !strong && (theAuthor.in(w) || dangles(w) || subordinators.in(subject) || w.count(codeWord) > 0) {
			return 0
		}
	}
	return 0.7
}

var arguments = &lexicon{list: `value, values, argument, arguments, parameter, parameters, option, options, function, functions, method, callback, string, object, array,
	flag, field, property, type, name, key, one, result, variable, caller, callers, path, file, directory, line, first, second, last`}

// aboutSystem reports whether the sentence opens with the system or one of its users as its subject.
func aboutSystem(w words) bool {
	for _, word := range w[:min(len(w), 5)] {
		if systems.has(word) || actors.has(word) {
			return true
		}
		if auxiliary.has(word) {
			break
		}
	}
	return false
}

// implied weighs a sentence of a specification that has no "shall", "must" or "should".
func implied(u *unit) float64 {
	w := u.words
	if documentTalk.in(w[:min(len(w), 4)]) || hedges.in(w) || theAuthor.in(w) || projectTalk.in(w) || u.role == background || u.role == definitions {
		return 0
	}
	listed := u.role == requirements && (u.block.Kind == source.Item || u.column(statementColumns) >= 0 || len(u.cells) > 1 && hasDigit(u.cells[0])) && u.first || hasDigit(u.label) && capitalised(u.label)
	if listed && (len(w) >= 5 || len(w) >= 3 && imperatives.opens(w)) && !u.leadsIn() {
		return 0.75
	}
	if len(w) < 5 {
		return 0
	}
	if at, _ := duties.find(w); at > 0 && (!subordinators.in(w[:at]) || conditions.opens(w)) && !troubles.in(w) && !auxiliary.in(w[:max(at-2, 0)]) {
		return 0.7
	}
	if at, end := futures.find(w); at > 0 {
		verb := verbAfter(w, end)
		if narration.has(verb) {
			return 0
		}
		if endsInSystem(w[:at]) || isBehaviour(verb) || conditions.opens(w) {
			return 0.7
		}
		return 0
	}
	if at, end := permissions.find(w); at > 0 {
		if endsInSystem(w[:at]) && !troubles.in(w[end:]) && !narration.has(verbAfter(w, end)) && (w.at(end) != "be" || w[at] != "may") || shouts(u.text) {
			return 0.65
		}
		return 0
	}
	for i := 1; i < min(len(w), 6) && !auxiliary.has(w[i]); i++ {
		if (systems.has(w[i-1]) || w[i-1] == "also" && systems.has(w.at(i-2))) && strings.HasSuffix(w[i], "s") && behaviours.has(w[i]) && !dangles(w) {
			return 0.6
		}
	}
	return 0
}

var (
	troubles    = &lexicon{list: `cause, causes, fail, forget, incorrect, accidentally, be used for, be used to, be seen, be found, be thought`}
	projectTalk = &lexicon{list: `project members, team, developers, stakeholders, this project, the project, future`}
	conditions  = &lexicon{list: `if, when, whenever, upon, after`}
	enablings   = &lexicon{list: `able, capable, accessible, visible, editable, configurable, shown, sent, kept, hidden, given, written, notified, verified, logged, permitted, restricted`}
)

// isBehaviour reports whether verb, in any form, is something that a system does or has done to it.
func isBehaviour(verb string) bool {
	return behaviours.has(verb) || enablings.has(verb) || behaviours.has(strings.TrimSuffix(verb, "ed")) || behaviours.has(strings.TrimSuffix(verb, "d"))
}

// narration is what documents, projects and circumstances do, and systems do not.
var narration = &lexicon{list: `describe, described, discuss, discussed, explain, explained, cover, covered, become, benefit, help, vary, depend, evolve, lead, result, happen,
	occur, developed, determined, addressed, focus, improve, increase, want, wish, seem, grow, differ, defined, referred, outline, detailed`}

func verbAfter(w words, i int) string {
	for w.at(i) == "be" || w.at(i) == "not" || w.at(i) == "also" || w.at(i) == "then" || w.at(i) == "only" || strings.HasSuffix(w.at(i), "ly") && w.at(i) != "apply" {
		i++
	}
	return w.at(i)
}

// endsInSystem reports whether the subject before a verb is the system or one of its users.
func endsInSystem(before words) bool {
	last := before[max(len(before)-2, 0):]
	return (systems.in(last) || actors.in(last) || len(before) <= 7 && aboutSystem(before)) && !subordinators.has(before.at(len(before)-1))
}
