package testrun

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestNoiseChangesNothing(t *testing.T) {
	const stamp = "2026-03-04T05:06:07.1234567Z "
	for name, dress := range map[string]func(line string) string{
		"colour":   func(l string) string { return "\x1b[1;31m" + l + "\x1b[0m\n" },
		"CRLF":     func(l string) string { return l + "\r\n" },
		"CR":       func(l string) string { return l + "\r" },
		"no-break": func(l string) string { return strings.ReplaceAll(l, " ", "\u00A0") + "\n" },
		"progress": func(l string) string { return "10%\r90%\r\x1b[K" + l + "\n" },
		"actions":  func(l string) string { return stamp + l + "\n" },
		"gh":       func(l string) string { return "test (linux)\tRun tests\t" + stamp + l + "\n" },
		"jenkins":  func(l string) string { return "[2026-03-04T05:06:07.123Z] " + l + "\n" },
		"compose":  func(l string) string { return "\x1b[36mweb-1  | \x1b[0m" + stamp + l + "\n" },
		"buildkit": func(l string) string { return "#12 3.456 " + l + "\n" },
		"own":      func(l string) string { return l + "\nannals: error: seen before in a_test.go:1:2: twice\n" },
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			for _, f := range fixtures(t, "*/*") {
				if strings.Contains(f.output, "\r") {
					continue
				}
				var noisy bytes.Buffer
				for line := range strings.Lines(f.output) {
					noisy.WriteString(dress(strings.TrimSuffix(line, "\n")))
				}
				p := NewParser(Options{})
				for noisy.Len() > 0 {
					_, _ = p.Write(noisy.Next(random.IntN(100)))
				}
				if got, want := render(p.Report(!f.isGreen())), render(f.parse()); got != want {
					t.Errorf("%s: got\n%s\nwant\n%s", f.name, got, want)
				}
			}
		})
	}
}

func TestSecretsReachNoPartOfAReport(t *testing.T) {
	secret := regexp.MustCompile(`(?s)hunter2|-----BEGIN KEY-----.*?-----END KEY-----`)
	redact := func(text string) string {
		return secret.ReplaceAllStringFunc(text, func(s string) string { return "[secret]" + strings.Repeat("\n", strings.Count(s, "\n")) })
	}
	outputs := []string{
		"--- FAIL: TestKey/hunter2 (0.00s)\n    a_test.go:1: want -----BEGIN KEY-----\n        private\n        -----END KEY-----\nFAIL\tshop\t0.1s\n",
		"loading\n-----BEGIN KEY-----\nprivate\n-----END KEY-----\n",
		"error: " + strings.Repeat("x", maxClass-12) + " hunter2",
	}
	words := strings.NewReplacer("cart", "hunter2", "Cart", "hunter2", "total", "hunter2", "404", "hunter2", "count", "hunter2")
	for _, f := range fixtures(t, "*/*") {
		outputs = append(outputs, words.Replace(f.output))
	}
	for _, output := range outputs {
		if got := render(Parse(output, Options{Redact: redact}, true)); contains(got, "hunt", "private") {
			t.Errorf("a secret is in\n%s", got)
		}
	}
}

func TestFilesAreFoundInTheRepository(t *testing.T) {
	root := t.TempDir()
	for _, file := range []string{"cart/cart_test.go", "web/app.js", "src/main/java/shop/Cart.java"} {
		if err := os.MkdirAll(filepath.Join(root, filepath.Dir(file)), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(root, file), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for output, want := range map[string]string{
		fixtures(t, "go/red")[0].output:                      "cart/cart_test.go",
		fixtures(t, "maven/red")[0].output:                   "src/main/java/shop/Cart.java",
		"/other/machine/web/app.js\n  1:1  error  Bad  no-x": "web/app.js",
	} {
		if got := Parse(output, Options{Root: root}, true).Failures[0].Files; !slices.Contains(got, want) {
			t.Errorf("got files %q, want %s", got, want)
		}
	}
}

func TestMemoryIsBounded(t *testing.T) {
	for name, c := range map[string]struct{ opening, repeated string }{
		"one line":    {"", "x"},
		"one block":   {"_____ test_a _____\n", "E   text\n"},
		"go log":      {"=== RUN   TestA\n", "    a_test.go:1: text\n"},
		"xml element": {"<testsuite><testcase name='a'>", "text"},
	} {
		heap := func() int64 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			return int64(stats.HeapAlloc)
		}
		chunk := bytes.Repeat([]byte(c.repeated), 1<<16/len(c.repeated))
		before, p := heap(), NewParser(Options{})
		_, _ = p.Write([]byte(c.opening))
		for range 64 {
			_, _ = p.Write(chunk)
		}
		if grown := heap() - before; grown > 1<<20 {
			t.Errorf("%s: 4 MB of output holds %d bytes", name, grown)
		}
		checkBounds(t, p.Report(true))
	}
}

func TestBoundsAreReported(t *testing.T) {
	var output strings.Builder
	for i := range maxFailures + 1 {
		fmt.Fprintf(&output, "a.go:1:1: undefined: v%d\n", i)
	}
	if r := Parse(output.String(), Options{}, true); len(r.Failures) != maxFailures || !r.Truncated {
		t.Errorf("got %d failures, truncated %t", len(r.Failures), r.Truncated)
	}
}

func TestXMLOnOneLongLine(t *testing.T) {
	var report strings.Builder
	report.WriteString(`<?xml version="1.0"?><testsuites><testsuite name="s">`)
	for i := range 1000 {
		fmt.Fprintf(&report, `<testcase classname="shop.A" name="test%d"/>`, i)
	}
	report.WriteString(`<testcase classname="shop.A" name="last"><failure message="HTTP 404"/></testcase></testsuite></testsuites>`)
	r := Parse(report.String(), Options{}, false)
	wantTriples(t, r, "shop.A | last | HTTP 404")
	if r.Passed != 1000 {
		t.Errorf("got %d passes, want 1000", r.Passed)
	}
}

func TestATooLongXMLFailureIsReadFromItsStart(t *testing.T) {
	const first = "HTTP 404\n"
	for _, shape := range []string{
		`<failure message="HTTP 404">%s</failure>`, `<error message="HTTP 404"><![CDATA[%s]]></error>`, `<failure message="%s"/>`,
	} {
		for _, filler := range []string{"\n", " \n", "&lt;é"} {
			body := fmt.Sprintf(shape, first+strings.Repeat(filler, maxXMLToken))
			r := Parse(`<testsuite name="s"><testcase classname="A" name="long">`+body+`</testcase><testcase classname="A" name="next"/></testsuite>`, Options{}, false)
			if len(r.Failures) != 1 || r.Failures[0].Operation != "long" || r.Passed != 1 {
				t.Errorf("%s of %q gave %d failures and %d passes, want one of each", shape, filler, len(r.Failures), r.Passed)
			}
		}
	}
}

func checkBounds(t *testing.T, r Report) {
	t.Helper()
	for _, f := range r.Failures {
		if f.Class == "" || len(f.Class) > maxClass || isAbsolute(f.Module) || len(f.Files) > maxFiles ||
			len(f.Excerpt) > maxExcerptBytes || strings.Count(f.Excerpt, "\n") >= maxExcerptLines {
			t.Errorf("out of bounds: %+v", f)
		}
	}
	if !utf8.ValidString(render(r)) {
		t.Errorf("invalid UTF-8 in %q", render(r))
	}
}

func FuzzParse(f *testing.F) {
	for _, fixture := range fixtures(f, "*/*") {
		f.Add(fixture.output[:min(len(fixture.output), 1500)], uint16(700))
	}
	f.Add("error: bad \xff\x1b[\r\x1b]8;;", uint16(13))
	f.Fuzz(func(t *testing.T, output string, cut uint16) {
		whole := Parse(output, Options{}, true)
		checkBounds(t, whole)
		p, at := NewParser(Options{}), min(int(cut), len(output))
		_, _ = p.Write([]byte(output[:at]))
		_, _ = p.Write([]byte(output[at:]))
		if got, want := render(p.Report(true)), render(whole); got != want {
			t.Errorf("in two writes got\n%s\nwant\n%s", got, want)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	const noise = "2026-03-04T05:06:07.1234567Z INFO request served in 12ms: GET /api/orders (200) cache=warm\n" +
		"Downloading shop-assets-1.2.3.tar.gz from the mirror, 45 of 120 parts done\n" +
		"    copying build/lib/shop/cart.py -> build/bdist/wheel/shop\n"
	for _, f := range append(slices.Concat(fixtures(b, "go/red"), fixtures(b, "pytest/red")), fixture{"noise", strings.Repeat(noise, 5000)}) {
		b.Run(f.name, func(b *testing.B) {
			b.SetBytes(int64(len(f.output)))
			for b.Loop() {
				f.parse()
			}
		})
	}
}
