package testrun

import (
	"cmp"
	"slices"
	"strings"
)

// Bounds on a report.
const (
	maxFailures = 200
	maxTests    = 50_000
	maxName     = 300 // bytes
)

// The operations of failures that are not tests.
const (
	opBuild = "build"
	opLint  = "lint"
)

// A finding is a failure as a reader saw it: nothing in it is normalised yet.
type finding struct {
	tool      string
	kind      Kind
	message   string
	module    string
	operation string
	lines     []string
	rule      string
	// statements stand for the message of a tool whose layout is not known line by line.
	statements []string
	vague      bool // the message is only a summary, whatever words it has
}

func testFinding(tool, module, name, message string, lines []string) finding {
	return finding{tool: tool, kind: KindTest, message: message, module: module, operation: name, lines: lines}
}

func buildFinding(tool, module, message string, lines []string) finding {
	return finding{tool: tool, kind: KindBuild, message: message, module: module, operation: opBuild, lines: lines}
}

func lintFinding(tool, module, rule, message string, lines []string) finding {
	return finding{tool: tool, kind: KindLint, message: message, module: module, operation: opLint, lines: lines, rule: rule}
}

// A scan is what the readers of one output share: the open block, and all that
// they have found.
type scan struct {
	checkout
	redact    func(string) string
	hidePaths func(string) string
	block     *block

	failures  []Failure
	mentions  []finding
	offered   *offer
	unclaimed unclaimed
	last      string // the last line that was not blank
	replaying bool   // docker is printing a failed step's output again
	tests     set[Test]
	modules   set[string]
	tools     []*tally
	truncated bool
	idle      bool // some runner said that it had no test to run
}

func newScan(o Options) *scan {
	s := &scan{checkout: newCheckout(o.Root), redact: o.Redact, hidePaths: o.HidePaths}
	unchanged := func(text string) string { return text }
	if s.redact == nil {
		s.redact = unchanged
	}
	if s.hidePaths == nil {
		s.hidePaths = unchanged
	}
	return s
}

// fail records a failure, and for a test also its result.
func (s *scan) fail(f finding) {
	s.saw(f.tool)
	if f.kind == KindTest && f.operation != "" {
		s.test(f.tool, f.module, f.operation, Failed)
	}
	if s.truncated && len(s.failures) == maxFailures {
		return
	}
	failure := Failure{
		Tool:      f.tool,
		Kind:      f.kind,
		Class:     s.hidePaths(s.redact(s.class(f))), // as it will be stored: normalising can make text look like a secret
		Rule:      s.name(f.rule),
		Module:    s.moduleName(f.module),
		Operation: s.name(f.operation),
	}
	if slices.ContainsFunc(s.failures, failure.sameAs) || !s.hasRoom(len(s.failures), maxFailures) {
		return
	}
	lines := s.redactLines(f.lines)
	failure.Excerpt = excerpt(lines, f.message)
	failure.Files = s.sourceFiles(lines, failure.Module)
	failure.Cause = CauseOf(failure)
	failure.Vague = IsVague(failure)
	s.failures = append(s.failures, failure)
}

func (s *scan) class(f finding) string {
	switch {
	case f.vague:
		return NoMessage
	case f.statements != nil:
		return cmp.Or(classOf(s.statements(f.statements)), NoMessage)
	}
	return cmp.Or(s.normalize(s.redact(f.message)), NoMessage)
}

func (f Failure) sameAs(g Failure) bool {
	return f.Class == g.Class && f.Module == g.Module && f.Operation == g.Operation
}

// mention records a line that lists a test as failed. It becomes a failure only
// if the output has no full account of that test.
func (s *scan) mention(f finding) {
	if s.hasRoom(len(s.mentions), 2*maxFailures) {
		s.mentions = append(s.mentions, f)
	}
}

// accountsFor reports whether a recorded failure is about the test that f
// mentions, perhaps without its package or parameters.
func (s *scan) accountsFor(f finding) bool {
	module, name := s.moduleName(f.module), s.name(f.operation)
	return slices.ContainsFunc(s.failures, func(g Failure) bool {
		sameModule := g.Module == module || module == "" || g.Module == "" || strings.HasSuffix(g.Module, "."+module)
		if !sameModule {
			return false
		}
		return g.Operation == name || strings.HasSuffix(g.Operation, " > "+name) || hasPrefix(g.Operation, name+"(", name+"[")
	})
}

// test records the result of a named test.
func (s *scan) test(tool, module, name string, result Result) {
	if s.hasRoom(len(s.tests.items), maxTests) && !s.tests.add(Test{tool, s.moduleName(module), s.name(name), result}) {
		return
	}
	s.saw(tool).named.add(result, 1)
}

// pass records that a whole module passed.
func (s *scan) pass(tool, module string) {
	s.saw(tool)
	s.overrule()
	if s.hasRoom(len(s.modules.items), maxTests) {
		s.modules.add(s.moduleName(module))
	}
}

// hasRoom reports whether n is under limit, and notes the loss if not.
func (s *scan) hasRoom(n, limit int) bool {
	s.truncated = s.truncated || n >= limit
	return n < limit
}

// name makes raw text fit to be a name. The copy lets its line be freed.
func (s *scan) name(raw string) string {
	return strings.Clone(clip(s.hidePaths(s.redact(raw)), maxName))
}

func (s *scan) moduleName(raw string) string { return s.name(s.relative(raw)) }

// redactLines redacts lines as one text, so that a secret may span them.
func (s *scan) redactLines(lines []string) []string {
	return strings.Split(s.redact(strings.Join(lines, "\n")), "\n")
}

func (s *scan) report(failed bool) Report {
	for _, f := range s.mentions {
		if !s.accountsFor(f) {
			s.fail(f)
		}
	}
	if len(s.failures) == 0 {
		if f, found := s.otherFinding(failed); found {
			s.fail(f)
		}
	}
	r := Report{Failures: s.failures, Tests: s.tests.items, PassedModules: s.modules.items, Truncated: s.truncated}
	for _, t := range s.tools {
		if t.tool != "" {
			r.Tools = append(r.Tools, t.tool)
		}
		c := cmp.Or(t.summary, t.named)
		r.Passed += c.passed
		r.Failed += c.failed
		r.Skipped += c.skipped
	}
	r.NoTests = s.ranNothing(r)
	return r
}

// A set keeps distinct items in the order in which they first came.
type set[T comparable] struct {
	items []T
	has   map[T]bool
}

// add reports whether item is new.
func (s *set[T]) add(item T) bool {
	if s.has[item] {
		return false
	}
	if s.has == nil {
		s.has = map[T]bool{}
	}
	s.has[item] = true
	s.items = append(s.items, item)
	return true
}
