package testrun

import (
	"encoding/json"
	"slices"
	"strings"
)

const toolGo = "go"

// goReader reads go test, as text or as the events of -json.
type goReader struct {
	*scan
	runs []*goRun // by package; plain text has one, named ""
}

// A goEvent is a line of go test -json.
type goEvent struct{ Package, Test, Output string }

func decodeGoEvent(line string) (e goEvent, ok bool) {
	return e, json.Unmarshal([]byte(line), &e) == nil
}

// unwrapGoBuild returns the compiler's line within a build event of
// go test -json, and any other line as it is.
func unwrapGoBuild(line string) string {
	if hasPrefix(line, `{"ImportPath":`) {
		if e, ok := decodeGoEvent(line); ok {
			return cleanLine(e.Output)
		}
	}
	return line
}

func (r *goReader) read(line string) bool {
	if !hasPrefix(line, `{"Time":`, `{"Action":`) || !strings.Contains(line, `"Action":`) {
		return r.run("").read(line)
	}
	if e, ok := decodeGoEvent(line); ok && e.Output != "" {
		run := r.run(e.Package)
		if e.Test != "" {
			run.current, run.nesting = e.Test, nil
		}
		run.read(cleanLine(e.Output))
	}
	return true
}

// run returns the state of pkg's run, since -json interleaves packages.
func (r *goReader) run(pkg string) *goRun {
	const maxRuns = 64
	if i := slices.IndexFunc(r.runs, func(run *goRun) bool { return run.pkg == pkg }); i >= 0 {
		return r.runs[i]
	}
	r.runs = slices.DeleteFunc(r.runs, (*goRun).isIdle)
	if len(r.runs) == maxRuns {
		r.release()
	}
	r.runs = append(r.runs, &goRun{scan: r.scan, pkg: pkg})
	return r.runs[len(r.runs)-1]
}

func (r *goReader) release() {
	for _, run := range r.runs {
		run.finish(run.pkg)
	}
	r.runs = nil
}
