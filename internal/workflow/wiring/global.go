package wiring

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"annals/internal/agent"
	"annals/internal/agent/wire"
	"annals/internal/problem"
	"annals/internal/store/project"
	"annals/internal/store/settings"
	"annals/internal/workspace"
)

// Global says what was done to the user's own settings.
type Global struct {
	Wired
	Excluded []string
	// Changed says that the set-up was turned on or off, or that its exclusions changed.
	Changed bool
}

func userOptions() wire.Options { return wire.Options{User: new(wire.CurrentUser())} }

// InstallGlobal wires the agents in the user's own settings, and has every repository
// keep a private memory but those in the folders that are or were excluded.
func InstallGlobal(ws *workspace.Workspace, names []agent.Name, exclude []string, dryRun bool) (Global, error) {
	path := settings.GlobalPath()
	if path == "" {
		return Global{}, problem.Unavailable("no_home", "there is no home folder to keep the global set-up in").WithHint("set HOME")
	}
	before, err := settings.ReadGlobal()
	if err != nil {
		return Global{}, err
	}
	plan, err := wire.Install(userOptions(), names)
	if err != nil {
		return Global{}, err
	}
	now := before
	now.Exclude = appendNew(before.Exclude, exclude...)
	now.Made = appendNew(before.Made, missingFolders(path)...)
	for _, change := range plan.Changes {
		now.Made = appendNew(now.Made, missingFolders(change.Path)...)
	}
	done := Global{Excluded: now.Exclude, Changed: !before.On || len(now.Exclude) > len(before.Exclude)}
	// The exclusions are in place before any hook is.
	if !dryRun && (done.Changed || len(now.Made) > len(before.Made)) {
		if err := writeUserFile(path, now.Encode()); err != nil {
			return done, err
		}
	}
	done.Wired, err = carryOut(ws, plan, dryRun, changeUserFile)
	return done, err
}

// UninstallGlobal undoes InstallGlobal. The private memories are kept.
func UninstallGlobal(ws *workspace.Workspace, dryRun bool) (Global, error) {
	global, unreadable := settings.ReadGlobal() // it is removed all the same
	plan, err := wire.Uninstall(userOptions())
	if err != nil {
		return Global{}, err
	}
	done := Global{Excluded: global.Exclude, Changed: global.On || unreadable != nil}
	done.Wired, err = carryOut(ws, plan, dryRun, changeUserFile)
	if err != nil || dryRun {
		return done, err
	}
	if err := os.Remove(settings.GlobalPath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return done, err
	}
	for _, dir := range slices.Backward(slices.Sorted(slices.Values(global.Made))) {
		if isEmptyFolder(dir) {
			_ = os.Remove(dir) // an empty folder does no harm
		}
	}
	return done, nil
}

func changeUserFile(change wire.Change) error {
	if change.Content == nil {
		return os.Remove(change.Path)
	}
	return writeUserFile(change.Path, change.Content)
}

// writeUserFile writes through any symlink. A new file is the user's alone, since agents go on to keep secrets in some.
func writeUserFile(path string, content []byte) error {
	path, err := project.FollowExisting(path)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return project.WriteFile(path, content, permissionsOf(path, 0o600))
}

// missingFolders returns the folders that have to be made before a file can be written.
func missingFolders(file string) (missing []string) {
	for dir := filepath.Dir(file); !workspace.Exists(dir, "") && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		missing = append(missing, dir)
	}
	return missing
}

func appendNew(list []string, more ...string) []string {
	list = slices.Clip(list)
	for _, s := range more {
		if !slices.Contains(list, s) {
			list = append(list, s)
		}
	}
	return list
}
