package charset

import (
	"encoding/binary"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

func encodeUTF16(text string, order binary.AppendByteOrder) []byte {
	var b []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		b = order.AppendUint16(b, unit)
	}
	return b
}

func TestDecodeReadsEveryUnicodeForm(t *testing.T) {
	for _, text := range []string{"", "ok", "café ✓ 🙂\r\nnext\rlast\n", "ошибка сборки", "构建失败，测试未通过\n第二行数据错误\n"} {
		for _, mark := range []string{"", "\ufeff"} {
			for form, b := range map[string][]byte{
				"UTF-8":    []byte(mark + text),
				"UTF-16LE": encodeUTF16(mark+text, binary.LittleEndian),
				"UTF-16BE": encodeUTF16(mark+text, binary.BigEndian),
			} {
				if got := Decode(b); got != text {
					t.Errorf("%s with mark %q: got %q, want %q", form, mark, got, text)
				}
			}
		}
	}
}

func TestDecodeReadsOddBytes(t *testing.T) {
	for name, c := range map[string]struct{ in, want string }{
		"Windows-1252":        {"caf\xe9 \x93x\x94 \x80", "café “x” €"},
		"broken UTF-8":        {"✓ café \xff\xfd ok", "✓ café \ufffd ok"},
		"marked broken UTF-8": {"\ufeffcaf\xe9", "caf\ufffd"},
		"a stray NUL":         {"panic\n\x00 at line 3\n", "panic\n\x00 at line 3\n"},
		"padding with NULs":   {"log\x00\x00\x00\x00\x00\x00\x00", "log\x00\x00\x00\x00\x00\x00\x00"},
		"half a code unit":    {"\xff\xfea\x00b", "a\ufffd"},
		"half a pair":         {"\xff\xfe\x3d\xd8a\x00", "\ufffda"},
	} {
		if got := Decode([]byte(c.in)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"plain", "caf\xe9", "\xfe\xff\xd8\x3d", "a\x00\n\x00", "é\xff"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		if got := Decode(b); !utf8.ValidString(got) {
			t.Errorf("got %q, which is not UTF-8", got)
		}
	})
}
