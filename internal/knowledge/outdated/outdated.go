// Package outdated finds what the documents name and the code no longer has.
//
// A name that is merely absent proves little: it may be a placeholder, a build's
// output or another project's. So a name is reported only if the history shows
// that the code had it, and that the document already named it when it went.
package outdated

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"annals/internal/knowledge/source"
	"annals/internal/store/git"
)

// Kind says what sort of thing a document names.
type Kind string

// The kinds.
const (
	File     Kind = "file"
	Folder   Kind = "folder"
	Symbol   Kind = "symbol"
	Script   Kind = "script" // or a target of make and its like
	Flag     Kind = "flag"
	Variable Kind = "variable" // of the environment
)

// Item is one place where a document names something that is gone.
type Item struct {
	Path      string `json:"path"`
	Line      int    `json:"line"`
	Reference string `json:"reference"`
	Kind      Kind   `json:"kind" jsonschema:"file, folder, symbol, script, flag or variable"`
	Commit    string `json:"commit" jsonschema:"the one that removed it; empty if that is not committed yet"`
	Subject   string `json:"subject,omitempty" jsonschema:"that commit's"`
	NewName   string `json:"new_name,omitempty" jsonschema:"what it was renamed to"`
	// ForAgents puts it first, since an agent takes such a file at its word.
	ForAgents bool `json:"for_agents" jsonschema:"the document instructs agents"`
}

// Fate says in a few words what became of the thing.
func (it Item) Fate() string {
	if it.NewName != "" {
		return "is now " + it.NewName
	}
	return string(it.Kind) + " removed"
}

// Report is what was found.
type Report struct {
	Items []Item
	// Incomplete says why some of the history could not be read, or is "".
	Incomplete string
	// CutShort says that more time would have found the rest.
	CutShort bool
}

// Memo is what earlier searches of the history found, so that only newer commits are read again. Its zero value knows nothing.
type Memo struct {
	Head string `json:"head"`
	// Removals holds each absent name's removal up to Head, or nil if it has none.
	Removals map[string]*Removal `json:"removals"`
}

// Removal is the change that took a name out of the code.
type Removal struct {
	Commit string `json:"commit,omitempty"` // "" if it is not committed
	Kind   Kind   `json:"kind"`
	// Path is the file or folder that was removed, or the file that had the name.
	Path string `json:"path"`
}

// Checkout is what is searched.
type Checkout struct {
	Repo git.Repo
	// Files holds the work tree's files that git does not ignore.
	Files []string
	// Document returns a redacted document, or nil, and Read a file's bytes.
	Document func(path string) *source.Document
	Read     func(path string) ([]byte, error)
	// Base, if set, is a commit: only what was removed since then is looked for, and the memo is left alone.
	Base string
}

// Find returns the outdated references, those in agents' instructions first, and brings the memo up to date.
// If ctx ends while the history is read, the report holds what was found by then.
func Find(ctx context.Context, c Checkout, memo *Memo) Report {
	report := Report{Items: []Item{}}
	lasting := context.WithoutCancel(ctx)
	head := c.Repo.Commit(lasting)
	references := c.references()
	if head == "" || len(references) == 0 {
		return report
	}
	now := newTree(c)
	absent := now.absent(references)
	if len(absent) == 0 {
		return report
	}
	h := &history{Checkout: c, now: now, head: head, objects: c.Repo.LocalObjects(lasting, maxFileBytes), renames: map[string]map[string]string{}}
	defer h.objects.Close()
	removals, err := h.removals(ctx, absent, memo)
	switch {
	case ctx.Err() != nil:
		report.Incomplete = "there was no time to read all of the history"
		report.CutShort = true
	case err != nil:
		report.Incomplete = "some of the history could not be read: " + err.Error()
	case c.Repo.Value(ctx, "rev-parse", "--is-shallow-repository") == "true":
		report.Incomplete = "this clone is shallow, so older removals are not seen; `git fetch --unshallow` gets them"
	}
	references = slices.DeleteFunc(references, func(r reference) bool { return removals[r.name] == nil })
	for _, r := range withoutPlanned(references, removals) {
		if removal := removals[r.name]; h.outdates(lasting, removal, r) {
			report.Items = append(report.Items, h.item(lasting, removal, r))
		}
	}
	slices.SortStableFunc(report.Items, readingOrder)
	report.Items = withoutRepeats(report.Items)
	return report
}

// withoutRepeats drops from items in reading order each that the next one on its line repeats, or lies within.
func withoutRepeats(items []Item) []Item {
	kept := items[:0]
	for i, it := range items {
		if i+1 < len(items) && items[i+1].Path == it.Path && items[i+1].Line == it.Line {
			next := items[i+1].Reference
			if next == it.Reference || strings.HasPrefix(next, strings.TrimSuffix(it.Reference, "/")+"/") {
				continue
			}
		}
		kept = append(kept, it)
	}
	return kept
}

func readingOrder(a, b Item) int {
	if a.ForAgents != b.ForAgents {
		if a.ForAgents {
			return -1
		}
		return 1
	}
	return cmp.Or(strings.Compare(a.Path, b.Path), a.Line-b.Line, strings.Compare(a.Reference, b.Reference))
}

// removals finds what took each name away, looking at the uncommitted changes and then at ever older commits.
func (h *history) removals(ctx context.Context, absent []name, memo *Memo) (map[name]*Removal, error) {
	found := map[name]*Removal{}
	err := h.search(ctx, "", absent, found)
	if h.Base != "" {
		return found, cmp.Or(h.search(ctx, h.Base+".."+h.head, unfound(absent, found), found), err)
	}
	return found, cmp.Or(h.searchCommits(ctx, unfound(absent, found), memo, found), err)
}

func unfound(names []name, found map[name]*Removal) []name {
	return slices.DeleteFunc(slices.Clone(names), func(n name) bool { return found[n] != nil })
}

// searchCommits reads the commits that are newer than the memo for the names that it knows, and all for the others.
func (h *history) searchCommits(ctx context.Context, absent []name, memo *Memo, found map[name]*Removal) error {
	if !h.contains(context.WithoutCancel(ctx), memo.Head) {
		*memo = Memo{}
	}
	var known, unknown []name
	for _, n := range absent {
		if _, searched := memo.Removals[n.key()]; searched {
			known = append(known, n)
		} else {
			unknown = append(unknown, n)
		}
	}
	if memo.Head != h.head {
		if err := h.search(ctx, memo.Head+".."+h.head, known, found); err != nil {
			return err
		}
	}
	for _, n := range unfound(known, found) {
		found[n] = memo.Removals[n.key()]
	}
	err := h.search(ctx, h.head, unknown, found)
	*memo = Memo{Head: h.head, Removals: map[string]*Removal{}}
	for _, n := range absent {
		// After a search that failed or was cut short, a name that was not found may yet be.
		if found[n] != nil || err == nil || slices.Contains(known, n) {
			memo.Removals[n.key()] = found[n]
		}
	}
	return err
}

// contains reports whether a commit is the head or lies behind it.
func (h *history) contains(ctx context.Context, commit string) bool {
	if commit == h.head {
		return true
	}
	return git.IsID(commit) && h.Repo.IsAncestor(ctx, commit, h.head)
}

// isIgnored reports whether git now ignores the file or folder that was removed.
func (h *history) isIgnored(ctx context.Context, removal *Removal) bool {
	if h.Repo.Ignored(ctx, removal.Path) {
		return true
	}
	return removal.Kind == Folder && h.Repo.Ignored(ctx, removal.Path+"/")
}

// outdates reports whether a removal makes a reference wrong: the document named the thing while it was there, and does not now speak of it as gone.
func (h *history) outdates(ctx context.Context, removal *Removal, r reference) bool {
	if r.kind == File && h.isIgnored(ctx, removal) {
		return false // it is made by a build now, or by each user
	}
	if h.isNamesake(removal, r) {
		return false
	}
	then, existed := h.before(removal, r.document)
	switch {
	case strings.Contains(then, r.lineText):
		return true
	case r.soundsPast:
		return false
	case existed:
		return strings.Contains(then, r.written)
	}
	// The document is newer than the removal, or has been renamed since.
	args := []string{"grep", "--files-with-matches", "-I", "--fixed-strings", "-e", r.lineText, h.parent(removal)}
	args = append(args, "--", "*.md", "*.mdx", "*.mdc", "*.rst", "*.adoc", "*.txt")
	return h.Repo.Value(ctx, args...) != ""
}

func (h *history) item(ctx context.Context, removal *Removal, r reference) Item {
	it := Item{Path: r.document, Line: r.line, Reference: r.written, Kind: removal.Kind, Commit: removal.Commit, ForAgents: r.forAgents}
	if it.Commit != "" {
		it.Subject = h.subject(it.Commit)
	}
	if r.kind == File {
		it.NewName = h.newPath(ctx, removal)
	} else {
		it.NewName = h.newName(removal, r.name)
	}
	return it
}
