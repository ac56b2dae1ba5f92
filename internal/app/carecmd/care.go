// Package carecmd declares the capabilities that save, check, mend and sync the ledger.
package carecmd

import (
	"context"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/store"
	"annals/internal/store/ledger"
	"annals/internal/store/project"
	"annals/internal/text"
	"annals/internal/workflow/care"
)

type saveInput struct {
	Atoms    bool `json:"atoms,omitempty" jsonschema:"also write the atoms, entities and contradictions that were extracted"`
	Outside  bool `json:"outside,omitempty" cli:",person" jsonschema:"with atoms, agree to save quotes from outside the repository"`
	Sessions bool `json:"sessions,omitempty" jsonschema:"also write a summary of each session's surviving lines: hashes, steps and tests, and no conversation"`
	Stage    bool `json:"stage,omitempty" jsonschema:"also git add the .annals folder"`
}

// SaveOutput is the answer of save.
type SaveOutput struct {
	Saved int      `json:"saved" jsonschema:"how many events were written"`
	Files []string `json:"files"`

	staged bool
}

// Save declares `annals save`.
func Save() app.Capability {
	return app.Define(app.Capability{
		Name:    "save",
		Summary: "Write this checkout's unsaved events to the ledger",
		Details: "It also writes the mistakes that were learnt from sessions, with no conversation and no fact about one machine. " +
			"Sightings are unsaved until a deliberate write takes them along, and so is a record whose file `git clean` removed.",
		Writes: true,
	}, app.WithStore(func(ctx context.Context, env *app.Env, _ *store.Store, in saveInput) (SaveOutput, error) {
		saved, err := care.Save(ctx, env.Workspace, care.SaveOptions(in))
		return SaveOutput{saved.Events, pathsOf(saved.Files), in.Stage}, err
	}))
}

func pathsOf(names []ledger.Name) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = name.Path()
	}
	return paths
}

// Render says how much was saved.
func (o SaveOutput) Render(p *page.Page) {
	if o.Saved == 0 {
		p.Line("Nothing is unsaved.")
		return
	}
	p.Line("%v %v.", page.Good("Saved"), text.Plural(o.Saved, "event"))
	if !o.staged {
		p.NextCommit(project.Dir)
	}
}

// RestoreOutput is the answer of restore.
type RestoreOutput struct {
	Restored   int             `json:"restored" jsonschema:"how many events were written again"`
	Files      []string        `json:"files"`
	Mended     []string        `json:"mended" jsonschema:"damaged files that git's history had a whole copy of"`
	Salvaged   []string        `json:"salvaged" jsonschema:"damaged files that were replaced by their sound events"`
	SetAside   string          `json:"set_aside,omitempty" jsonschema:"the folder that holds the damaged bytes"`
	Unfiltered string          `json:"unfiltered,omitempty" jsonschema:"a filter, such as lfs, that git no longer passes the ledger through"`
	Left       []store.Finding `json:"left,omitempty" jsonschema:"damage that was left as it is, and the way to mend it"`
}

// Restore declares `annals restore`.
func Restore() app.Capability {
	return app.Define(app.Capability{
		Name:    "restore",
		Summary: "Bring back events lost to a revert or a removed worktree, and mend damaged files",
		Details: "It looks in this branch's history and in the local store. The bytes of a damaged file are set aside, not deleted. " +
			"Exit 1 means that a file could not be mended, and was left as it is.",
		Writes: true,
	}, app.WithStore(func(ctx context.Context, _ *app.Env, s *store.Store, _ app.NoInput) (RestoreOutput, error) {
		r, err := s.Restore(ctx)
		if err == nil {
			err = s.Project.RestoreConfig()
		}
		return RestoreOutput{r.Events, pathsOf(r.Files), pathsOf(r.Mended), pathsOf(r.Salvaged), r.SetAside, r.Unfiltered, r.Left}, err
	}))
}

// ExitCode is 1 if damage is left.
func (o RestoreOutput) ExitCode() int { return min(len(o.Left), 1) }

// Render says what came back.
func (o RestoreOutput) Render(p *page.Page) {
	renderFindings(p, o.Left)
	if o.Restored+len(o.Mended)+len(o.Salvaged) == 0 && o.Unfiltered == "" {
		if len(o.Left) == 0 {
			p.Line("Nothing is lost.")
		}
		return
	}
	if o.Unfiltered != "" {
		p.Line("%v the ledger out of the filter %v.", page.Good("Took"), o.Unfiltered)
	}
	for _, path := range o.Mended {
		p.Line("%v %v from git's copy.", page.Good("Mended"), path)
	}
	for _, path := range o.Salvaged {
		p.Line("%v the sound events of %v.", page.Notice("Kept"), path)
	}
	if o.SetAside != "" {
		p.Line("The damaged bytes are in %v.", o.SetAside)
	}
	if o.Restored > 0 {
		p.Line("%v %v.", page.Good("Restored"), text.Plural(o.Restored, "event"))
	}
	p.NextCommit(project.Dir)
}

type packInput struct {
	AnyBranch bool `json:"any_branch,omitempty" jsonschema:"pack although this does not look like the default branch"`
}

// PackOutput is the answer of pack.
type PackOutput struct {
	Packs   []string `json:"packs" jsonschema:"the packs written"`
	Removed int      `json:"removed" jsonschema:"loose segments removed"`
	Waiting int      `json:"waiting" jsonschema:"loose segments that the next run removes, once their pack is committed"`
}

// Pack declares `annals pack`.
func Pack() app.Capability {
	return app.Define(app.Capability{
		Name:    "pack",
		Summary: "Fold each month's segments into a compressed file",
		Details: "Run it on the default branch, commit, and run it again: loose segments go only once HEAD holds their pack.",
		Writes:  true,
	}, app.WithStore(func(ctx context.Context, _ *app.Env, s *store.Store, in packInput) (PackOutput, error) {
		if !in.AnyBranch {
			if err := s.CheckPackBranch(ctx); err != nil {
				return PackOutput{}, err
			}
		}
		packed, err := s.Pack(ctx)
		return PackOutput{pathsOf(packed.Written), packed.Removed, packed.Waiting}, err
	}))
}

// Render says which of the two runs this was.
func (o PackOutput) Render(p *page.Page) {
	if len(o.Packs) > 0 {
		p.Line("%v %v.", page.Good("Wrote"), text.Plural(len(o.Packs), "pack"))
	}
	if o.Removed > 0 {
		p.Line("%v %v that committed packs hold.", page.Good("Removed"), text.Plural(o.Removed, "loose segment"))
	}
	switch {
	case o.Waiting > 0 && p.Private:
		p.Next("run `annals pack` again to remove %s", text.Plural(o.Waiting, "loose segment"))
	case o.Waiting > 0:
		p.Next("git add %s, commit, and run `annals pack` again to remove %s", p.Path(project.Dir), text.Plural(o.Waiting, "loose segment"))
	case o.Removed > 0:
		p.NextCommit(project.Dir)
	default:
		p.Line("Nothing is loose.")
	}
}

// saveAtoms writes to the ledger the atoms, entities and contradictions that belong here.
