package project

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"annals/internal/store/git"
)

// A repository's rule for *.jsonl or *.gz also reaches the ledger. Under Git LFS,
// a clone that has not fetched the content would then hold pointers, and no events.

const noFilters = "# No filter, such as Git LFS, may stand between git and the ledger.\n" +
	"ledger/** -filter -ident -working-tree-encoding !diff !merge\n"

// LedgerFilter returns the name of a filter that git would pass a new ledger file through, or "".
func (p *Project) LedgerFilter(ctx context.Context) string {
	if filter := p.Filter(ctx, LedgerDir+"/2000-01/segment.jsonl"); filter != "" {
		return filter
	}
	return p.Filter(ctx, LedgerDir+"/2000-01/pack.jsonl.gz")
}

// keepFiltersOff adds noFilters to the attributes, unless they speak of filters already. It leaves a
// ledger encrypted if it is, and waits while the work tree holds pointers, which only the filter can fill.
func (p *Project) keepFiltersOff(ctx context.Context) error {
	attributes, err := ReadFile(p.Path(attributesFile), MaxSettingsBytes)
	if err != nil || bytes.Contains(attributes, []byte("filter")) {
		return nil //nolint:nilerr // what cannot be read is not ours to rewrite; doctor names a filter that is left
	}
	if filter := p.LedgerFilter(ctx); filter != "" {
		files, hasPointers := p.ledgerFiles()
		if git.Encrypts(filter) || hasPointers {
			return nil
		}
		// Git looks at a file again only if its time changes, and must now store these as they are.
		later := time.Now().Add(time.Second)
		for _, file := range files {
			err = errors.Join(err, os.Chtimes(file, later, later))
		}
	}
	if err != nil {
		return err
	}
	if len(attributes) > 0 && !bytes.HasSuffix(attributes, []byte("\n")) {
		attributes = append(attributes, '\n')
	}
	return p.Publish(attributesFile, append(attributes, noFilters...))
}

// ledgerFiles returns the regular files in the ledger's folder, and whether any is a pointer of Git LFS.
func (p *Project) ledgerFiles() (files []string, hasPointers bool) {
	dir, err := p.Contain(LedgerDir)
	if err != nil {
		return nil, false
	}
	_ = filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error { // the folder need not exist
		if err == nil && entry.Type().IsRegular() {
			small, _ := ReadFile(file, git.MaxLFSPointerBytes)
			_, isPointer := git.LFSPointer(small)
			files, hasPointers = append(files, file), hasPointers || isPointer
		}
		return err
	})
	return files, hasPointers
}
