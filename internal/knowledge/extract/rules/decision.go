package rules

import (
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/source"
)

// decision finds a choice stated in prose.
func (r *reader) decision(u *unit) (atom.Draft, bool) {
	w := u.words
	if len(w) < 5 || u.asks() || u.role == usage || namesOption(u.text) || musings.in(w) || theReader.in(w) || subordinators.opens(w) {
		return atom.Draft{}, false
	}
	if isVerdict(w) {
		return draftOf(atom.Decision, 0.8), true
	}
	if r.register == specification || hedges.in(w) || w[0] == "currently" || w.count("should") > 0 || dangles(wordsOf(withoutConnective(u.text))) {
		return atom.Draft{}, false
	}
	chooses := r.register != guide && intentions.opens(w) && choices.in(w) && w.count(codeWord) < 2
	inOutcome := u.role == outcome && r.isOwnDecision(u)
	return draftOf(atom.Decision, 0.7), chooses || inOutcome
}

// namesOption reports whether s speaks of an option that only its document describes.
func namesOption(s string) bool {
	return strings.Contains(s, "Option ") || strings.Contains(s, "against this") || optionNumbers.in(wordsOf(s))
}

var optionNumbers = &lexicon{list: `first option, second option, third option, option 1, option 2, option 3, first approach, second approach, approach 1, approach 2`}

// isVerdict reports whether the main clause of w says that something was decided.
func isVerdict(w words) bool {
	at, end := verdicts.find(w)
	if at < 0 || subordinators.in(w[:at]) || w[end-1] == "decide" || w[end-1] == "choose" {
		return false
	}
	return theAuthor.has(w[at]) || at < 6
}

// isOwnDecision reports whether u, which stands in a section on what was decided or is proposed, is a decision of its own.
func (r *reader) isOwnDecision(u *unit) bool {
	w := u.words
	switch {
	case len(w) >= 7 && intentions.in(w.head(9)):
		return u.isDecided() || proposing.in(w) || choices.in(w)
	case !u.first, obligations.in(w), !u.isDecided():
		return false // a proposal says "will" of its every detail
	case u.block.Kind == source.Item && !r.isRecord:
		return decides(w) || futures.in(w)
	}
	return u.parent == nil && len(u.block.Under) <= 2 && len(w) >= 7 && futures.in(w.head(7))
}

var choices = &lexicon{list: `instead of, rather than, in favor of, in favour of, we will use, we will not, we will adopt, we adopt, we will migrate, we will switch`}
