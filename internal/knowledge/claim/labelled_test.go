package claim_test

import (
	"os"
	"strings"
	"testing"

	"annals/internal/knowledge/claim"
	"annals/internal/text"
)

type labelled struct {
	want claim.Relation
	a, b claim.Statement
}

func readLabelled(t testing.TB, name string) []labelled {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	kinds := map[string]string{"c": "claim", "d": "decision", "r": "requirement"}
	var all []labelled
	for line := range strings.Lines(string(content)) {
		if f := strings.Split(strings.TrimSpace(line), " | "); !strings.HasPrefix(line, "#") {
			all = append(all, labelled{claim.Relation(f[0]), claim.Statement{Kind: kinds[f[1]], Text: f[2]}, claim.Statement{Kind: kinds[f[1]], Text: f[3]}})
		}
	}
	return all
}

// score returns the precision and recall with which fires finds a relation.
func score(all []labelled, relation claim.Relation, fires func(labelled) bool) (precision, recall float64) {
	var right, fired, wanted float64
	for _, l := range all {
		hit := fires(l)
		if hit {
			fired++
		}
		if l.want == relation {
			wanted++
			if hit {
				right++
			}
		}
	}
	return right / fired, right / wanted
}

func TestLabelledPairs(t *testing.T) {
	for _, name := range []string{"tuning", "heldout"} {
		t.Run(name, func(t *testing.T) {
			all := readLabelled(t, name+".txt")
			// The conflicts that the rules miss are left to a judge.
			for relation, floor := range map[claim.Relation]float64{claim.Conflict: 0.4, claim.Duplicate: 0.7} {
				precision, recall := score(all, relation, func(l labelled) bool {
					pairs := claim.Relate([]claim.Statement{l.a, l.b})
					found := len(pairs) == 1 && pairs[0].Relation == relation
					if found != (l.want == relation) {
						t.Logf("want %s, got %v: %s | %s", l.want, pairs, l.a.Text, l.b.Text)
					}
					return found
				})
				t.Logf("%s in %d pairs: precision %.2f, recall %.2f", relation, len(all), precision, recall)
				if precision < 1 || recall < floor {
					t.Errorf("%s: want precision 1 and recall %.2f", relation, floor)
				}
			}
			precision, recall := score(all, claim.Conflict, func(l labelled) bool { return text.SetOf(l.a.Text).Likeness(text.SetOf(l.b.Text)) >= 0.7 })
			t.Logf("conflict by word overlap alone: precision %.2f, recall %.2f", precision, recall)
		})
	}
}
