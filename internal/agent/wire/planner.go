package wire

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/agent"
	"annals/internal/store/project"
)

// setting is one file of an agent's, and what Annals keeps in it.
type setting struct {
	path      string            // "" if the agent takes this only from the user's own settings
	localPath string            // the file that the agent also reads and that is not meant to be committed, if any
	userPath  func(User) string // the file in the user's own settings, or "" if there is no home
	// otherExtension gives the file another name, which is used if the user already has that.
	otherExtension string
	what           string
	format         format
}

// paths returns the setting's files, the usual one first.
func (o Options) paths(s setting) []string {
	paths := []string{s.path, s.localPath}
	if o.User != nil {
		paths = []string{s.userPath(*o.User)}
	}
	if s.otherExtension != "" && paths[0] != "" {
		paths = append(paths, s.otherName(paths[0]))
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

func (s setting) otherName(path string) string {
	return strings.TrimSuffix(path, filepath.Ext(path)) + s.otherExtension
}

// format edits one kind of file. Content that is nil stands for no file.
type format interface {
	// add puts our entries into content that has none.
	add(content []byte) ([]byte, error)
	// strip undoes add. It also describes what it took out, in a form that ignores layout.
	strip(content []byte) (rest []byte, entries []string, err error)
}

// rewire returns content with today's entries in place of ours, and whether they differ from those it had.
func rewire(f format, content []byte) (next []byte, differs bool, err error) {
	rest, had, err := f.strip(content)
	if err != nil {
		return nil, false, err
	}
	next, err = f.add(rest)
	if err != nil {
		return nil, false, err
	}
	// Reading it back also proves that what is to be written can be parsed.
	_, wanted, err := f.strip(next)
	slices.Sort(had)
	slices.Sort(wanted)
	return next, !slices.Equal(had, wanted), err
}

// planner gathers a Plan. It sees files as they will be once its changes are made.
type planner struct {
	Plan
	Options
}

func newPlanner(o Options) (*planner, error) {
	if o.User != nil {
		return &planner{Options: Options{User: o.User}}, nil
	}
	root, err := filepath.Abs(o.Root)
	if err == nil {
		o.Root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil, fmt.Errorf("find agents' settings: %w", err)
	}
	return &planner{Options: o}, nil
}

func (p *planner) install(name agent.Name, s setting) {
	paths := p.paths(s)
	if len(paths) == 0 {
		if p.User != nil {
			p.skip(name, s, "its settings", "there is no home folder; set HOME")
		}
		return
	}
	path := paths[0]
	if s.otherExtension != "" && exists(filepath.Join(p.Root, s.otherName(path))) {
		path = s.otherName(path)
	}
	f, differs, err := p.rewired(s, path)
	if p.Local && s.localPath != "" && (differs || err != nil) {
		path = s.localPath
		f, differs, err = p.rewired(s, path)
	}
	switch {
	case err != nil:
		p.skip(name, s, path, err.Error()+"; mend that and run `"+p.InitCommand()+"` again")
	case !differs:
	case p.Local && p.Tracked != nil && p.Tracked(f.path):
		p.skip(name, s, path, "git tracks the file; run `annals init` without --local to change it")
	default:
		p.change(name, s, f)
	}
}

// rewired returns the file at path as it should be, and whether that is a change.
func (p *planner) rewired(s setting, path string) (f file, differs bool, err error) {
	f, err = p.read(path)
	if err == nil {
		f.content, differs, err = rewire(s.format, f.content)
	}
	return f, differs, err
}

func (p *planner) uninstall(name agent.Name, s setting) {
	for _, path := range p.paths(s) {
		switch f, had, err := p.stripped(s, path); {
		case err != nil:
			p.skip(name, s, path, err.Error()+"; if Annals is in it, take it out by hand")
		case had:
			p.change(name, s, f)
		}
	}
}

// stripped returns the file at path without our entries, and whether it had any.
func (p *planner) stripped(s setting, path string) (f file, had bool, err error) {
	var entries []string
	f, err = p.read(path)
	if err == nil {
		f.content, entries, err = s.format.strip(f.content)
	}
	return f, len(entries) > 0, err
}

// holds reports whether the file at path has entries of ours.
func (p *planner) holds(s setting, path string) bool {
	_, had, err := p.stripped(s, path)
	return had && err == nil
}

func (p *planner) read(name string) (file, error) {
	path, err := p.resolve(name)
	if err != nil {
		return file{}, err
	}
	if c := p.planned(path); c != nil {
		return decode(path, c.Content)
	}
	return load(p.Root, path)
}

// resolve follows symlinks. The user's own may lead anywhere, as into a repository of dotfiles.
func (p *planner) resolve(name string) (string, error) {
	if p.User != nil {
		return project.FollowExisting(name)
	}
	return resolve(p.Root, name)
}

func (p *planner) planned(path string) *Change {
	if i := slices.IndexFunc(p.Changes, func(c Change) bool { return c.Path == path }); i >= 0 {
		return &p.Changes[i]
	}
	return nil
}

func (p *planner) change(name agent.Name, s setting, f file) {
	if c := p.planned(f.path); c != nil {
		c.Content = f.encode()
		return
	}
	created := !exists(filepath.Join(p.Root, f.path))
	p.Changes = append(p.Changes, Change{Agent: name, Path: f.path, Content: f.encode(), Created: created, What: s.what})
}

func (p *planner) skip(name agent.Name, s setting, path, why string) {
	p.Skipped = append(p.Skipped, fmt.Sprintf("%s: %s (%s): %s", name, path, s.what, why))
}
