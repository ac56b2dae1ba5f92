package claim

import "slices"

// edited finds a requirement that is a copy of another, changed in how much, how,
// when or by whom. A copy with another object or action is a sibling, and no conflict.
func edited(d *difference) finding {
	const sure, unsure = 0.7, 0.6
	// A long copy can be reworded here and there and still be a copy.
	slack := d.shared / 2
	if d.shared < 2 || d.words() > slack+2 || d.any(func(t token) bool { return t.is(setting) && !t.is(narrows) }) && !d.any(restricts) {
		return finding{}
	}
	conditional := d.any(func(t token) bool { return t.zone == inScope })
	otherSubject := d.any(func(t token) bool { return t.zone == inSubject && t.axis == nil && !t.is(actor|narrows|choosing) })
	if otherSubject && !d.any(func(t token) bool { return t.zone == inSubject && len(t.lower) > 5 && d.words() == 2 && prefixedIn(d) }) {
		return finding{}
	}
	// rest is what differs beside a change that takes up n terms. Words that are only
	// added leave a copy a copy, but one put for another is likely a new object.
	fits := func(a, b int) bool {
		restA, restB := len(d.onlyA)-a, len(d.onlyB)-b
		return restA+restB <= slack && (min(restA, restB) == 0 || d.shared >= 8 && !d.any(func(t token) bool { return t.named }))
	}
	if d.a.denied != d.b.denied {
		// An exception is more specific than its rule, so a denial that adds words is none of this.
		if d.shared >= 6 && !conditional && d.sameAmounts() && d.words() <= 2 && len(d.onlyA) == len(d.onlyB) && !d.any(isNotVerb) {
			return finding{Negation, "one denies what the other asserts", unsure}
		}
		return finding{}
	}
	if len(d.changed) > 0 {
		t, u := d.changed[0][0], d.changed[0][1]
		threshold := t.zone != inScope || d.words() == 0 && len(d.changed) == 1 && t.amount.limit != exactly
		counted := t.amount.dimension != "version" && t.amount.dimension != "value" || !d.a.has(open)
		if threshold && counted && !conditional && fits(0, 0) && (d.shared >= 4 || d.words() == 0) {
			return finding{Quantity, d.against(t, u), sure}
		}
		return finding{}
	}
	if t, u, ok := d.opposed(alters); ok && fits(1, 1) && (!conditional || d.words() == 2 && (t.class == conjunction || t.axis != nil && t.axis.kind == extent)) {
		return finding{Qualifier, d.against(t, u), sure}
	}
	if explanation, ok := d.restriction(); ok {
		return finding{Qualifier, explanation, sure}
	}
	if conditional {
		return finding{}
	}
	if d.crossed && d.words() == 0 && d.a.force != allowed {
		return finding{Qualifier, "the same things in opposite roles", unsure}
	}
	if t, u, ok := d.opposed(otherWay); ok && d.shared >= 4 && len(d.onlyA) <= 2 && len(d.onlyB) <= 2 && d.sameAmounts() &&
		!d.any(func(v token) bool { return v.after != t.after && v.after != u.after }) {
		return finding{Qualifier, d.against(t, u), unsure}
	}
	return finding{}
}

func isNotVerb(t token) bool { return !t.is(choosing) }

func prefixedIn(d *difference) bool {
	_, _, ok := d.opposed(prefixed)
	return ok
}

// alters reports whether t and u are two values of one qualifier.
func alters(t, u token) bool {
	if onAxis(t, u, extent) || prefixed(t, u) && (isParticiple(t) || isAdverb(t) || isAdjective(t)) {
		return true
	}
	return t.zone != inSubject && u.zone != inSubject && (onAxis(t, u, qualifier) || onAxis(t, u, opposite))
}

// otherWay reports whether t and u are different actors or manners, which may be siblings but seldom are.
func otherWay(t, u token) bool {
	switch {
	case t.is(code) || u.is(code) || t.class == number || u.class == number:
		return false
	case t.is(actor) && u.is(actor):
		return true
	case t.zone != inPredicate || u.zone != inPredicate:
		return false
	}
	how := t.after != nil && u.after != nil && t.after.is(manner) && u.after.is(manner) && t.after.same != "by"
	return how || isAdverb(t) && isAdverb(u) || isAdjective(t) && isAdjective(u)
}

func isAdjective(t token) bool {
	return !t.named && len(t.lower) > 5 && slices.ContainsFunc([]string{"able", "ible", "ical", "ous", "ful", "less", "ional"}, func(suffix string) bool {
		return t.lower[len(t.lower)-len(suffix):] == suffix
	})
}

func restricts(t token) bool { return t.is(narrows) }

// restriction finds a word such as "only" or "except" in one requirement and not the other.
func (d *difference) restriction() (string, bool) {
	c, mine, theirs := d.a, d.onlyA, d.onlyB
	if !slices.ContainsFunc(mine, restricts) {
		c, mine, theirs = d.b, theirs, mine
	}
	at := slices.IndexFunc(mine, restricts)
	if at < 0 || slices.ContainsFunc(theirs, restricts) || slices.ContainsFunc(theirs, func(t token) bool { return t.zone == inScope && !t.is(setting) && t.class == plain }) {
		return "", false
	}
	// Words that it brings with it follow it. Others that differ on both sides make a sibling.
	if before := slices.IndexFunc(mine, func(t token) bool { return t.axis == nil }); before >= 0 && before < at && len(theirs) > 0 && d.shared < 8 {
		return "", false
	}
	return "one adds “" + c.quote(mine[at]) + "”", true
}
