package testrun

import "slices"

// Readers is how many readers there are, the general one aside.
func Readers() int { return len(NewParser(Options{}).readers) - 1 }

// ParseWithout is Parse of a failed command, with the readers from one index up to another switched off.
func ParseWithout(output string, from, to int) Report {
	p := NewParser(Options{})
	p.readers = slices.Delete(p.readers, from, to)
	_, _ = p.Write([]byte(output))
	return p.Report(true)
}
