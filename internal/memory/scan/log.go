package scan

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"
	"sync"
	"time"

	"annals/internal/memory/failure"
	"annals/internal/store/event"
	"annals/internal/testrun"
	"annals/internal/text"
	"annals/internal/text/charset"
)

// Log is the output of a run in CI.
type Log struct {
	Name string
	// Time stands in for that of the run, if the text does not give it.
	Time time.Time
	io.Reader
}

// Run is what a log held.
type Run struct {
	Signals []Signal
	// Understood says that the log is a known tool's, or shows a failure.
	Understood bool
}

// ReadLog returns a signal for each failure in JUnit XML, the output of
// `go test -json` or a plain log, in memory that does not grow with its size.
// The same bytes give the same ids, whatever the file is called.
func ReadLog(log Log, o testrun.Options) (Run, error) {
	const opening = 64 << 10
	in := bufio.NewReaderSize(charset.NewReader(log), opening)
	start, _ := in.Peek(opening) // an error comes again below
	date := startOf(start, log.Time)
	parser, sum := testrun.NewParser(o), sha256.New()
	if _, err := io.Copy(io.MultiWriter(parser, sum), in); err != nil {
		return Run{}, fmt.Errorf("read %s: %w", log.Name, err)
	}
	report := parser.Report(false)
	run := Run{Understood: len(report.Tools)+len(report.Failures) > 0}
	for _, f := range report.Failures {
		if f.Vague {
			continue
		}
		s := failure.SignatureOf(f)
		run.Signals = append(run.Signals, Signal{
			ID:   event.ItemID(event.Digest("scan/ci", string(sum.Sum(nil)), s.Fingerprint())),
			Kind: CI, Subject: s.Headline(), Date: date, Paths: orNone(f.Files), Log: text.Line(log.Name, maxSubject),
			Fingerprint: s.Fingerprint(), Failure: &s,
		})
	}
	return run, nil
}

// stamp finds a time where JUnit, go test or a CI service writes one, and not in what a test printed.
var stamp = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:\stimestamp=["']|[{,] ?"Time": ?"|^\[?|^[^\t\n]+\t[^\t\n]+\t)(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.\d+)?(Z|[+-]\d\d:\d\d)?`)
})

// startOf returns when a log began, or otherwise. A time with no zone is taken as UTC.
func startOf(opening []byte, otherwise time.Time) time.Time {
	if found := stamp().FindSubmatch(opening); found != nil {
		zone := string(found[2])
		if zone == "" {
			zone = "Z"
		}
		// Tools that freeze the clock write the epoch.
		if t, err := time.Parse(time.RFC3339, string(found[1])+zone); err == nil && t.Year() > 1970 {
			return t.UTC()
		}
	}
	return otherwise.UTC()
}

// MayBeLog reports, by its name, whether a file in a folder of artifacts is worth reading.
func MayBeLog(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case "", ".xml", ".json", ".jsonl", ".ndjson", ".log", ".txt", ".out", ".err", ".tap":
		return true
	}
	return false
}
