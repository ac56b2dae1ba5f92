package knowledge

import (
	"context"
	"slices"
	"strings"
	"time"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/source"
	"annals/internal/store/git"
	"annals/internal/store/item"
)

// past is the sources as they were at some time. Whether an atom is new is told by
// them, and not by when it was extracted, so that every clone tells the same.
type past struct {
	*Knowledge
	since   time.Time
	commit  string
	objects *git.Objects
	texts   map[string]string
}

func (k *Knowledge) pastAt(ctx context.Context, since time.Time) *past {
	p := &past{Knowledge: k, since: since, objects: k.store.Project.LocalObjects(ctx, source.MaxBytes), texts: map[string]string{}}
	if !since.IsZero() {
		p.commit = k.store.Project.Value(ctx, "rev-list", "--max-count=1", "--first-parent", "--before="+since.Add(-time.Second).Format(time.RFC3339), "HEAD")
	}
	return p
}

func (p *past) close() { p.objects.Close() }

// lacks reports whether no source said then, with the same status, what an atom says.
func (p *past) lacks(it item.Item) bool {
	if p.since.IsZero() || p.since.After(p.store.Now()) {
		return false
	}
	return !slices.ContainsFunc(atom.FactsOf(it).Evidence, func(e atom.Evidence) bool {
		if e.Outside {
			return it.CreatedAt.Before(p.since)
		}
		then := p.text(e.Path)
		return strings.Contains(then, atom.Canonical(e.Snippet)) && strings.Contains(then, atom.Canonical(e.StatusSnippet))
	})
}

func (p *past) text(file string) string {
	then, known := p.texts[file]
	if known || p.commit == "" {
		return then
	}
	if data, err := p.objects.Read(p.commit + ":" + file); err == nil {
		if d, err := source.Read(file, data, p.store.Redactor().Text); err == nil {
			then = strings.Join(strings.Fields(strings.ToLower(strings.Join(d.Lines, " "))), " ")
		}
	}
	p.texts[file] = then
	return then
}
