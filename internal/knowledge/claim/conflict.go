package claim

import (
	"slices"
	"strings"
)

// The reason codes of a conflict.
const (
	Negation        = "negation"
	Antonym         = "antonym"
	Quantity        = "quantity"
	ExclusiveChoice = "exclusive_choice"
)

const denial = "one denies what the other asserts"

// finding is a conflict between two clauses. The zero value is none.
type finding struct {
	reason, explanation string
	confidence          float64
	// doubtful says that more differs than the one value.
	doubtful bool
}

// conflict returns the first way in which the clauses cannot both hold. Each
// detector asks that its own difference be about the only one: two changes at
// once, as in "reads take 5 ms" and "writes take 9 ms", describe two things.
func (d *difference) conflict() finding {
	if d.a.force == guessed || d.b.force == guessed {
		return finding{}
	}
	for _, detect := range []func(*difference) finding{negated, measured, opposedWords, chosen, renamed} {
		if f := detect(d); f.reason != "" {
			return f
		}
	}
	return finding{}
}

func negated(d *difference) finding {
	sameStance := d.a.denied == d.b.denied && d.a.force == d.b.force
	if d.shared == 0 || sameStance || d.crossed || len(d.changed) > 0 || d.otherScope() {
		return finding{}
	}
	yes, no := d.a, d.b
	extra, exception := d.onlyA, d.onlyB
	firstIsWeaker := yes.force == optional && !no.denied
	if yes.denied || firstIsWeaker {
		yes, no = no, yes
		extra, exception = exception, extra
	}
	// A denial covers its special cases, so only the assertion may say more.
	const mostExtra = 3
	excepts := slices.ContainsFunc(exception, func(t token) bool { return t.sense != "all" && t.sense != "use" })
	deniesOtherAmount := d.loose > 0 && len(no.amounts) > 0
	if excepts || deniesOtherAmount || len(extra) > min(d.shared, mostExtra) || slices.ContainsFunc(extra, restricts) {
		return finding{}
	}
	switch {
	case no.denied && !yes.denied:
		return finding{reason: Negation, explanation: denial, confidence: 0.9, doubtful: !onlyChoosing(extra)}
	case no.force == optional && yes.force == required && !no.denied && !yes.denied && len(extra) == 0:
		return finding{reason: Negation, explanation: "one requires what the other leaves optional", confidence: 0.85}
	}
	return finding{}
}

// restricts reports whether a term that only the assertion has makes it about something else than the denial.
func restricts(t token) bool {
	narrowsSubject := t.zone == inSubject && t.sense != "all"
	addsObject := !t.is(choosing) && t.role == direct && t.axis == nil
	return narrowsSubject || addsObject || t.is(narrows) || t.class != plain
}

func onlyChoosing(terms []token) bool {
	return !slices.ContainsFunc(terms, func(t token) bool { return !t.is(choosing) })
}

func measured(d *difference) finding {
	if len(d.changed) != 1 || d.shared == 0 || d.a.denied || d.b.denied || d.crossed || d.otherScope() {
		return finding{}
	}
	t, u := d.changed[0][0], d.changed[0][1]
	tells := func(t token) bool {
		return !t.is(choosing) && t.sense != "all" && t.sense != "set" && t.sense != "size"
	}
	if t.zone == inScope || d.listed(t, u) || d.loose > 1 || d.any(tells) {
		return finding{}
	}
	if t.amount.limit.sameSide(u.amount.limit) {
		return finding{reason: Quantity, explanation: d.against(t, u), confidence: 0.8}
	}
	return finding{reason: Quantity, explanation: d.against(t, u), confidence: 0.9}
}

// listed reports whether two quantities are entries in a list, such as of the versions that are supported.
func (d *difference) listed(t, u token) bool {
	leavesRoom := d.a.has(open) || d.b.has(open)
	bothExact := t.amount.limit == exactly && u.amount.limit == exactly
	isName := t.amount.dimension == "version" || t.amount.dimension == "value"
	return leavesRoom && bothExact && isName
}

func opposedWords(d *difference) finding {
	if d.words() != 2 || d.shared == 0 || d.a.denied != d.b.denied || !d.sameAmounts() || d.otherScope() {
		return finding{}
	}
	// Two things that are offered, or that may be done, do not exclude one another.
	bothOffered := d.a.has(open) && d.b.has(open)
	bothAllowed := d.a.force == allowed && d.b.force == allowed
	if bothOffered || bothAllowed {
		return finding{}
	}
	t, u, ok := d.opposed(func(t, u token) bool { return onAxis(t, u, opposite) || prefixed(t, u) })
	if !ok || t.zone != inPredicate || u.zone != inPredicate {
		return finding{}
	}
	isQuality := d.a.passive || isAdverb(t) || t.axis != nil
	if !isQuality {
		return finding{}
	}
	return finding{reason: Antonym, explanation: d.against(t, u), confidence: 0.85}
}

// prefixed reports whether one word is the other with a prefix that denies it.
func prefixed(t, u token) bool {
	if len(t.lower) < len(u.lower) {
		t, u = u, t
	}
	prefix, ok := strings.CutSuffix(t.lower, u.lower)
	return ok && len(u.lower) > 3 && !t.is(code) && slices.Contains([]string{"un", "non", "non-", "in", "im", "ir", "il", "dis"}, prefix) &&
		u.lower != "port" && u.lower != "line"
}

// agrees reports whether the clauses say the same, or one says that and a little more.
func (d *difference) agrees() bool {
	const enough = 3
	if d.a.denied != d.b.denied || d.crossed || !d.sameAmounts() || d.otherScope() || (d.a.force == optional) != (d.b.force == optional) {
		return false
	}
	// In "it is good because …", the reason is all that is said.
	if d.a.reasoned && d.b.reasoned && d.a.purpose == 0 {
		return false
	}
	if d.words() == 0 {
		return d.shared+len(d.a.amounts) >= 2
	}
	if t, ok := d.a.choice(); ok && d.a.purpose == d.b.purpose {
		u, ok := d.b.choice()
		return ok && t.id == u.id
	}
	onlyOneSaysMore := len(d.onlyA) == 0 || len(d.onlyB) == 0
	changesMeaning := func(t token) bool { return t.zone == inSubject || t.is(narrows) || t.class == negation }
	return d.shared >= enough && d.words() <= d.shared/2 && onlyOneSaysMore && !d.any(changesMeaning)
}
