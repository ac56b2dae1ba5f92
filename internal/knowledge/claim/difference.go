package claim

import "slices"

// difference is what two clauses do and do not share.
type difference struct {
	a, b         *clause
	swapped      bool // a is of the later statement
	onlyA, onlyB []token
	shared       int
	// crossed says that shared words have changed roles, as in "from A to B" and "from B to A".
	crossed bool
	// changed holds quantities of one dimension that contradict one another.
	changed [][2]token
	// loose counts the quantities that differ in any other way.
	loose int
}

// compare fills d in, and reuses its memory.
func (d *difference) compare(a, b *clause) {
	*d = difference{a: a, b: b, swapped: d.swapped, onlyA: d.onlyA[:0], onlyB: append(d.onlyB[:0], b.terms...), changed: d.changed[:0]}
	var toSubject, toPredicate, toScope, fromScope, turned bool
	for _, t := range a.terms {
		i := slices.IndexFunc(d.onlyB, func(u token) bool { return u.id == t.id && u.zone == t.zone })
		if i < 0 {
			i = slices.IndexFunc(d.onlyB, func(u token) bool { return u.id == t.id })
		}
		if i < 0 {
			d.onlyA = append(d.onlyA, t)
			continue
		}
		u := d.onlyB[i]
		switch {
		case t.zone == u.zone:
		case u.zone == inScope:
			toScope = true
		case t.zone == inScope:
			fromScope = true
		case u.zone == inSubject:
			toSubject = true
		default:
			toPredicate = true
		}
		if reversed(t, u) && a.denied == b.denied { // "allow to" and "prevent from" give no direction
			turned = true
		}
		d.shared++
		d.onlyB = slices.Delete(d.onlyB, i, i+1)
	}
	scopeSwapped := toScope && fromScope
	sidesSwapped := toSubject && toPredicate && !a.passive && !b.passive
	d.crossed = turned || scopeSwapped || sidesSwapped
	d.compareAmounts()
}

// reversed reports whether one of t and u is where something comes from, and the other where it goes.
func reversed(t, u token) bool {
	forward := t.role == origin && u.role == target
	backward := t.role == target && u.role == origin
	return forward || backward
}

func (d *difference) compareAmounts() {
	var bufferA, bufferB [4]token
	as, bs := append(bufferA[:0], d.a.amounts...), append(bufferB[:0], d.b.amounts...)
	pairOff := func(match func(t, u token) bool) {
		as = slices.DeleteFunc(as, func(t token) bool {
			i := slices.IndexFunc(bs, func(u token) bool { return t.amount.dimension == u.amount.dimension && match(t, u) })
			if i >= 0 {
				bs = slices.Delete(bs, i, i+1)
			}
			return i >= 0
		})
	}
	pairOff(func(t, u token) bool { return t.amount.limit == u.amount.limit && t.amount.equals(u.amount) })
	pairOff(func(t, u token) bool {
		clash := t.amount.contradicts(u.amount) && (t.zone == inScope) == (u.zone == inScope) && !reversed(t, u)
		if clash {
			d.changed = append(d.changed, [2]token{t, u})
		}
		return clash
	})
	d.loose = len(as) + len(bs)
}

// words counts the terms that are in one clause only.
func (d *difference) words() int { return len(d.onlyA) + len(d.onlyB) }

func (d *difference) sameAmounts() bool { return len(d.changed)+d.loose == 0 }

// any reports whether f holds for a term that is in one clause only.
func (d *difference) any(f func(token) bool) bool {
	return slices.ContainsFunc(d.onlyA, f) || slices.ContainsFunc(d.onlyB, f)
}

// otherScope reports whether the clauses hold in different settings or on different conditions.
func (d *difference) otherScope() bool {
	return d.any(func(t token) bool { return t.zone == inScope || t.is(setting) })
}

// opposed returns a term from each clause such that f holds for the two.
func (d *difference) opposed(f func(t, u token) bool) (token, token, bool) {
	for _, t := range d.onlyA {
		for _, u := range d.onlyB {
			if f(t, u) {
				return t, u, true
			}
		}
	}
	return token{}, token{}, false
}

// against words the difference between a token of a and one of b, the earlier statement first.
func (d *difference) against(t, u token) string {
	if d.swapped {
		return d.b.quote(u) + " against " + d.a.quote(t)
	}
	return d.a.quote(t) + " against " + d.b.quote(u)
}

func onAxis(t, u token, kind axisKind) bool {
	return t.axis != nil && t.axis == u.axis && t.axis.kind == kind && t.pole != u.pole
}
