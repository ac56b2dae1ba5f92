package claim

import "slices"

// choice returns the one product or technique that a clause picks. Of
// several, it takes the last: the others say what it is for.
func (c *clause) choice() (token, bool) {
	var found token
	for _, t := range c.terms {
		if !t.isChoice() || t.zone == inScope {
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
	if !okA || !okB || !onAxis(t, u, choice) || d.a.purpose != d.b.purpose {
		return finding{}
	}
	if !d.bothPick() || !d.a.adopts(t) || !d.b.adopts(u) {
		return finding{}
	}
	return finding{reason: ExclusiveChoice, explanation: d.against(t, u), confidence: 0.75}
}

// bothPick reports whether each clause picks something, in the same setting and with the same quantities.
func (d *difference) bothPick() bool {
	return d.a.picks() && d.b.picks() && d.sameAmounts() && !d.otherScope()
}

// adopts reports whether a clause gives a job in the project to the product or technique that it names.
func (c *clause) adopts(picked token) bool {
	topical := slices.ContainsFunc(c.terms, func(t token) bool { return t.sense == picked.axis.topic })
	if picked.zone == inSubject && !c.has(sole) {
		// "MySQL is slow" tells of MySQL, and "MySQL is the database" of the project.
		namesJob := topical || c.has(choosing)
		if !c.passive || !namesJob {
			return false
		}
	}
	if picked.role != direct {
		return true
	}
	chooses := c.has(choosing|sole) || c.passive
	jobIsKnown := topical || picked.axis.alone || slices.ContainsFunc(c.terms, func(t token) bool { return isPurpose(t, picked) })
	return chooses && jobIsKnown
}

// picks reports whether a clause picks something, and does not merely offer it.
func (c *clause) picks() bool {
	leavesRoom := c.has(open) && !c.has(sole)
	return !c.denied && c.force <= required && !leavesRoom
}

// renamed finds different values for something that there is one of, such as a default.
func renamed(d *difference) finding {
	if len(d.onlyA) != 1 || len(d.onlyB) != 1 || d.shared < 2 || !d.bothPick() {
		return finding{}
	}
	t, u := d.onlyA[0], d.onlyB[0]
	if !d.a.hasValue(t) || !d.b.hasValue(u) {
		return finding{}
	}
	return finding{reason: ExclusiveChoice, explanation: d.against(t, u), confidence: 0.7}
}

// hasValue reports whether the term t is the value that a clause gives, as X is in "we use X as the queue" and "the default is X".
func (c *clause) hasValue(t token) bool {
	at := slices.IndexFunc(c.terms, func(u token) bool { return u.start == t.start })
	if t.zone != inPredicate || at <= 0 {
		return false
	}
	before := c.terms[at-1]
	isLast := at == len(c.terms)-1
	if before.sense == "use" && !isLast {
		next := c.terms[at+1]
		usedFor := next.role == aim && !t.is(code)
		hasJob := next.role == capacity || usedFor
		return t.named && hasJob
	}
	wholePredicate := c.passive && isLast && before.zone == inSubject && t.role == direct
	return wholePredicate && !isParticiple(t) && slices.ContainsFunc(c.terms[:at], func(t token) bool { return t.is(sole) })
}
