package workspace

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"annals/internal/problem"
)

// FuzzConfig checks that a config is read the same when Windows has saved it, or is refused with a way out.
func FuzzConfig(f *testing.F) {
	f.Add(string(NewConfig([]string{`go test -run "A|B" ./...`})))
	f.Add("schema = 'annals-project/v1'\n[paths]\ngenerated = '../out'\n[pins]\n[lessons]\n[gate]\ntimeout = '1h'\n")
	f.Add("schema = 'annals-project/v1'\nbrief = {budget = '9'}\n[[later]]\nkey = 1979-05-27\n")
	f.Fuzz(func(t *testing.T, content string) {
		c, err := ParseConfig([]byte(content))
		if err != nil {
			if p := problem.From(err); p.Code != "bad_config" || p.Hint == "" {
				t.Errorf("refused as %+v", p)
			}
			return
		}
		if !utf8.ValidString(content) || strings.ContainsAny(content, "\x00\r\ufeff") || strings.Contains(content, `"""`) || strings.Contains(content, "'''") {
			return
		}
		saved, err := ParseConfig([]byte("\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")))
		if err != nil || !reflect.DeepEqual(saved, c) {
			t.Errorf("with a mark and CRLF it is %+v, and not %+v: %v", saved, c, err)
		}
	})
}

func TestAConfigsFaultIsNamed(t *testing.T) {
	const schema = "schema = 'annals-project/v1'\n"
	for content, want := range map[string]string{
		"":                                   "it has no schema",
		schema + "[brief]\nbudget = '900'":   "line 3: brief.budget must be a whole number",
		schema + "[gate]\nverify = 'make'":   "line 3: gate.verify must be a list",
		schema + "[gate]\nstop = “block”":    "line 3: U+201C '“' may not stand here",
		schema + "[gate]\nstop =\u00a0'off'": "line 3: U+00A0 may not stand here",
	} {
		if _, err := ParseConfig([]byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", content, err, want)
		}
	}
}
