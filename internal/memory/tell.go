package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"annals/internal/memory/brief"
	"annals/internal/memory/candidate"
	"annals/internal/memory/failure"
	"annals/internal/memory/lesson"
	"annals/internal/memory/lesson/rename"
	"annals/internal/memory/record"
	"annals/internal/memory/rule"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/text"
)

// What an agent is told is worded as quoted fact and never as an order, is
// small, and is said once. With nothing relevant it is empty.

// Told is what a session has been told already. The caller stores it between hooks.
type Told struct {
	Files   []string       `json:"files,omitempty"`
	Records []event.ItemID `json:"records,omitempty"` // for a file
	Fixes   []event.ItemID `json:"fixes,omitempty"`
	Similar []event.ItemID `json:"similar,omitempty"` // which may yet be told as a fix
}

// Unasked returns those of paths that AboutFiles has not been asked about. It needs no store.
func (t *Told) Unasked(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return slices.Contains(t.Files, path) })
}

// once notes an id in a list, and reports whether it is new there.
func once(list *[]event.ItemID, id event.ItemID) bool {
	if slices.Contains(*list, id) {
		return false
	}
	*list = append(*list, id)
	return true
}

// AboutFiles returns what is recorded about files that a session is meeting for the first time.
func (m Memory) AboutFiles(ctx context.Context, told *Told, paths []string) (string, error) {
	const perFile, inAll = 4, 8
	var out strings.Builder
	left := inAll
	if len(paths) == 0 && rename.IsCached(m.store.Project) {
		return "", nil
	}
	renames, err := m.renames(ctx, rename.Hurried) // even with no paths, so that WithFormerNames has them
	if err != nil {
		return "", err
	}
	for _, path := range paths {
		items, err := m.concerning(ctx, renames, path, told.Records)
		if err != nil {
			return "", err
		}
		told.Files = append(told.Files, path)
		shown := items[:min(len(items), perFile, left)]
		left -= len(shown)
		if len(shown) > 0 {
			fmt.Fprintf(&out, "%s records about %s:\n", brief.NotePrefix, text.Line(path, 200))
		}
		for _, it := range shown {
			once(&told.Records, it.ID)
			out.WriteString(brief.Quote(it, brief.FullDetail))
		}
		if len(shown) > 0 && len(items) > len(shown) {
			out.WriteString("`annals list --path` gives more.\n")
		}
	}
	return out.String(), nil
}

// concerning returns the records in force about a file, other than except, those about the very
// file first. They include the lessons that were recorded about it under another name.
func (m Memory) concerning(ctx context.Context, renames rename.Log, path string, except []event.ItemID) (items []item.Item, err error) {
	const examined = 8
	err = m.store.Index.Snapshot(ctx, func() error {
		source := m.source(examined + len(except))
		for _, id := range except {
			source.folded[id] = nil
		}
		ids, err := source.concerningIDs(ctx, path)
		if err != nil {
			return err
		}
		resolver := lesson.NewResolver(source, lesson.NewTree(m.store.Project.Repo, renames))
		if err := resolver.ByPath(ctx, []string{path}); err != nil {
			return err
		}
		for _, match := range resolver.Matches() {
			once(&ids, match.ID)
		}
		items, err = source.items(ctx, ids)
		return err
	})
	relevance := func(it item.Item) float64 {
		return cmp.Or(pathRelevance(it, []string{path}), aboutTheFile) // only a rename leads to one with none
	}
	items = slices.DeleteFunc(items, func(it item.Item) bool { return relevance(it) <= aboutTheRepository })
	slices.SortStableFunc(items, func(a, b item.Item) int { return cmp.Compare(relevance(b), relevance(a)) })
	return items, err
}

// BearingOn returns the few records that bear on some lines of a file, which has had these names:
// those about the file or made in the lines' task, with those that share the lines' words first.
func (m Memory) BearingOn(ctx context.Context, paths []string, lines string, task event.ItemID) (items []item.Item, err error) {
	const most, examined = 5, 20
	var seen []event.ItemID
	for _, path := range paths {
		more, err := m.concerning(ctx, rename.None(m.store.Project.Repo), path, seen)
		if err != nil {
			return nil, err
		}
		for _, it := range more {
			items = append(items, it)
			seen = append(seen, it.ID)
		}
	}
	if task != "" {
		ids, err := m.store.Index.Top(ctx, index.LinkingTo(task), examined)
		if err != nil {
			return nil, err
		}
		more, err := m.inForce(ctx, slices.DeleteFunc(ids, func(id event.ItemID) bool { return slices.Contains(seen, id) }))
		if err != nil {
			return nil, err
		}
		items = append(items, more...)
	}
	words := text.SetOf(lines)
	shared := func(it item.Item) int { return text.SetOf(brief.Quote(it, brief.FullDetail)).Shared(words) }
	slices.SortStableFunc(items, func(a, b item.Item) int { return shared(b) - shared(a) })
	return items[:min(len(items), most)], nil
}

// inForce folds those of ids that are records or rules, and that nothing supersedes.
func (m Memory) inForce(ctx context.Context, ids []event.ItemID) ([]item.Item, error) {
	all, err := m.store.Index.Items(ctx, ids)
	var items []item.Item
	for _, it := range all {
		newer, err := m.store.Index.Top(ctx, record.Superseding(it.ID), 1)
		if err != nil {
			return nil, err
		}
		isRecord := record.Required(it.Type) != nil
		isLiveRule := it.Type == rule.Type && it.Status != rule.Retired
		counts := isRecord || isLiveRule
		if counts && len(newer) == 0 {
			items = append(items, rule.AsItStands(m.store.Project.Repo, it))
		}
	}
	return items, err
}

// AboutFailures returns what is known about a run's failures: recorded fixes,
// else an unconfirmed one from another session, else the most similar record.
// A record whose id the output shows, as that of `annals run` does, is not repeated.
func AboutFailures(told *Told, observed Observed, session, output string) string {
	const most, detail = 3, 700
	var exact, unconfirmed, similar []string
	isNews := func(id event.ItemID, have []string) bool {
		if len(have) == most {
			return false
		}
		untold := once(&told.Fixes, id)
		return untold && !strings.Contains(output, string(id))
	}
	for _, f := range observed.Failures {
		here := f.Signature().Headline()
		switch it, recorded := f.Exact(); {
		case recorded:
			if isNews(it.ID, exact) {
				which := " (" + here + ")"
				if it.Title == here {
					which = ""
				}
				exact = append(exact, fmt.Sprintf("%s this failure is recorded%s:\n%s", brief.NotePrefix, which, brief.Quote(it, detail)))
			}
		case f.Candidate != nil:
			if f.Candidate.Fields[candidate.FieldSession] == session {
				continue
			}
			if isNews(f.Candidate.ID, unconfirmed) {
				unconfirmed = append(unconfirmed, quoteCandidate(*f.Candidate, here))
			}
		case len(f.Known) > 0 && failure.IsLearnt(f.Known[0].Item): // hooks tell those in another way
		case len(f.Known) > 0 && len(similar) == 0 && !slices.Contains(told.Fixes, f.Known[0].Item.ID):
			it := f.Known[0].Item
			untold := once(&told.Similar, it.ID)
			if untold && !strings.Contains(output, string(it.ID)) {
				const format = "%s no record is of this very failure (%s), but one is similar:\n%s"
				similar = append(similar, fmt.Sprintf(format, brief.NotePrefix, here, brief.Quote(it, detail)))
			}
		}
	}
	return strings.Join(slices.Concat(exact, unconfirmed, similar), "")
}

func quoteCandidate(it item.Item, here string) string {
	const diffBytes = 1500
	var diff strings.Builder
	for line := range strings.Lines(text.Safe(text.Cut(it.Fields[candidate.FieldEdits], diffBytes))) {
		diff.WriteString("    " + strings.TrimSuffix(line, "\n") + "\n")
	}
	return fmt.Sprintf("%s unconfirmed fix %s. In an earlier session this failure (%s) went away after these edits, which nobody has reviewed:\n%s"+
		"If they are the fix, `annals accept %[2]s` records it.\n", brief.NotePrefix, it.ID, here, &diff)
}

// DecisionsAbout returns the decisions in force, and in this checkout, that concern any of these files.
func (m Memory) DecisionsAbout(ctx context.Context, paths []string) (decisions []item.Item, err error) {
	err = m.store.Index.Snapshot(ctx, func() error {
		var ids []event.ItemID
		for _, path := range paths {
			more, _, err := m.store.Index.List(ctx, index.Filter{Types: []string{record.Decision}, Path: path}, index.Window{})
			if err != nil {
				return err
			}
			ids = append(ids, more...)
		}
		slices.Sort(ids)
		decisions, err = m.inForce(ctx, slices.Compact(ids))
		return err
	})
	return slices.DeleteFunc(decisions, func(it item.Item) bool { return it.Place == item.Unmerged }), err
}

// Statement returns what a decision or a requirement asserts, or "" if it is any other item or is not in force here.
func (m Memory) Statement(ctx context.Context, it item.Item) (string, error) {
	said := it.Fields[map[string]string{record.Decision: "what", record.Requirement: "statement"}[it.Type]]
	if said == "" || it.Removed() || it.Place == item.Unmerged || it.Status == "dropped" {
		return "", nil
	}
	if said == item.Unknown {
		said = it.Title
	}
	if newer, err := m.store.Index.Top(ctx, record.Superseding(it.ID), 1); err != nil || len(newer) > 0 {
		return "", err
	}
	return said, nil
}
