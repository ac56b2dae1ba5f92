package session

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"annals/internal/store/git"
)

// Live is a session of this clone as its journal has it now, sealed or not. Reading one takes no lock and no git process.
type Live struct {
	// Steps have no numbers and no commits. Reads and thoughts are left out.
	Steps []Step

	spool   string
	sources []*git.Objects
}

// Live reads a session that is being recorded. One that is not has no steps. The caller closes it.
func (s *Store) Live(ctx context.Context, id ID) (*Live, error) {
	dir := filepath.Join(s.journals(), string(id))
	live := &Live{spool: filepath.Join(dir, spoolDir), sources: []*git.Objects{s.objects.Objects(ctx), s.project.Objects(ctx)}}
	j := journal(filepath.Join(dir, "journal"))
	lines, err := j.lines()
	if err != nil || len(lines) == 0 {
		return live, err
	}
	f, err := os.Open(string(j))
	if err != nil {
		return live, err
	}
	defer f.Close()
	for _, l := range arrange(lines) {
		live.Steps = append(live.Steps, slices.DeleteFunc(l.read(f), func(step Step) bool { return step.Kind == Read || step.Kind == Think })...)
	}
	return live, nil
}

// Content returns a blob that a step names, from wherever it is by now. No blob is an empty file.
func (l *Live) Content(blob string) (string, bool) {
	if !git.IsID(blob) {
		return "", blob == ""
	}
	if content, err := os.ReadFile(filepath.Join(l.spool, blob)); err == nil {
		return string(content), true
	}
	for _, objects := range l.sources {
		if content, err := objects.Read(blob); err == nil {
			return string(content), true
		}
	}
	return "", false
}

// Close ends any git process that Content started.
func (l *Live) Close() {
	for _, objects := range l.sources {
		objects.Close()
	}
}
