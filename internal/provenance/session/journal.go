package session

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"annals/internal/store/event"
	"annals/internal/store/fault"
)

// A journal is a session's append-only log. Each line is one thing that happened, such as
// a tool call with all its steps, so that a kill leaves it whole or absent:
//
//	KEY ID AFTER STEPS
//
// The first three words can be read without decoding the steps, which are JSON.
// Lines are numbered from 1.
type journal string

// lineHead is the head of a line.
type lineHead struct {
	// key is a digest of what happened, by which a hook's account of it and a transcript's are matched.
	key string
	// id is the agent's own id for it, if it has one.
	id string
	// after is set on a line from a transcript: the line that came before it
	// there, or 0 for none. On a line without steps it is the hook's line that id proved to be.
	after int
}

const (
	none     = "-" // stands for an empty word
	fromHook = -1  // the value of after on a hook's line
)

// line is where a line lies in the file.
type line struct {
	lineHead
	number        int
	offset, bytes int64 // of its steps
}

func (l line) hasSteps() bool { return l.bytes > int64(len("null")) }

// append adds a line. The caller holds the session's lock.
func (j journal) append(m lineHead, steps []Step) error {
	f, err := j.openToAppend()
	if err != nil {
		return err
	}
	return errors.Join(appendLine(f, m, steps), f.Close())
}

func (j journal) openToAppend() (*os.File, error) {
	return os.OpenFile(string(j), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
}

func appendLine(f *os.File, m lineHead, steps []Step) error {
	body, err := event.Marshal(steps)
	if err != nil {
		return err
	}
	// The newline comes first, so that a line torn by a kill or a full disk cannot spoil the next.
	return fault.Step("append to journal", func() error {
		_, err := fmt.Fprintf(f, "\n%s %s %d %s", cmp.Or(m.key, none), cmp.Or(shortID(m.id), none), m.after, body)
		return err
	})
}

// shortID makes an agent's id fit for a line's head.
func shortID(id string) string {
	if len(id) > 100 || strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' }) {
		return event.Digest(id)
	}
	return id
}

// name tells this journal from another clone's of the same session, by its first bytes, which hold a time.
func (j journal) name() (string, error) {
	f, err := os.Open(string(j))
	if err != nil {
		return "", err
	}
	defer f.Close()
	first, err := bufio.NewReader(io.NewSectionReader(f, 1, 4096)).ReadString('\n')
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return event.Digest(strings.TrimSpace(first)), err
}

// size returns the journal's length in bytes.
func (j journal) size() int64 {
	info, err := os.Stat(string(j))
	if err != nil {
		return 0
	}
	return info.Size()
}

// lines returns the head and place of every line. One that is torn has no steps, or steps that do not decode.
func (j journal) lines() ([]line, error) {
	f, err := os.Open(string(j))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	var all []line
	reader := bufio.NewReaderSize(f, 64<<10)
	offset, err := reader.Discard(1)
	for at := int64(offset); err == nil; {
		var chunk []byte
		chunk, err = reader.ReadSlice('\n')
		l, length := parseHead(chunk), len(chunk)
		for errors.Is(err, bufio.ErrBufferFull) {
			chunk, err = reader.ReadSlice('\n')
			length += len(chunk)
		}
		if l.offset > 0 {
			l.bytes = int64(length) - l.offset
			if err == nil {
				l.bytes--
			}
		}
		l.number, l.offset = len(all)+1, at+l.offset
		all, at = append(all, l), at+int64(length)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return all, err
}

// parseHead reads a line's first three words, and sets offset to their length.
func parseHead(text []byte) line {
	words := bytes.SplitN(text, []byte(" "), 4)
	if len(words) < 4 {
		return line{lineHead: lineHead{after: fromHook}}
	}
	l := line{offset: int64(len(text) - len(words[3]))}
	l.after, _ = strconv.Atoi(string(words[2]))
	if key := string(words[0]); key != none {
		l.key = key
	}
	if id := string(words[1]); id != none {
		l.id = id
	}
	return l
}

// read decodes a line's steps from the open journal. A torn line has none.
func (l line) read(f *os.File) []Step {
	var steps []Step
	if json.NewDecoder(io.NewSectionReader(f, l.offset, l.bytes)).Decode(&steps) != nil {
		return nil
	}
	return steps
}
