package fixguard

import (
	"context"
	"slices"
	"strings"

	"annals/internal/memory"
	"annals/internal/memory/record"
	"annals/internal/provenance/evidence"
	"annals/internal/provenance/fixes"
	"annals/internal/provenance/mark"
	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/store/project"
	"annals/internal/store/worktree"
	"annals/internal/text"
	"annals/internal/text/unidiff"
	"annals/internal/workspace"
)

// UpdateRecords takes in the fixes of the failures that are recorded about some files. The store must be open.
func UpdateRecords(ctx context.Context, ws *workspace.Workspace, files []string) error {
	const latest = 20 // failures to a file
	var ids []event.ItemID
	for _, path := range memory.WithFormerNames(ctx, ws.Project(), files) {
		more, _, err := ws.Store().Index.List(ctx, index.Filter{Types: []string{record.Failure}, Path: path}, index.Window{Limit: latest})
		if err != nil {
			return err
		}
		ids = append(ids, more...)
	}
	if len(ids) == 0 {
		return nil
	}
	slices.Sort(ids)
	failures, err := ws.Store().Index.Items(ctx, slices.Compact(ids))
	if err != nil {
		return err
	}
	known, changed := fixes.Open(ws.Project()).Sources(), map[string]string{}
	var found []fixes.Fix
	for _, it := range failures {
		source := "record " + string(it.ID)
		// One whose fix is only described is found by the commit that carries it, so a new HEAD may tell more.
		state := event.Digest(it.Fields["fix"], it.Fields["commit"])
		unresolved := state + " " + ws.Project().Commit(ctx)
		if known[source] == state || known[source] == unresolved || !isInForce(it) {
			continue
		}
		own := fixes.Of(fixes.Fix{Source: source, Record: string(it.ID), Time: it.CreatedAt.Unix()}, changesOf(ctx, ws, it))
		if ctx.Err() != nil {
			break
		}
		changed[source], found = state, append(found, own...)
		if len(own) == 0 {
			changed[source] = unresolved
		}
	}
	return fixes.Open(ws.Project()).SetSources(changed, found)
}

func isInForce(it item.Item) bool {
	hasFix := it.Fields["fix"] != "" && it.Fields["fix"] != item.Unknown
	return hasFix && !it.Removed() && it.Place != item.Unmerged
}

// changesOf returns a failure's fix: the diff that its record quotes, else the commit that it names, else the one that it came with.
func changesOf(ctx context.Context, ws *workspace.Workspace, it item.Item) []fixes.Change {
	fix := it.Fields["fix"]
	if quoted := quotedChanges(fix); len(quoted) > 0 {
		return quoted
	}
	for _, word := range text.Words(it.Fields["commit"]+" "+fix, "") {
		if len(word) < 7 || strings.Trim(word, "0123456789abcdef") != "" {
			continue
		}
		if id, err := ws.Project().Resolve(ctx, word); err == nil {
			return changesIn(ctx, ws.Project(), id, it.Paths)
		}
	}
	// That commit may have done other things too, so a change has to use some word of the record's.
	words := text.SetOf(fix)
	return slices.DeleteFunc(changesIn(ctx, ws.Project(), carrierOf(ctx, ws, it), it.Paths), func(c fixes.Change) bool {
		const maxLines = 30
		added := addedLines(c)
		return len(added) > maxLines || text.SetOf(strings.Join(added, "\n")).Shared(words) == 0
	})
}

func quotedChanges(fix string) (changes []fixes.Change) {
	for _, file := range unidiff.Parse(fix) {
		var before, after strings.Builder
		for _, hunk := range file.Hunks {
			before.WriteString(strings.Join(hunk.Without(unidiff.Added), "\n") + "\n")
			after.WriteString(strings.Join(hunk.Without(unidiff.Removed), "\n") + "\n")
		}
		changes = append(changes, fixes.Change{Path: strings.TrimPrefix(file.To, "b/"), Before: before.String(), After: after.String()})
	}
	return changes
}

// carrierOf returns the commit that added a record to the ledger, or "".
func carrierOf(ctx context.Context, ws *workspace.Workspace, it item.Item) string {
	h, err := ws.Store().Index.History(ctx, it.ID)
	if err != nil || it.Place != item.Saved || len(h.Steps) == 0 || !git.IsID(h.Steps[0].Commit) {
		return ""
	}
	cmd := ws.Project().Command(ctx, "log", "--format=%H", "--no-show-signature", "--diff-filter=A", "--no-renames", "--no-textconv",
		"-S"+string(it.ID), h.Steps[0].Commit+"..HEAD", "--", project.Dir)
	out, _ := git.Run(git.Offline(cmd)) // this clone may lack the commit that it was written on
	commits := strings.Fields(string(out))
	if len(commits) == 0 {
		return ""
	}
	return commits[len(commits)-1]
}

// changesIn returns what a commit changed within some paths.
func changesIn(ctx context.Context, p *project.Project, id string, paths []string) (changes []fixes.Change) {
	commits, _ := p.Commits(ctx, []string{id}) // one that cannot be read changed nothing that is known
	files := slices.DeleteFunc(commits[id].Files, func(f git.FileShift) bool {
		within := slices.ContainsFunc(paths, func(path string) bool { return item.Covers(path, f.Path) })
		return !within || f.From == "" || !fixes.IsGuarded(f.Path)
	})
	objects := p.LocalObjects(ctx, worktree.MaxFileBytes)
	defer objects.Close()
	for _, v := range evidence.ReadVersions(objects, files[:min(len(files), maxEditedFiles)]) {
		changes = append(changes, fixes.Change{Path: v.Path, Before: string(v.Before), After: string(v.After)})
	}
	return changes
}

func addedLines(c fixes.Change) (added []string) {
	lines := strings.Split(c.After, "\n")
	for _, change := range mark.Diff(mark.Lines(c.Before), mark.Lines(c.After)) {
		added = append(added, lines[change.New.Start:change.New.End]...)
	}
	return added
}
