package fixes

import (
	"cmp"
	"slices"
	"strings"

	"annals/internal/code"
)

// Fix is what one fix changed in one file. It comes from a commit, a session's step or a record.
type Fix struct {
	Commit string `json:"commit,omitempty"`
	// Merge is set if only the merge that brought the commit says that it is a fix.
	Merge   string `json:"merge,omitempty"`
	Session string `json:"session,omitempty"`
	Step    int    `json:"step,omitempty"`
	Record  string `json:"record,omitempty"`
	// Source is the session or record that it was read from, as [Index.SetSources] names it.
	Source string `json:"source,omitempty"`
	Time   int64  `json:"time"` // in Unix seconds
	// Path is the file's name at the time.
	Path  string `json:"path"`
	Hunks []Hunk `json:"hunks"`
	// Size counts the n-grams that the whole fix changed, in all its files.
	Size int `json:"size"`
}

// Edit is a change to one file, which may undo fixes.
type Edit struct {
	Path  string
	Hunks []Hunk
	// net is all the hunks as one, in which code that only moved cancels out.
	net Hunk
}

// NewEdit returns the change from one content of a file to another.
func NewEdit(file, before, after string) Edit {
	e := Edit{Path: file}
	if strings.TrimSpace(after) != "" { // a file that goes takes its bugs with it
		// Deleting a declaration that is still used is half of a move. If its uses go too, that edit draws the note.
		e.Hunks = slices.DeleteFunc(Compare(file, before, after), func(h Hunk) bool {
			return h.deletedName != "" && newSource(file, after).uses(h.deletedName)
		})
	}
	e.net = sum(e.Hunks)
	return e
}

func sum(hunks []Hunk) Hunk {
	var all Hunk
	for _, h := range hunks {
		all.Added, all.Removed = append(all.Added, h.Added...), append(all.Removed, h.Removed...)
		all.RemovedLines = append(all.RemovedLines, h.RemovedLines...)
		all.Context = append(all.Context, h.Context...)
		all.AddedTerms, all.RemovedTerms = append(all.AddedTerms, h.AddedTerms...), append(all.RemovedTerms, h.RemovedTerms...)
	}
	added, removed := sorted(all.Added), sorted(all.Removed)
	addedTerms, removedTerms := sorted(all.AddedTerms), sorted(all.RemovedTerms)
	return Hunk{
		Added: added.minus(removed), Removed: removed.minus(added), Context: sorted(all.Context), RemovedLines: all.RemovedLines,
		AddedTerms: addedTerms.minus(removedTerms), RemovedTerms: removedTerms.minus(addedTerms),
	}
}

func size(hunks []Hunk) (grams int) {
	for _, h := range hunks {
		grams += len(h.Added) + len(h.Removed)
	}
	return grams
}

// Undoing is how an edit undoes a fix.
type Undoing struct {
	Fix
	// Line is where, in the edited file, from 1.
	Line int
	// Restores says that the edit brings back code that the fix took out. Otherwise it only takes out what the fix put in.
	Restores bool

	// OldText is the code that the edit replaces there.
	OldText string
	// Copies are other commits that made the same fix, as a cherry-pick does.
	Copies []string

	// taken holds the fix's n-grams that the edit takes out, and back those that it brings back.
	taken, back Hashes
	// score says how closely the edit mirrors the fix, from 0 to 2.
	score float64
}

// Undoes reports whether the edit undoes a fix, or a part of it that matters.
func (e Edit) Undoes(f Fix) (Undoing, bool) {
	whole := sum(f.Hunks)
	if u, ok := e.reversesWhole(f, whole); ok {
		return u, true
	}
	u := Undoing{Fix: f}
	undone, largest := 0, 0
	touchesUses := false // it does more than delete whole declarations
	paired := make([]bool, len(e.Hunks))
	for _, fixed := range f.Hunks {
		for i, edited := range e.Hunks {
			grams := e.reversed(fixed, edited, f.Path == e.Path)
			// A fix may make one change in many places. One place in the edit counts once.
			isRepeat := paired[i] && fixed.Added.shareIn(u.taken) > 0.5
			if grams == 0 || isRepeat {
				continue
			}
			paired[i] = true
			touchesUses = touchesUses || edited.deletedName == ""
			u.back = sorted(append(u.back, fixed.Removed.common(edited.Added)...))
			undone += grams
			u.taken = sorted(append(u.taken, fixed.Added.common(edited.Removed)...))
			u.Restores = u.Restores || bringsBack(fixed, edited) || restoresLines(fixed, edited)
			if grams > largest {
				largest, u.Line, u.OldText = grams, edited.Line, edited.old
			}
			break
		}
	}
	share := func(of int) float64 { return float64(undone) / float64(max(of, undone, 1)) }
	ofFix, ofFixInFile, ofEdit := share(f.Size), share(size(f.Hunks)), share(size(e.Hunks))
	u.score = ofFixInFile + ofEdit
	// Larger changes often undo a detail of a fix, and mend the fault in a way of their own. So most
	// of the fix must go, or else the edit must do little else. Of a very large fix, a detail says nothing.
	mirrorsFix := u.score >= 1 && ofFix >= 0.01
	// A fix's helper may move, or give way to another. It is undone where the helper is used.
	onlyDropsHelper := !touchesUses && !e.deletesAllOf(f, whole)
	// What a fix only moved was there before it.
	wasThereBefore := !u.Restores && u.taken.shareIn(whole.Added) < 0.5
	return u, mirrorsFix && !onlyDropsHelper && !wasThereBefore
}

// deletesAllOf reports whether a fix did nothing but add code to one file, and the edit takes all of that out.
func (e Edit) deletesAllOf(f Fix, fixed Hunk) bool {
	return f.Size == size(f.Hunks) && len(fixed.RemovedTerms) == 0 && fixed.AddedTerms.shareIn(e.net.RemovedTerms) == 1
}

// reversesWhole reports whether the edit takes back all that a fix did to a file, and puts nothing new in.
// That also finds a fix that moved code, whose hunks look harmless one by one.
func (e Edit) reversesWhole(f Fix, fixed Hunk) (Undoing, bool) {
	u := Undoing{Fix: f, taken: fixed.Added.common(e.net.Removed), back: fixed.Removed.common(e.net.Added)}
	undone := len(u.taken) + len(u.back)
	mirrored := fixed.Added.shareIn(u.taken) >= 0.8 && fixed.Removed.shareIn(u.back) >= 0.8
	nothingNew := len(e.net.AddedTerms.minus(fixed.RemovedTerms)) == 0
	littleElse := 4*undone >= 3*(len(e.net.Added)+len(e.net.Removed))
	if len(f.Hunks) < 2 || undone == 0 || !mirrored || !nothingNew || !littleElse {
		return Undoing{}, false
	}
	u.score, u.Restores = 2, len(fixed.RemovedTerms) > 0 || len(fixed.AddedTerms) == 0
	largest := slices.MaxFunc(e.Hunks, func(a, b Hunk) int { return len(a.Removed) - len(b.Removed) })
	u.Line, u.OldText = largest.Line, largest.old
	return u, samePlace(fixed, e.net, undone, f.Path == e.Path)
}

// bringsBack reports whether a hunk of an edit puts in again most of the code that a hunk of a fix took out.
func bringsBack(fixed, edited Hunk) bool {
	return len(fixed.RemovedTerms) > 0 && fixed.RemovedTerms.shareIn(edited.AddedTerms) >= 0.6 && fixed.Removed.shareIn(edited.Added) >= 0.5
}

// restoresLines reports whether all that a hunk of an edit does is to change some of a fix's lines back to what they were.
func restoresLines(fixed, edited Hunk) bool {
	replaces := len(edited.AddedLines) > 0 && len(edited.RemovedLines) > 0 && len(edited.AddedTerms)+len(edited.RemovedTerms) > 0
	exact := edited.AddedLines.shareIn(fixed.RemovedLines) == 1 && edited.RemovedLines.shareIn(fixed.AddedLines) == 1
	around := edited.Context.shared(fixed.Context) + edited.Context.shared(fixed.Added)
	return replaces && exact && around >= 8
}

// reversed returns how many n-grams of a fix's hunk an edit's hunk changes back, or 0 if the fix survives it.
func (e Edit) reversed(fixed, edited Hunk, sameFile bool) int {
	if sameFile && restoresLines(fixed, edited) {
		return len(edited.Added) + len(edited.Removed)
	}
	taken, back := fixed.Added.shared(edited.Removed), fixed.Removed.shared(edited.Added)
	if taken+back == 0 || !samePlace(fixed, edited, taken+back, sameFile) {
		return 0
	}
	mostlyTaken := 2*taken >= len(fixed.Added)
	// Code that the edit puts in elsewhere in the file has only moved.
	gone := fixed.AddedTerms.shareIn(e.net.RemovedTerms) >= 0.7 && 2*fixed.Added.shared(e.net.Removed) >= taken
	replacement := edited.AddedTerms.minus(fixed.RemovedTerms)
	// A fix that goes with the code around it has nothing left to fix.
	alone := 2*taken >= len(edited.Removed)

	undone := false
	switch {
	case bringsBack(fixed, edited) && len(fixed.AddedTerms) == 0: // it only took code out, and the code around may have changed since
		isNew := fixed.RemovedTerms.shareIn(e.net.AddedTerms) >= 0.6
		undone = isNew && (mostlyTaken || sameFile)
	case bringsBack(fixed, edited):
		undone = mostlyTaken && gone
	case len(fixed.AddedTerms)+len(fixed.RemovedTerms) == 0: // it changed the order, or the nesting
		undone = fixed.Added.shareIn(edited.Removed) >= 0.75 && fixed.Removed.shareIn(edited.Added) >= 0.75 && alone
	case len(fixed.AddedTerms) == 0:
	case mostlyTaken:
		nothingInItsPlace := len(replacement) == 0
		if len(fixed.RemovedTerms) > 0 && fixed.Removed.shareIn(edited.Added) >= 0.6 {
			nothingInItsPlace = 10*len(replacement) < len(fixed.AddedTerms)
		}
		undone = gone && alone && nothingInItsPlace
	default: // it takes a check out of a larger fix
		undone = edited.onlyDropsCheck() && edited.Removed.shareIn(fixed.Added) >= 0.7 &&
			edited.RemovedTerms.shareIn(e.net.RemovedTerms) >= 0.6
		back = len(edited.Added) // the seam that it leaves is no work of its own
	}
	if !undone {
		return 0
	}
	return taken + back
}

// samePlace reports whether two hunks are at one place. A short change is made in many, so its context has to agree too.
func samePlace(fixed, edited Hunk, sharedGrams int, sameFile bool) bool {
	context := fixed.Context.shared(edited.Context) + fixed.Context.shared(edited.Removed)
	if sameFile {
		return context >= 3 || context == len(fixed.Context) || sharedGrams >= 16
	}
	return context >= 8 || sharedGrams >= 30
}

// onlyDropsCheck reports whether a hunk puts nothing in, and takes out a branch or a clause of a condition.
func (h Hunk) onlyDropsCheck() bool {
	dropsAny := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(h.RemovedTerms, tokenOf(word, code.Word).hash) })
	}
	if len(h.AddedTerms) > 0 {
		return false
	}
	branches := []string{"if", "elif", "else", "unless", "guard", "except", "catch", "case"}
	for line := range strings.Lines(h.old) {
		first, _, _ := strings.Cut(strings.TrimLeft(line, " \t}"), " ")
		if slices.Contains(branches, first) {
			return dropsAny(first, "&", "|", "!", "and", "or", "not")
		}
	}
	return false
}

// StandsIn reports whether a file holds the code that the edit took out, which has then moved there, or was copied from there.
func (u Undoing) StandsIn(file, content string) bool {
	if !IsGuarded(file) {
		return false
	}
	_, tokens, _ := newSource(file, content).tokens(0, len(content))
	return u.taken.shareIn(gramsOf(tokens)) >= 0.6
}

// Best returns the undoings that are worth telling, the closest first. Of several for the same code, it keeps one.
func Best(all []Undoing) (best []Undoing) {
	rank := func(u Undoing) float64 {
		if u.Commit != "" {
			return u.score + 0.2 // a commit says more than the session that wrote it
		}
		return u.score
	}
	slices.SortStableFunc(all, func(a, b Undoing) int { return cmp.Or(cmp.Compare(rank(b), rank(a)), cmp.Compare(b.Time, a.Time)) })
	for _, u := range all {
		i := slices.IndexFunc(best, u.isPartOf)
		if i < 0 {
			best = append(best, u)
			continue
		}
		kept := &best[i]
		isCopy := u.Commit != "" && u.Commit != kept.Commit && u.Time == kept.Time // git keeps the author's date
		if isCopy && !slices.Contains(kept.Copies, u.Commit) {
			kept.Copies = append(kept.Copies, u.Commit)
		}
	}
	return best
}

func (u Undoing) isPartOf(other Undoing) bool {
	shared := u.taken.shared(other.taken) + u.back.shared(other.back)
	return 10*shared >= 7*(len(u.taken)+len(u.back))
}

// MovedBy reports whether another edit puts in the code that was taken out.
func (u Undoing) MovedBy(other Edit) bool {
	return len(u.taken) > 0 && u.taken.shareIn(other.net.Added) >= 0.4
}
