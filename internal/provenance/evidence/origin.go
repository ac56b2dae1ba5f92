package evidence

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"annals/internal/code"
	"annals/internal/provenance/mark"
	"annals/internal/store/git"
	"annals/internal/text/commitmsg"
)

// Place is a line of a file in a commit. It counts from 0.
type Place struct {
	Commit, Path string
	Line         int
	Text         string // if it is known
}

// Step is a commit that wrote or changed a line.
type Step struct {
	git.Commit
	// Text is the line as the commit left it.
	Text string
	// Mechanical says that the commit only moved, reformatted or renamed what was there.
	Mechanical bool
	// Focused says that the commit did little else, so that its message is about this line.
	Focused bool
}

// Tracer follows lines back through history, and from file to file.
type Tracer struct {
	Repo    git.Repo
	Objects *git.Objects
	// Commits holds those that have been read, and gains more.
	Commits map[string]git.Commit
	// Hops is how many more times it may ask git for an earlier version of a line.
	Hops int
	// Logged, if set, may know where a line that a commit replaced first stood, which spares asking git.
	Logged func(replacedBy, line string) (Place, bool)
}

// Trace returns the commits that made a line, newest first, from the one that git blame gives. It stops
// at the first that was not mechanical, or with whole goes on through the versions that were replaced.
func (t *Tracer) Trace(ctx context.Context, at Place, whole bool) (steps []Step) {
	const maxSteps = 12
	for len(steps) < maxSteps {
		step, earlier, found := t.stepAt(ctx, at)
		if step.ID == "" {
			break
		}
		steps = append(steps, step)
		wanted := step.Mechanical || whole
		if !found || !wanted || t.Hops == 0 {
			break
		}
		at, found = t.blame(ctx, earlier, step.ID)
		if !found {
			break
		}
	}
	return steps
}

// Commit returns a commit with its files, or the zero Commit if there is none.
func (t *Tracer) Commit(ctx context.Context, id string) git.Commit {
	if _, known := t.Commits[id]; !known {
		read, _ := t.Repo.Commits(ctx, []string{id}) // if it is missing, the trace ends
		t.Commits[id] = read[id]
	}
	return t.Commits[id]
}

// stepAt says what a commit did to a line, and where the line's earlier version stood in its parent.
func (t *Tracer) stepAt(ctx context.Context, at Place) (step Step, earlier Place, found bool) {
	c := t.Commit(ctx, at.Commit)
	if len(c.ParentIDs) > 1 {
		return t.mergeStepAt(c, at)
	}
	own := slices.DeleteFunc(slices.Clone(c.Files), func(f git.FileShift) bool { return f.Path != at.Path })
	versions := ReadVersions(t.Objects, own)
	if len(versions) == 0 {
		return Step{Commit: c}, Place{}, false
	}
	file := compare(versions[0])
	if at.Line >= len(file.after) {
		return Step{Commit: c}, Place{}, false
	}
	written := t.linesWritten(c, file)
	isSmallFix := written <= maxChanged && commitmsg.IsBehaviourFix(c.Message)
	step = Step{Commit: c, Text: file.after[at.Line], Focused: written <= maxAdded || isSmallFix}
	if len(c.ParentIDs) != 1 {
		return step, Place{}, false
	}
	line := newLine(at.Path, step.Text, commitmsg.IsUpkeep(c.Message))
	best := line.bestIn(file, at.Line)
	if renamed, ok := t.renamedTo(c, versions[0]); ok {
		best = line.bestIn(renamed, at.Line)
	}
	if !best.mechanical {
		if moved := t.movedFrom(c, at.Path, line); moved.mechanical {
			best = moved
		}
	}
	step.Mechanical = best.mechanical
	if best.path != "" {
		step.Focused = written <= maxChanged
	}
	return step, Place{c.ParentIDs[0], best.path, best.line, best.text}, best.path != ""
}

// mergeStepAt is stepAt for a line that settled a conflict, and may have come from either side.
func (t *Tracer) mergeStepAt(c git.Commit, at Place) (step Step, earlier Place, found bool) {
	step.Commit = c
	var best predecessor
	after, _ := t.Objects.Read(c.ID + ":" + at.Path) // without it there are no lines
	for _, parent := range c.ParentIDs {
		before, err := t.Objects.Read(parent + ":" + at.Path)
		file := compare(Versions{at.Path, before, after})
		if err != nil || at.Line >= len(file.after) {
			continue
		}
		step.Text = file.after[at.Line]
		if p := newLine(at.Path, step.Text, false).bestIn(file, at.Line); p.likeness > best.likeness {
			best, earlier = p, Place{parent, at.Path, p.line, p.text}
		}
	}
	step.Mechanical = best.mechanical
	return step, earlier, best.path != ""
}

// renamedTo compares a file that a commit added with the one that it deleted and that is most like it, if they are mostly the same.
func (t *Tracer) renamedTo(c git.Commit, added Versions) (fileChange, bool) {
	const maxFiles = 10
	if added.Before != nil {
		return fileChange{}, false
	}
	deleted := slices.DeleteFunc(likelySources(c, added.Path), func(f git.FileShift) bool { return f.To != "" })
	lines := mark.Lines(string(added.After)).Significant()
	best, top := Versions{}, 0.5
	for _, old := range ReadVersions(t.Objects, deleted[:min(len(deleted), maxFiles)]) {
		if share := lines.Share(mark.Lines(string(old.Before)).Counts()); share > top {
			best, top = Versions{old.Path, old.Before, added.After}, share
		}
	}
	return compare(best), best.Path != ""
}

// likelySources returns the other files of a commit that lines may have come from, the likeliest first.
func likelySources(c git.Commit, to string) []git.FileShift {
	others := slices.DeleteFunc(slices.Clone(c.Files), func(f git.FileShift) bool {
		return f.Path == to || f.From == "" || path.Ext(f.Path) != path.Ext(to)
	})
	likelihood := func(f git.FileShift) (n int) {
		for _, sign := range []bool{path.Base(f.Path) == path.Base(to), f.To == "", path.Dir(f.Path) == path.Dir(to)} {
			n *= 2
			if sign {
				n++
			}
		}
		return n
	}
	slices.SortStableFunc(others, func(a, b git.FileShift) int { return likelihood(b) - likelihood(a) })
	return others
}

// movedFrom looks for a line among those that a commit took out of other files.
func (t *Tracer) movedFrom(c git.Commit, to string, l line) (best predecessor) {
	const maxFiles = 40
	if len(l.tokens) < minDistinct {
		return best
	}
	others := likelySources(c, to)
	for _, f := range others[:min(len(others), maxFiles)] {
		for _, v := range ReadVersions(t.Objects, []git.FileShift{f}) {
			if p := l.bestIn(compare(v), -1); p.mechanical && p.likeness > best.likeness {
				best = p
			}
		}
		if best.likeness == 1 {
			break
		}
	}
	return best
}

// blame returns where a line that a commit replaced first stood.
func (t *Tracer) blame(ctx context.Context, at Place, replacedBy string) (Place, bool) {
	if t.Logged != nil {
		if first, ok := t.Logged(replacedBy, at.Text); ok && first.Path == at.Path {
			return first, true
		}
	}
	t.Hops--
	// Renames are followed here, so git need not compare whole trees, whose blobs may be missing.
	cmd := t.Repo.Command(ctx, "blame", "--incremental", "--no-follow", "--no-textconv", "--no-ignore-revs-file",
		fmt.Sprintf("-L%d,+1", at.Line+1), at.Commit, "--", at.Path)
	out, err := git.Run(git.Offline(cmd))
	head := strings.Fields(string(out[:min(len(out), 100)])) // the commit, and the line there
	if err != nil || len(head) < 2 || !git.IsID(head[0]) {
		return Place{}, false
	}
	line, err := strconv.Atoi(head[1])
	return Place{head[0], at.Path, line - 1, at.Text}, err == nil
}

// fileChange is what a commit did to a file, line by line.
type fileChange struct {
	path          string
	before, after []string
	changes       []mark.Change
}

func compare(v Versions) fileChange {
	before, after := string(v.Before), string(v.After)
	return fileChange{v.Path, strings.Split(before, "\n"), strings.Split(after, "\n"), mark.Diff(mark.Lines(before), mark.Lines(after))}
}

// A commit is focused on a line that it added if it wrote at most maxAdded lines of the
// product, and at most maxChanged if it changed the line or is a fix, either of which says more of its purpose.
const maxAdded, maxChanged = 20, 40

// linesWritten counts the lines of the product that a commit wrote, or is more than maxChanged.
func (t *Tracer) linesWritten(c git.Commit, known fileChange) (lines int) {
	const maxFiles = 2 // beside the known one
	others := slices.DeleteFunc(slices.Clone(c.Files), func(f git.FileShift) bool {
		return f.Path == known.path || code.SyntaxOf(f.Path) == nil || !commitmsg.IsProduct(f.Path)
	})
	if len(others) > maxFiles {
		return maxChanged + 1
	}
	changes := known.changes
	for _, v := range ReadVersions(t.Objects, others) {
		changes = slices.Concat(changes, compare(v).changes)
	}
	for _, change := range changes {
		lines += change.New.Len()
	}
	return lines
}
