package source

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"strings"

	"annals/internal/text"
)

// Word's XML is many times the size of its text, but nests only so deep.
const (
	maxXML     = 32 << 20
	maxNesting = 200
)

// style is what a paragraph's properties, or those of a named style, say of its role.
type style struct {
	name, basedOn string
	outline, list int // levels from 1, or 0
}

// wordFile turns the body of a DOCX into lines.
type wordFile struct {
	styles map[string]style
	lines  []string
	hidden []Annotation
	size   int

	style  style
	text   strings.Builder
	cells  []string
	tables int
	// vanished says that the run being read is hidden, and hides that some of the coming line was.
	vanished, hides bool
}

// docxText returns a DOCX's text as builder.drawn reads it, and the lines that Word would not show in full.
func docxText(data []byte) (string, []Annotation, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return "", nil, &Skip{"broken", "it is cut short, encrypted or no DOCX"}
	}
	w := &wordFile{styles: map[string]style{}}
	var id string
	// A file without styles still has text, so only the body's errors count.
	_ = walkPart(archive, "word/styles.xml", func(t xml.Token, _ string) {
		if e, ok := t.(xml.StartElement); ok {
			if e.Name.Local == "style" {
				id = attribute(e, "styleId")
			}
			w.styles[id] = w.styles[id].with(e)
		}
	})
	if err := walkPart(archive, "word/document.xml", w.read); err != nil {
		return "", nil, err
	}
	if w.size > maxText {
		return "", nil, tooLarge("its text is", maxText)
	}
	return strings.TrimRight(strings.Join(w.lines, "\n"), "\n"), w.hidden, nil
}

// walkPart visits the tokens of one file of an archive, each with the name of the element that holds it.
// It passes over text that was moved away, old properties, and second copies made for old programs.
func walkPart(archive *zip.Reader, name string, visit func(t xml.Token, parent string)) error {
	var part *zip.File
	for _, f := range archive.File {
		if f.Name == name {
			part = f
		}
	}
	if part == nil {
		return &Skip{"unsupported", "an archive that holds no Word document"}
	}
	// The zip reader fails once a part outgrows the size that it declares.
	if part.UncompressedSize64 > maxXML {
		return tooLarge("it unpacks to", maxXML)
	}
	damaged := &Skip{"broken", name + " is damaged"}
	r, err := part.Open()
	if err != nil {
		return damaged
	}
	defer r.Close()
	open := []string{""}
	passed := 0 // the depth of the element that is being passed over, or 0
	for decoder := xml.NewDecoder(r); ; {
		t, err := decoder.RawToken()
		if errors.Is(err, io.EOF) && len(open) == 1 {
			return nil
		}
		_, ends := t.(xml.EndElement)
		endsNothing := ends && len(open) == 1
		if err != nil || len(open) > maxNesting || endsNothing {
			return damaged
		}
		if passed == 0 {
			visit(t, open[len(open)-1])
		}
		switch e := t.(type) {
		case xml.StartElement:
			open = append(open, e.Name.Local)
			if passed == 0 && text.Among(e.Name.Local, "moveFrom pPrChange rPrChange Fallback") {
				passed = len(open)
			}
		case xml.EndElement:
			open = open[:len(open)-1]
			if len(open) < passed {
				passed = 0
			}
		}
	}
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// with returns s after one more of its properties.
func (s style) with(e xml.StartElement) style {
	value := attribute(e, "val")
	level, _ := strconv.Atoi(value)
	switch e.Name.Local {
	case "name":
		s.name = strings.ToLower(value)
	case "basedOn", "pStyle":
		s.basedOn = value
	case "outlineLvl":
		if 0 <= level && level < 9 {
			s.outline = level + 1
		}
	case "ilvl":
		s.list = min(max(level, 0), 8) + 1
	case "numId":
		s.list = max(s.list, 1) * boolInt(level != 0)
	}
	return s
}

func (w *wordFile) read(t xml.Token, parent string) {
	switch t := t.(type) {
	case xml.CharData:
		if parent == "t" {
			w.text.Write(t)
			w.hides = w.hides || w.vanished
		}
	case xml.StartElement:
		switch t.Name.Local {
		case "r":
			w.vanished = false
		case "vanish":
			w.vanished = !text.Among(attribute(t, "val"), "0 false")
		case "tab", "br", "cr":
			w.text.WriteByte(' ')
		case "noBreakHyphen":
			w.text.WriteByte('-')
		case "tbl":
			w.tables++
		default:
			w.style = w.style.with(t)
		}
	case xml.EndElement:
		w.end(t.Name.Local)
	}
}

func (w *wordFile) end(element string) {
	switch {
	case element == "p" && w.tables > 0:
		w.text.WriteByte(' ')
	case element == "p":
		mark := w.mark() // before take forgets the style
		text := w.take()
		if text != "" && mark != "toc" {
			w.addLine(mark + strings.NewReplacer("☐", "[ ]", "☒", "[x]").Replace(text))
			w.addLine("")
		}
	case element == "tc" && w.tables == 1:
		w.cells = append(w.cells, strings.ReplaceAll(w.take(), "|", "¦"))
	case element == "tr" && w.tables == 1:
		w.addLine("| " + strings.Join(w.cells, " | ") + " |")
		w.cells = nil
	case element == "tbl":
		w.tables--
		if w.tables == 0 {
			w.addLine("")
		}
	}
}

func (w *wordFile) take() string {
	text := strings.Join(strings.Fields(w.text.String()), " ")
	w.text.Reset()
	w.style = style{}
	return text
}

func (w *wordFile) addLine(line string) {
	w.size += len(line) + 1
	if w.size > maxText {
		return
	}
	w.lines = append(w.lines, line)
	if w.hides {
		w.hidden = append(w.hidden, Annotation{len(w.lines), len(w.lines), "hidden text"})
		w.hides = false
	}
}

// mark returns what opens the line of the paragraph being read, or "toc" for an entry of the table of contents.
// It goes by the names of styles, which unlike their ids are English in every language.
func (w *wordFile) mark() string {
	const mostAncestors = 10 // since styles may be based on each other in a ring
	s := w.style
	for range mostAncestors {
		rank, _ := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(s.name, "heading")))
		rank = max(rank, s.outline, boolInt(s.name == "title"))
		switch {
		case strings.HasPrefix(s.name, "toc "):
			return "toc"
		case rank > 0:
			return strings.Repeat("#", min(rank, 6)) + " "
		case s.list > 0:
			return strings.Repeat("  ", s.list-1) + "- "
		case contains(s.name, "quot", "block text"):
			return "> "
		case contains(s.name, "code", "preformatted"):
			return "\t"
		}
		id := s.basedOn
		s = w.styles[id]
		if s.name == "" {
			s.name = strings.ToLower(id)
		}
	}
	return ""
}
