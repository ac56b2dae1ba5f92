package redact

import (
	"math/rand/v2"
	"regexp/syntax"
	"strings"
	"testing"
	"unicode"
)

// TestEveryRuleFires makes text from each rule's own pattern, which shows that
// it compiles and that the keywords, windows and checks in front let it run.
func TestEveryRuleFires(t *testing.T) {
	alwaysAllowed.pattern.get()
	for i := range rules {
		r := &rules[i]
		for j := range r.allow {
			r.allow[j].pattern.get()
		}
		re, err := syntax.Parse(r.pattern.source, syntax.Perl)
		if err != nil {
			t.Fatal(err)
		}
		random, fired := rand.New(rand.NewPCG(1, 2)), false
		for try := 0; try < 200 && !fired; try++ {
			s := sample(random, re)
			switch r.scope {
			case inLine:
				s += " " + r.keywords[0]
			case inAssignment:
				s = strings.Replace(s, "=", "_key=", try%2)
			}
			for _, found := range detect(nil, s) {
				fired = fired || found.rule == r.id
			}
		}
		if !fired {
			t.Errorf("%s never fires", r.id)
		}
	}
}

// sample returns random text that is likely to match re.
func sample(random *rand.Rand, re *syntax.Regexp) (s string) {
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpAnyCharNotNL:
		return fakeFrom(random, base62+strings.Repeat(".", len(base62)), 1)
	case syntax.OpCharClass:
		var set []byte
		for i := 0; i < len(re.Rune); i += 2 {
			for c := max(re.Rune[i], ' '); c <= min(re.Rune[i+1], unicode.MaxASCII-1); c++ {
				set = append(set, byte(c))
			}
		}
		if set != nil {
			return fakeFrom(random, string(set), 1)
		}
	case syntax.OpAlternate:
		return sample(random, re.Sub[random.IntN(len(re.Sub))])
	case syntax.OpCapture, syntax.OpConcat, syntax.OpPlus:
		for _, sub := range re.Sub {
			s += sample(random, sub)
		}
	case syntax.OpRepeat:
		n := re.Min
		if n > 1 && (re.Max < 0 || re.Max > n+8) {
			n += 8
		}
		for range n {
			s += sample(random, re.Sub[0])
		}
	}
	return s
}
