package rules

import (
	"path"
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/source"
)

// featureOf names the feature that a block is about: its user story's title, or else its area.
func (r *reader) featureOf(b source.Block) string {
	if r.doc.Role != source.Spec {
		return r.domain(b.Under)
	}
	for _, heading := range b.Under {
		if title, isStory := storyTitle(heading); isStory {
			return title
		}
	}
	return areaName(r.title)
}

// storyTitle returns "Export a list" of "User Story 2 - Export a list (Priority: P1)".
func storyTitle(heading string) (title string, isStory bool) {
	_, title, found := strings.Cut(heading, " - ")
	title, _, _ = strings.Cut(title, " (Priority")
	return title, found && strings.HasPrefix(heading, "User Story")
}

// readSpec reads a specification in the layout of spec-kit, Kiro or OpenSpec, where a requirement is a whole
// paragraph or item. What is left, such as its non-goals and open questions, is read as in any document.
func (r *reader) readSpec() {
	group := "" // from a line such as "Privacy:" above some requirements
	for i, b := range r.doc.Blocks {
		switch {
		case b.Kind == source.Heading:
			group = ""
		case !isItemOrParagraph(b) || r.taken[b.Start]:
		case b.Kind == source.Paragraph && strings.HasSuffix(b.Text, ":") && len(wordsOf(b.Text)) <= 4:
			group = areaName(b.Text)
		default:
			opensSection := i > 0 && r.doc.Blocks[i-1].Kind == source.Heading
			draft, found := r.specStatement(b, opensSection)
			if !found {
				continue
			}
			if draft.Kind == atom.Requirement && group != "" {
				draft.Domain = group
			}
			end := r.addList(&draft, i)
			r.taken[b.Start] = true
			draft.Quote = r.lines(b.Start, end)
			r.add(draft)
		}
	}
}

// specStatement returns what one block of a specification states, if anything.
func (r *reader) specStatement(b source.Block, opensSection bool) (atom.Draft, bool) {
	heading := words(b.Under).last()
	label, body := cutLabel(strings.TrimPrefix(strings.TrimPrefix(b.Text, "Rule: "), "User Story: "))
	_, opensStory := storyTitle(heading)
	introduces := opensStory || heading == "Purpose" || heading == "Introduction"
	before, question, asks := strings.Cut(body, "[NEEDS CLARIFICATION:")
	draft := draftOf(atom.Requirement, 0.95)
	switch {
	case asks:
		draft = draftOf(atom.Unknown, 0.8)
		question, _, _ = strings.Cut(question, "]")
		body = strings.TrimSpace("To be clarified: " + before + "…" + " (" + strings.TrimSpace(question) + ")")
	case opensSection && introduces:
		draft = draftOf(atom.Claim, 0.8, atom.TagFeature)
		all := sentences(body)
		if len(all) == 0 || strings.HasPrefix(all[0], "TBD") {
			return draft, false // it is yet to be written
		}
		body = all[0]
	case isStory(wordsOf(body)):
		draft.Tags = []string{"user-story"}
	case strings.HasPrefix(label, "SC-"): // a criterion of success
		draft.Confidence = 0.8
	case isRequirementID(label), strings.HasPrefix(b.Text, "Rule: "), opensSection && strings.HasPrefix(heading, "Requirement:"):
	case !shouts(body) || !opensSentence(body) || dangles(wordsOf(body)) || isScenarioHeading(b) || b.Level > 1:
		return draft, false
	}
	if draft.Kind == atom.Requirement && prohibitions.in(wordsOf(body)) {
		draft.Polarity = negative
	}
	if draft.Kind == atom.Requirement && path.Base(r.doc.Path) == "constitution.md" {
		draft.Tags = []string{atom.TagPrinciple}
	}
	draft.Body, draft.Domain = body, r.featureOf(b)
	return draft, body != ""
}

// addList gives a statement that ends in a colon the list that follows block i. It returns the last line that it then covers.
func (r *reader) addList(draft *atom.Draft, i int) (end int) {
	lead := r.doc.Blocks[i]
	end = lead.End
	if !strings.HasSuffix(draft.Body, ":") {
		return end
	}
	var items []string
	for _, b := range r.doc.Blocks[i+1:] {
		if b.Kind != source.Item || b.Level <= lead.Level {
			break
		}
		items = append(items, trimConjunction(b.Text))
		end = b.End
		r.taken[b.Start] = true
	}
	if len(items) == 0 {
		draft.Body = "" // it leads in to code or a table
		return end
	}
	draft.Body += " " + strings.Join(items, "; ")
	return end
}

// hasBlank reports whether s still holds a template's blank, such as "[the main action]" or "{{name}}".
// Brackets in code, after a name, or around the label of a link are none.
func (r *reader) hasBlank(s string) bool {
	for i, prose := range strings.Split(s, "`") {
		if i%2 == 1 {
			continue
		}
		if strings.Contains(prose, "{{") {
			return true
		}
		for _, after := range strings.Split(" "+prose, " [")[1:] {
			inside, _, closed := strings.Cut(after, "]")
			isWords := len(inside) > 3 && len(wordsOf(inside)) > 0 && !hasDigit(inside[:4])
			isBlank := isWords || strings.Contains(inside, "e.g.")
			if closed && isBlank && !r.definesLink(inside) {
				return true
			}
		}
	}
	return false
}

func (r *reader) definesLink(label string) bool {
	definition := strings.ToLower("[" + label + "]:")
	return slices.ContainsFunc(r.doc.Blocks, func(b source.Block) bool {
		return b.Kind == source.Verbatim && strings.HasPrefix(b.Text, "[") && strings.HasPrefix(strings.ToLower(b.Text), definition)
	})
}
