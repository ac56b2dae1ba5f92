package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"annals/internal/store/fault"
)

// TempPattern matches the name of a file that is being written, or whose writer was killed.
const TempPattern = ".annals-*.tmp"

// Publish writes data to the repository-relative path rel, as WriteFile does,
// after checking that the path stays inside the work tree.
func (p *Project) Publish(rel string, data []byte) error {
	path, err := p.Contain(rel)
	if err != nil {
		return err
	}
	return WriteFile(path, data, 0o644)
}

// PublishIfAbsent is Publish for a file that the user may have edited: one that exists is left alone.
func (p *Project) PublishIfAbsent(rel string, data []byte) error {
	if exists(p.Path(rel)) {
		return nil
	}
	return p.Publish(rel, data)
}

// Remove deletes the file at the repository-relative path rel, if there is
// one. Of a symlink it deletes the link, never the target.
func (p *Project) Remove(rel string) error {
	folder, name := filepath.Split(rel)
	dir, err := p.Contain(folder)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, name)
	if err := fault.Step("remove", func() error { return os.Remove(path) }); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// WriteFile makes data the content of path, creating folders as needed. A nil
// error means that the content will outlive a crash. After an error path holds
// its previous bytes, or is still absent; after a kill, that or all of data.
func WriteFile(path string, data []byte, perm fs.FileMode) error {
	previous, readErr := os.ReadFile(path)
	if err := replace(path, data, perm); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	err := fault.Step("sync folder", func() error { return syncDir(filepath.Dir(path)) })
	switch { // what cannot be promised to last is taken back
	case err == nil:
		return nil
	case readErr == nil:
		err = errors.Join(err, replace(path, previous, perm))
	case errors.Is(readErr, fs.ErrNotExist):
		err = errors.Join(err, os.Remove(path))
	}
	return fmt.Errorf("write %s: %w", path, err)
}

// replace puts data at path in one rename.
func replace(path string, data []byte, perm fs.FileMode) error {
	dir := filepath.Dir(path)
	if err := fault.Step("make folder", func() error { return os.MkdirAll(dir, 0o755) }); err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, TempPattern)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name()) // finds nothing once the rename is done
	defer temp.Close()
	for _, step := range []struct {
		name string
		do   func() error
	}{
		{"write file", func() error { _, err := temp.Write(data); return errors.Join(err, temp.Chmod(perm)) }},
		{"sync file", func() error { return errors.Join(temp.Sync(), temp.Close()) }},
		{"rename file", func() error { return os.Rename(temp.Name(), path) }},
	} {
		if err := fault.Step(step.name, step.do); err != nil {
			return err
		}
	}
	return nil
}

func syncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // folders cannot be synced there
	}
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer d.Close()
	if err := d.Sync(); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}
