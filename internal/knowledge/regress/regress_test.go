package regress

import (
	"testing"
	"testing/fstest"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/extract"
)

func against(t *testing.T, c Case, current, candidate extract.RuleSet) Result {
	t.Helper()
	was, err := current.Extractor()
	if err != nil {
		t.Fatal(err)
	}
	now, err := candidate.Extractor()
	if err != nil {
		t.Fatal(err)
	}
	r, err := Compare(t.Context(), c, extract.ByRules, was, now, func(s string) string { return s })
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestBuiltInRulesPassEveryBuiltInCase(t *testing.T) {
	cases, err := BuiltIn()
	if err != nil || len(cases) == 0 {
		t.Fatal(cases, err)
	}
	for _, c := range cases {
		if r := against(t, c, extract.RuleSet{}, extract.RuleSet{}); !r.Current.Pass || r.Worse {
			t.Errorf("%+v", r)
		}
	}
}

func TestWhatIsWorse(t *testing.T) {
	c := Case{
		Path:   "spec.md",
		Text:   "# Spec\n\nThe locker must open within 3 seconds.\n\nSLO: exports finish in 30 seconds.\n\nThe mascot must be an otter in a hat.\n\nLunch: sandwiches arrive at noon daily.\n",
		Expect: []Label{{Quote: "must open"}, {Quote: "exports finish"}},
	}
	adding := func(match string, skip ...string) extract.RuleSet {
		return extract.RuleSet{Skip: skip, Add: []extract.Rule{{Kind: atom.Requirement, Match: match}}}
	}
	for name, try := range map[string]struct {
		candidate extract.RuleSet
		want      Score
		worse     bool
	}{
		"the same":             {extract.RuleSet{}, Score{false, 0.5, 0.5}, false},
		"better":               {adding("^SLO", "otter"), Score{true, 1, 1}, false},
		"a miss for a find":    {adding("^SLO", "locker"), Score{false, 0.5, 0.5}, true},
		"a mistake and a find": {adding("^SLO|^Lunch"), Score{false, 0.5, 1}, true},
		"silent":               {extract.RuleSet{MinConfidence: 2}, Score{false, 1, 0}, true},
	} {
		if r := against(t, c, extract.RuleSet{}, try.candidate); r.Candidate != try.want || r.Worse != try.worse {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestACaseThatCouldNeverPassIsRefused(t *testing.T) {
	for labels, sound := range map[string]bool{
		`expect = [{quote = "must lock", kind = "requirement"}]`: true,
		`expect = [{quote = "must lock", kind = "wish"}]`:        false,
		`expect = [{quote = "must sing"}]`:                       false,
		`expects = []`:                                           false,
	} {
		_, err := Load(fstest.MapFS{"d/a.toml": {Data: []byte("text = 'Doors must lock.'\n" + labels)}}, "d", "")
		if (err == nil) != sound {
			t.Errorf("%s: %v", labels, err)
		}
	}
}
