package claim_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"annals/internal/knowledge/claim"
)

func requirement(text string) claim.Statement {
	return claim.Statement{Kind: "requirement", Text: text}
}

// coined returns a word of its own for each n.
func coined(n int) string {
	word := []byte("z")
	for ; n > 0; n /= 10 {
		word = append(word, "bcfhjkmnpq"[n%10], 'o')
	}
	return string(word)
}

// crowds are the shapes of input that make a comparison of all pairs tempting.
var crowds = map[string]func(i int) string{
	"template": func(i int) string { return "The system shall display the " + coined(i) + " on the main screen." },
	"numbers":  func(i int) string { return fmt.Sprintf("The session timeout shall be %d seconds.", i+1) },
	"labels":   func(i int) string { return fmt.Sprintf("Sensor %d shall report every %d seconds.", i, i%60+1) },
	"copies":   func(int) string { return "The system shall encrypt backups." },
	"mixed": func(i int) string {
		return fmt.Sprintf("The %s service shall send each %s record to the %s queue of the %s team within %d seconds.",
			coined(i%41), coined(100+i%97), coined(200+i%13), coined(300+i%211), i%9+1)
	},
}

func crowd(shape string, n int) []claim.Statement {
	all := make([]claim.Statement, n)
	for i := range all {
		all[i] = requirement(crowds[shape](i))
	}
	return all
}

func TestRelateFindsAConflictInACrowd(t *testing.T) {
	for shape, denial := range map[string]string{
		"template": "The system shall not display the " + coined(7) + " on the main screen.",
		"labels":   "Sensor 7 shall report every 2 minutes.",
	} {
		got := claim.Relate(append(crowd(shape, 3000), requirement(denial)))
		if len(got) != 1 || got[0].A != 7 || got[0].B != 3000 || got[0].Relation != claim.Conflict {
			t.Errorf("%s: got %d pairs, starting %v", shape, len(got), got[:min(len(got), 3)])
		}
	}
}

func TestRelateIsSortedBoundedAndRepeatable(t *testing.T) {
	for shape := range crowds {
		all := crowd(shape, 1000)
		pairs := claim.Relate(all)
		if !reflect.DeepEqual(pairs, claim.Relate(all)) {
			t.Errorf("%s: two runs differ", shape)
		}
		counts := make([]int, len(all))
		for i, p := range pairs {
			counts[p.A]++
			counts[p.B]++
			if p.A >= p.B || i > 0 && slices.Compare([]int{pairs[i-1].A, pairs[i-1].B}, []int{p.A, p.B}) >= 0 {
				t.Fatalf("%s: pair %d is out of order", shape, i)
			}
		}
		if most := slices.Max(counts); most > 25 {
			t.Errorf("%s: a statement has %d pairs", shape, most)
		}
		if (shape == "numbers" || shape == "copies") && slices.Min(counts) == 0 {
			t.Errorf("%s: a statement has no pair", shape)
		}
	}
}

func BenchmarkRelate(b *testing.B) {
	for _, shape := range []string{"template", "numbers", "labels", "copies", "mixed"} {
		for _, n := range []int{5000, 50000} {
			b.Run(fmt.Sprintf("%s/%d", shape, n), func(b *testing.B) {
				all := crowd(shape, n)
				b.ReportAllocs()
				for b.Loop() {
					claim.Relate(all)
				}
			})
		}
	}
}

func FuzzCompare(f *testing.F) {
	for _, l := range readLabelled(f, "tuning.txt") {
		f.Add(l.a.Text, l.b.Text)
	}
	f.Add("", "\xff `` ; and ; 1,.: if, n't 's -based")
	f.Fuzz(func(t *testing.T, a, b string) {
		claims := claim.Of(a)
		if len(claims) > 4 || slices.ContainsFunc(claims, func(c claim.Claim) bool { return c.Subject == "" || c.Predicate == "" }) {
			t.Errorf("claims: %+v", claims)
		}
		if p, ok := claim.Compare(requirement(a), requirement(a)); ok && p.Relation != claim.Duplicate {
			t.Errorf("against itself: %+v", p)
		}
		p, _ := claim.Compare(requirement(a), requirement(b))
		if back, _ := claim.Compare(requirement(b), requirement(a)); back.Relation != p.Relation {
			t.Errorf("%q one way and %q the other", p.Relation, back.Relation)
		}
		if p.Relation == claim.Conflict && (p.Severity == "" || p.Explanation == "" || len(p.Reasons) == 0) {
			t.Errorf("a conflict with no grounds: %+v", p)
		}
		for _, found := range claim.Relate([]claim.Statement{requirement(a), requirement(b)}) {
			if !reflect.DeepEqual(found, p) {
				t.Errorf("Relate gives %+v and Compare %+v", found, p)
			}
		}
	})
}
