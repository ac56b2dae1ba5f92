package claim

import (
	"slices"
	"strings"
)

// How sure a conflict between a requirement and its copy is.
const sure, unsure = 0.7, 0.6

// longCopy is how many shared words make a copy certain, whatever else was reworded.
const longCopy = 8

// edited finds a requirement that is a copy of another, changed in how much, how,
// when or by whom. A copy with another object or action is a sibling, and no conflict.
func edited(d *difference) finding {
	restricted := d.any(restricts)
	if d.shared < 2 || d.words() > d.shared/2+2 && (!restricted || d.words() > d.shared+1) || d.otherSubject() ||
		!restricted && d.any(func(t token) bool { return t.is(setting) }) {
		return finding{}
	}
	switch {
	case d.a.denied != d.b.denied:
		return deniedCopy(d)
	case len(d.changed) > 0:
		return renumberedCopy(d)
	}
	for _, detect := range []func(*difference) finding{requalifiedCopy, restrictedCopy, recountedCopy, widenedCopy, redirectedCopy} {
		if f := detect(d); f.reason != "" {
			return f
		}
	}
	return finding{}
}

func (d *difference) otherSubject() bool {
	if _, _, ok := d.opposed(prefixed); ok && d.words() == 2 {
		return false
	}
	return d.any(func(t token) bool { return t.zone == inSubject && t.axis == nil && !t.is(actor|narrows|choosing) })
}

// fits reports whether little differs beside n terms on each side. Words that are only
// added leave a copy a copy, but one put for another is likely a new object.
func (d *difference) fits(n int) bool {
	a, b := len(d.onlyA)-n, len(d.onlyB)-n
	return a+b <= d.shared/2 && (min(a, b) == 0 || d.shared >= longCopy && !d.any(func(t token) bool { return t.named }))
}

func (d *difference) otherCondition() bool {
	return d.any(func(t token) bool { return t.zone == inScope })
}

func deniedCopy(d *difference) finding {
	extra, exception := d.onlyA, d.onlyB
	if d.a.denied {
		extra, exception = exception, extra
	}
	// A denial that says more than the rule is an exception to it.
	adds := slices.ContainsFunc(exception, func(t token) bool { return t.sense != "all" })
	if d.shared < 5 || d.crossed || d.otherCondition() || !d.sameAmounts() || d.any(restricts) || !d.fits(0) || adds && len(extra) == 0 ||
		d.any(func(t token) bool { return t.zone == inSubject || t.named || t.axis != nil && t.sense != "all" }) {
		return finding{}
	}
	return finding{Negation, denial, unsure}
}

func renumberedCopy(d *difference) finding {
	t, u := d.changed[0][0], d.changed[0][1]
	// Two thresholds for one action clash. Two cases of it do not.
	threshold := t.zone != inScope || d.words() == 0 && len(d.changed) == 1 && t.amount.limit != exactly
	if !threshold || d.listed(t, u) || d.otherCondition() || !d.fits(0) || d.shared < 4 && d.words() > 0 {
		return finding{}
	}
	return finding{Quantity, d.against(t, u), sure}
}

func requalifiedCopy(d *difference) finding {
	t, u, ok := d.opposed(func(t, u token) bool {
		if onAxis(t, u, extent) || prefixed(t, u) && (isParticiple(t) || isParticiple(u) || isAdverb(t) || isAdjective(t)) {
			return true
		}
		// The subject of a passive is its object.
		object := t.zone != inSubject && u.zone != inSubject || d.a.passive && d.b.passive
		return object && (onAxis(t, u, qualifier) || onAxis(t, u, opposite))
	})
	if !ok || !d.fits(1) || d.otherCondition() && (d.words() > 2 || t.class != conjunction && !isExtent(t)) {
		return finding{}
	}
	return finding{Qualifier, d.against(t, u), sure}
}

// restrictedCopy finds a word such as "only" or "except" in one requirement and not the other.
func restrictedCopy(d *difference) finding {
	c, mine, theirs := d.a, d.onlyA, d.onlyB
	if !slices.ContainsFunc(mine, restricts) {
		c, mine, theirs = d.b, theirs, mine
	}
	at := slices.IndexFunc(mine, restricts)
	if at < 0 || slices.ContainsFunc(theirs, func(t token) bool { return restricts(t) || t.zone == inScope && !t.is(setting) && t.class == plain }) {
		return finding{}
	}
	// The words that it brings stand beside it. Others, on both sides, make a sibling.
	reach := 0
	if mine[at].sense == "only" {
		reach = 2
	}
	if other := slices.IndexFunc(mine, func(t token) bool { return t.axis == nil }); other >= 0 && other < at-reach && len(theirs) > 0 && d.shared < longCopy {
		return finding{}
	}
	return finding{Qualifier, "one adds “" + c.quote(mine[at]) + "”", sure}
}

// recountedCopy finds a number against a word such as "several", or against the same number as a floor.
func recountedCopy(d *difference) finding {
	as, bs := d.a.amounts, d.b.amounts
	switch {
	case d.otherCondition() || d.loose == 0:
	case len(as) == 1 && len(bs) == 1:
		p, q := as[0].amount, bs[0].amount
		if d.words() == 0 && p.dimension == q.dimension && p.equals(q) && p.limit*q.limit == 0 && p.limit+q.limit > 0 {
			return finding{Quantity, d.against(as[0], bs[0]), unsure}
		}
	case d.loose == 1 && d.words() <= 2:
		if i := slices.IndexFunc(d.onlyB, isExtent); i >= 0 && len(as) == 1 && len(bs) == 0 && !means(d.onlyB[i], as[0].amount) {
			return finding{Quantity, d.against(as[0], d.onlyB[i]), unsure}
		}
		if i := slices.IndexFunc(d.onlyA, isExtent); i >= 0 && len(bs) == 1 && len(as) == 0 && !means(d.onlyA[i], bs[0].amount) {
			return finding{Quantity, d.against(d.onlyA[i], bs[0]), unsure}
		}
	}
	return finding{}
}

// means reports whether a word of extent is another way to give a quantity.
func means(t token, q *quantity) bool {
	return t.same == stem("single") && q.value == 1 && q.limit <= exactly || t.sense == stem("multiple") && q.limit > exactly
}

// widenedCopy finds "current and past" against "current".
func widenedCopy(d *difference) finding {
	c, added := d.a, d.onlyA
	if len(added) == 0 {
		c, added = d.b, d.onlyB
	}
	if d.words() != 2 || len(added) != 2 || d.otherCondition() || !slices.ContainsFunc(added, func(t token) bool { return t.class == conjunction }) {
		return finding{}
	}
	for _, t := range added {
		if t.class == plain && slices.ContainsFunc(c.terms, func(u token) bool { return onAxis(t, u, qualifier) || onAxis(t, u, opposite) }) {
			return finding{Qualifier, "one adds “" + c.quote(t) + "”", unsure}
		}
	}
	return finding{}
}

// redirectedCopy finds another direction, actor, manner or extent. These may be siblings, but seldom are.
func redirectedCopy(d *difference) finding {
	if d.otherCondition() || !d.sameAmounts() {
		return finding{}
	}
	if d.crossed && d.words() == 0 && d.a.force != allowed && d.b.force != allowed {
		return finding{Qualifier, "the same things in opposite roles", unsure}
	}
	t, u, ok := d.opposed(otherWay)
	if !ok || d.shared < 4 || len(d.onlyA) > 2 || len(d.onlyB) > 2 {
		return finding{}
	}
	// More words may change only within the phrase that says how.
	if d.words() > 2 && d.any(func(v token) bool { return v.role != method }) {
		return finding{}
	}
	return finding{Qualifier, d.against(t, u), unsure}
}

func otherWay(t, u token) bool {
	switch {
	case t.is(code) || u.is(code) || t.class != plain || u.class != plain:
		return false
	case t.is(actor) && u.is(actor), isExtent(t) != isExtent(u) && t.zone == u.zone:
		return true
	case t.zone != inPredicate || u.zone != inPredicate:
		return false
	}
	return t.role == method && u.role == method || isAdverb(t) && isAdverb(u) || isAdjective(t) && isAdjective(u)
}

func isAdjective(t token) bool {
	return !t.named && len(t.lower) > 5 && slices.ContainsFunc([]string{"able", "ible", "ical", "ous", "ful", "less", "ional"}, func(suffix string) bool {
		return strings.HasSuffix(t.lower, suffix)
	})
}

func isExtent(t token) bool  { return t.axis != nil && t.axis.kind == extent }
func restricts(t token) bool { return t.is(narrows) }
