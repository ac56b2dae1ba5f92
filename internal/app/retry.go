package app

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"annals/internal/memory/brief"
	"annals/internal/provenance/rejected"
	"annals/internal/provenance/session"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/worktree"
	"annals/internal/text"
)

// retries is what a session's hooks remember about rejected paths.
type retries struct {
	// Told holds those that it has been told of, or stopped for.
	Told []event.ItemID `json:"told,omitempty"`
	// Clear holds files that had none when the stores were as Stamp says.
	Clear []string    `json:"clear,omitempty"`
	Stamp index.Stamp `json:"stamp,omitempty"`
	// Edits counts the session's changes to each file, and Reworked says that this turn changed one again.
	Edits    map[string]int `json:"edits,omitempty"`
	Reworked bool           `json:"reworked,omitempty"`
}

// unchecked returns the edits whose files may have rejected paths.
func (r *retries) unchecked(stamp index.Stamp, edits []session.Planned) []session.Planned {
	if stamp == "" || stamp != r.Stamp {
		r.Stamp, r.Clear = stamp, nil
	}
	return slices.DeleteFunc(slices.Clone(edits), func(e session.Planned) bool { return slices.Contains(r.Clear, e.Path) })
}

func (r *retries) count(outcome session.Outcome) {
	r.Reworked = r.Reworked || outcome.Discarded
	for _, path := range outcome.Changed {
		if r.Edits == nil {
			r.Edits = map[string]int{}
		}
		r.Edits[path]++
		r.Reworked = r.Reworked || r.Edits[path] > 1
	}
}

// tellRetries tells an agent that is about to make a rejected change why it was rejected, once. If that is confirmed, it stops the edit.
func (h *hook) tellRetries(ctx context.Context, c *Call, edits []session.Planned) error {
	r := &h.notes.Retries
	for _, planned := range edits {
		paths, err := c.rejectedIn(ctx, planned.Path)
		if err != nil {
			return err
		}
		if len(paths) == 0 {
			r.Clear = append(r.Clear, planned.Path)
			continue
		}
		before := readSmall(planned.File)
		after, fits := planned.Edit.Apply(before)
		if !fits {
			continue
		}
		edit := rejected.NewEdit(before, after)
		// The session needs no reminder of what it gave up itself, unless someone has confirmed it since.
		paths = slices.DeleteFunc(paths, func(p rejected.Path) bool {
			return slices.Contains(r.Told, p.ID) || p.Session == h.recorder.ID() && !p.IsConfirmed() && !h.notes.Forgot || !edit.Repeats(p)
		})
		if len(paths) == 0 {
			continue
		}
		p := paths[max(slices.IndexFunc(paths, rejected.Path.IsConfirmed), 0)]
		for _, told := range paths {
			r.Told = append(r.Told, told.ID)
		}
		note := fmt.Sprintf("%s much the same change to %s was tried before and rejected (%s). The recorded reason: %s\n",
			brief.NotePrefix, text.Line(p.Path, 200), p.ID, text.Line(p.Reason, 700))
		if p.IsConfirmed() && h.CanDeny {
			h.deny = strings.TrimSpace(h.deny + "\n" + note + "The edit was stopped once, so that this is known. The same edit will pass if it is made again.")
		} else {
			h.say(note)
		}
	}
	return nil
}

// noticeReworked notes what the session has rejected, once its steps are sealed.
func (h *hook) noticeReworked(ctx context.Context, c *Call) error {
	h.notes.Retries.Reworked = false
	r := h.recorder.Reader(ctx)
	defer r.Close()
	return rejected.Keeper{Store: c.store}.NoteSession(ctx, r, h.recorder.ID(), "")
}

// readSmall returns a file's content, or "" if it is absent, no plain file, or too large to follow.
func readSmall(name string) string {
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() > worktree.MaxFileBytes {
		return ""
	}
	content, _ := os.ReadFile(name)
	return string(content)
}

// workFile is readSmall for a repository-relative path.
func (c *Call) workFile(path string) string {
	name, err := c.project.Contain(path)
	if err != nil {
		return ""
	}
	return readSmall(name)
}
