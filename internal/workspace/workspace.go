// Package workspace opens and closes a checkout's config and stores. Each is
// opened when first asked for, so a caller pays only for what it uses.
package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"annals/internal/gate/task"
	"annals/internal/knowledge"
	"annals/internal/memory"
	"annals/internal/memory/record"
	"annals/internal/provenance/attempt"
	"annals/internal/provenance/rejected"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/project"
	"annals/internal/store/worktree"
)

// Options say where a workspace is and who works in it.
type Options struct {
	Dir   string // absolute, anywhere in the checkout
	Actor event.Actor
	// Replica says that Dir is a hub's copy of a project's log, and has no files to judge anything by.
	Replica bool
	// Hurried says that a hook is calling, and cannot wait for a large index to be built.
	Hurried bool
	// Progress is told of slow work. It may be nil.
	Progress func(string)
	// Blames, if set, keeps blamed files for later workspaces.
	Blames *BlameCache
}

// Workspace is a checkout as one call or one hook sees it. It is not safe for concurrent use.
type Workspace struct {
	Options
	// Config is set once LoadConfig or OpenStore has succeeded.
	Config Config

	project    *project.Project
	store      *store.Store
	provenance *Provenance
	knowledge  *knowledge.Knowledge

	warnings       []string
	damageReported bool
}

// New returns a workspace with nothing open. The caller closes it.
func New(o Options) *Workspace { return &Workspace{Options: o} }

// Of is New for a checkout that has been found already.
func Of(p *project.Project, o Options) *Workspace {
	o.Dir = p.Root
	return &Workspace{Options: o, project: p}
}

// Catalog returns the folds of every part of the product.
func Catalog() *item.Catalog {
	others := []item.Part{task.Part(), attempt.Part(), rejected.Part()}
	return item.NewCatalog(slices.Concat(memory.Parts(), knowledge.Parts(), others)...)
}

// OpenProject finds the checkout.
func (w *Workspace) OpenProject(ctx context.Context) (p *project.Project, err error) {
	if w.project == nil {
		w.project, err = Find(ctx, w.Dir)
	}
	return w.project, err
}

// LoadConfig finds the checkout and reads its config, but opens no store.
func (w *Workspace) LoadConfig(ctx context.Context) error {
	p, err := w.OpenProject(ctx)
	if err != nil {
		return err
	}
	w.Config, err = loadConfig(p)
	return err
}

// OpenStore reads the config and opens the checkout's store.
func (w *Workspace) OpenStore(ctx context.Context) (s *store.Store, err error) {
	if w.store != nil {
		return w.store, nil
	}
	if err := w.LoadConfig(ctx); err != nil {
		return nil, err
	}
	w.store, err = store.Open(ctx, w.project, store.Options{
		Catalog: Catalog(), Actor: w.Actor, Progress: w.Progress, Hurried: w.Hurried, Replica: w.Replica,
	})
	return w.store, err
}

// OpenStoreInMemory is OpenStore for a check, which trusts no index or cache and changes no byte of them.
func (w *Workspace) OpenStoreInMemory(ctx context.Context) (err error) {
	if err := w.LoadConfig(ctx); err != nil {
		return err
	}
	readOnly := &project.Project{Repo: w.project.Repo, Mode: project.ReadOnly}
	w.store, err = store.Open(ctx, readOnly, store.Options{Catalog: Catalog(), Actor: w.Actor})
	return err
}

// Project returns the checkout, or nil if it has not been opened.
func (w *Workspace) Project() *project.Project { return w.project }

// Store returns the store, or nil if it has not been opened.
func (w *Workspace) Store() *store.Store { return w.store }

// Memory returns the records of the open store.
func (w *Workspace) Memory() memory.Memory { return memory.New(w.store) }

// Knowledge returns what the open store knows of the documents, joined to the recorded decisions and requirements.
func (w *Workspace) Knowledge() *knowledge.Knowledge {
	if w.knowledge == nil {
		records := knowledge.Records{Types: []string{record.Decision, record.Requirement}, Statement: w.Memory().Statement}
		w.knowledge = knowledge.New(w.store, records)
	}
	return w.knowledge
}

// Close closes whatever is open. A fault becomes a warning. The stores may be opened again.
func (w *Workspace) Close() {
	if w.store == nil {
		return
	}
	if err := errors.Join(w.provenance.close(), w.store.Close()); err != nil {
		w.Warn("%v", err)
	}
	w.store, w.provenance, w.knowledge = nil, nil, nil
}

// WorkFile returns the content of a repository-relative file, as ReadSmall does.
func (w *Workspace) WorkFile(path string) string {
	name, err := w.project.Contain(path)
	if err != nil {
		return ""
	}
	return ReadSmall(name)
}

// ReadSmall returns a file's content, or "" if it is absent, no plain file, or too large to follow.
func ReadSmall(name string) string {
	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > worktree.MaxFileBytes {
		return ""
	}
	content, _ := os.ReadFile(name)
	return string(content)
}

// Exists reports whether a folder holds a name.
func Exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}
