package code

import (
	"slices"
	"strings"
)

// Revision is one edit to one file.
type Revision struct {
	Path          string
	Before, After Outline
}

// Loss is a test that a change deleted, or newly skipped.
type Loss struct {
	Path, Test string
	Skipped    bool
}

// Losses returns the tests that revisions took out of use, judged against each path's
// last After, in the order of their loss. A path may come several times, in order;
// what changed between one revision of it and the next is not blamed on them.
//
// A test that is commented out or emptied of its checks counts as deleted, and
// stands for its subtests. It is no loss if the revisions themselves had added it,
// if another test took over its work, or if it went with the code that it tested.
func Losses(revisions []Revision) []Loss {
	c := changeOf(revisions)
	heirs, removed := c.heirs(), removalOf(revisions, c.now)
	var losses []Loss
	retired := c.retired(removed)
	for _, id := range c.dropped {
		test := c.original[id]
		now, present := c.tests[id]
		skipped := present && now.Skipped
		restored := present && now.upholds(test)
		if restored || retired[id.path] || removed.explains(id.path, test) || heirs.carry(test, skipped) {
			continue
		}
		if !slices.ContainsFunc(losses, func(l Loss) bool { return l.Path == id.path && strings.HasPrefix(id.name, l.Test+"/") }) {
			losses = append(losses, Loss{Path: id.path, Test: id.name, Skipped: skipped})
		}
	}
	return losses
}

// runs reports whether f is a test that does something.
func (f Function) runs() bool {
	doesSomething := f.Checks || len(f.Uses) > 0
	return doesSomething && !f.Skipped
}

// upholds reports whether f, a later version of old, still tests. A name
// that is new to it may be that of a helper to which its checks have moved.
func (f Function) upholds(old Function) bool {
	if !f.runs() {
		return false
	}
	lostChecks := old.Checks && !f.Checks
	return !lostChecks || share(f.Uses, old.Uses) < 1
}

type testID struct{ path, name string }

// A change is a series of revisions, folded.
type change struct {
	original map[testID]Function // each test as first met; the zero Function if a revision added it
	dropped  []testID            // those that ran when first met, and that some revision stopped
	now      map[string]Outline
	tests    map[testID]Function // those in now
}

func changeOf(revisions []Revision) change {
	c := change{original: map[testID]Function{}, now: map[string]Outline{}, tests: map[testID]Function{}}
	isDropped := map[testID]bool{}
	for _, r := range revisions {
		before, after := byName(r.Before.Tests), byName(r.After.Tests)
		for _, test := range slices.Concat(r.Before.Tests, r.After.Tests) {
			id, old := testID{r.Path, test.Name}, before[test.Name]
			if _, met := c.original[id]; !met {
				c.original[id] = old
			}
			if c.original[id].runs() && old.runs() && !after[test.Name].upholds(old) && !isDropped[id] {
				c.dropped = append(c.dropped, id)
				isDropped[id] = true
			}
		}
		c.now[r.Path] = r.After
	}
	for file, outline := range c.now {
		for name, test := range byName(outline.Tests) {
			c.tests[testID{file, name}] = test
		}
	}
	return c
}

// byName indexes tests. Of two with one name, it keeps the first that runs.
func byName(tests []Function) map[string]Function {
	index := make(map[string]Function, len(tests))
	for _, test := range tests {
		if !index[test.Name].runs() {
			index[test.Name] = test
		}
	}
	return index
}
