package pdf

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"strings"
	"testing"
)

// onePage returns a file whose page has some content, which is also that of the form /X.
func onePage(filter, content, more string) []byte {
	return fmt.Appendf(nil, `%%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Kids[3 0 R 2 0 R]/Resources<</Font<</F 5 0 R>>/XObject<</X 4 0 R>>>>>> endobj
3 0 obj <</Contents 4 0 R>> endobj
4 0 obj <</Subtype/Form%s/Length %d>> stream
%s
endstream endobj
5 0 obj <</Encoding<</Differences[1/fi]>>>> endobj
%s
%%%%EOF`, filter, len(content), content, more)
}

const sample = `BT /F 18 Tf 50 700 Td (Pumps) Tj /F 10 Tf 12 TL 0 -30 Td [(The)-300(\001lter \(n)20(ew\) is re-)] TJ (placed daily.) '
0 -30 Td <43616 6e9> Tj /F 1 Tf (tiny) ' /F 10 Tf 0 -500 Td (7) Tj ET`

func TestText(t *testing.T) {
	const want = "# Pumps\n\nThe filter (new) is replaced daily.\n\nCafé"
	if got, err := Text(onePage("", sample, ""), 1000); got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRefusals(t *testing.T) {
	var bomb bytes.Buffer
	z := zlib.NewWriter(&bomb)
	if _, err := z.Write(make([]byte, maxStream+1)); err != nil || z.Close() != nil {
		t.Fatal("compress:", err)
	}
	for name, c := range map[string]struct {
		data []byte
		want error
	}{
		"cut short":              {onePage("", sample, "")[:300], ErrBroken},
		"no pages":               {[]byte("%PDF-1.4\n%%EOF"), ErrBroken},
		"encrypted":              {onePage("", sample, "trailer <</Encrypt 9 0 R>>"), ErrEncrypted},
		"a scan":                 {onePage("", "/Image Do", ""), ErrNoText},
		"deep nesting":           {onePage("", strings.Repeat("[", 100_000), ""), ErrNoText},
		"a bomb":                 {onePage("/Filter/FlateDecode", bomb.String(), ""), ErrTooLarge},
		"too much text":          {onePage("", strings.Repeat(sample+" ", 100), ""), ErrTooLarge},
		"a form that is its own": {onePage("", strings.Repeat("/X Do ", 50)+strings.Repeat(" ", 1<<20), ""), ErrTooLarge},
	} {
		if _, err := Text(c.data, 1000); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add(onePage("", sample, ""))
	f.Add(onePage("", sample, "5 0 obj <</DescendantFonts[<</W[1[500]2 9 600]>>]/ToUnicode 6 0 R>> 6 0 obj <<>> stream\n<0000><7fff><0041> endbfrange endstream"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, err := Text(data, 1000); len(text) > 20_000 || err != nil && text != "" {
			t.Errorf("got %d bytes and %v", len(text), err)
		}
	})
}
