package claim

import (
	"slices"
	"strings"
)

// maxTerms is the length of the longest clause that is compared with others.
const maxTerms = 80

// force is how a clause holds.
type force uint8

const (
	stated force = iota
	required
	allowed
	optional
	guessed
)

// reference says how far a clause's subject depends on where it stands.
type reference uint8

const (
	selfContained reference = iota
	unqualified             // such as "the timeout"
	pointing                // such as "it" or "the default"
)

// clause is a span cut down to what bears on a conflict.
type clause struct {
	sentence string
	terms    []token // the words that carry meaning, in order
	amounts  []token
	sketch   uint64 // a bit for each term, to rule a pair out quickly
	purpose  uint64 // its topic
	force    force
	denied   bool
	reasoned bool // it gives a reason, which is left out
	passive  bool // or it links two things with "is": either way its sides can change places
	subject  reference
	traits   trait
}

func (r *reader) clause(s span) clause {
	c := clause{sentence: s.sentence, reasoned: slices.ContainsFunc(s.tokens, opensReason)}
	ts := r.measure(assertion(s.tokens))
	terms := ts[:0]
	embedded := false // a relative clause in the predicate has begun
	subjects := 0
	var limited *word // such as the "maximum" of "the maximum size is 5 MB"
	hasAmount := slices.ContainsFunc(ts, func(t token) bool { return t.amount != nil })
	for i, t := range ts {
		if t.class == relative && t.zone == inPredicate && len(terms) > subjects+1 {
			embedded = true
		}
		main := t.zone == inPredicate && !embedded
		if t.zone != inScope {
			c.traits |= t.traits
		}
		if t.zone == inSubject && t.class == plain {
			subjects++
		}
		switch {
		case t.amount != nil:
			if limited != nil && t.amount.limit == exactly {
				t.amount.limit = limitOf(limited)
				limited = nil
			}
			c.amounts = append(c.amounts, t)
		case hasAmount && t.class == plain && limitOf(t.word) != exactly:
			limited = t.word
		case t.class == negation && main && t.same != "none",
			t.class == negation && t.zone == inSubject && subjects == 0:
			c.denied = !c.denied
		case t.class == modal && main:
			c.force = max(c.force, forceOf(t.same))
		case t.class == auxiliary:
			if !main {
				continue
			}
			c.passive = c.passive || t.same != "do"
			if t.same == "was" || t.same == "did" {
				t.zone = inScope // the past is another setting
				terms = append(terms, t)
			}
		case main && c.permitsOrDenies(t):
			c.denied = c.denied != t.is(denies)
			if t.sense != t.same {
				terms = append(terms, t)
			} else if t.sense != stem("avoid") {
				c.force = allowed
			}
		case main && t.is(demands):
			c.force = max(c.force, required)
			c.traits |= demands
		case main && makesOptional(ts, i):
			c.force = optional
		case t.is(filler), t.same == "after" && i+1 < len(ts) && ts[i+1].amount != nil:
		case carriesMeaning(t):
			terms = append(terms, t)
		}
	}
	c.terms = slices.Clone(terms)
	c.subject = referenceOf(s.tokens[leadEnd(s.tokens):])
	// A question asserts nothing, and nor does what only introduces an example.
	if s.strength() == Speculative || strings.HasSuffix(s.sentence, "?") || strings.HasSuffix(s.sentence, ":") {
		c.force = guessed
	}
	c.moveNegation()
	for _, t := range c.terms {
		c.sketch |= 1 << (t.id % 64)
	}
	c.purpose = c.topic()
	return c
}

// permitsOrDenies reports whether t is a verb that gives or refuses leave. In "admins can block users" it is only what may be done.
func (c *clause) permitsOrDenies(t token) bool {
	isOnlyPossible := c.force == allowed && !isParticiple(t)
	return t.is(denies|permits) && !t.named && !isOnlyPossible
}

// makesOptional reports whether ts[i] says so of its clause, and not of a noun as in "an optional flag".
func makesOptional(ts []token, i int) bool {
	if ts[i].lower == "optional" {
		return i+1 == len(ts) || ts[i+1].class != plain
	}
	return ts[i].lower == "optionally"
}

// carriesMeaning reports whether t is one of a clause's terms.
func carriesMeaning(t token) bool {
	switch {
	case t.class == plain, t.class == number, t.class == negation, t.class == bound, t.is(relating):
		return true
	}
	return t.class == condition && t.same != "if" && t.same != "when"
}

// assertion returns a clause without a label before it, such as "REQ-3:", or a reason after it.
func assertion(ts []token) []token {
	if opensWithLabel(ts) {
		ts = ts[1:]
	}
	if i := slices.IndexFunc(ts, opensReason); i > 0 {
		return ts[:i]
	}
	return ts
}

func opensWithLabel(ts []token) bool {
	if len(ts) <= 2 {
		return false
	}
	isID := strings.ContainsAny(ts[0].lower, "0123456789") && ts[0].written[0] >= 'A' && ts[0].written[0] <= 'Z'
	standsApart := ts[1].lower == ":" || ts[1].class == article
	return isID && standsApart
}

func opensReason(t token) bool { return t.same == "because" }

func referenceOf(ts []token) reference {
	if len(ts) == 0 {
		return selfContained
	}
	if slices.Contains([]string{"this", "these", "that", "those", "it", "its", "they"}, ts[0].lower) {
		return pointing
	}
	ref := selfContained
	for _, t := range ts {
		switch {
		case t.zone != inSubject || t.class != plain:
		case t.is(loose):
			ref = unqualified
		case !t.is(leaning):
			return selfContained
		case ref == selfContained:
			ref = pointing
		}
	}
	return ref
}

func forceOf(modal string) force {
	switch modal {
	case "must", "should":
		return required
	case "may", "can", "allowed_to":
		return allowed
	case "need_not":
		return optional
	case "might", "could":
		return guessed
	}
	return stated
}

// moveNegation moves a negation to where it acts: "not required" is optional, and "not more than 5" is at most 5.
func (c *clause) moveNegation() {
	if c.denied && c.force == required && c.traits&demands != 0 {
		c.denied, c.force = false, optional
	}
	for _, t := range c.amounts {
		if !c.denied || t.zone != inPredicate {
			continue
		}
		switch t.amount.limit {
		case moreThan:
			c.denied = false
			t.amount.limit = atMost
		case lessThan:
			c.denied = false
			t.amount.limit = atLeast
		}
	}
}

func (c *clause) has(t trait) bool { return c.traits&t != 0 }

// quote returns a token as it is written.
func (c *clause) quote(t token) string { return c.sentence[t.start:t.end] }
