package knowledge

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/outdated"
	"annals/internal/knowledge/source"
	"annals/internal/store/local"
	"annals/internal/store/project"
)

// lastOutdated is what the last search for outdated references in a checkout found.
type lastOutdated struct {
	Memo  outdated.Memo   `json:"memo"`
	Items []outdated.Item `json:"items"`
}

// OutdatedPatience is how long a command that is about something else searches the history for outdated references.
const OutdatedPatience = 3 * time.Second

const outdatedTable = "outdated"

func (k *Knowledge) lastOutdated() local.Table[lastOutdated] {
	return local.NewTable[lastOutdated](k.store.Local, outdatedTable)
}

// Outdated returns what the documents name and the code no longer has. Given a commit as base, it returns only what has been removed since.
// If ctx ends while the history is read, the report holds what was found by then, and says so.
func (k *Knowledge) Outdated(ctx context.Context, base string) (outdated.Report, error) {
	lasting := context.WithoutCancel(ctx)
	files, err := k.workFiles(lasting)
	if err != nil {
		return outdated.Report{}, err
	}
	last, _, err := k.lastOutdated().Get(lasting, k.store.Checkout)
	if err != nil {
		return outdated.Report{}, err
	}
	report := outdated.Find(ctx, outdated.Checkout{
		Repo: k.store.Project.Repo, Base: base, Read: k.read,
		Files:    slices.DeleteFunc(slices.Clone(files), k.isGone),
		Document: func(name string) *source.Document { return k.ownDocument(lasting, name) },
	}, &last.Memo)
	for i, it := range report.Items {
		report.Items[i].Subject = k.store.Redactor().Text(it.Subject)
		report.Items[i].NewName = k.store.Redactor().Text(it.NewName)
	}
	if base != "" || k.store.Project.Mode == project.ReadOnly {
		return report, nil
	}
	last.Items = report.Items
	return report, k.lastOutdated().Put(lasting, k.store.Checkout, last)
}

func (k *Knowledge) isGone(name string) bool {
	_, err := os.Lstat(filepath.Join(k.store.Project.Root, name))
	return err != nil
}

// ownDocument is document, but gives nil for a link, such as a CLAUDE.md that only stands for AGENTS.md.
func (k *Knowledge) ownDocument(ctx context.Context, name string) *source.Document {
	if info, err := os.Lstat(filepath.Join(k.store.Project.Root, name)); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return k.document(ctx, name)
}

// outdatedCheck tells which statements name something that is gone. It searches at most once, and only when a statement names code.
type outdatedCheck struct {
	*Knowledge
	// hurried has it go by the last search, and by which files are there.
	hurried  bool
	searched bool
	items    []outdated.Item
	err      error
}

// gone returns what a piece of evidence names that the code no longer has, or "".
func (c *outdatedCheck) gone(ctx context.Context, e atom.Evidence) string {
	if !outdated.Names(e.Snippet) || e.Outside || !source.RoleOf(e.Path).IsCurrent() || !source.IsDocument(e.Path) {
		return ""
	}
	if !c.searched {
		c.searched = true
		c.items, c.err = c.search(ctx)
	}
	for _, it := range c.items {
		onItsLines := e.Start <= it.Line && it.Line <= e.End
		mayBeOnItsLines := onItsLines || c.hurried // since the last search, lines may have moved
		if it.Path == e.Path && mayBeOnItsLines && strings.Contains(e.Snippet, it.Reference) {
			return it.Reference
		}
	}
	if c.hurried {
		return c.missingFile(e)
	}
	return ""
}

func (c *outdatedCheck) search(ctx context.Context) ([]outdated.Item, error) {
	if c.hurried {
		last, _, err := c.lastOutdated().Get(ctx, c.store.Checkout)
		return last.Items, err
	}
	// The first search of a long history is left to `annals outdated`, or to catching up in the background.
	ctx, stop := context.WithTimeout(ctx, OutdatedPatience)
	defer stop()
	report, err := c.Outdated(ctx, "")
	return report.Items, err
}

// missingFile returns a quoted path that starts in a folder of the repository and leads to nothing, or "".
func (c *outdatedCheck) missingFile(e atom.Evidence) string {
	for i, span := range strings.Split(e.Snippet, "`") {
		top, _, hasFolder := strings.Cut(span, "/")
		isPath := i%2 == 1 && hasFolder && filepath.IsLocal(span) && !strings.ContainsAny(span, " *<{$:#")
		if isPath && !c.isGone(top) && c.isGone(span) && c.isGone(path.Join(path.Dir(e.Path), span)) {
			return span
		}
	}
	return ""
}
