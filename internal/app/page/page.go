// Package page writes answers for people. Every value that it prints is made
// safe first, so that stored text cannot send escape codes to a terminal.
package page

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"annals/internal/text"
)

// Page is where an answer is written.
type Page struct {
	W        io.Writer
	Terminal bool   // W is one
	Colour   bool   // and the user has not turned colour off
	Prefix   string // begins every line
	Unshared bool   // the ledger is hidden from git
	Private  bool   // the ledger is private
	Folder   string // where the command ran, relative to the repository's root
	Via      string // the folder that -C named, if any
}

// Styled is text with an emphasis.
type Styled struct{ code, text string }

// Strong is text that leads.
func Strong(v any) Styled { return Styled{"1", fmt.Sprint(v)} }

// Faint is text that may be skipped.
func Faint(v any) Styled { return Styled{"2", fmt.Sprint(v)} }

// Good is welcome news.
func Good(v any) Styled { return Styled{"32", fmt.Sprint(v)} }

// Notice is something to attend to.
func Notice(v any) Styled { return Styled{"33", fmt.Sprint(v)} }

// Bad is a fault.
func Bad(v any) Styled { return Styled{"31", fmt.Sprint(v)} }

func (s Styled) String() string { return s.text }

// show returns a value as it is printed.
func (p *Page) show(v any) string {
	safe := text.Safe(fmt.Sprint(v))
	if s, ok := v.(Styled); ok && p.Colour && safe != "" {
		return "\x1b[" + s.code + "m" + safe + "\x1b[0m"
	}
	return safe
}

// Line prints one line. Every verb in format is %v or %s.
func (p *Page) Line(format string, args ...any) {
	shown := make([]any, len(args))
	for i, arg := range args {
		shown[i] = p.show(arg)
	}
	p.write(fmt.Sprintf(format, shown...))
}

func (p *Page) write(s string) {
	for line := range strings.SplitSeq(s, "\n") {
		fmt.Fprintln(p.W, strings.TrimRight(p.Prefix+line, " "))
	}
}

// Table prints rows with their columns aligned and an indent before each. The
// last column may run to several lines.
func (p *Page) Table(indent string, rows [][]any) {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], width(cell))
		}
	}
	buffer := bufio.NewWriter(p.W) // a write for each row is much of what a long table costs
	defer buffer.Flush()
	buffered := *p
	buffered.W = buffer
	for _, row := range rows {
		line, margin := indent, indent
		last := len(row) - 1
		for i, cell := range row[:last] {
			line += p.show(cell) + strings.Repeat(" ", widths[i]-width(cell)+2)
			margin += strings.Repeat(" ", widths[i]+2)
		}
		buffered.write(line + strings.ReplaceAll(p.show(row[last]), "\n", "\n"+margin))
	}
}

func width(v any) int { return utf8.RuneCountInString(fmt.Sprint(v)) }

// Next names the next useful command.
func (p *Page) Next(format string, args ...any) {
	p.Line("%v %v", Faint("Next:"), p.Commands(fmt.Sprintf(format, args...)))
}

// Path returns a repository-relative path as one word of a command that is run where this one was.
func (p *Page) Path(rel string) string {
	if here, err := filepath.Rel(cmp.Or(p.Folder, "."), rel); err == nil {
		rel = filepath.ToSlash(here)
	}
	if strings.HasPrefix(rel, "-") || strings.HasPrefix(rel, ":") { // not an option, nor git's magic
		rel = "./" + rel
	}
	return text.ShellQuote(rel)
}

// Commands returns advice with this command's -C given to the commands in it: one that it begins with, and those in backticks.
func (p *Page) Commands(advice string) string {
	if p.Via == "" {
		return advice
	}
	via := "-C " + text.ShellQuote(p.Via) + " "
	return strings.NewReplacer("`annals ", "`annals "+via, "`git ", "`git "+via).Replace("`" + advice)[1:]
}

// NotePrivate says that what was written is in a private memory, if it is.
func (p *Page) NotePrivate() {
	if p.Private {
		p.Line("%v", Faint("This stays private to this clone, in its git directory's annals/private; `annals init` shares it."))
	}
}

// NextCommit suggests committing something, unless git would refuse it.
func (p *Page) NextCommit(what string) {
	p.NotePrivate()
	if !p.Unshared {
		p.Next("commit %v", what)
	}
}

// Document prints the content of a file exactly, unless it is going to a terminal.
func (p *Page) Document(content string) {
	if p.Terminal {
		content = text.Safe(content)
	}
	fmt.Fprint(p.W, content)
}
