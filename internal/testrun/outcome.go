package testrun

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"
)

// Outcome is what is worth keeping of a run of tests, to say later how one of them ended.
type Outcome struct {
	Command string    `json:"command"`
	Commit  string    `json:"commit"`
	Time    time.Time `json:"time"`
	// Clean says that nothing failed.
	Clean   bool     `json:"clean"`
	Tests   []Test   `json:"tests,omitempty"`
	Modules []string `json:"modules,omitempty"` // those that passed whole
}

// Outcome returns the report's part of an outcome, and false if it shows no test that ran.
func (r Report) Outcome(clean bool) (Outcome, bool) {
	const most = 3000 // tests; failures come first
	tests := slices.Clone(r.Tests)
	slices.SortStableFunc(tests, func(a, b Test) int { return cmp.Compare(a.Result, b.Result) })
	o := Outcome{Clean: clean && len(r.Failures)+r.Failed == 0, Tests: tests[:min(len(tests), most)], Modules: r.PassedModules}
	return o, r.Passed+r.Failed+len(r.Tests)+len(r.PassedModules) > 0
}

// PassedAllOf reports whether the run shows, without naming them, that all tests of a package or file passed.
func (o Outcome) PassedAllOf(module string) bool {
	if Selects(o.Command) {
		return false
	}
	if len(o.Modules) > 0 {
		return slices.Contains(o.Modules, module) || o.passedPackageOf(module)
	}
	// Only a command that names no file, or names this one, is known to have run it.
	_, arguments, _ := strings.Cut(o.Command, " ")
	places := slices.DeleteFunc(strings.Fields(arguments), func(word string) bool { return !strings.ContainsAny(word, "/.") || word[0] == '-' })
	covers := func(place string) bool {
		return strings.HasPrefix(module, strings.TrimPrefix(place, "./")) || place == "."
	}
	ranModule := len(places) == 0 || slices.ContainsFunc(places, covers)
	return o.Clean && len(o.Tests) == 0 && ranModule
}

// passedPackageOf reports whether file is in a Go package that passed.
// A package's path ends with its folder's, and the shortest is the root's.
func (o Outcome) passedPackageOf(file string) bool {
	if path.Ext(file) != ".go" {
		return false
	}
	dir := path.Dir(file)
	return slices.ContainsFunc(o.Modules, func(passed string) bool {
		isRoot := dir == "." && passed == slices.Min(o.Modules)
		return isRoot || strings.HasSuffix(passed, "/"+dir)
	})
}

// LeavesOut reports whether a run says nothing of a module, though its tool has a line for each and no total.
// That is what go test looks like through head or tail.
func (r Report) LeavesOut(tool, module string) bool {
	return tool == toolGo && module != "" && len(r.PassedModules) > 0 && !slices.Contains(r.PassedModules, module)
}
