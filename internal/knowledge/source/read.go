package source

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"annals/internal/code"
	"annals/internal/text/charset"
)

// MaxBytes is the size of the largest file that is read at all.
const MaxBytes = 32 << 20

// These bound a file's text. Only PDF and DOCX files, which hold pictures and fonts too, may be larger.
const (
	maxText  = 4 << 20
	maxLines = 200_000
)

// Read makes a document of a file's content, or returns a *Skip that says why
// not. The path only chooses the format, which is sniffed if its ending is
// unknown. Redact must keep the number of lines; nil leaves the text as it is.
// Time and memory are bounded whatever data holds, and data is not retained.
func Read(path string, data []byte, redact func(string) string) (d *Document, err error) {
	// One odd file must not end the ingestion of thousands.
	defer func() {
		if recover() != nil {
			d, err = nil, &Skip{"broken", "its structure is damaged"}
		}
	}()
	return read(path, data, redact)
}

func read(path string, data []byte, redact func(string) string) (*Document, error) {
	if len(data) > MaxBytes {
		return nil, tooLarge("it is", MaxBytes)
	}
	format := formatOf(path)
	switch {
	case bytes.HasPrefix(data, []byte("%PDF-")):
		format = PDF
	case format == "" && bytes.HasPrefix(data, []byte("PK\x03\x04")):
		format = DOCX
	}
	decoded, hidden, err := textOf(format, data)
	if err != nil {
		return nil, err
	}
	raw := decoded.Text
	onlyNamedLikeManifest := format == Manifest && strings.HasSuffix(strings.ToLower(path), ".txt") && isProse(raw)
	if format == "" || onlyNamedLikeManifest {
		format = sniff(raw)
	}
	if strings.Count(raw, "\n") >= maxLines {
		return nil, &Skip{"too_large", fmt.Sprintf("it has over %d lines", maxLines)}
	}
	if skip := skipText(format, raw); skip != nil {
		return nil, skip
	}
	d := &Document{Path: path, Format: format, RawHash: hash(raw), Annotations: hidden, Doubt: decoded.Doubt()}
	d.SanitizedHash = d.RawHash
	clean := raw
	if redact != nil {
		clean = redact(raw)
		if clean != raw {
			d.SanitizedHash = hash(clean)
		}
	}
	d.Lines = strings.Split(clean, "\n")
	d.laying.Do(func() { d.laid = layOut(clean, d.Lines) })

	b := &builder{layout: d.laid, lines: d.Lines}
	sections, err := b.parse(format, path)
	if err != nil {
		return nil, err
	}
	d.Blocks = b.blocks
	d.Role = d.role()
	for _, s := range sections {
		d.chunk(s)
	}
	d.annotate()
	return d, nil
}

// parse finds the blocks, and returns the sections to make chunks of.
func (b *builder) parse(format Format, path string) ([]section, error) {
	switch format {
	case Code:
		return b.comments(code.SyntaxOf(path)), nil
	case Markdown:
		b.markdown(strings.HasSuffix(strings.ToLower(path), ".mdx"))
	case RST:
		b.rst()
	case AsciiDoc:
		b.asciidoc()
	case HTML:
		b.html()
	case PDF, DOCX:
		b.drawn()
	case Manifest:
		if err := manifestReader(path)(b); err != nil {
			return nil, &Skip{"broken", err.Error()}
		}
	default:
		b.plain()
	}
	b.flush()
	return byHeading(b.blocks), nil
}

// textOf returns a file's normalised text, and the lines of it that its format hides from a reader.
func textOf(format Format, data []byte) (decoded charset.Decoded, hidden []Annotation, err error) {
	switch {
	case format == PDF:
		decoded.Text, err = pdfText(data)
		return decoded, nil, err
	case format == DOCX:
		decoded.Text, hidden, err = docxText(data)
		return decoded, hidden, err
	case len(data) > maxText:
		return decoded, nil, tooLarge("its text is", maxText)
	}
	decoded, err = charset.ReadToKeep(data, "")
	s := decoded.Text
	if isBinary(s) {
		return decoded, nil, &Skip{"binary", "it is not text"}
	}
	if err != nil {
		return decoded, nil, &Skip{"encoding", err.Error() + "; save it as UTF-8"}
	}
	if strings.Contains(s, "\r") {
		s = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(s)
	}
	decoded.Text = strings.TrimRight(s, "\n\x1a")
	return decoded, nil, nil
}

func tooLarge(what string, limit int) *Skip {
	return &Skip{"too_large", fmt.Sprintf("%s over %d MB", what, limit>>20)}
}

// sniff tells the format of text that has no name to go by.
func sniff(s string) Format {
	head := "\n" + strings.ToLower(strings.TrimSpace(s[:min(len(s), 16<<10)]))
	switch {
	case hasPrefix(head, "\n<!doctype html", "\n<html", "\n<body", "\n<h1") && !strings.Contains(head, "\n#"),
		hasPrefix(head, "\n<?xml") && strings.Contains(head, "<html"):
		return HTML
	case hasPrefix(head, "\n= ", "\n== "):
		return AsciiDoc
	case hasPrefix(head, "\n---\n") || contains(head, "\n# ", "\n## ", "\n### ", "\n```", "](", "|--", "| --"):
		return Markdown
	case contains(head, "\n.. ", "`_"):
		return RST
	}
	return Text
}

func hash(s string) string {
	sum := sha256.Sum256([]byte(s))
	return "sha256:" + hex.EncodeToString(sum[:])
}
