package rules

import (
	"slices"
	"strings"
	"unicode"

	"annals/internal/knowledge/source"
)

// role is what a section is for, as its headings say.
type role int

const (
	general role = iota
	skipped
	usage // how to use the thing: only what it says of the system counts
	options
	background
	outcome
	consequences
	drawbacks
	risks
	requirements
	features
	principles
	nonGoals
	questions
	plans
	definitions
)

// isUnread reports whether a section with this role gives nothing.
func (ro role) isUnread() bool { return ro == skipped || ro == options }

// headingRoles is tried in order. A heading has a role if it is one of the whole phrases, or holds one of the parts.
var headingRoles = []struct {
	role         role
	whole, parts *lexicon
}{
	{nonGoals, nil, &lexicon{list: `non-goals, non-goal, non goals, nongoals, no goals, out of scope, out-of-scope, not in scope, non-requirements, anti-goals`}},
	{questions, &lexicon{list: `questions, unknowns, unresolved, open items`},
		&lexicon{list: `open questions, open question, unresolved questions, open issues, outstanding questions, unanswered questions, to be decided, open points`}},
	{skipped, &lexicon{list: `contents, index, links, references, reference, notes to self, authors, author, credits, thanks, sponsors, backers, contributors,
		maintainers, community, contact, help, setup, set up, build, building, development, developing, demo, status, history, changes, see also, related,
		more information, resources, positive, positives, pros, good, benefits, advantages, neutral, parameters, arguments, returns, syntax, synopsis, options reference,
		action plan, work plan, implementation plan, test plan, conventions, testing, tests, running tests, deciders, date, troubleshooting, benchmarks, sign-off`},
		&lexicon{list: `example, examples, sample, install, installing, installation, getting started, quick start, quickstart, prerequisites, tutorial,
		walkthrough, license, licence, licensing, copyright, contributing, contribute, contribution, contributions, code of conduct, acknowledgements, acknowledgments,
		changelog, change log, release notes, revision history, implementation history, fixes since, changes since, bug fixes, table of contents, api reference, further reading, positive consequences, notational conventions,
		document conventions, template, checklist, faq, prior art, related work, reporting a, reporting issues, reporting bugs, triage, issue categorization, release process, pull request, pull requests, from source`}},
	{drawbacks, &lexicon{list: `negative, negatives, cons, bad, disadvantages, downsides, drawbacks`}, &lexicon{list: `negative consequences`}},
	{options, &lexicon{list: `options, rejected, alternative`},
		&lexicon{list: `considered options, options considered, alternatives, alternative approaches, alternative solutions, pros and cons, rejected ideas,
		rejected options, other options, abandoned ideas, option 1, option 2, option 3, option 4, option a, option b, option c, option d, alternative 1, alternative 2`}},
	{consequences, &lexicon{list: `implications, trade-offs, tradeoffs`}, &lexicon{list: `consequences, consequence`}},
	{risks, &lexicon{list: `risk, bugs, concerns, gotchas, pitfalls, threats`},
		&lexicon{list: `risks, risk register, risk assessment, risk analysis, limitations, known issues, known problems, known bugs, caveats, technical debt`}},
	{plans, &lexicon{list: `planned, tasks, future, backlog, follow-ups, follow-up`},
		&lexicon{list: `roadmap, todo, todos, to-do, to do, future work, future plans, planned features, action items, future enhancements, future improvements, remaining work`}},
	{definitions, &lexicon{list: `terms, services, concepts, actors, integrations`},
		&lexicon{list: `glossary, terminology, definitions, components, acronyms, abbreviations, external systems, key concepts, core concepts`}},
	{outcome, &lexicon{list: `decision, decisions, the decision, decision outcome, outcome, resolution, proposal, proposed solution, solution, chosen solution,
		chosen option, proposed design, proposed decision, design decisions, key decisions, architecture decisions, decision and rationale, decision summary, decision made`}, nil},
	{requirements, &lexicon{list: `goals, constraints, invariants, must have, should have`},
		&lexicon{list: `requirements, requirement, acceptance criteria, user stories, user story, business rules, design goals, design constraints`}},
	{features, &lexicon{list: `features, key features, main features, core features, capabilities, highlights`}, nil},
	{principles, nil, &lexicon{list: `principles, philosophy`}},
	{background, &lexicon{list: `context, decision drivers, background, motivation, problem, problem statement, context and problem statement, current state, the problem,
		current behaviour, current behavior, current situation, why`}, &lexicon{list: `current solution`}},
	{usage, &lexicon{list: `api, types, configuration, config, methods, functions, commands, flags, cli, events, properties`}, &lexicon{list: `usage, how to, using`}},
}

func roleOfHeading(heading string) role {
	if strings.HasPrefix(heading, "Decision: ") {
		return outcome
	}
	w := wordsOf(unnumbered(heading))
	for _, h := range headingRoles {
		isWhole := h.whole != nil && h.whole.is(w)
		hasPart := h.parts != nil && len(w) <= 7 && h.parts.in(w)
		if isWhole || hasPart {
			return h.role
		}
	}
	isCall := strings.Contains(heading, "(") && strings.Contains(heading, ")") && !strings.Contains(heading, " (")
	if isCall || strings.HasPrefix(heading, "`") {
		return usage // the name of a function or an option
	}
	return general
}

// roleOf gives the innermost role among the headings. Nothing is read beneath one that is skipped or lists options.
func (r *reader) roleOf(under []string) role {
	found := general
	for i, heading := range under {
		next := roleOfHeading(heading)
		if i == 0 && unnumbered(heading) == r.title && r.titleIsSubject(next, len(under) > 1) {
			continue
		}
		switch {
		case next == skipped && found == requirements && !illustrations.in(wordsOf(heading)):
		case next.isUnread():
			return next
		case next != general:
			found = next
		case found == definitions, found == risks && !strings.Contains(strings.ToLower(under[i-1]), "risk"):
			found = general // a subsection of "Components" or "Limitations" goes into one of them at length
		}
	}
	return found
}

// titleIsSubject reports whether the title names a subject, although its words would give a section the role asHeading.
func (r *reader) titleIsSubject(asHeading role, inSection bool) bool {
	if r.isRecord || len(wordsOf(r.title)) > 2 || r.doc.Role.GivesConventions() {
		return true
	}
	return asHeading == requirements && inSection
}

var illustrations = &lexicon{list: `example, examples, sample, template, references`}

// titleOf returns the document's first heading or its title field, without a number.
func titleOf(d *source.Document) string {
	field := ""
	for _, b := range d.Blocks {
		switch {
		case b.Kind == source.Field && b.Key == "title" && field == "":
			field = strings.Trim(valueOf(b), `"'`)
		case b.Kind == source.Item && field == "" && strings.HasPrefix(b.Text, "Feature Name: "):
			return strings.TrimPrefix(b.Text, "Feature Name: ")
		case b.Kind == source.Heading && field == "", b.Kind == source.Heading && b.Level == 1 && roleOfHeading(b.Text) == general:
			return unnumbered(b.Text)
		case b.Kind == source.Heading:
			return unnumbered(field)
		}
	}
	return unnumbered(field)
}

// valueOf returns a field's value.
func valueOf(b source.Block) string {
	if key, value, ok := strings.Cut(b.Text, ":"); ok && strings.EqualFold(key, b.Key) {
		return strings.TrimSpace(value)
	}
	return b.Text
}

var numberings = &lexicon{list: `adr, rfc, dr, madr, decision, record, architecture, architectural, section, chapter, appendix`}

// unnumbered takes "3.1", "ADR-007:" and the like from the start of a heading.
func unnumbered(heading string) string {
	fields := strings.Fields(heading)
	cut := 0
	for i, f := range fields {
		letters := strings.ToLower(strings.TrimFunc(f, func(r rune) bool { return !unicode.IsLetter(r) }))
		if letters != "" && !numberings.has(letters) {
			break
		}
		endsLabel := strings.HasSuffix(f, ":") && i+1 < len(fields)
		if letters == "" || hasDigit(f) || endsLabel {
			cut = i + 1
		}
	}
	return strings.TrimRight(strings.Join(fields[cut:], " "), ": ")
}

// generic words say what sort of text follows, and not what it is about.
var generic = &lexicon{list: `overview, introduction, intro, summary, abstract, description, details, detailed, detail, general, notes, note, about, readme,
	design, architecture, specification, specifications, spec, scope, purpose, rationale, discussion, conclusion, implementation, approach, other, misc, miscellaneous, appendix,
	functional, non-functional, nonfunctional, requirements, requirement, software, system, product, document, documentation, specific, overall, the, and, of, for, a, to,
	what, why, how, it, is, works, this, does, considerations, changes, proposed, high-level, background, goals, functions, feature, features, srs, prd, key, main, core, additional,
	current, new, basic, advanced, important, information, open, known, risks, limitations, mitigations, issues, questions, decision, decisions, out, non-goals, high, medium, low,
	future, work, roadmap, todo, user, story, stories, milestones, acceptance, criteria, definitions, glossary, phase, step, part, i, ii, iii, iv, v, vi, informal, problem, statement, results, discussions, notice, plan, technical, project, constraints, assumptions, caveats`}

// domain names the area of a block: the outermost telling heading below the title, or else the title.
func (r *reader) domain(under []string) string {
	if !r.isRecord {
		for _, heading := range under {
			role := roleOfHeading(heading)
			couldNameArea := role == general || role == requirements
			if name := areaName(heading); couldNameArea && name != "" && name != areaName(r.title) {
				return name
			}
		}
	}
	if name := areaName(r.title); name != "" || !r.isRecord {
		return name
	}
	return r.title
}

// areaName returns heading without the generic words at its end, or "" if it would not name an area.
func areaName(heading string) string {
	name := strings.ReplaceAll(unnumbered(heading), "`", "")
	for _, separator := range []string{" - ", " – ", " — ", " (", ": "} {
		before, after, found := strings.Cut(name, separator)
		switch {
		case !found:
		case separator == " (":
			name = before
		case hasDigit(before), areaName(before) == "":
			name = after
		default:
			name = before
		}
	}
	fields := strings.Fields(name)
	telling := slices.ContainsFunc(fields, func(f string) bool {
		return !generic.has(strings.ToLower(f)) && strings.ContainsFunc(f, unicode.IsLetter)
	})
	if !telling || len(fields) > 6 || strings.HasSuffix(name, "?") || strings.HasPrefix(name, ":") {
		return ""
	}
	for len(fields) > 1 && suffixes.has(strings.ToLower(fields[len(fields)-1])) {
		fields = fields[:len(fields)-1]
	}
	return strings.Join(fields, " ")
}

var suffixes = &lexicon{list: `requirements, requirement, specification, overview, considerations, details, document, documentation, notes, readme, and`}
