package session

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/transcript"
	"annals/internal/store/worktree"
	"annals/internal/text"
)

// rebuilder turns a transcript's tool calls into steps. The files of that time
// are gone, so it rebuilds each from what the transcript and the repository still hold.
type rebuilder struct {
	*Recorder
	src     transcript.Source
	root    string // the checkout's folder where the transcript was recorded, with slashes
	commit  *string
	ignored map[string]bool
	paths   map[[2]string]foundPath // by folder and name
}

func (r *Recorder) newRebuilder(src transcript.Source) *rebuilder {
	if r.state.Rebuilt == nil {
		r.state.Rebuilt = map[string]worktree.File{}
	}
	return &rebuilder{Recorder: r, src: src, root: slashed(src.Dir), ignored: map[string]bool{}, paths: map[[2]string]foundPath{}}
}

// slashed returns a path from any system with slashes.
func slashed(name string) string { return strings.ReplaceAll(name, `\`, "/") }

// base returns the commit that the session began on: the recorded one, or else the last before it began.
func (b *rebuilder) base(ctx context.Context) string {
	if b.commit == nil {
		b.commit = new(b.findBase(ctx))
	}
	return *b.commit
}

func (b *rebuilder) findBase(ctx context.Context) string {
	if b.src.Commit != "" {
		if commit, err := b.project.Resolve(ctx, b.src.Commit); err == nil {
			return commit
		}
	}
	if b.src.Started.IsZero() {
		return ""
	}
	tip := "HEAD"
	if branch := "refs/heads/" + b.src.Branch; b.src.Branch != "" && !b.project.LacksRef(branch) {
		commit, _ := b.project.Resolve(ctx, branch)
		tip = cmp.Or(commit, tip)
	}
	return b.project.Value(ctx, "rev-list", "-1", "--first-parent", fmt.Sprint("--before=", b.src.Started.Unix()), tip, "--")
}

// relative returns a recorded path as a path of this repository. A transcript
// from elsewhere is taken to have been recorded at the repository's root.
func (b *rebuilder) relative(ctx context.Context, dir, name string) (string, bool) {
	key := [2]string{dir, name}
	found, known := b.paths[key]
	if !known {
		found.path, found.inside = b.lookUp(ctx, dir, name)
		b.paths[key] = found
	}
	return found.path, found.inside
}

// foundPath is an answer of relative, which costs several system calls.
type foundPath struct {
	path   string
	inside bool
}

func (b *rebuilder) lookUp(ctx context.Context, dir, name string) (string, bool) {
	name = slashed(name)
	if onDrive := len(name) > 2 && name[1] == ':'; !path.IsAbs(name) && !onDrive {
		name = path.Join(slashed(dir), name)
	}
	if p, ok := b.locate(ctx, b.project.Root, filepath.FromSlash(name)); ok && filepath.IsAbs(filepath.FromSlash(name)) {
		return p.Path, true
	}
	rel := path.Clean(name)
	if b.root != "" {
		var below bool
		rel, below = strings.CutPrefix(rel, strings.TrimSuffix(b.root, "/")+"/")
		if !below {
			return "", false
		}
	}
	return rel, isProjectPath(rel)
}

func (b *rebuilder) call(ctx context.Context, e transcript.Entry) (steps []Step, err error) {
	in := newInvocation(*e.Call, cmp.Or(e.Dir, b.src.Dir), e.Subagent)
	in.ID = e.ID
	if in.Kind == agent.CallCommand && slashed(in.dir) != b.root {
		in.folder = folderOfFile(b.relative(ctx, in.dir, "file"))
	}
	for _, read := range in.Reads {
		if rel, ok := b.relative(ctx, in.dir, read.Path); ok && !in.failed() {
			steps = append(steps, Step{Kind: Read, Path: rel, Start: read.Start, End: read.End, Command: in.Command})
		}
	}
	for _, edit := range in.Edits {
		if in.failed() {
			break
		}
		more, err := b.edit(ctx, in.dir, edit)
		if err != nil {
			return nil, err
		}
		steps = append(steps, more...)
	}
	if in.mayWrite() {
		step, _ := b.commandStep(in, b.project.Root)
		steps = append(steps, step)
	}
	return in.label(steps), nil
}

func (b *rebuilder) edit(ctx context.Context, dir string, e agent.Edit) ([]Step, error) {
	rel, ok := b.relative(ctx, dir, e.Path)
	step := Step{Kind: Edit, Path: rel, Change: Change{Origin: ByAgent}}
	if !ok {
		step.Path, step.Uncaptured = "", uncapturedOutside
		return []Step{step}, nil
	}
	if b.isIgnored(ctx, rel) {
		step.Uncaptured = uncapturedIgnored
		return []Step{step}, nil
	}
	before, after, ok := b.sides(ctx, rel, e)
	known, wasKnown := b.state.Rebuilt[rel]
	delete(b.state.Rebuilt, rel)
	switch {
	case !ok:
		step.Uncaptured, step.Patch = uncapturedUnknown, patchOf(rel, e)
		return []Step{step}, nil
	case len(after) > worktree.MaxFileBytes, before != nil && len(*before) > worktree.MaxFileBytes:
		step.Uncaptured = uncapturedTooLarge
		return []Step{step}, nil
	}

	var steps []Step
	var err error
	if before != nil {
		if step.Before, err = b.keepText(*before); err != nil {
			return nil, err
		}
	}
	if wasKnown && known.Blob != step.Before { // by one of its commands or by someone else: a transcript does not say
		steps = append(steps, Step{Kind: Outside, Path: rel, Change: Change{Origin: ByAmbiguous, Before: known.Blob, After: step.Before}})
	}
	moved, inside := b.relative(ctx, dir, e.MoveTo)
	gone := e.Delete
	if e.MoveTo != "" && !gone { // moved out of sight, it is only deleted
		gone = !inside || b.isIgnored(ctx, moved)
	}
	if !gone {
		if step.After, err = b.keepText(after); err != nil {
			return nil, err
		}
	}
	if e.MoveTo != "" && step.After != "" {
		steps = append(steps, Step{Kind: Edit, Path: rel, Change: Change{Origin: ByAgent, Before: step.Before}})
		step.Path, step.Before = moved, ""
	}
	b.state.Rebuilt[step.Path] = worktree.File{Blob: step.After}
	return append(steps, step), nil
}

func (b *rebuilder) isIgnored(ctx context.Context, rel string) bool {
	ignored, known := b.ignored[rel]
	if !known {
		// The ignore rules of that time are not known, and these are what such rules are for.
		ignored = strings.HasPrefix(path.Base(rel), ".env") || b.project.IgnoredUntracked(ctx, rel)
		b.ignored[rel] = ignored
	}
	return ignored
}

// sides returns a file before and after an edit; before is nil if there was no
// file. It tries each account of the earlier content, best first, for one that the edit fits.
func (b *rebuilder) sides(ctx context.Context, rel string, e agent.Edit) (before *string, after string, ok bool) {
	if b.state.Hooked { // hooks' steps hold the real files, and a guess must not replace them
		return nil, "", false
	}
	whole := e.Delete || e.Content != nil
	for _, account := range []func() (string, bool){
		func() (string, bool) { return *cmp.Or(e.Before, new("")), e.Before != nil },
		func() (string, bool) {
			f := b.state.Rebuilt[rel]
			content, kept := b.readSpool(f.Blob)
			return content, kept && f.Blob != ""
		},
		func() (string, bool) {
			if b.base(ctx) == "" {
				return "", false
			}
			content, err := b.project.Blob(ctx, b.base(ctx)+":"+rel)
			return string(content), err == nil
		},
		func() (string, bool) { // the edit may be the last that the file has had
			present, ok := b.present(rel)
			if reverted, fits := e.Revert(present); fits {
				return reverted, ok
			}
			return "", false
		},
	} {
		if content, ok := account(); ok {
			if after, fits := e.Apply(content); fits || whole {
				return &content, after, true
			}
		}
	}
	return nil, *cmp.Or(e.Content, new("")), e.Content != nil
}

// present returns a file of the work tree as it is now.
func (b *rebuilder) present(rel string) (string, bool) {
	name, err := b.project.Contain(rel)
	if err != nil {
		return "", false
	}
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > worktree.MaxFileBytes {
		return "", false
	}
	content, err := os.ReadFile(name)
	return string(content), err == nil
}

// patchOf describes an edit by its own words.
func patchOf(rel string, e agent.Edit) string {
	var patch strings.Builder
	if e.Content != nil {
		patch.WriteString(text.Unified(rel, "", *e.Content))
	}
	for _, r := range e.Replacements {
		patch.WriteString(text.Unified(rel, r.Old+"\n", r.New+"\n"))
	}
	return patch.String()
}
