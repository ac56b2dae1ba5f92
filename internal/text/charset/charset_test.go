package charset

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
)

func encode(t *testing.T, name, text string) []byte {
	t.Helper()
	enc, err := htmlindex.Get(name)
	if err != nil {
		t.Fatal(err)
	}
	data, err := enc.NewEncoder().Bytes([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestUnicodeIsReadWithoutDoubt(t *testing.T) {
	lateAccent := strings.Repeat("plain ", 400) + "café"
	for _, text := range []string{"", "ok", "café ✓ 🙂\r\nnext\rlast\n", "# 构建失败\n", lateAccent, `<meta charset="koi8-r"> is an example — no more`} {
		for _, mark := range []string{"", "\ufeff"} {
			for _, name := range []string{"utf-8", "utf-16le", "utf-16be"} {
				got, err := Read(encode(t, name, mark+text), "")
				if got != (Decoded{Text: text}) || err != nil {
					t.Errorf("%s with mark %q: got %+q, %v; want %q", name, mark, got, err, text)
				}
			}
		}
	}
}

func TestAGuessIsReported(t *testing.T) {
	for in, want := range map[string]Decoded{
		"caf\xe9 \x93x\x94 \x80": {"café “x” €", "windows-1252"},
		"✓ cut \xe2\x9c":         {"✓ cut \ufffd", UTF8},
		"\ufeffcaf\xe9":          {"caf\ufffd", ""},
		"panic\n\x00 at line 3":  {"panic\n\x00 at line 3", ""},
	} {
		got, _ := Read([]byte(in), "")
		if got != want || strings.Contains(got.Warning("f"), "--encoding") != (want.Guess != "") {
			t.Errorf("Read(%q) = %+q with the warning %q, want %+q", in, got, got.Warning("f"), want)
		}
	}
}

func TestANamedEncodingIsUsed(t *testing.T) {
	for name, text := range map[string]string{"cp1251": "Деньги в копейках", "Shift_JIS": "返金は整数で計算する", "windows-1250": "Płatności"} {
		if got, err := Read(encode(t, name, text), name); got != (Decoded{Text: text}) || err != nil {
			t.Errorf("%s: got %+q, %v", name, got, err)
		}
	}
	if _, err := Read(nil, "klingon"); err == nil {
		t.Error("an unknown name was accepted")
	}
}

func TestXMLIsReadAsItDeclares(t *testing.T) {
	for _, c := range []struct{ declares, is, text string }{
		{"ISO-8859-1", "latin1", "erroné"}, {"windows-1251", "cp1251", "ожидалось"}, {"Shift_JIS", "sjis", "返金"},
		{"UTF-16", "utf-16le", "é"}, {"utf-16", "utf-8", "é"}, {"unheard-of", "utf-8", "é"},
	} {
		want := `<?xml version="1.0" encoding="` + c.declares + `"?><a>` + c.text + `</a>`
		data := encode(t, c.is, want)
		whole, _ := Read(data, "")
		streamed, err := io.ReadAll(NewReader(bytes.NewReader(data)))
		if whole != (Decoded{Text: want}) || string(streamed) != want || err != nil {
			t.Errorf("%+v: got %+q, and streamed %q, %v", c, whole, streamed, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"plain", "caf\xe9", "\xfe\xff\xd8\x3d", "a\x00\n\x00", "é\xff", `<?xml version="1.0" encoding="gbk"?>` + "\x81"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		if got := Decode(b); !utf8.ValidString(got) {
			t.Errorf("got %q, which is not UTF-8", got)
		}
	})
}
