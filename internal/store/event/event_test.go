package event

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

var head = Head{Op: "record.added", Item: "0123456789abcdef", Time: time.Unix(1e9, 0).UTC(), Actor: Actor{Kind: Person, Name: "Dev"}}

func sample(tb testing.TB) Event {
	tb.Helper()
	e, err := Seal(head, []byte(`{"title":"text"}`))
	if err != nil {
		tb.Fatal(err)
	}
	return e
}

func TestHandEditsShow(t *testing.T) {
	line := string(sample(t).Line)
	for edit, want := range map[[2]string]string{
		{"Dev", "Eve"}: "hash of its head", {`"v":`, `"v": `}: "hash of its head",
		{"text", "test"}: "body does not match", {`{"title":"text"}`, "null"}: "body does not match",
		{line, "{}"}: "not a whole event", {line, line + line}: "not a whole event",
	} {
		if _, err := Parse([]byte(strings.Replace(line, edit[0], edit[1], 1))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v, want %q", edit, err, want)
		}
	}
	for n := range len(line) {
		if _, err := Parse([]byte(line[:n])); err == nil {
			t.Fatalf("its first %d bytes pass for an event", n)
		}
	}
}

func TestSealRefusesWhatCouldNotBeReadBack(t *testing.T) {
	for _, body := range []string{"", "{", " {}", "{\n}"} {
		if _, err := Seal(head, []byte(body)); err == nil {
			t.Errorf("sealed the body %q", body)
		}
	}
	if _, err := Seal(Head{Op: head.Op, Item: "short"}, []byte("{}")); err == nil {
		t.Error("sealed a head without an item")
	}
}

func TestUnknownHeadFieldsOutliveAPurge(t *testing.T) {
	raw := []byte(`{"v":1,"op":"a.b","item":"0123456789abcdef","signature":"s","body":"` + sum([]byte("1")) + `"}`)
	e, err := Parse(envelope{ID(sum(raw)), raw, []byte("1")}.line())
	if err != nil || !e.Newer || !bytes.Contains(e.WithoutBody().Line, raw) {
		t.Errorf("%+v, error %v", e, err)
	}
}

// Every clone and version must derive the same ids: printf 'a\0b' | sha256sum.
func TestDigestIsFrozen(t *testing.T) {
	if got := Digest("a", "b"); got != "59b271ae1bbcb1d3" {
		t.Error(got)
	}
}

func FuzzRoundTrip(f *testing.F) {
	for _, seed := range []string{"", "two\r\nlines", "<a & b>", "\u2028 漢字 \x00", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		body, _ := Marshal(text)
		named := head
		named.Branch = text
		e, err := Seal(named, body)
		if err != nil || bytes.ContainsAny(e.Line, "\r\n") {
			t.Fatalf("line %q, error %v", e.Line, err)
		}
		var back string
		if _, err := Decode(e.Body, &back); err != nil || utf8.ValidString(text) && (back != text || e.Branch != text) {
			t.Fatalf("read back %q and %q, error %v", back, e.Branch, err)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(sample(f).Line)
	f.Add(sample(f).WithoutBody().Line)
	f.Add([]byte(`{"id":"","head":null}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		e, err := Parse(line)
		if err != nil {
			return
		}
		if purged, err := Parse(e.WithoutBody().Line); err != nil || purged.ID != e.ID || purged.Body != nil || !reflect.DeepEqual(purged.Head, e.Head) {
			t.Fatalf("without its body: %+v, error %v", purged, err)
		}
	})
}

func FuzzOpeningALineEqualsDecodingIt(f *testing.F) {
	line := sample(f).Line
	if _, ok := open(line); !ok {
		f.Fatalf("%s is decoded the slow way", line)
	}
	f.Add(line)
	for _, rest := range []string{`{}}`, `{},"more":{}}`, ` {}}`, `{} }`, `null}`, `{"a":"b"},"body":{}}`, `}`, ``} {
		f.Add([]byte(`{"id":"ab","head":{"key":"k"},"body":` + rest))
	}
	f.Add([]byte(`{"id":"\u0061","head":{"actor":{"kind":"k"},"body":"h"},"body":{}}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		quick, ok := open(line)
		var slow envelope
		if err := json.Unmarshal(line, &slow); ok && (err != nil || !reflect.DeepEqual(quick, slow)) {
			t.Fatalf("opened as %q, but decoded as %q with error %v", quick, slow, err)
		}
	})
}
