// Package trail boils a session down to what it did to each file: which lines
// each step wrote, as marks and without their text. An index of trails lets a
// question about one file cost the same however many sessions touched others.
package trail

import (
	"slices"
	"strings"
	"time"

	"annals/internal/agent"
	"annals/internal/provenance/mark"
	"annals/internal/provenance/session"
	"annals/internal/store/git"
	"annals/internal/text"
	"annals/internal/text/commitmsg"
)

// Trail is one session's changes to one file, in order.
type Trail struct {
	Session      session.ID
	Agent        agent.Name
	AgentSession string
	Path         string
	Edits        []Edit
}

// Edit is one step's change to a file.
type Edit struct {
	Step   int
	Origin session.Origin
	Time   time.Time
	Base   string
	// Before and After are Versions, and Blob is After as it was on disk. All are "" if the content was not kept.
	Before, After, Blob string
	Changes             []mark.Change
	// Hunks hold what it wrote. Lines that it only moved, wrapped anew or put back are not its own.
	Hunks []Hunk
	// Cuts are the seams that it cut by taking lines out, and Lost the significant ones that it did not put in elsewhere.
	Cuts []Seam
	Lost mark.Marks
	// Mends says that a test that was failing passed afterwards, and Fixing that the prompt asked for a fix.
	Mends, Fixing bool
}

// Hunk is an excerpt of a file, and the line that it starts at.
type Hunk struct {
	mark.Excerpt
	At int
	// Common holds those of its own lines that the file had elsewhere too.
	Common mark.Marks
	// Carried holds the lines among its own that were only moved or put back, and Replaced those that it took the place of.
	Carried, Replaced mark.Marks
	// Bare holds its lines without the brackets that a formatter may remove, if they have any.
	Bare mark.Marks
}

// Version names a file's content whatever its line ends: it is the id that its blob has with LF.
func Version(format git.Format, content string) string {
	return format.BlobID([]byte(strings.ReplaceAll(content, "\r\n", "\n")))
}

// Reworked reports whether lines that the session wrote may have been taken out again in it.
func (t Trail) Reworked() bool {
	first := slices.IndexFunc(t.Edits, func(e Edit) bool { return len(e.Hunks) > 0 })
	return first >= 0 && slices.ContainsFunc(t.Edits[first+1:], func(e Edit) bool {
		return slices.ContainsFunc(e.Changes, func(c mark.Change) bool { return c.Old.Len() > 0 })
	})
}

// version is a blob that has been read.
type version struct {
	blob, name  string
	lines, bare mark.Marks
}

// tracer makes the trails of one session.
type tracer struct {
	reader *session.Reader
	trails []Trail
	byPath map[string]int
	latest map[string]version // by path
	taken  taken
}

// Of returns a session's trails, in the order in which it came to their files.
func Of(r *session.Reader, s session.Session) ([]Trail, error) {
	t := tracer{reader: r, byPath: map[string]int{}, latest: map[string]version{}, taken: newTaken()}
	mending, fixing := Mended(s.Steps), false
	var call []change
	for i, step := range s.Steps {
		if step.Kind == session.Prompt {
			first, _, _ := strings.Cut(step.Text, "\n")
			fixing = commitmsg.IsFix(text.Cut(first, 200))
		}
		if step.Path != "" && (step.Captured() || step.Patch != "") {
			c, err := t.read(step)
			if err != nil {
				return nil, err
			}
			c.Mends, c.Fixing = len(mending[step.Number]) > 0, fixing
			call = append(call, c)
		}
		// A move is two steps of one call, in either order, so all that a call took out is known before what it wrote.
		if i+1 == len(s.Steps) || step.Call == "" || s.Steps[i+1].Call != step.Call {
			for _, c := range call {
				t.add(s.Summary, c)
			}
			call = call[:0]
			clear(t.taken.now)
		}
	}
	return t.trails, nil
}

// change is an edit whose hunks are yet to be cut.
type change struct {
	Edit
	path                  string
	before, after         mark.Marks
	bareBefore, bareAfter mark.Marks
	counts                map[mark.Mark]int // of before
}

func (t *tracer) read(step session.Step) (change, error) {
	c := change{path: step.Path, Edit: Edit{Step: step.Number, Origin: step.Origin, Time: step.Time, Base: step.Base, Blob: step.After}}
	if !step.Captured() {
		patch := mark.ReadPatch(step.Patch)
		for _, hunk := range patch.Hunks {
			c.Hunks = append(c.Hunks, Hunk{Excerpt: hunk, Replaced: patch.Removed})
		}
		return c, nil
	}
	before, err := t.version(step.Path, step.Before)
	if err != nil {
		return c, err
	}
	after, err := t.version(step.Path, step.After)
	c.Before, c.After, c.before, c.after = before.name, after.name, before.lines, after.lines
	c.bareBefore, c.bareAfter = before.bare, after.bare
	c.Changes, c.counts = mark.Diff(c.before, c.after), c.before.Counts()
	c.Cuts, c.Lost = c.cuts(), c.lost()
	if step.Origin != session.ByOutside {
		for _, change := range c.Changes {
			t.taken.add(c.before.In(change.Old), c.counts)
		}
	}
	return c, err
}

func (t *tracer) version(path, blob string) (version, error) {
	if blob == "" {
		return version{}, nil
	}
	if v := t.latest[path]; v.blob == blob {
		return v, nil
	}
	content, err := t.reader.Content(blob)
	v := version{blob: blob, name: blob}
	if !text.IsBinary(content) {
		v.lines, v.bare = mark.Lines(content), mark.Bare(content)
		if strings.Contains(content, "\r\n") {
			v.name = Version(t.reader.Format, content)
		}
	}
	t.latest[path] = v
	return v, err
}

func (t *tracer) add(s session.Summary, c change) {
	for _, change := range c.Changes {
		if c.Origin == session.ByOutside || change.New.Len() == 0 {
			continue
		}
		if h := t.hunk(c, change); len(h.Own) > 0 {
			c.Hunks = append(c.Hunks, h)
		}
	}
	i, known := t.byPath[c.path]
	if !known {
		i, t.byPath[c.path] = len(t.trails), len(t.trails)
		t.trails = append(t.trails, Trail{Session: s.ID, Agent: s.Agent, AgentSession: s.AgentSession, Path: c.path})
	}
	t.trails[i].Edits = append(t.trails[i].Edits, c.Edit)
}

func (t *tracer) hunk(c change, lines mark.Change) Hunk {
	added, h := c.after.In(lines.New), Hunk{Replaced: c.before.In(lines.Old)}
	carried := t.taken.carried(added, h.Replaced)
	carryRebracketed(carried, c, lines)
	h.Excerpt, h.At = c.after.Excerpt(lines.New, func(line int) bool { return !carried[line-lines.New.Start] })
	if bare := c.bareAfter.In(mark.Span{Start: h.At, End: h.At + len(h.Lines)}); !slices.Equal(bare, h.Lines) {
		h.Bare = slices.Clone(bare)
	}
	for i, m := range added {
		if carried[i] {
			h.Carried = append(h.Carried, m)
		} else if !m.Trivial() && c.counts[m] > 0 {
			h.Common = append(h.Common, m)
		}
	}
	return h
}
