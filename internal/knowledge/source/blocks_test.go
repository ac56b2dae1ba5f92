package source

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

func mustRead(t *testing.T, path, source string) *Document {
	t.Helper()
	d, err := read(path, []byte(source), nil)
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	if broken := invariants(d); broken != "" {
		t.Fatalf("%s: %s", path, broken)
	}
	return d
}

func fixture(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// outline describes each block on a line.
func outline(d *Document) string {
	var out strings.Builder
	for _, b := range d.Blocks {
		out.WriteString("\n" + strings.TrimSuffix(fmt.Sprint(b.Kind, b.Level), "0"))
		if detail := b.Key + b.Box; detail != "" {
			fmt.Fprintf(&out, "[%s]", detail)
		}
		if b.Kind == Comment {
			fmt.Fprint(&out, b.Under)
		}
		if b.Kind != Verbatim {
			out.WriteString(" " + b.Text)
		}
	}
	return out.String()
}

var blockCases = []struct{ path, source, want string }{
	{"a.md", "---\nstatus: \"accepted\"\ntags:\n  - one\n---\nTitle\n=====\nStatus: open\n**Date**: today\n\n- [ ] Do _this_\n  now\n  1. [x] `a*b*` &amp; snake_case_name\n\n" +
		"<!-- a\nnote -->\n> [!NOTE]\n> Keep ~~two~~ ***one***.\n\n    code\n\nA | B | C\n--|--|--\nx \\| y | | z\n## End ##\nSince\n2020. Use <name>![logo](l.png).", `
field[status] accepted
field[tags] one
heading1 Title
paragraph Status: open
paragraph Date: today
item1[ ] Do this now
item2[x] ` + "`a*b*`" + ` & snake_case_name
verbatim
quote Keep one.
verbatim
row1 A | B | C
row x | y | | z
heading2 End
paragraph Since 2020. Use <name>.`},
	{"a.mdx", "import Tabs from 'x'\n\n<Tabs\n  id=\"a\">\n    Tabs hold prose.\n</Tabs>\n\n:::warning\nIt is slow.\n:::", `
verbatim
verbatim
paragraph Tabs hold prose.
verbatim
quote It is slow.`},
	{"a.txt", "OVERVIEW\n\n2.1 Power supply\nThe pump shall stop within a second of the door being opened by\nany member of the crew, and it shall tell the Duty Officer and\nHarbour Control.\n\nLimits\n------\n1. Drain it\n2. Dry it\n  • by hand", `
heading1 OVERVIEW
heading2 2.1 Power supply
paragraph The pump shall stop within a second of the door being opened by any member of the crew, and it shall tell the Duty Officer and Harbour Control.
heading1 Limits
item1 Drain it
item1 Dry it
item2 by hand`},
	{"a.txt", "The pump shall stop when the door opens\nOperators may restart it.\nthe lamp shall be red\nthe lamp shall blink\nFR-2: The log is kept", `
paragraph The pump shall stop when the door opens
paragraph Operators may restart it.
paragraph the lamp shall be red
paragraph the lamp shall blink
paragraph FR-2: The log is kept`},
	{"a.rst", "=====\nTitle\n=====\n\n:Status: Final\n\nCall :func:`run` so::\n\n    run()\n\n.. warning:: It is\n   slow.\n\n===  ===\nA    B\n===  ===\none  two\n===  ===\n\nEnd.", `
heading1 Title
field[status] Final
paragraph Call ` + "`run`" + ` so:
verbatim
quote It is slow.
row1 A | B
row one | two
paragraph End.`},
	{"a.adoc", "= Title\n:status: accepted\n\n// aside\nNOTE: See <<x,the plan>>.\n\n* [x] Done\n\n|===\n|A |B\n\n|one\n|two\n|===", `
heading1 Title
field[status] accepted
verbatim
quote See the plan.
item1[x] Done
row1 A | B
row one | two`},
	{"a.html", "<title>T</title><script>if (a<b) x()</script><style>p{}</style><nav><ul><li>Home</ul></nav>\n<h1>Fish &amp; chips<a class=headerlink>¶</a></h1><p>One<p hidden>No<p>Two<br>more<ul><li><input type=checkbox checked> Done<li><p>Next</ul>", `
heading1 Fish & chips
paragraph One
paragraph Two more
item1[x] Done
item1 Next`},
	{"a.go", "// Copyright 2020 The Authors.\n\n//go:build unix\npackage a\n\n// Total adds up\n// the cart.\n// TODO(kit): round the sum before the tax is\n// added.\nfunc (c *Cart) Total() {\n\ts := \"// no\" + `\n// nor this`\n\t// x := f(1)\n\tf('\"') // why\n}\n\n/*\n * Loose words.\n */", `
verbatim
verbatim
comment[Cart.Total] Total adds up the cart.
comment[Cart.Total] TODO(kit): round the sum before the tax is added.
verbatim
comment[Cart.Total] why
comment[] Loose words.`},
	{"a.py", "class Cart:\n    \"\"\"Holds goods.\n\n    Never money.\n    \"\"\"\n    # FIXME: slow\n    @cached\n    def total(self):\n        s = '''\n# no\n'''\n        return '#' # sum", `
comment[Cart] Holds goods.
comment[Cart] Never money.
comment[Cart total] FIXME: slow
comment[Cart total] sum`},
	{"a.ts", "export class A {\n  /** Runs.\n   * @deprecated Use go. */\n  run(): void {\n    s.split(/\\/*/) // HACK: twice\n  }\n}", `
comment[A run] Runs.
comment[A run] @deprecated Use go.
comment[A run] HACK: twice`},
	{"a.lua", "--[[ Long\nnote ]]\nlocal function f() -- short\nend", "\ncomment[f] Long note\ncomment[f] short"},
	{"go.mod", "module ferry\ngo 1.26\nrequire a.example/x v1.0.0\nrequire (\n\tb.example/y v1.0.0\n\tc.example/z v1.0.0 // indirect\n)\nreplace (\n\td v1 => e v2\n)", `
field[name] ferry
field[runtime] go 1.26
field[dependency] a.example/x
field[dependency] b.example/y`},
	{"package.json", `{"name": "ferry", "description": "Sells \"tickets\"",` + "\n" + `"engines": {"node": ">=20"}, "dependencies": {` + "\n" + `"pg": "^8"}, "devDependencies": {"jest": "1"}}`, `
field[name] ferry
field[description] Sells "tickets"
field[runtime] node >=20
field[dependency] pg`},
	{"pyproject.toml", "[project]\nname = 'ferry'\nrequires-python = \">=3.11\"\ndependencies = [\n  \"httpx[http2]>=0.27\", # why\n]\n[tool.ruff]\nname = 'no'", `
field[name] ferry
field[runtime] python >=3.11
field[dependency] httpx`},
	{"Cargo.toml", "[package]\nname = \"ferry\"\n[dependencies]\nserde = { version = \"1\" }\nlog.workspace = true\n[dependencies.tokio]\nversion = \"1\"", `
field[name] ferry
field[dependency] serde
field[dependency] log
field[dependency] tokio`},
	{"pom.xml", "<project><parent><artifactId>no</artifactId></parent><artifactId>ferry</artifactId>\n<dependencies><dependency><artifactId>junit</artifactId><scope>test</scope></dependency>\n<dependency><artifactId>guava</artifactId></dependency></dependencies></project>", `
field[name] ferry
field[dependency] guava`},
	{"requirements.txt", "-r base.txt\nflask==3.0\n    # via -r requirements.in\njinja2==3.1\n    # via flask\nredis", "\nfield[dependency] flask\nfield[dependency] redis"},
	{"requirements.txt", "The pump shall stop at once.", "\nparagraph The pump shall stop at once."},
	{"compose.yaml", "services:\n  db:\n    image: postgres:16\n    ports: []\nvolumes:\n  data:", "\nfield[service] db\nfield[dependency] postgres"},
	{"Gemfile", "ruby '3.3'\ngem \"rails\", '~> 7'\ngroup :test do\n  gem 'rspec'\nend", "\nfield[runtime] ruby 3.3\nfield[dependency] rails"},
	{"a.txt", "It is \x1b[32mgreen\x1b[0m.\x00", "\nparagraph It is green."},
	{"-", "# Piped\n\n**In** it goes.", "\nheading1 Piped\nparagraph In it goes."},
}

func TestBlocks(t *testing.T) {
	for _, c := range blockCases {
		if got := outline(mustRead(t, c.path, c.source)); got != c.want {
			t.Errorf("%s:%s\n\nwant:%s", c.path, got, c.want)
		}
	}
}

// Pandoc made the other fixtures from design.md, and the PDF through Typst.
func TestFormatsAgree(t *testing.T) {
	words := func(name string) (out []string) {
		for _, b := range mustRead(t, name, fixture(t, name)).Blocks {
			// A PDF does not say what is a table, a quotation or code.
			if b.Kind == Row || b.Kind == Verbatim || b.Kind == Quotation {
				b.Kind = Paragraph
			}
			out = append(out, fmt.Sprint(b.Kind, b.Under, strings.NewReplacer("`", "", " | ", " ").Replace(b.Text)))
		}
		return out[:len(out)-1]
	}
	want := words("design.md")
	for ending := range strings.FieldsSeq("rst adoc html docx pdf") {
		if got := words("design." + ending); !slices.Equal(got, want) {
			t.Errorf("%s:\n%q\nwant\n%q", ending, got, want)
		}
	}
	docx := outline(mustRead(t, "-", fixture(t, "design.docx")))
	for _, want := range []string{"item2 A refusal", "row1 Risk | Severity", "quote Nobody", "verbatim"} {
		if !strings.Contains(docx, want) {
			t.Errorf("no %q in%s", want, docx)
		}
	}
}

func TestEncodingsAgree(t *testing.T) {
	clean := fixture(t, "design.md")
	want := mustRead(t, "a.md", clean)
	wide := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, source := range map[string]string{
		"BOM": "\uFEFF" + clean, "UTF-16": string(wide), "Latin-1": strings.ReplaceAll(clean, "é", "\xe9"),
		"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"),
	} {
		if d := mustRead(t, "a.md", source); d.RawHash != want.RawHash || outline(d) != outline(want) {
			t.Errorf("%s:%s", name, outline(d))
		}
	}
}

func TestWrappingChangesNoText(t *testing.T) {
	const clean = "The office sells tickets for the North Sea Ferry Company and for nobody else. It must answer a request within 200 ms, even when " +
		"the card processor is offline. Refunds go through Harbour Control, which keeps a record of each one for seven years.\n\n" +
		"- The office shall refuse a ticket that was used before, and it shall say when and where that was."
	for _, path := range []string{"a.md", "a.txt", "a.rst", "a.adoc"} {
		want := outline(mustRead(t, path, clean))
		for width := 40; width <= 100; width++ {
			var wrapped []string
			for line := range strings.SplitSeq(clean, "\n") {
				for len(line) > width {
					cut := strings.LastIndex(line[:width+1], " ")
					wrapped, line = append(wrapped, line[:cut]), line[cut+1:]
				}
				wrapped = append(wrapped, line)
			}
			if got := outline(mustRead(t, path, strings.Join(wrapped, "\n"))); got != want {
				t.Errorf("%s at %d columns:%s", path, width, got)
			}
		}
	}
}

func TestNestingIsBounded(t *testing.T) {
	d := mustRead(t, "a.md", strings.Repeat("- ", 5000)+"deep"+strings.Repeat("\n", 2000)+"End.")
	if first := d.Blocks[0]; first.Level > maxNesting || !strings.HasSuffix(first.Text, "deep") {
		t.Errorf("an item at depth %d: %.40s", first.Level, first.Text)
	}
}

func TestAnotherScriptIsNotReadAsWestern(t *testing.T) {
	_, err := Read("a.md", []byte("# \xcf\xeb\xe0\xed\n\n\xd1\xe8\xf1\xf2\xe5\xec\xe0 \xe4\xee\xeb\xe6\xed\xe0."), nil)
	if skip, ok := errors.AsType[*Skip](err); !ok || skip.Reason != "encoding" {
		t.Errorf("Windows-1251: %v", err)
	}
	if mustRead(t, "a.md", "The caf\xe9 must open.").Doubt == "" || mustRead(t, "a.md", "The café must open.").Doubt != "" {
		t.Error("only a guessed encoding is in doubt")
	}
}
