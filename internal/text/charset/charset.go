// Package charset is the one place where bytes become text. The web's rules for
// choosing and reading an encoding are left to golang.org/x/net and golang.org/x/text.
package charset

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/xml"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"annals/internal/problem"
)

// UTF8 names the encoding of formats that allow no other, such as JSON.
const UTF8 = "utf-8"

// Mark is the byte-order mark. Decoding removes a file's own. It is named for the readers that keep
// byte offsets or write the bytes back, and for those that meet it where files were joined.
const Mark = "\uFEFF"

// western names the encoding that the web assumes for what is not UTF-8.
const western = "windows-1252"

// Unknown is the code of an error about an encoding.
const Unknown = "unknown_encoding"

// declarationBytes is how far into a file its encoding may be declared.
const declarationBytes = 256

// Decoded is a file's content as text.
type Decoded struct {
	// Text is valid UTF-8 with no byte-order mark. Its line ends are as they were.
	Text string
	// Guess is the encoding that was assumed for content that is not UTF-8 and names none. It is "" if there was no doubt.
	Guess string
}

// Decode returns data as text, for a caller who has nobody to warn of a guess.
func Decode(data []byte) string {
	decoded, _ := Read(data, "") // only a name can be wrong
	return decoded.Text
}

// Read returns data as text. A byte-order mark decides the encoding; then name, unless it is "";
// then what the content declares. The text shares no memory with data.
func Read(data []byte, name string) (Decoded, error) {
	var decoded Decoded
	name = cmp.Or(name, declared(data))
	if name == "" && utf8.Valid(data) {
		name = UTF8 // the library would judge by the first kilobyte alone
	}
	if name == "" {
		var certain bool
		_, name, certain = charset.DetermineEncoding(data, "")
		if !certain {
			decoded.Guess = name
		}
	}
	enc, _ := charset.Lookup(name)
	if enc == nil {
		return Decoded{}, problem.Invalid(Unknown, "%q is not the name of an encoding", name).
			WithHint("use a name such as utf-8, utf-16le, windows-1251, shift_jis, gbk or euc-kr")
	}
	var text strings.Builder
	text.Grow(len(data))
	_, _ = io.Copy(&text, decoder(bytes.NewReader(data), enc)) // a decoder replaces what it cannot read
	decoded.Text = strings.ToValidUTF8(text.String(), string(utf8.RuneError))
	return decoded, nil
}

// NewReader is Read for content that is too long to hold. It guesses nothing: with no mark
// and no declaration, the bytes pass as they are.
func NewReader(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	start, _ := buffered.Peek(declarationBytes) // an error comes again at the first read
	enc, _ := charset.Lookup(declared(start))
	return decoder(buffered, cmp.Or(enc, encoding.Nop))
}

func decoder(r io.Reader, enc encoding.Encoding) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(enc.NewDecoder()))
}

// declared returns the encoding that content announces by the rules of XML (appendix F of its
// specification), or "": UTF-16 by the zeros in its first two characters, any other by a declaration.
// Neither library looks for UTF-16 that has no mark.
func declared(data []byte) (name string) {
	if len(data) < 4 {
		return ""
	}
	switch [4]bool{data[0] == 0, data[1] == 0, data[2] == 0, data[3] == 0} {
	case [4]bool{false, true, false, true}:
		return "utf-16le"
	case [4]bool{true, false, true, false}:
		return "utf-16be"
	}
	if !bytes.HasPrefix(data, []byte("<?xml")) {
		return ""
	}
	prolog := xml.NewDecoder(bytes.NewReader(data[:min(len(data), declarationBytes)]))
	prolog.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		_, name = charset.Lookup(label)
		return r, nil
	}
	_, _ = prolog.RawToken() // a broken declaration declares nothing
	if strings.HasPrefix(name, "utf-16") {
		return "" // .NET writes this in files that are UTF-8, as this one has just proved to be
	}
	return name
}

// Doubt says what was assumed, as the rest of a sentence about the file. It is "" if nothing was.
func (d Decoded) Doubt() string {
	switch d.Guess {
	case "":
		return ""
	case UTF8:
		return "has bytes that are not UTF-8, which were replaced"
	}
	return "is not UTF-8, and was read as " + d.Guess
}

// Warning is Doubt about a named file, for a command that has the flag --encoding.
func (d Decoded) Warning(file string) string {
	if d.Guess == "" {
		return ""
	}
	return file + " " + d.Doubt() + "; if that is wrong, name its encoding, as in --encoding windows-1251 or --encoding shift_jis"
}
