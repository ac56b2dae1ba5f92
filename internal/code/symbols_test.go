package code_test

import (
	"strings"
	"testing"

	"annals/internal/code"
)

func TestSymbols(t *testing.T) {
	for _, c := range []struct{ file, source, want string }{
		{"a.go", "package a\n// func ghost()\ntype Cart int\nfunc (c Cart) Total() { other() }\n", "Cart Total"},
		{"a_test.go", "package a\nfunc TestTotal(t *testing.T) { t.Fail() }\n", "TestTotal"},
		{"a.py", "class Cart:\n    def total(self):\n        return other()\n", "Cart total"},
		{"a.ts", "export function addItem() { other() }\n", "addItem"},
		{"a.md", "func Total() {}\n", ""},
	} {
		if got := strings.Join(code.Symbols(c.file, []byte(c.source)), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.file, got, c.want)
		}
	}
}

func TestMentions(t *testing.T) {
	for prose, want := range map[string]string{
		"splitShares calls round_down, `floor` and ceil() on Cart.total": "Cart ceil floor round_down splitShares total",
		"the total is wrong. so is 3RD (again)":                          "",
	} {
		if got := strings.Join(code.Mentions(prose), " "); got != want {
			t.Errorf("%q: got %q, want %q", prose, got, want)
		}
	}
}

func TestSplitSymbol(t *testing.T) {
	for symbol, want := range map[string]string{"(*Cart).Total()": "Cart Total", "shop::cart::total": "cart total", "total(a, b)": " total", "()": " "} {
		if qualifier, name := code.SplitSymbol(symbol); qualifier+" "+name != want {
			t.Errorf("%q: got %q and %q", symbol, qualifier, name)
		}
	}
}
