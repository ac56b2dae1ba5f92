package claim

import (
	"cmp"
	"crypto/sha256"
	"math/bits"
	"slices"
	"strings"
)

// maxPairs is the most conflicts, supports or later duplicates that one statement is given.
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

// canSupport reports whether two statements are of kinds that can support one another.
func (rd *reading) canSupport(other *reading) bool {
	if rd.binds() {
		return other.binds()
	}
	return rd.kind == other.kind
}

// duplicates reports whether two statements say the same of the same thing.
func (rd *reading) duplicates(other *reading) bool {
	subject := selfContained
	if len(rd.clauses) > 0 && len(other.clauses) > 0 {
		subject = max(rd.clauses[0].subject, other.clauses[0].subject)
	}
	return rd.wording == other.wording && rd.wording != [sha256.Size]byte{} && rd.place.joins(other.place, subject)
}

// verdict is a Pair in less memory.
type verdict struct {
	a, b     int32
	relation Relation
	finding  *finding // of a conflict
}

func (v verdict) pair(all []Statement) Pair {
	p := Pair{A: int(v.a), B: int(v.b), Relation: v.relation}
	if f := v.finding; f != nil {
		p.Severity = severity(f, all[v.a], all[v.b])
		p.Confidence = f.confidence
		p.Reasons = []string{f.reason}
		p.Explanation = f.explanation
		p.Certain = !f.doubtful
	}
	return p
}

// Compare says how a, at place 0, and b, at place 1, bear on one another, if they do.
func Compare(a, b Statement) (Pair, bool) {
	r := newReader()
	first, second := r.read(a), r.read(b)
	v := verdict{b: 1, relation: Duplicate}
	if !first.duplicates(&second) {
		v.relation, v.finding = new(difference).judge(&first, &second)
	}
	if v.relation == "" {
		return Pair{}, false
	}
	return v.pair([]Statement{a, b}), true
}

// Relate returns the duplicates, supports and conflicts among all, sorted by A and
// then B, in time that grows as len(all). Each pair is as Compare would give it.
//
// Duplicates form a tree: eight are paired with the first, the next eight with the second,
// and so on. The first stands for them all in other pairs. A statement has at most eight
// conflicts and eight supports; where very many are alike, it is compared with those
// nearest to it in all.
func Relate(all []Statement) []Pair {
	r := newReader()
	readings := make([]reading, len(all))
	for i, s := range all {
		readings[i] = r.read(s)
	}
	verdicts := groupDuplicates(readings)
	for _, v := range verdicts {
		readings[v.b].clauses = nil
	}
	var d difference
	counts := map[Relation][]uint8{Conflict: make([]uint8, len(all)), Support: make([]uint8, len(all))}
	for b, earlier := range candidates(readings) {
		for _, a := range earlier {
			relation, f := d.judge(&readings[a], &readings[b])
			if count := counts[relation]; count != nil && count[a] < maxPairs && count[b] < maxPairs {
				count[a]++
				count[b]++
				verdicts = append(verdicts, verdict{a, int32(b), relation, f})
			}
		}
	}
	slices.SortFunc(verdicts, func(v, w verdict) int { return int(cmp.Or(v.a-w.a, v.b-w.b)) })
	pairs := slices.Grow([]Pair(nil), len(verdicts))
	for _, v := range verdicts {
		pairs = append(pairs, v.pair(all))
	}
	return pairs
}

// groupDuplicates pairs each duplicate with the first of its group or, once that has maxPairs, with the next.
func groupDuplicates(readings []reading) []verdict {
	var verdicts []verdict
	groups := make(map[[sha256.Size]byte][][]int32, len(readings))
	parent := func(group []int32) int32 { return group[(len(group)-1)/maxPairs] }
	for i := range readings {
		rd := &readings[i]
		// One wording has a group for each thing that it is said of. Only the latest few take members.
		recent := groups[rd.wording]
		at := slices.IndexFunc(recent, func(g []int32) bool { return rd.duplicates(&readings[g[0]]) && rd.duplicates(&readings[parent(g)]) })
		if at < 0 {
			groups[rd.wording] = append(recent[max(0, len(recent)-maxPairs):], []int32{int32(i)})
			continue
		}
		verdicts = append(verdicts, verdict{a: parent(recent[at]), b: int32(i), relation: Duplicate})
		recent[at] = append(recent[at], int32(i))
	}
	return verdicts
}

// judge returns the surest conflict between the clauses of a and b, else a support, else no relation.
func (d *difference) judge(a, b *reading) (Relation, *finding) {
	// The order is that of the wording, so that the relation does not depend on which came first.
	d.swapped = slices.Compare(a.wording[:], b.wording[:]) > 0
	if d.swapped {
		a, b = b, a
	}
	var best finding
	supported := false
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
				f = d.conflict()
			}
			if f.confidence > best.confidence {
				best = f
			}
			if !supported && f.reason == "" && a.canSupport(b) {
				supported = d.agrees()
			}
		}
	}
	switch {
	case best.reason != "":
		return Conflict, new(best)
	case supported:
		return Support, nil
	}
	return "", nil
}

// alike is a quick test that every related pair of clauses passes.
func alike(x, y *clause) bool {
	shared, differing := bits.OnesCount64(x.sketch&y.sketch), bits.OnesCount64(x.sketch^y.sketch)
	sameWords := shared > 0 && differing <= shared+3
	samePurpose := x.purpose != 0 && x.purpose == y.purpose
	return sameWords || samePurpose
}

// severity is high where two commitments plainly clash.
func severity(f *finding, a, b Statement) string {
	if f.confidence >= 0.8 && a.Kind != "claim" && b.Kind != "claim" {
		return "high"
	}
	return "medium"
}
