package failure

import (
	"maps"
	"strings"
	"sync"

	"annals/internal/store/item"
	"annals/internal/testrun"
	"annals/internal/text"
)

// commonplace holds the terms of errors that any code can raise. Two failures
// that share only these have nothing to teach each other.
var commonplace = sync.OnceValue(func() text.Set {
	return text.SetOf(`error exception failure failed fatal panic runtime warning unexpected invalid illegal
		assert assertion AssertionError AssertionFailedError ComparisonFailure comparison junit framework org opentest4j java lang
		expect expected actual received got want equal equality equals toBe toEqual deep deeply strict strictly object left right
		true false null nil none NoneType undefined NaN not no cannot test value values type argument attribute key name
		TypeError ValueError KeyError IndexError AttributeError NameError ReferenceError RuntimeError SyntaxError
		NullPointerException IllegalArgumentException IllegalStateException ArrayIndexOutOfBoundsException RuntimeException
		pointer dereference memory address index array out range bounds length read reading property properties function defined
		called unwrap option result exit status code line file n id tmp path`)
})

// telling returns the terms of s that are neither commonplace nor numbers.
func telling(s string) text.Set {
	set := text.SetOf(s)
	maps.DeleteFunc(set, func(term string, _ bool) bool { return commonplace()[term] || strings.Trim(term, "0123456789.") == "" })
	return set
}

// Clues returns the terms to search by for records that may resemble s.
func Clues(s Signature) map[string]float64 {
	clues := map[string]float64{}
	for term := range telling(s.Class + " " + s.Operation) {
		clues[term] = 1
	}
	return clues
}

// Likeness says how much a failure that was just seen resembles a recorded one,
// from 0 to 1. It is 0 unless the two are close enough to be worth a reader's
// time, since a wrong fix is worse than none.
func Likeness(seen Signature, recorded item.Item) float64 {
	if FactsOf(recorded) == nil {
		return 0
	}
	best := symptomLikeness(seen, recorded.Fields[symptomField])
	for _, s := range FactsOf(recorded).Signatures {
		best = max(best, signatureLikeness(seen, s))
	}
	return best
}

func signatureLikeness(seen, recorded Signature) float64 {
	const (
		sameKindOfError = 0.4
		sameMessage     = 0.8
	)
	whole := text.SetOf(seen.Class).Likeness(text.SetOf(recorded.Class))
	a, b := telling(seen.Class), telling(recorded.Class)
	sameModule := seen.Module != "" && seen.Module == recorded.Module
	sameTest := isTest(seen.Operation) && seen.Operation == recorded.Operation
	switch {
	case sameTest && sameModule && (whole >= sameKindOfError || recorded.Excerpt == ""):
		return 0.7 + 0.3*whole
	case sameTest && seen.Class == recorded.Class && len(a)+len(telling(seen.Operation)) >= 2: // the test moved
		return 0.7
	case a.Likeness(b) >= sameMessage && (a.Shared(b) >= 3 || sameModule && a.Shared(b) >= 2):
		return 0.7 * whole
	}
	return 0
}

func isTest(operation string) bool {
	return operation != "" && operation != string(testrun.KindBuild) && operation != string(testrun.KindLint)
}

// symptomLikeness finds a symptom that someone quoted or closely described in the output.
func symptomLikeness(seen Signature, symptom string) float64 {
	const (
		shortestQuote = 12 // bytes
		mostOfIt      = 0.8
	)
	words := telling(symptom)
	if symptom == item.Unknown || len(words) == 0 {
		return 0
	}
	output := seen.Class + "\n" + seen.Operation + "\n" + seen.Excerpt
	if len(symptom) >= shortestQuote && len(words) >= 2 && strings.Contains(output, testrun.Normalize(symptom)) {
		return 0.7
	}
	shared := words.Shared(text.SetOf(output))
	if share := float64(shared) / float64(len(words)); shared >= 3 && share >= mostOfIt {
		return 0.6 * share
	}
	return 0
}
