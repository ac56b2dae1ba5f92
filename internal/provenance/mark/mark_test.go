package mark

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// Marks are stored in ledgers, so these values may never change.
func TestMarksAreAsStored(t *testing.T) {
	for line, want := range map[string]Mark{
		"":           0,
		"}":          0x200000000007d,
		"return nil": 0x13f0646d675375,
		"x = '退款'":   0x157908335ba8e6,
	} {
		if got := Of(line); got != want {
			t.Errorf("Of(%q) = %#x, want %#x", line, uint64(got), uint64(want))
		}
	}
	const text = "AAIAAAAAAH0AAAAAAAAAAA"
	var read Marks
	written, _ := Lines("}\n\n").MarshalText()
	if err := read.UnmarshalText([]byte(text)); err != nil || string(written) != text || !slices.Equal(read, Marks{Of("}"), Blank}) {
		t.Errorf("written as %s, and read as %x: %v", written, read, err)
	}
	if read.UnmarshalText([]byte("AAAA")) == nil {
		t.Error("three bytes were read as marks")
	}
}

func TestAMarkIgnoresOnlyWhatFormattersChange(t *testing.T) {
	const line = `call(a, "b")`
	for other, same := range map[string]bool{
		"\t call( a,'b', );\r\n": true, "\uFEFF" + line: true,
		`call(a, "B")`: false, `call("b", a)`: false, `call(a, b)`: false,
	} {
		if (Of(other) == Of(line)) != same {
			t.Errorf("%q has the same mark: %v", other, !same)
		}
	}
	for line, slight := range map[string]bool{"": true, "\t});": true, "// --": true, "x": false, "0": false, "款": false} {
		if Of(line).Trivial() != slight {
			t.Errorf("%q is slight: %v", line, !slight)
		}
	}
}

func TestJoinGivesTheMarkOfTheWholeLine(t *testing.T) {
	const line = `result = combine({}, 'first', second);`
	for cut := range len(line) + 1 {
		if Of(line[:cut]).Join(Of(line[cut:])) != Of(line) {
			t.Errorf("%q and %q do not join", line[:cut], line[cut:])
		}
	}
}

func words(s string) Marks { return Lines(strings.ReplaceAll(s, " ", "\n")) }

func TestDiffMakesOneVersionOfTheOther(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), words("} } }  a b c d e f g h i j k l m n")
	some := func() (ms Marks) {
		for range random.IntN(30) {
			ms = append(ms, alphabet[random.IntN(len(alphabet))])
		}
		return ms
	}
	for range 2000 {
		shared := some()
		a, b := slices.Concat(some(), shared), slices.Concat(shared, some())
		changes, made := Diff(a, b), slices.Clone(a)
		for _, c := range slices.Backward(changes) {
			made = slices.Replace(made, c.Old.Start, c.Old.End, b.In(c.New)...)
		}
		if !slices.Equal(made, b) || len(Diff(b, b)) > 0 {
			t.Fatalf("%v do not make %x of %x", changes, b, a)
		}
		for line := range b {
			if i, kept := Back(changes, line); kept && a[i] != b[line] || !kept && !changes[i].New.Has(line) {
				t.Fatalf("Back(%v, %d) = %d, %v", changes, line, i, kept)
			}
		}
	}
}

func TestDiffKeepsAFunctionsEndWithIt(t *testing.T) {
	got := Diff(words("f return } g h return }"), words("g h return } f return }"))
	if want := []Change{{Span{0, 3}, Span{0, 0}}, {Span{7, 7}, Span{4, 7}}}; !slices.Equal(got, want) {
		t.Errorf("the changes are %v, want %v", got, want)
	}
}

func TestReadPatch(t *testing.T) {
	got := ReadPatch("--- a/f\n+++ b/f\n@@ -1,3 +1,4 @@\n a\n-b\n+c\n+d\n e\n\\ No newline at end of file\n--- a/g\n+++ b/g\n@@ -0,0 +1,9 @@\n+f")
	want := Patch{Hunks: []Excerpt{{words("a c d e"), []Span{{1, 3}}}, {words("f"), []Span{{0, 1}}}}, Removed: words("b")}
	if !reflect.DeepEqual(got, want) || !slices.Equal(got.Added(), words("c d f")) {
		t.Errorf("read %v, want %v", got, want)
	}
	if got := ReadPatch("+ not\n- a diff\n"); got.Hunks != nil || got.Removed != nil {
		t.Errorf("read %v in what is no diff", got)
	}
}
