package scan

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/ledger"
	"annals/internal/store/project"
	"annals/internal/text"
	"annals/internal/text/commitmsg"
)

const (
	// readerVersion changes whenever a commit would be read differently, so that kept histories are read again.
	readerVersion = "1"
	maxPaths      = 20
	maxSubject    = 200
	// maxCarried is the most reports that a commit can be the mend of. One with more is an import.
	maxCarried = 20
)

// History is what is worth keeping of the commits that HEAD reaches. It
// survives JSON, and the zero History has read nothing.
type History struct {
	Tip string `json:"tip"`
	// Reader stands for the version of this package and the depth of the clone that the entries were read with.
	Reader  string  `json:"reader"`
	Entries entries `json:"entries"` // parents before children
}

// An entry is one commit. Of most, only a short id is kept, to give their place.
type entry struct {
	commit string
	*detail
}

type detail struct {
	id       event.ItemID
	kind     Kind // Fix, Revert or ""
	time     int64
	subject  string
	paths    []string
	churned  []string // the paths that this commit made one too many for
	reverted []string // commits, as the message gives them
	undone   string   // the subject of what was reverted
	cites    []string // words of the message that have the form of a record's id
	carries  []string // the short ids of the reports in the segments that it adds
}

// Len returns how many commits the history has.
func (h *History) Len() int { return len(h.Entries) }

// Update brings h up to the commit that is checked out, at the cost of the
// commits that were gained or lost since. It returns how many it read, and
// whether h changed. No text is kept that has not been through redact. After
// an error h is as it was.
func (h *History) Update(ctx context.Context, repo git.Repo, redact func(string) string) (read int, changed bool, err error) {
	boundary, _ := os.ReadFile(filepath.Join(repo.CommonDir, "shallow")) // a whole clone has none
	next := History{Tip: repo.Commit(ctx), Reader: event.Digest(readerVersion, string(boundary))}
	upToDate := next.Tip == h.Tip && next.Reader == h.Reader
	if next.Tip == "" || upToDate {
		changed = next.Tip != h.Tip
		if changed {
			*h = next
		}
		return 0, changed, nil
	}
	args := []string{"--date-order", next.Tip}
	if h.Tip != "" && h.Reader == next.Reader {
		// If git has pruned the old tip, this fails and everything is read again.
		if lost, err := repo.Lines(ctx, "rev-list", h.Tip, "^"+next.Tip, "--"); err == nil {
			next.Entries = h.Entries.without(lost)
			args = append(args, "^"+h.Tip)
		}
	}
	old := len(next.Entries)
	err = repo.Log(ctx, git.LogOptions{Args: append(args, "--"), Files: true}, func(c git.Commit) error {
		if c.Parents == 0 && len(boundary) > 0 {
			c.Files = nil // where a shallow clone ends, a commit seems to add every file
		}
		next.Entries = append(next.Entries, entryOf(repo, c))
		return nil
	})
	if err != nil {
		return 0, false, err
	}
	slices.Reverse(next.Entries[old:])
	markChurn(next.Entries, old)
	next.Entries.thin()
	for _, e := range next.Entries[old:] {
		if e.detail != nil {
			e.seal(redact)
		}
	}
	*h = next
	return len(h.Entries) - old, true, nil
}

func entryOf(repo git.Repo, c git.Commit) entry {
	if c.Parents > 1 {
		return entry{commit: strings.Clone(short(c.ID))}
	}
	d := &detail{time: c.Time.Unix(), subject: strings.Clone(text.Cut(c.Subject(), 4*maxSubject))}
	var product, others, segments []string
	for _, f := range c.Files {
		switch _, isSegment := ledger.ParseName(f.Path); {
		case isSegment && f.From == "":
			segments = append(segments, f.Path)
		case strings.HasPrefix(f.Path, project.Dir+"/"):
		case commitmsg.IsProduct(f.Path):
			product = append(product, f.Path)
		default:
			others = append(others, f.Path)
		}
	}
	d.paths = slices.Concat(product[:min(len(product), maxPaths)], others[:min(len(others), max(maxPaths-len(product), 0))])
	mayMendProduct := len(product) > 0 || len(c.Files) == 0
	if r, ok := commitmsg.Reverts(c.Message); ok {
		d.kind, d.reverted, d.undone = Revert, r.Commits, r.Subject
	} else if mayMendProduct && commitmsg.IsFix(c.Message) {
		d.kind = Fix
	}
	if d.kind != "" {
		d.cites = slices.DeleteFunc(hexWords(c.Message), func(word string) bool { return !event.IsItemID(word) })
	}
	if len(d.paths) > 0 && len(segments) <= maxCarried {
		d.carries = reportsIn(repo, segments)
	}
	return entry{strings.Clone(c.ID), d}
}

// seal redacts d and gives it its id, from what a rebase or a cherry-pick leaves as it is.
func (d *detail) seal(redact func(string) string) {
	d.subject = text.Line(redact(d.subject), maxSubject)
	if d.undone != "" {
		d.undone = text.Line(redact(d.undone), maxSubject)
	}
	for _, paths := range [][]string{d.paths, d.churned} {
		for i, p := range paths {
			paths[i] = redact(strings.ToValidUTF8(p, "\uFFFD"))
		}
	}
	d.id = event.ItemID(event.Digest(append([]string{"scan/commit", d.date().Format(time.RFC3339), d.subject}, d.paths...)...))
}

func (d *detail) date() time.Time {
	const lastSecond = 253402300799 // of the year 9999, after which JSON has no dates
	return time.Unix(min(max(d.time, 0), lastSecond), 0).UTC()
}

// Signals returns the history's signals, each commit before its parents.
func (h *History) Signals() []Signal {
	n := 0
	for _, e := range h.Entries {
		if e.detail != nil {
			n += min(len(e.kind), 1) + min(len(e.churned), 1)
		}
	}
	signals := make([]Signal, 0, n)
	for _, e := range slices.Backward(h.Entries) {
		if e.detail == nil {
			continue
		}
		s := Signal{ID: e.id, Kind: e.kind, Commit: e.commit, Subject: e.subject, Date: e.date(), Paths: orNone(e.paths)}
		if e.kind == Revert {
			s.Reverts = &Reverted{orNone(e.reverted), e.undone}
		}
		if e.kind != "" {
			signals = append(signals, s)
		}
		if len(e.churned) > 0 {
			s.ID = event.ItemID(event.Digest("scan/churn", string(e.id)))
			s.Kind = Churn
			s.Paths = e.churned
			s.Reverts = nil
			signals = append(signals, s)
		}
	}
	return signals
}

// SortNewestFirst orders signals by when they happened, and otherwise leaves them as they are.
func SortNewestFirst(signals []*Signal) {
	slices.SortStableFunc(signals, func(a, b *Signal) int { return cmp.Compare(b.Date.Unix(), a.Date.Unix()) })
}

func orNone(list []string) []string {
	if list == nil {
		return []string{}
	}
	return list
}
