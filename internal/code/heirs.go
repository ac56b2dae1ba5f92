package code

import (
	"path"
	"slices"
)

// An heir is a test that is new or has grown, and so may have taken over the work
// of one that is gone. It is taken together with the helpers that it calls.
type heir struct {
	Function
	isNew bool
}

type heirs []heir

// How much of a lost test an heir must hold.
const (
	mostNames = 0.6 // of the names that it used
	someWords = 0.5 // of its words, unless the heir is new and uses every name
	allWords  = 0.9 // of its words, when it is spread over several heirs
)

func (c change) heirs() heirs {
	helpers := map[string]Function{}
	for _, outline := range c.now {
		for _, h := range outline.Helpers {
			helpers[h.Name] = h.with(helpers[h.Name])
		}
	}
	var all heirs
	for id, test := range c.tests {
		old := c.original[id]
		hasGrown := test.Size > old.Size || share(test.Uses, old.Uses) < 1
		isHeir := !old.runs() || hasGrown
		if !test.runs() || !isHeir {
			continue
		}
		for _, name := range test.Uses {
			if helper, ok := helpers[name]; ok {
				test = test.with(helper)
			}
		}
		all = append(all, heir{test, !old.runs()})
	}
	return all
}

// with returns f as if it also held other's body.
func (f Function) with(other Function) Function {
	f.Checks = f.Checks || other.Checks
	f.Uses = distinct(slices.Concat(f.Uses, other.Uses))
	f.Sketch = f.Sketch.union(other.Sketch)
	return f
}

// carry reports whether a lost test lives on: moved, renamed, merged or split.
// One that was skipped where it stands is not excused by a mere likeness.
func (hs heirs) carry(lost Function, skipped bool) bool {
	var pieces Function
	for _, h := range hs {
		if h.isNew && h.Name == lost.Name && h.upholds(lost) {
			return true
		}
		if skipped || !h.upholds(lost) {
			continue
		}
		names, words := share(lost.Uses, h.Uses), lost.Sketch.within(h.Sketch)
		isNamesake := h.isNew && path.Base(h.Name) == path.Base(lost.Name) // Its suite was renamed.
		hasSameSubject := names >= mostNames || isNamesake
		isAlike := hasSameSubject && words >= someWords
		isRewrite := h.isNew && names == 1 && len(lost.Uses) > 0
		if isAlike || isRewrite {
			return true
		}
		if h.isNew && h.Sketch.within(lost.Sketch) >= someWords {
			pieces = pieces.with(h.Function)
		}
	}
	return pieces.runs() && share(lost.Uses, pieces.Uses) == 1 && lost.Sketch.within(pieces.Sketch) >= allWords
}
