package code

import (
	"path"
	"slices"
	"strings"

	"annals/internal/text"
)

// Outline is what [Losses] needs to know of one version of a file. It survives
// JSON, and holds none of the file's text but names. The zero Outline is an absent file.
type Outline struct {
	Tests []Function `json:"tests,omitempty"`
	// Helpers are the other functions of test code.
	Helpers []Function `json:"helpers,omitempty"`
	// Defines is the names that the rest of the code defines, sorted.
	Defines []string `json:"defines,omitempty"`
}

// Function is a test or a test's helper.
type Function struct {
	// Name starts with those of the suites or tests around it, parted by slashes.
	Name string `json:"name"`
	// Skipped says that it is passed over on every machine.
	Skipped bool `json:"skipped,omitempty"`
	// Checks says that it holds an assertion, or is a test that calls a helper in its file that does.
	Checks bool `json:"checks,omitempty"`
	// Size counts its tokens, without those of its subtests.
	Size int `json:"size,omitempty"`
	// Uses is the functions and types that it names, sorted, less those of test frameworks.
	Uses []string `json:"uses,omitempty"`
	// Sketch stands for the words and literals in it.
	Sketch Sketch `json:"sketch,omitempty"`
	// Literals holds a hash of each value that a test spells out, sorted.
	Literals []uint16 `json:"literals,omitempty"`
	// Cases holds the same for the values that a decorator gives it to run with.
	Cases []uint16 `json:"cases,omitempty"`
}

type language uint8

const (
	unread language = iota
	golang
	python
	javascript // and TypeScript
	jvm        // Java and Kotlin
	rust
	ruby
	csharp
	cpp
)

func languageOf(file string) language {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		if text.Among(folder, "testdata fixtures __fixtures__ vendor node_modules third_party") {
			return unread // the project does not run the tests in these
		}
	}
	switch path.Ext(file) {
	case ".go":
		return golang
	case ".py":
		return python
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return javascript
	case ".java", ".kt":
		return jvm
	case ".rs":
		return rust
	case ".rb":
		return ruby
	case ".cs":
		return csharp
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp":
		return cpp
	}
	return unread
}

// IsSource reports, by its repository-relative name alone, whether [OutlineOf] reads a file.
func IsSource(file string) bool { return languageOf(file) != unread }

// MayHoldTests reports, by its name alone, whether [OutlineOf] may find tests in a file. Rust keeps them beside the code.
func MayHoldTests(file string) bool {
	if languageOf(file) == rust {
		return true
	}
	return IsSource(file) && IsTest(file)
}

// OutlineOf outlines a file, which need not compile. Nil content is an absent file.
func OutlineOf(file string, content []byte) Outline {
	lang := languageOf(file)
	if lang == unread {
		return Outline{}
	}
	text := string(content)
	source := tokenize(text, SyntaxOf(file))
	s := survey{lang: lang}
	top := scope{testCode: IsTest(file)}
	switch lang {
	case golang:
		top.testCode = strings.HasSuffix(file, "_test.go")
		top.skipped = goIgnores(file, text)
		s.readGo(source, top)
	case python:
		s.readPython(source, top)
	case javascript:
		s.readJavaScript(source, top)
	case ruby:
		s.readRuby(source, top)
	default:
		s.readMembers(source, top)
	}
	return s.outline()
}

// Bounds on what a generated or broken file can cost.
const (
	maxDepth = 12
	maxName  = 200 // bytes
)

// A scope is the file, suite or test in which something is declared.
type scope struct {
	name     string
	depth    int
	testCode bool
	skipped  bool
	focused  bool // the runner is told to run only this
}

// enter returns the scope of a declaration in c.
func (c scope) enter(name string, skipped bool) scope {
	name = strings.ToValidUTF8(name[:min(len(name), maxName)], "")
	if c.name != "" {
		name = c.name + "/" + name
	}
	c.name = name
	c.depth++
	c.skipped = c.skipped || skipped
	return c
}

// A declaration is a function as a language's reader found it.
type declaration struct {
	scope
	body   tokens
	cases  tokens // of the decorators that give a test its arguments
	nested int    // how many of the body's tokens are those of subtests
}

// A survey gathers the declarations of one file.
type survey struct {
	lang           language
	tests, helpers []declaration
	defines        []string
	focused        bool // some test or suite is
}

// define notes anything that is not a test. Only a function has a body.
func (s *survey) define(in scope, name token, body tokens) {
	switch {
	case name.kind != Word:
	case !in.testCode:
		s.defines = append(s.defines, name.text)
	case len(body) > 0:
		s.helpers = append(s.helpers, declaration{scope: scope{name: name.text}, body: body})
	}
}

func (s *survey) outline() Outline {
	o := Outline{Defines: distinct(s.defines)}
	isHelper, isChecker := map[string]bool{}, map[string]bool{}
	for _, d := range s.helpers {
		isHelper[d.name] = true
		isChecker[d.name] = isChecker[d.name] || checks(d.body)
	}
	describe := func(d declaration) Function {
		return Function{Name: d.name, Checks: checks(d.body), Size: len(d.body) - d.nested, Uses: uses(d.body, isHelper), Sketch: sketchOf(d.body)}
	}
	for _, d := range s.helpers {
		o.Helpers = append(o.Helpers, describe(d))
	}
	for _, d := range s.tests {
		test := describe(d)
		test.Literals, test.Cases = literalsOf(d.body), literalsOf(d.cases)
		test.Checks = test.Checks || slices.ContainsFunc(test.Uses, func(name string) bool { return isChecker[name] })
		outOfFocus := s.focused && !d.focused
		test.Skipped = d.skipped || outOfFocus || givesUp(d.body)
		o.Tests = append(o.Tests, test)
	}
	return o
}

func distinct(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
