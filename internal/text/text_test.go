package text_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"annals/internal/text"
)

func TestQueriesFindTexts(t *testing.T) {
	for _, tc := range []struct {
		query, text string
		found       bool
	}{
		{"refunds", "the refund was lost", true},
		{"Why is the cache timing out?", "caches time out", true},
		{"header", "parseHTTPHeader panics", true},
		{"http", "parseHTTPHeader panics", true},
		{"parse_header", "ParseHeader", true},
		{"cafe", "Café Müller", true},
		{"ＡＰＩ", "api", true},
		{"退款", "部分退款失败", true},
		{"款", "部分退款失败", true},
		{"キャッシュ", "古いキャッシュが残る", true},
		{"환불", "부분환불이 실패", true},
		{`a"b OR (c* NEAR`, `a"b`, true},
		{"1.2.3", "upgrade to 1.2.3.", true},
		{"1.2.3", "upgrade to 1.2.4", false},
		{"退款", "退出付款", false},
		{"the of and", "the end of it and more", false},
		{"refund", "refuse", false},
		{"", "anything", false},
	} {
		terms := text.SetOf(tc.text)
		found := slices.ContainsFunc(slices.Collect(maps.Keys(text.Query(tc.query))), func(term string) bool { return terms[term] })
		if found != tc.found {
			t.Errorf("query %q in %q: found is %v", tc.query, tc.text, found)
		}
	}
}

func TestQueryFavoursItsFirstLine(t *testing.T) {
	if q := text.Query("deadlock\nworker"); q["deadlock"] <= q["worker"] {
		t.Errorf("weights are %v", q)
	}
}

func TestSafe(t *testing.T) {
	if got, want := text.Safe("a\x1b[2Jb\u009bc\u202ed\r\n\te 退"), "a\uFFFD[2Jb\uFFFDc\uFFFDd\n\te 退"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLine(t *testing.T) {
	for given, want := range map[string]string{
		" one\n two ":            "one two",
		"one two three and more": "one two…",
		"退款退款退款":                 "退款退款…",
	} {
		if got := text.Line(given, 12); got != want {
			t.Errorf("Line(%q) = %q, want %q", given, got, want)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{"", "parseHTTP_Header__", "退a款\u0301", "\xff\xfe1.2.", "_", "ǅ İ ﬁ ㍿"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		for term := range text.Terms(s) {
			if term == "" || strings.ContainsAny(term, " \x01") {
				t.Errorf("%q gives the term %q, which the index cannot store", s, term)
			}
		}
		if line := text.Line(s, 20); !utf8.ValidString(line) || strings.ContainsAny(line, "\n\x1b") {
			t.Errorf("Line(%q) = %q", s, line)
		}
		if text.Tokens(s)*4 < len(s) {
			t.Errorf("%q is put at fewer tokens than a quarter of its bytes", s)
		}
	})
}
