package loose_test

import (
	"encoding/json"
	"reflect"
	"testing"
	"unicode/utf8"

	"annals/internal/agent/tools/loose"
)

func TestWhatDoesNotFitReadsAsZero(t *testing.T) {
	o := loose.Of([]byte(` {"a": null, "b": "x\"\\", "n": "12", "list": ["p", 3, {"text": "q"}], "yes": true} `)).Object()
	if o.Text("a", "b") != `x"\` || o.Int("n") != 12 || o.Get("list").Prose() != "p\nq" || !o.Bool("yes") {
		t.Errorf("misread %s", o)
	}
	if o.Has("a") || o.Int("b") != 0 || o.Text("list") != "" || o.Object("none").Object("deeper").Bool("yes") {
		t.Errorf("read too much into %s", o)
	}
	for _, broken := range []string{``, `[]`, `{"a":1`, `{"a":"b}`, `{"a"}`, `{"a":{}`, `{"a":1}x`} {
		if loose.Of([]byte(broken)).Object() != nil {
			t.Errorf("%s is read as an object", broken)
		}
	}
}

// FuzzAgreesWithJSON checks that valid objects split into the members that encoding/json finds.
func FuzzAgreesWithJSON(f *testing.F) {
	f.Add([]byte(`{"a":[1,{"b":"]\\"}], "c\n" : -1.5e3 ,"d":{}}`))
	f.Add([]byte(`{"a":"\ud83d\ude00 \ud83d\u00e9 \b\f\r\t\/", "b":"\u12"}`))
	f.Add([]byte(`{"a":"\`))
	f.Fuzz(func(t *testing.T, data []byte) {
		got := map[string]json.RawMessage{}
		for key, value := range loose.Of(data).Object().All() {
			got[key] = json.RawMessage(value)
			var want string
			if text := value.Text(); json.Unmarshal(value, &want) == nil && utf8.Valid(value) && text != want {
				t.Errorf("%s is read as %q", value, text)
			}
		}
		var want map[string]json.RawMessage
		if json.Unmarshal(data, &want) == nil && want != nil && utf8.Valid(data) && !reflect.DeepEqual(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}
