package ledger

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"unicode"

	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/text/charset"
)

// Damage is one thing wrong with a ledger file.
type Damage struct {
	File    Name   `json:"file"`
	Line    int    `json:"line,omitempty"` // 0 for the file as a whole
	Message string `json:"message"`
	// Pointer says that the file is Git LFS's stand-in for content that has not been fetched.
	Pointer bool `json:"pointer,omitempty"`
}

func (d Damage) String() string {
	if d.Line == 0 {
		return fmt.Sprintf("%s: %s", d.File.Path(), d.Message)
	}
	return fmt.Sprintf("%s:%d: %s", d.File.Path(), d.Line, d.Message)
}

// Bytes returns a file's content as stored. It refuses a symlink, which a
// cloned repository could aim anywhere, and a file that no writer could have made.
func (l *Ledger) Bytes(name Name) ([]byte, error) {
	info, err := l.Stat(string(name))
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > MaxPackBytes:
		return nil, errTooLarge
	}
	return os.ReadFile(filepath.Join(l.dir, string(name)))
}

var errTooLarge = fmt.Errorf("larger than the limit of %d MB for a ledger file", MaxPackBytes/1_000_000)

// Read calls visit with each sound event of a file, and returns what is wrong
// with the rest. The only error is visit's. A file that has gone holds nothing.
func (l *Ledger) Read(name Name, visit func(event.Event) error) ([]Damage, error) {
	data, err := l.Bytes(name)
	if err != nil {
		return Unreadable(name, err), nil
	}
	return Decode(name, data, visit)
}

// Unreadable describes the error from Bytes, if any, as damage.
func Unreadable(name Name, err error) []Damage {
	if AbsentIsEmpty(err) == nil {
		return nil
	}
	return []Damage{{File: name, Message: err.Error()}}
}

// ReadAll is Read for every file, in order of name.
func (l *Ledger) ReadAll(visit func(Name, event.Event) error) ([]Damage, error) {
	names, err := l.Files()
	if err != nil {
		return nil, err
	}
	var all []Damage
	for _, name := range names {
		damage, err := l.Read(name, func(e event.Event) error { return visit(name, e) })
		if err != nil {
			return nil, err
		}
		all = append(all, damage...)
	}
	return all, nil
}

// Files returns every file of the ledger, sorted.
func (l *Ledger) Files() ([]Name, error) {
	folders, err := l.Folders()
	if err != nil {
		return nil, err
	}
	var all []Name
	for _, folder := range folders {
		names, err := l.List(folder)
		if err != nil {
			return nil, err
		}
		all = append(all, names...)
	}
	slices.Sort(all)
	return all, nil
}

// Decode is Read for content that came from elsewhere, such as git's history.
// It is the one reader of ledger lines. It tolerates CRLF, blank lines and a byte order mark.
func Decode(name Name, data []byte, visit func(event.Event) error) ([]Damage, error) {
	const mostNamed = 100 // damaged lines
	if _, isPointer := git.LFSPointer(data); isPointer {
		return []Damage{{File: name, Message: "it is a pointer of Git LFS, and holds no events", Pointer: true}}, nil
	}
	var damage []Damage
	sound, unnamed, number := 0, 0, 0
	for line, err := range lines(name, data) {
		if err != nil {
			return append(damage, Damage{File: name, Message: err.Error()}), nil
		}
		number++
		line = bytes.TrimFunc(line, isPadding)
		if len(line) == 0 {
			continue
		}
		isJunk := line[0] != '{' || len(line) < shortestEvent
		if len(damage) == mostNamed && isJunk {
			unnamed++
			continue
		}
		e, err := event.Parse(line)
		switch {
		case err != nil && len(damage) == mostNamed:
			unnamed++
			continue
		case err != nil:
			damage = append(damage, Damage{File: name, Line: number, Message: describe(line, err)})
			continue
		}
		sound++
		if err := visit(e); err != nil {
			return nil, err
		}
	}
	if promised, ok := name.Count(); ok && sound+len(damage)+unnamed < promised {
		damage = append(damage, Damage{File: name, Message: fmt.Sprintf("truncated: %d of its %d events are left", sound, promised)})
	}
	if unnamed > 0 {
		damage = append(damage, Damage{File: name, Message: fmt.Sprintf("%d more lines are damaged", unnamed)})
	}
	return damage, nil
}

// Events is Decode for a caller who wants all the sound events at once.
func Events(name Name, data []byte) (events []event.Event, damage []Damage) {
	damage, _ = Decode(name, data, func(e event.Event) error { // which fails only if this does
		events = append(events, e)
		return nil
	})
	return events, damage
}

// shortestEvent is fewer bytes than an event's id, item and time take. A file of junk is not parsed line by line.
const shortestEvent = 40

// isPadding reports whether an editor may have put r around a line. A line is hashed as stored, so it is never decoded as text.
func isPadding(r rune) bool { return unicode.IsSpace(r) || string(r) == charset.Mark }

func describe(line []byte, err error) string {
	for _, marker := range []string{"<<<<<<<", "=======", ">>>>>>>", "|||||||"} {
		if bytes.HasPrefix(line, []byte(marker)) {
			return "a merge conflict marker"
		}
	}
	return err.Error()
}

// lines yields each line of a file, and ends with an error if a pack cannot be read to its end.
func lines(name Name, data []byte) func(yield func([]byte, error) bool) {
	return func(yield func([]byte, error) bool) {
		var content io.Reader = bytes.NewReader(data)
		if name.Packed() {
			zr, err := gzip.NewReader(content)
			if err != nil {
				yield(nil, fmt.Errorf("unreadable pack: %w", err))
				return
			}
			content = zr
		}
		limited := &io.LimitedReader{R: content, N: MaxPackBytes + 1}
		reader := bufio.NewReader(limited)
		for {
			line, err := reader.ReadBytes('\n')
			switch {
			case limited.N == 0:
				yield(nil, errTooLarge)
			case err == nil:
				if yield(line, nil) {
					continue
				}
			case errors.Is(err, io.EOF):
				yield(line, nil)
			default:
				yield(nil, fmt.Errorf("unreadable pack: %w", err))
			}
			return
		}
	}
}
