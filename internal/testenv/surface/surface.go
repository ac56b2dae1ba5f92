// Package surface lists the names that scripts and agents rely on, one a line,
// and holds a program to the list that is checked in.
package surface

import (
	"errors"
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"annals/internal/testenv"
)

var extend = flag.Bool("extend", false, "add what is new to surface.txt; no line is ever removed")

// The last word of a line says what a caller may count on.
const (
	required  = "required"
	optional  = "optional"
	always    = "always"
	sometimes = "sometimes"
)

// weaker gives the promise that is kept along with a stronger one.
var weaker = map[string]string{optional: required, always: sometimes}

// Surface is what one program offers now.
type Surface struct {
	program string
	lines   map[string]bool
	// demands gives, for the line of a required input, the start of the line of what takes it.
	demands map[string]string
}

// Of returns the empty surface of a program, whose name begins each of its lines.
func Of(program string) *Surface {
	return &Surface{program: program, lines: map[string]bool{}, demands: map[string]string{}}
}

// Add adds a line.
func (s *Surface) Add(words ...string) { s.lines[s.line(words...)] = true }

// AddInput adds the line of something that a caller gives. Owner is the first words of the line of what takes it.
func (s *Surface) AddInput(owner string, isRequired bool, words ...string) {
	if !isRequired {
		s.Add(append(words, optional)...)
		return
	}
	words = append(words, required)
	s.Add(words...)
	s.demands[s.line(words...)] = s.line(owner)
}

func (s *Surface) line(words ...string) string {
	return strings.Join(strings.Fields(s.program+" "+strings.Join(words, " ")), " ")
}

// Compare returns what breaks a caller who relied on the listed lines, and the harmless lines that they lack.
func (s *Surface) Compare(listed []string) (broken, added []string) {
	kept := maps.Clone(s.lines)
	for line := range s.lines {
		last := strings.LastIndexByte(line, ' ') + 1
		if word, ok := weaker[line[last:]]; ok {
			kept[line[:last]+word] = true
		}
	}
	isListed := map[string]bool{}
	for _, line := range listed {
		isListed[line] = true
		if strings.HasPrefix(line, s.program+" ") && !kept[line] {
			broken = append(broken, "gone or changed: "+line)
		}
	}
	for _, line := range slices.Sorted(maps.Keys(s.lines)) {
		owner, demanded := s.demands[line]
		switch {
		case isListed[line]:
		case demanded && slices.ContainsFunc(listed, func(old string) bool { return strings.HasPrefix(old+" ", owner+" ") }):
			broken = append(broken, "newly required: "+line)
		default:
			added = append(added, line)
		}
	}
	return broken, added
}

// Check fails the test unless the surface is that in cmd/annals/testdata/frozen/surface.txt.
// With -extend it adds the lines that are new, and still fails on any that break a caller.
func (s *Surface) Check(tb testing.TB) {
	tb.Helper()
	path := filepath.Join(testenv.Module(), "cmd", "annals", "testdata", "frozen", "surface.txt")
	if *extend { // each program's test writes the one file
		lock := flock.New(path, flock.SetPermissions(0o644))
		if err := lock.Lock(); err != nil {
			tb.Fatal(err)
		}
		defer lock.Close()
	}
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		tb.Fatal(err)
	}
	listed := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
	broken, added := s.Compare(listed)
	if len(broken) > 0 {
		tb.Errorf("this breaks what docs/compatibility.md promises:\n%s", strings.Join(broken, "\n"))
	}
	switch {
	case len(added) == 0:
	case *extend:
		all := slices.Sorted(slices.Values(append(listed, added...)))
		if err := os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			tb.Fatal(err)
		}
	default:
		tb.Errorf("these are new; if they can stay for good, run `go test ./internal/front/cli ./cmd/annals-hub -run Surface -extend`:\n%s", strings.Join(added, "\n"))
	}
}
