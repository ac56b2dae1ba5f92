package claim

import "slices"

// choice returns the one product or technique that a clause picks. Of
// several, it takes the last: the others say what it is for.
func (c *clause) choice() (token, bool) {
	var found token
	for _, t := range c.terms {
		if t.axis == nil || t.axis.kind != choice || t.zone == inScope {
			continue
		}
		if found.word != nil && found.axis == t.axis && found.pole != t.pole {
			return token{}, false
		}
		if found.word == nil || t.named || !found.named {
			found = t
		}
	}
	return found, found.word != nil
}

// topic returns a hash of what a clause's choice is for, however that is worded, or 0 if it makes none.
func (c *clause) topic() uint64 {
	picked, ok := c.choice()
	if !ok {
		return 0
	}
	sum := hash(picked.axis.topic)
	for _, t := range c.terms {
		if isPurpose(t, picked) {
			sum += t.id
		}
	}
	return sum
}

func isPurpose(t, picked token) bool {
	return t.id != picked.id && !t.is(choosing|sole) && t.sense != picked.axis.topic && t.same != "under" && t.sense != "token"
}

// chosen finds two competing products or techniques picked for one job.
func chosen(d *difference) finding {
	t, okA := d.a.choice()
	u, okB := d.b.choice()
	if !okA || !okB || !onAxis(t, u, choice) || !d.a.picks() || !d.b.picks() || d.a.purpose != d.b.purpose || !d.sameAmounts() || d.otherScope() {
		return finding{}
	}
	// "MySQL is slow" tells of MySQL, and "MySQL is the database" of the project.
	for _, side := range []struct {
		*clause
		picked token
	}{{d.a, t}, {d.b, u}} {
		topical := slices.ContainsFunc(side.terms, func(t token) bool { return t.sense == side.picked.axis.topic })
		if side.picked.zone == inSubject && !side.has(sole) && (!side.passive || !topical && !side.has(choosing)) {
			return finding{}
		}
		purposeful := topical || slices.ContainsFunc(side.terms, func(t token) bool { return isPurpose(t, side.picked) })
		picks := side.has(choosing|sole) || side.passive || side.picked.role != direct
		if !picks || !purposeful && !side.picked.axis.alone && side.picked.role == direct {
			return finding{}
		}
	}
	return finding{reason: ExclusiveChoice, explanation: d.against(t, u), confidence: 0.75}
}

// picks reports whether a clause picks something, and does not merely offer it.
func (c *clause) picks() bool {
	return !c.denied && c.force <= required && (!c.has(open) || c.has(sole))
}

// renamed finds different values for something that there is one of, such as a default.
func renamed(d *difference) finding {
	if len(d.onlyA) != 1 || len(d.onlyB) != 1 || d.shared < 2 || !d.a.picks() || !d.b.picks() || !d.sameAmounts() || d.otherScope() {
		return finding{}
	}
	t, u := d.onlyA[0], d.onlyB[0]
	isValue := func(c *clause, t token) bool {
		at := slices.IndexFunc(c.terms, func(u token) bool { return u.start == t.start })
		used := at > 0 && c.terms[at-1].sense == "use" && at+1 < len(c.terms)
		if t.zone != inPredicate {
			return false
		}
		if used {
			next := c.terms[at+1]
			return t.named && (next.role == capacity || next.role == aim && !t.is(code))
		}
		whole := c.passive && at > 0 && at == len(c.terms)-1 && c.terms[at-1].zone == inSubject && t.role == direct
		return whole && !isParticiple(t) && slices.ContainsFunc(c.terms[:at], func(t token) bool { return t.is(sole) })
	}
	if !isValue(d.a, t) || !isValue(d.b, u) {
		return finding{}
	}
	return finding{reason: ExclusiveChoice, explanation: d.against(t, u), confidence: 0.7}
}
