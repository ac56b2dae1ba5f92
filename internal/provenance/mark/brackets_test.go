package mark

import "testing"

func TestBareDropsOnlyWhatAFormatterMay(t *testing.T) {
	for _, tc := range []struct {
		a, b string
		same bool
	}{
		{"items.map(x => x.id)", "items.map((x) => x.id)", true},
		{"total = net + tax", "total = (\n    net\n    + tax\n)", true},
		{"if ready and paid:", "if (\n    ready\n    and paid\n):", true},
		{"return (total)", "return total", true},
		{"from shop import cart, till", "from shop import (\n    cart,\n    till,\n)", true},
		{"if (done) return total", "if (done) {\n  return total;\n}", true},
		{"a && b || c", "(a && b) || c", true},
		{"x = a * b % c", "x = (a * b) % c", true},
		{"x = a + b * c", "x = (a + b) * c", false},
		{"x = a - b - c", "x = a - (b - c)", false},
		{"if a or b and c:", "if (a or b) and c:", false},
		{"ok = !a && b", "ok = !(a && b)", false},
		{"x = a + b.real", "x = (a + b).real", false},
		{"x = total", "x = total()", false},
		{"x = total", "x = [total]", false},
		{`say("a")`, `say("(a)")`, false},
	} {
		if same := Bare(tc.a).Joined() == Bare(tc.b).Joined(); same != tc.same {
			t.Errorf("%q and %q: same is %v", tc.a, tc.b, same)
		}
	}
}

// FuzzBare checks that every line keeps its place.
func FuzzBare(f *testing.F) {
	f.Add("(\n'\\\n)}\n{(")
	f.Fuzz(func(t *testing.T, content string) {
		if len(Bare(content)) != len(Lines(content)) {
			t.Error("the number of lines differs")
		}
	})
}
