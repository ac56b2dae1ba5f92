package rules

import (
	"slices"
	"strings"

	"annals/internal/knowledge/source"
)

var (
	// duties bind as "must" does, but are common in explanations too.
	duties = &lexicon{list: `is required to, are required to, be required to, is required, are required, needs to, need to, has to, have to, may not, may only, can only,
		is to be, are to be, is mandatory, are mandatory, is not allowed, are not allowed, is not permitted, are not permitted, is prohibited, are prohibited, is forbidden,
		is allowed to, are allowed to, is able to, are able to, be able to, ought to, is expected to, are expected to,
		is restricted to, are restricted to, is limited to, are limited to, will require, requires that`}
	futures     = &lexicon{list: `will, won't`}
	permissions = &lexicon{list: `can, may, cannot, can't`}
	conditions  = &lexicon{list: `if, when, whenever, upon, after, once`}
	// systems and actors are what requirements are about.
	systems = &lexicon{list: `system, systems, subsystem, software, application, app, product, platform, service, server, client, tool, program, module, component,
		interface, ui, gui, api, website, site, portal, database, device, controller, engine, screen, page, form, dashboard, backend, back-end, frontend, front-end,
		gateway, solution, framework, library, editor, window, dialog, menu, game, unit, processor, function, feature, report, button, field, worker, daemon, agent, cli`}
	actors = &lexicon{list: `user, users, administrator, administrators, admin, admins, operator, operators, customer, customers, manager, managers, member, members,
		visitor, visitors, guest, guests, owner, owners, staff, student, students, player, players, employee, employees, patient, patients, clients, actor, subscriber,
		sender, senders, recipient, recipients, buyer, buyers, seller, sellers, teacher, teachers, author, authors, supervisor, supervisors, driver, drivers`}
	// behaviours are what a system does, in the verb's plain form and in its irregular ones.
	behaviours = &lexicon{list: `allow, provide, support, display, show, shown, enable, disable, let, permit, permitted, store, send, sent, validate, generate, record, log, logged,
		notify, notifies, notified, prevent, reject, accept, check, verify, verifies, verified, create, update, delete, remove, save, calculate, return, prompt, maintain, ensure, enforce,
		encrypt, hash, export, import, track, monitor, offer, retrieve, receive, handle, keep, kept, respond, present, alert, assign, manage, redirect, lock, block, deny, denies, denied,
		restrict, hide, hidden, print, sort, archive, authenticate, protect, refresh, transmit, transmitted, use, require, include, run, read, write, written`}
	// descriptions are the behaviours that tell as often of what a thing is as of what it has to do.
	descriptions = &lexicon{list: `use, uses, used, require, requires, include, includes, included, run, runs, manages, managed, handles, handled, provided, presented, shown, written`}
	abilities    = &lexicon{list: `able, capable, accessible, available, visible, editable, configurable, given, asked`}
	// narration is what documents, projects and circumstances do, and systems do not.
	narration = &lexicon{list: `describe, described, discuss, discussed, explain, explained, cover, covered, become, benefit, help, vary, depend, evolve, lead, result, happen,
		occur, developed, determined, addressed, focus, improve, increase, reduce, want, wish, seem, grow, differ, defined, referred, outline, detailed, serve, consist, replace`}
	troubles     = &lexicon{list: `cause, causes, fail, forget, incorrect, accidentally, be used for, be used to, be seen, be found, be thought`}
	projectTalk  = &lexicon{list: `project members, team, developers, stakeholders, this project, the project, future, currently`}
	documentTalk = &lexicon{list: `this document, this doc, this page, this section, this chapter, this specification, this srs, this report, this appendix, the document, the srs, this paper,
		figure, the following section, the next section, this adr, this proposal, this guide, the remainder of, section, chapter, appendix`}
	// universals turn a statement in the present tense into a rule.
	universals = &lexicon{list: `all, each, every, only, no, never, always, automatically, immediately, within, at least, at most`}
)

// implied weighs a sentence with no "shall", "must" or "should", where requirements are to be expected.
func (r *reader) implied(u *unit) float64 {
	w := u.words
	switch {
	case u.role == background, u.role == definitions, documentTalk.in(w.head(4)), hedges.in(w), theAuthor.in(w), projectTalk.in(w):
		return 0
	case isListed(u) && r.register != statements, isListed(u) && imperatives.opens(w), isRequirementID(u.label):
		saysEnough := len(w) >= 5 || imperatives.opens(w)
		if saysEnough && !u.leadsIn() {
			return 0.75
		}
		return 0
	case len(w) < 5, pronouns.opens(w) && !selfEvident.opens(w) && w[0] != "it":
		return 0
	case isDuty(w), isPromise(w):
		return 0.7
	case isPermission(w), strings.Contains(u.text, " MAY "):
		return 0.65
	case isBehaviourOfSystem(u), isPassiveRule(u):
		return 0.6
	}
	return 0
}

// isListed reports whether u opens an item or a row in a section of requirements.
func isListed(u *unit) bool {
	if u.role != requirements || !u.first {
		return false
	}
	numberedRow := len(u.cells) > 1 && hasDigit(u.cells[0])
	return u.block.Kind == source.Item || numberedRow || u.column(statementColumns) >= 0
}

// isRequirementID reports whether label numbers a requirement, as "R4", "FR-3" and "REQ-12" do.
func isRequirementID(label string) bool { return hasDigit(label) && strings.Contains(label, "R") }

// isDuty matches "The courier has to scan the parcel".
func isDuty(w words) bool {
	at, _ := duties.find(w)
	if at <= 0 || troubles.in(w) {
		return false
	}
	isFirstVerb := !subordinators.in(w[:at]) && !auxiliary.in(w.head(at-2))
	return isFirstVerb || conditions.opens(w)
}

// isPromise matches "The system will notify the sender".
func isPromise(w words) bool {
	at, end := futures.find(w)
	if at <= 0 || isSubordinate(w, at) {
		return false
	}
	verb := verbAfter(w, end)
	if narration.has(verb) {
		return false
	}
	return endsInSystem(w[:at]) || isAction(verb) || abilities.has(verb) || conditions.opens(w)
}

// isSubordinate reports whether the verb at w[at] stands in a clause such as "… which will be sent".
// In a sentence that opens with a condition, any verb is taken for the main one.
func isSubordinate(w words, at int) bool { return subordinators.in(w[1:at]) && !conditions.opens(w) }

// isPermission matches "A customer can extend the deadline".
func isPermission(w words) bool {
	at, end := permissions.find(w)
	if at <= 0 || isSubordinate(w, at) {
		return false
	}
	if w[at] == "may" && w.at(end) == "be" {
		return false
	}
	return endsInSystem(w[:at]) && !troubles.in(w[end:]) && !narration.has(verbAfter(w, end))
}

// isBehaviourOfSystem matches "The kiosk application prints a receipt".
func isBehaviourOfSystem(u *unit) bool {
	w := mainClause(u)
	for i, word := range w.head(6) {
		if auxiliary.has(word) {
			break
		}
		subject := w.at(i - 1)
		if isAdverb(subject) {
			subject = w.at(i - 2)
		}
		if systems.has(subject) && strings.HasSuffix(word, "s") && isAction(word) {
			isRule := soundsLikeRule(u) || actors.in(w[i:].head(4))
			return isRule && !dangles(w)
		}
	}
	return false
}

// isPassiveRule matches "Every failed attempt is logged".
func isPassiveRule(u *unit) bool {
	w := mainClause(u)
	at, end := auxiliary.find(w)
	isPresent := w.at(at) == "is" || w.at(at) == "are"
	if at <= 0 || !isPresent || subordinators.in(w[:at]) || dangles(w) {
		return false
	}
	verb := verbAfter(w, end)
	return isAction(verb) && !strings.HasSuffix(verb, "s") && soundsLikeRule(u)
}

// soundsLikeRule reports whether more than its verb speaks for a sentence in the present tense: its section, a condition, or a word such as "every".
func soundsLikeRule(u *unit) bool {
	inRequirements := u.role == requirements && len(u.block.Under) > 1
	return inRequirements || u.role == features || conditions.opens(u.words) || universals.in(u.words)
}

// mainClause returns the words of u after an opening condition.
func mainClause(u *unit) words {
	if _, main, ok := strings.Cut(u.text, ", "); ok && conditions.opens(u.words) {
		return wordsOf(strings.TrimPrefix(main, "then "))
	}
	return u.words
}

// isBehaviour reports whether verb, in any form, is something that a system does or has done to it.
func isBehaviour(verb string) bool {
	return slices.ContainsFunc([]string{"", "s", "es", "d", "ed"}, func(ending string) bool {
		return behaviours.has(strings.TrimSuffix(verb, ending))
	})
}

// isAction reports whether verb is a behaviour that does more than describe.
func isAction(verb string) bool { return isBehaviour(verb) && !descriptions.has(verb) }

// verbAfter returns the first word from w[i] on that is neither "be" nor an adverb.
func verbAfter(w words, i int) string {
	for w.at(i) == "be" || isAdverb(w.at(i)) {
		i++
	}
	return w.at(i)
}

func isAdverb(word string) bool {
	endsAsOne := strings.HasSuffix(word, "ly") && !strings.HasSuffix(word, "ply")
	return endsAsOne || adverbs.has(word)
}

var adverbs = &lexicon{list: `not, also, then, never, always`}

// aboutSystem reports whether the sentence opens with the system or one of its users as its subject.
func aboutSystem(w words) bool {
	for _, word := range w.head(5) {
		if systems.has(word) || actors.has(word) {
			return true
		}
		if auxiliary.has(word) {
			break
		}
	}
	return false
}

// endsInSystem reports whether the subject before a verb is the system or one of its users.
func endsInSystem(before words) bool {
	if subordinators.has(before.last()) {
		return false
	}
	last := before[max(len(before)-2, 0):]
	if systems.in(last) || actors.in(last) {
		return true
	}
	return len(before) <= 7 && aboutSystem(before)
}
