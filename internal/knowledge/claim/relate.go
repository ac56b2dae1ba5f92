package claim

import (
	"cmp"
	"crypto/sha256"
	"math/bits"
	"slices"
	"strings"
)

// maxPairs is the most conflicts, and the most supports, that one statement is given.
const maxPairs = 8

// reading is a statement made ready to compare.
type reading struct {
	kind    string
	wording [sha256.Size]byte // equal for duplicates, and zero for a text with no words
	clauses []clause
	place   *place
}

func (r *reader) read(s Statement) reading {
	rd := reading{kind: s.Kind, place: r.place(s)}
	var wording []string
	for _, sp := range r.spans(s.Text) {
		if form := canonical(sp.tokens); form != "" {
			wording = append(wording, form)
		}
		if len(rd.clauses) < maxClaims && len(sp.tokens) <= 2*maxTerms {
			if c := r.clause(sp); len(c.terms) > 0 && len(c.terms) <= maxTerms {
				rd.clauses = append(rd.clauses, c)
			}
		}
	}
	if len(wording) > 0 {
		rd.wording = sha256.Sum256([]byte(s.Kind + "\n" + strings.Join(wording, "\n")))
	}
	return rd
}

// binds reports whether a statement is of a kind that can be contradicted.
func (rd *reading) binds() bool {
	return rd.kind == "claim" || rd.kind == "decision" || rd.kind == "requirement"
}

// duplicates reports whether two statements say the same of the same thing.
func (rd *reading) duplicates(other *reading) bool {
	subject := selfContained
	if len(rd.clauses) > 0 && len(other.clauses) > 0 {
		subject = max(rd.clauses[0].subject, other.clauses[0].subject)
	}
	return rd.wording == other.wording && rd.wording != [sha256.Size]byte{} && rd.place.joins(other.place, subject)
}

// Compare says how a, at place 0, and b, at place 1, bear on one another, if they do.
func Compare(a, b Statement) (Pair, bool) {
	r := newReader()
	first, second := r.read(a), r.read(b)
	p := Pair{Relation: Duplicate}
	if !first.duplicates(&second) {
		p = new(difference).judge(&first, &second)
	}
	if p.Relation == "" {
		return Pair{}, false
	}
	p.B = 1
	return p, true
}

// Relate returns the duplicates, supports and conflicts among all, sorted by A and
// then B, in time that grows as len(all). Each pair is as Compare would give it.
//
// Duplicates form a chain, each paired with the one before, and the first stands for
// all of them in other pairs. A statement has at most eight conflicts and eight supports;
// where very many are alike, it is compared with those nearest to it in all.
func Relate(all []Statement) []Pair {
	r := newReader()
	readings := make([]reading, len(all))
	for i, s := range all {
		readings[i] = r.read(s)
	}
	pairs := chainDuplicates(readings)
	for _, p := range pairs {
		readings[p.B].clauses = nil
	}
	var d difference
	conflicts, supports := make([]uint8, len(all)), make([]uint8, len(all))
	for b, earlier := range candidates(readings) {
		for _, a := range earlier {
			p := d.judge(&readings[a], &readings[b])
			count := conflicts
			if p.Relation == Support {
				count = supports
			}
			if p.Relation != "" && count[a] < maxPairs && count[b] < maxPairs {
				count[a]++
				count[b]++
				p.A, p.B = int(a), b
				pairs = append(pairs, p)
			}
		}
	}
	slices.SortFunc(pairs, func(p, q Pair) int { return cmp.Or(p.A-q.A, p.B-q.B) })
	return pairs
}

func chainDuplicates(readings []reading) []Pair {
	type chain struct{ first, last int }
	var pairs []Pair
	chains := make(map[[sha256.Size]byte][]chain, len(readings))
	for i := range readings {
		rd := &readings[i]
		open := chains[rd.wording]
		at := slices.IndexFunc(open, func(c chain) bool { return rd.duplicates(&readings[c.first]) && rd.duplicates(&readings[c.last]) })
		if at < 0 {
			chains[rd.wording] = append(open[max(0, len(open)-maxPairs):], chain{i, i})
			continue
		}
		pairs = append(pairs, Pair{A: open[at].last, B: i, Relation: Duplicate})
		open[at].last = i
	}
	return pairs
}

// judge returns the surest conflict between the clauses of a and b, else a support, else no relation.
func (d *difference) judge(a, b *reading) Pair {
	var best finding
	supported := false
	requirements := a.kind == "requirement" && b.kind == "requirement"
	for i := range a.clauses {
		for j := range b.clauses {
			x, y := &a.clauses[i], &b.clauses[j]
			subject := max(x.subject, y.subject)
			if !alike(x, y) || !a.place.joins(b.place, subject) {
				continue
			}
			// A later clause that leans is about what the first one names.
			if subject != selfContained && i+j > 0 && a.clauses[0].sketch != b.clauses[0].sketch {
				continue
			}
			d.compare(x, y)
			var f finding
			if a.binds() && b.binds() && a.wording != b.wording {
				f = d.conflict(requirements)
			}
			if f.confidence > best.confidence {
				best = f
			}
			supported = supported || f.reason == "" && a.binds() == b.binds() && (a.binds() || a.kind == b.kind) && d.agrees()
		}
	}
	switch {
	case best.reason != "":
		return Pair{Relation: Conflict, Severity: severity(best, a, b), Confidence: best.confidence, Reasons: []string{best.reason}, Explanation: best.explanation}
	case supported:
		return Pair{Relation: Support}
	}
	return Pair{}
}

// alike is a quick test that every related pair of clauses passes.
func alike(x, y *clause) bool {
	shared, differing := bits.OnesCount64(x.sketch&y.sketch), bits.OnesCount64(x.sketch^y.sketch)
	return shared > 0 && differing <= shared+3 || x.purpose != 0 && x.purpose == y.purpose
}

// severity is high where two commitments plainly clash, and low where a word's difference may be meant.
func severity(f finding, a, b *reading) string {
	switch {
	case f.confidence < 0.7:
		return "low"
	case f.confidence >= 0.8 && a.kind != "claim" && b.kind != "claim":
		return "high"
	}
	return "medium"
}
