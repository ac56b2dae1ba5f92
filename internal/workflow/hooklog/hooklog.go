// Package hooklog keeps word of hooks in the clone's private folder: when each last ran, and what went wrong.
// A hook itself may print nothing but its answer.
package hooklog

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"annals/internal/agent"
	"annals/internal/store/project"
	"annals/internal/store/redact"
	"annals/internal/text"
)

const (
	logName  = "hook.log"
	marksDir = "hooks"
	// maxLog is the size at which the log is set aside and begun anew.
	maxLog = 1 << 20
)

func statePath(p *project.Project, names ...string) string {
	common, _ := p.StateDirs()
	return filepath.Join(append([]string{common}, names...)...)
}

// MarkRun notes that an agent's hook has run.
func MarkRun(p *project.Project, name agent.Name) {
	path, now := statePath(p, marksDir, string(name)), time.Now()
	if p.Mode != project.ReadOnly && os.Chtimes(path, now, now) != nil && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = os.WriteFile(path, nil, 0o600) // doctor will say that it has not run, which is the useful hint
	}
}

// LastRun returns when an agent's hook last ran in this clone, or the zero time.
func LastRun(p *project.Project, name agent.Name) time.Time {
	info, err := os.Stat(filepath.Join(project.CommonState(p.Repo), marksDir, string(name)))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime().UTC().Truncate(time.Second)
}

// Fault adds a redacted line to the log of hooks' faults.
func Fault(p *project.Project, what string, fault error) error {
	if p.Mode == project.ReadOnly {
		return errors.New("nothing can be written")
	}
	path := File(p)
	if info, err := os.Stat(path); err == nil && info.Size() > maxLog {
		_ = os.Rename(path, path+".old") // if another hook got there first, so much the better
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	line := redact.New(redact.EnvSecrets(p.Root)...).Text(what + ": " + fault.Error())
	_, err = fmt.Fprintf(f, "%s %s\n", time.Now().UTC().Format(time.RFC3339), text.Line(line, 2000))
	return errors.Join(err, f.Close())
}

// RecentFaults returns the log's lines since a time.
func RecentFaults(p *project.Project, since time.Time) (lines []string) {
	log, _ := os.ReadFile(File(p))
	for line := range strings.Lines(string(log)) {
		stamp, _, _ := strings.Cut(line, " ")
		if at, err := time.Parse(time.RFC3339, stamp); err == nil && at.After(since) {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

// File returns the file in which hooks log their faults.
func File(p *project.Project) string { return statePath(p, logName) }

// Faults logs the warnings and the error of a command that ran in the background, whose answer nobody reads.
func Faults(p *project.Project, what string, warnings []string, fault error) (err error) {
	for _, warning := range warnings {
		err = errors.Join(err, Fault(p, what, errors.New(warning)))
	}
	if fault != nil {
		err = errors.Join(err, Fault(p, what, fault))
	}
	return err
}
