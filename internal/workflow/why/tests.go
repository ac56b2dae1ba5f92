package why

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"annals/internal/code"
	"annals/internal/provenance/blame"
	"annals/internal/provenance/evidence"
	"annals/internal/provenance/session"
	"annals/internal/provenance/trail"
	"annals/internal/store/git"
	"annals/internal/testrun"
	"annals/internal/text"
)

// How a test is tied to a band.
const (
	TurnedGreen = "turned_green" // it failed before the step and passed after it
	ChangedWith = "changed_with" // it was written or changed in the same commit or turn
	OfEarlier   = "of_earlier"   // it is tied to an earlier version, and its name fits this one
)

// Test is a test that bears on a band.
type Test struct {
	Name   string `json:"name"`
	Module string `json:"module,omitempty" jsonschema:"its package or file"`
	Tie    string `json:"tie" jsonschema:"turned_green, changed_with or of_earlier"`
	// FailedAt is set for one that was turned green. Citation is where it passed or was changed.
	FailedAt string  `json:"failed_at,omitempty"`
	Citation string  `json:"citation"`
	Latest   *Result `json:"latest" jsonschema:"its last result seen on the default branch; null if none was"`
}

// testRun is a run of tests on the default branch.
type testRun struct {
	Branch string
	testrun.Outcome
}

// Result is how a test last ended on the default branch.
type Result struct {
	Result  testrun.Result `json:"result"`
	Branch  string         `json:"branch"`
	Commit  string         `json:"commit"`
	Time    time.Time      `json:"time"`
	Command string         `json:"command"`
}

const maxTests = 5

func (e *explainer) addTests(ctx context.Context, b *Band) error {
	words := text.SetOf(b.Text + " " + e.stem())
	for _, q := range append(slices.Clip(b.Reasoning), *cmp.Or(b.Intent, &Quote{})) {
		maps.Copy(words, text.SetOf(q.Text))
	}
	delete(words, "test")
	add := func(tests []Test) {
		for _, t := range tests {
			if len(b.Tests) < maxTests && !slices.ContainsFunc(b.Tests, func(have Test) bool { return sameTest(have.Name, t.Name) }) {
				b.Tests = append(b.Tests, t)
			}
		}
	}
	add(e.turnedGreen(b.Writer))
	add(e.changedWith(b.Writer, b.WrittenIn(), words))
	for _, v := range b.Earlier {
		if len(b.Tests) > 0 {
			break
		}
		commit, fewest := "", 1 // of the words that a test's name shares with the band
		if v.Commit != nil {
			commit = v.Commit.ID
			if !v.Commit.small {
				fewest = 2
			}
		}
		tests := slices.DeleteFunc(append(e.turnedGreen(v.Writer), e.changedWith(v.Writer, commit, words)...), func(t Test) bool { return text.SetOf(t.Name).Shared(words) < fewest })
		slices.SortStableFunc(tests, func(a, b Test) int { return text.SetOf(b.Name).Shared(words) - text.SetOf(a.Name).Shared(words) })
		for i := range tests {
			tests[i].Tie = OfEarlier
		}
		add(tests)
	}
	return e.addResults(ctx, b)
}

func (e *explainer) turnedGreen(w blame.Writer) (tests []Test) {
	mended := w.Tests
	if s := e.story(w); s != nil {
		mended = s.mended[w.Step]
	}
	for _, t := range mended {
		// Go reports a test as failing along with its subtest, which says more.
		if !slices.ContainsFunc(mended, func(sub trail.Test) bool { return strings.HasPrefix(sub.Name, t.Name+"/") }) {
			tests = append(tests, Test{Name: t.Name, Module: t.Module, Tie: TurnedGreen, FailedAt: Cite(w.Session, t.FailedAt), Citation: Cite(w.Session, t.PassedAt)})
		}
	}
	return tests
}

// changedTest is a test that a commit or step wrote or changed, and the words that it is about.
type changedTest struct {
	Test
	words text.Set
}

// changedWith returns the tests that changed in a commit, or for uncommitted lines in a step's turn, the most fitting first.
// Where much changed at once, one is taken to be about the band only if it lies near and shares a word, or its name shares two.
func (e *explainer) changedWith(w blame.Writer, commit string, words text.Set) (tests []Test) {
	const few = 3
	if code.IsProse(e.file.Path) || e.isCutOff(commit) || e.isSweeping(commit) {
		return nil
	}
	changed := slices.Clone(e.changedIn(commit))
	if s := e.story(w); s != nil && commit == "" {
		changed = e.changedAround(s, w.Step)
	}
	if len(changed) > few || len(e.commits[commit].Files) > 2*few {
		changed = slices.DeleteFunc(changed, func(t changedTest) bool {
			near := path.Dir(t.Module) == path.Dir(e.file.Path) || strings.Contains(path.Base(t.Module), e.stem())
			nameFits := text.SetOf(t.Name).Shared(words) >= 2
			plausible := near || nameFits
			return t.words.Shared(words) == 0 || !plausible
		})
	}
	slices.SortStableFunc(changed, func(a, b changedTest) int {
		return cmp.Or(text.SetOf(b.Name).Shared(words)-text.SetOf(a.Name).Shared(words), b.words.Shared(words)-a.words.Shared(words))
	})
	for _, t := range changed[:min(len(changed), few)] {
		tests = append(tests, t.Test)
	}
	return tests
}

func (e *explainer) changedIn(commit string) []changedTest {
	const mostFiles = 10
	if tests, known := e.changed[commit]; known {
		return tests
	}
	files := slices.DeleteFunc(slices.Clone(e.commits[commit].Files), func(f git.FileShift) bool { return f.To == "" || !e.mayTest(f.Path) })
	// A test may have come from a file that is gone.
	emptied := slices.DeleteFunc(slices.Clone(e.commits[commit].Files), func(f git.FileShift) bool { return f.To != "" || !e.mayTest(f.Path) })
	if named := slices.DeleteFunc(slices.Clone(files), func(f git.FileShift) bool { return !strings.Contains(path.Base(f.Path), e.stem()) }); len(files) > mostFiles {
		files = named[:min(len(named), mostFiles)]
	}
	files = append(files, emptied[:min(len(emptied), mostFiles)]...)
	tests := changedTests(evidence.ReadVersions(e.objects, files), commit)
	e.changed[commit] = tests
	return tests
}

// stem returns the file's name without its folder or ending.
func (e *explainer) stem() string {
	return strings.TrimSuffix(path.Base(e.file.Path), path.Ext(e.file.Path))
}

// mayTest reports whether a file may hold tests of this one. In Rust they may stand in the file itself.
func (e *explainer) mayTest(file string) bool {
	return code.IsSource(file) && (code.IsTest(file) || file == e.file.Path)
}

func (e *explainer) changedAround(s *story, n int) (tests []changedTest) {
	before, after := s.around(n)
	isPrompt := func(step session.Step) bool { return step.Kind == session.Prompt }
	for i := slices.IndexFunc(before, isPrompt); i >= 0; i = slices.IndexFunc(before, isPrompt) {
		before = before[i+1:]
	}
	if i := slices.IndexFunc(after, isPrompt); i >= 0 {
		after = after[:i]
	}
	for _, step := range slices.Concat(before, after) {
		if step.Kind == session.Edit && step.After != "" && e.mayTest(step.Path) {
			old, _ := e.sessions.Content(step.Before)
			now, _ := e.sessions.Content(step.After)
			tests = append(tests, changedTests([]evidence.Versions{{Path: step.Path, Before: []byte(old), After: []byte(now)}}, Cite(s.ID, step.Number))...)
		}
	}
	return tests
}

func changedTests(files []evidence.Versions, citation string) (tests []changedTest) {
	for _, t := range evidence.ChangedTests(files) {
		words := text.SetOf(t.Name + " " + strings.Join(t.Uses, " "))
		tests = append(tests, changedTest{Test{Name: t.Name, Module: t.File, Tie: ChangedWith, Citation: citation}, words})
	}
	return tests
}

// sameTest compares a test's name in its source with a runner's, which joins and spells the parts in its own way.
func sameTest(a, b string) bool {
	bare := func(name string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return r
			}
			return -1
		}, name)
	}
	last := func(name string) string { return name[strings.LastIndexByte(name, '/')+1:] }
	return bare(a) == bare(b) || bare(last(a)) == bare(b) || bare(a) == bare(last(b))
}

// defaultBranchRuns returns the latest runs of tests on the default branch, newest first.
func (e *explainer) defaultBranchRuns(ctx context.Context) ([]testRun, error) {
	if e.runs != nil {
		return e.runs, nil
	}
	branch := e.repo.DefaultBranch(ctx)
	outcomes, err := e.ws.Memory().Outcomes(ctx, branch)
	e.runs = make([]testRun, len(outcomes))
	for i, o := range outcomes {
		e.runs[i] = testRun{Branch: branch, Outcome: o}
	}
	return e.runs, err
}

func (e *explainer) addResults(ctx context.Context, b *Band) error {
	if len(b.Tests) == 0 {
		return nil
	}
	runs, err := e.defaultBranchRuns(ctx)
	for _, run := range runs {
		// A run that names no pass speaks for a test only if it had these lines, and so the test, to run.
		hadLines := sync.OnceValue(func() bool {
			if s := e.story(b.Writer); s != nil && s.Branch == run.Branch && run.Time.After(b.Time) {
				return true
			}
			return b.Commit != "" && run.Commit != "" && e.repo.IsAncestor(ctx, b.Commit, run.Commit)
		})
		for i, t := range b.Tests {
			if t.Latest != nil {
				continue
			}
			result := testrun.Passed
			if named := slices.IndexFunc(run.Tests, func(ran testrun.Test) bool { return sameTest(ran.Name, t.Name) }); named >= 0 {
				result = run.Tests[named].Result
			} else if !run.PassedAllOf(t.Module) || !hadLines() {
				continue
			}
			b.Tests[i].Latest = &Result{result, run.Branch, run.Commit, run.Time, run.Command}
		}
	}
	return err
}
