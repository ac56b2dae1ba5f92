package wire

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
)

// roundTrip checks that a second rewiring changes nothing, and that it can be undone. It reports whether f accepted the content.
func roundTrip(t *testing.T, f format, content []byte) bool {
	t.Helper()
	wired, _, err := rewire(f, content)
	if err != nil {
		return false
	}
	if _, differs, err := rewire(f, wired); differs || err != nil {
		t.Fatalf("%q: a second time, differs = %v, err = %v", content, differs, err)
	}
	if rest, _, err := f.strip(wired); err != nil || rest == nil || !bytes.Equal(rest, content) {
		t.Fatalf("%q came back as %q, %v", content, rest, err)
	}
	return true
}

func jsonFormats() []format {
	return []format{gemini().settings[0].format, cursor().settings[0].format, openCode().settings[1].format}
}

// scribbler writes valid settings in every layout, however odd.
type scribbler struct{ *rand.Rand }

func (s scribbler) pick(choices ...string) string { return choices[s.IntN(len(choices))] }

func (s scribbler) gap() string {
	return s.pick("", "", " ", "\n", "\n  ", " \n\t", "\r\n", "\n\n", " // c\n", "// c \r\n ", "/* c */", "\n/* c\n */ ")
}

// some writes brackets around some of the items.
func (s scribbler) some(brackets string, items ...string) string {
	var chosen []string
	for _, i := range s.Perm(len(items))[:s.IntN(len(items)+1)] {
		chosen = append(chosen, s.gap()+items[i]+s.gap())
	}
	if len(chosen) == 0 || s.IntN(4) == 0 {
		chosen = append(chosen, s.gap())
	}
	return brackets[:1] + strings.Join(chosen, ",") + brackets[1:]
}

func (s scribbler) settings() string {
	list := func() string { return s.some("[]", `{"command":"x"}`, `{"hooks":[]}`, "null") }
	servers := func() string { return s.some("{}", `"other":{}`) }
	return s.gap() + s.some("{}", `"version":1`, `"$schema":"x"`, `"mcpServers":`+servers(), `"mcp":`+servers(),
		`"hooks":`+s.gap()+s.some("{}", `"stop":`+list(), `"SessionStart":`+list(), `"Other":`+list())) + s.gap()
}

func TestAnyLayoutComesBack(t *testing.T) {
	s := scribbler{rand.New(rand.NewPCG(1, 2))}
	for range 300 {
		content := s.settings()
		for _, f := range jsonFormats() {
			if !roundTrip(t, f, []byte(content)) {
				t.Fatalf("%q was refused", content)
			}
		}
	}
}

func FuzzRoundTrip(f *testing.F) {
	for _, seed := range []string{"", "{}", `{"hooks":{"stop":[1,]},"hooks":{ }}`, "{\"mcp\":{} // c\r\n}", "a = 1", "[mcp_servers.x]\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if strings.Contains(content, serverName) || strings.Count(content, "\r") != strings.Count(content, "\r\n") {
			t.Skip("entries of ours are not given back, and a lone carriage return may be taken for part of a line end")
		}
		for _, format := range append(jsonFormats(), tomlFile{}) {
			roundTrip(t, format, append([]byte{}, content...))
		}
	})
}
