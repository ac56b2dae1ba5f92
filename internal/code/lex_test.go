package code

import (
	"strings"
	"testing"
)

// commentsAndStrings lists those of a source, parted by bars. A comment is given without its marks.
func commentsAndStrings(file, source string) string {
	var found []string
	for lexeme := range SyntaxOf(file).Lex(source) {
		switch lexeme.Kind {
		case Comment, Docstring:
			found = append(found, "note:"+source[lexeme.TextFrom:lexeme.TextTo])
		case String:
			found = append(found, source[lexeme.From:lexeme.To])
		}
	}
	return strings.Join(found, "|")
}

func TestLexTellsCommentsFromStrings(t *testing.T) {
	for _, c := range []struct{ file, source, want string }{
		{"a.go", "x := `a\\` + \"// b\" + '\"' /// c", "`a\\`|\"// b\"|'\"'|note: c"},
		{"a.go", "/* never closed", "note: never closed"},
		{"a.rs", `fn f<'a>(x: &'a str) { r#"a"b"#; 'é' } // c`, `r#"a"b"#|'é'|note: c`},
		{"a.cpp", `R"x(a)" // b)x"; 1'000'000;`, `R"x(a)" // b)x"`},
		{"a.cs", `@"a\" // b`, `@"a\"|note: b`},
		{"a.ts", "f(/[/]\"/, `a${`b`}c`) / 2 // d", "/[/]\"/|`a${`b`}c`|note: d"},
		{"a.tsx", "<p>don't \"x\"</p>\n// a", `"x"|note: a`},
		{"a.py", "def f():\n  '''doc'''\n  x = '''text'''#a", "note:doc|'''text'''|note:a"},
		{"a.rb", "=begin\na\n=end\nx # b", "note:\na|note: b"},
		{"run.sh", "echo $# ${#x} # a", "note: a"},
		{"a.lua", "--[[a]] x -- b", "note:a|note: b"},
		{"a.lisp", "(f 'a 'b) ;; c", "note: c"},
	} {
		if got := commentsAndStrings(c.file, c.source); got != c.want {
			t.Errorf("%s %q: got %q, want %q", c.file, c.source, got, c.want)
		}
	}
}

func FuzzLex(f *testing.F) {
	f.Add("x = '''a\\")
	f.Add("/* a */ `b${`c`}` r#\"d\"# R\"(e)\" @\"f\" =begin")
	f.Fuzz(func(t *testing.T, source string) {
		for extension := range strings.FieldsSeq(".go .cpp .rs .kt .cs .ts .py .rb .sh .lua .lisp .css") {
			end := 0
			for l := range SyntaxOf("a" + extension).Lex(source) {
				if l.From < end || l.To <= l.From || l.To > len(source) || l.TextTo < l.TextFrom || l.TextTo > l.To {
					t.Fatalf("%s: %+v follows offset %d", extension, l, end)
				}
				end = l.To
			}
		}
	})
}
