package failure

import (
	"slices"
	"testing"

	"annals/internal/store/item"
)

func TestLikeness(t *testing.T) {
	const locked, nilPointer = "invoice ledger is locked by another writer", "runtime error: invalid memory address or nil pointer dereference"
	in := func(module, operation, class string) Signature {
		return Signature{Class: class, Module: module, Operation: operation, Excerpt: class}
	}
	recorded := func(symptom string, signatures ...Signature) item.Item {
		return item.Item{Fields: map[string]string{"symptom": symptom}, Detail: &Facts{Signatures: signatures}}
	}
	sighted := func(s Signature) item.Item { return recorded(item.Unknown, s) }
	for name, c := range map[string]struct {
		seen     Signature
		recorded item.Item
		similar  bool
	}{
		"same test, other values":        {in("books", "TestPost", "got 98, want 100"), sighted(in("books", "TestPost", "got 99, want 100")), true},
		"the test moved":                 {in("ledger", "TestPostInvoice", locked), sighted(in("books", "TestPostInvoice", locked)), true},
		"a telling message elsewhere":    {in("api", "TestVoid", locked), sighted(in("books", "TestPost", locked)), true},
		"the symptom is quoted":          {in("api", "TestVoid", "open: "+locked), recorded("ledger is locked"), true},
		"the symptom is described":       {in("api", "TestVoid", locked), recorded("a writer locks the invoice ledger"), true},
		"same test, another error":       {in("books", "TestPost", nilPointer), sighted(in("books", "TestPost", locked)), false},
		"a common error elsewhere":       {in("api", "TestVoid", nilPointer), sighted(in("books", "TestPost", nilPointer)), false},
		"a common assertion next door":   {in("books", "TestVoid", "got 1, want 2"), sighted(in("books", "TestPost", "got 1, want 2")), false},
		"two errors of one build":        {in("books", "build", "undefined: Post"), sighted(in("books", "build", "undefined: Void")), false},
		"a vague symptom":                {in("api", "TestVoid", "the test failed with an error"), recorded("the test failed"), false},
		"a record that is not a failure": {in("api", "TestVoid", locked), item.Item{Fields: map[string]string{"symptom": locked}}, false},
	} {
		if got := Likeness(c.seen, c.recorded); (got > 0) != c.similar || got > 1 {
			t.Errorf("%s: likeness is %.2f", name, got)
		}
	}
}

func TestDiscriminator(t *testing.T) {
	for name, c := range map[string]struct {
		sighting, other string
		want            []string
	}{
		"a function in the trace": {"timeout\n at flushCache (a.js:12)", "timeout\n at openSocket (a.js:40)", []string{"flushCache"}},
		"a port":                  {"a_test.go:12: dial 127.0.0.1:6379: refused", "a_test.go:9: dial 127.0.0.1:5432: refused", []string{"6379"}},
		"only a line number":      {"a_test.go:12: refused", "a_test.go:9: refused", nil},
		"only a timing":           {"FAIL: TestDial (1.25s)", "FAIL: TestDial (0.03s)", nil},
		"nothing":                 {"refused", "refused", nil},
	} {
		got := Discriminator(c.sighting, []string{c.other})
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		if Discriminates(got, c.sighting) != (c.want != nil) || Discriminates(got, c.other) {
			t.Errorf("%s: %q does not tell the two apart", name, got)
		}
	}
}
