package source

import (
	"errors"
	"strings"

	"annals/internal/knowledge/source/pdf"
)

func pdfText(data []byte) (string, error) {
	text, err := pdf.Text(data, maxText)
	switch {
	case err == nil:
		return text, nil
	case errors.Is(err, pdf.ErrTooLarge):
		return "", &Skip{"too_large", err.Error()}
	case errors.Is(err, pdf.ErrBroken):
		return "", &Skip{"broken", err.Error()}
	}
	return "", &Skip{"unsupported", err.Error()}
}

// drawn reads the text drawn from a PDF or DOCX. It has a block on each line, marked as in Markdown, and no inline markup.
func (b *builder) drawn() {
	var lists nesting
	// The numbered lines of a PDF are told apart as in plain text.
	titles := plain{builder: b}
	for i, line := range b.lines {
		column := margin(line)
		rest := line[column:]
		switch marker := bullet(rest); {
		case rest == "":
			b.flush()
		case isRule(firstWord(line), "#", 1) && column == 0:
			b.begin(Heading, span(line, "#"))
			b.add(i, span(line, "#"))
		case strings.HasPrefix(line, "| "):
			b.row(i, 0, boolInt(!strings.HasPrefix(b.line(i-1), "| ")))
		case strings.HasPrefix(line, "> "):
			b.begin(Quotation, 0)
			b.add(i, 1)
		case line[0] == '\t':
			b.verbatim(i, i+1)
		case outlineNumber(line) != "" && outlineNumber(b.line(i-2)) == "" && outlineNumber(b.line(i+2)) == "" && titles.rank(i) > 0:
			titles.heading(i, 0, titles.rank(i))
		case marker > 0:
			b.item(i, column+marker, lists.level(column))
		default:
			b.begin(Paragraph, 0)
			b.add(i, 0)
		}
	}
}
