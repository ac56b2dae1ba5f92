package session

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/project"
)

// Sessions that share a checkout tell each other what they are doing. Each
// running command has a file in the checkout's private folder, to which the
// others add a line when they start a command or edit a file meanwhile. All of
// it is best effort: a note that cannot be left costs only precision.

const (
	runningDir = "running"
	editingDir = "editing"
	// runningLife is how long a command is taken to be running when its session was killed.
	runningLife = 30 * time.Minute
	// commandNote is the line that says another session's command ran too. An edit's is its blob, a space and its path.
	commandNote = "command\n"
	// editBegun stands for the blob of an edit that has not ended.
	editBegun = "?"
)

// overlap is what other sessions did while a command ran.
type overlap struct {
	commands bool
	edits    map[string]string // each file's last blob
}

// origin says whose a change to a file is, which the command would otherwise be credited with.
func (c overlap) origin(path, blob string) Origin {
	theirs, edited := c.edits[path]
	switch {
	case edited && theirs == blob:
		return ByOutside
	case edited || c.commands:
		return ByAmbiguous
	}
	return ByCommand
}

func (r *Recorder) runningFile(repo git.Repo, name string) string {
	return filepath.Join(project.CheckoutState(repo), runningDir, string(r.ID())+"-"+name)
}

// tellOthers adds a note for each command that another session is running, and reports whether there is any.
func (r *Recorder) tellOthers(repo git.Repo, note string) (told bool) {
	for _, path := range r.othersIn(repo, runningDir) {
		if appendNote(path, note, 0) {
			told = true
		}
	}
	return told
}

// othersIn returns the files that other sessions have in one of the checkout's folders, and removes those that are too old.
func (r *Recorder) othersIn(repo git.Repo, folder string) (paths []string) {
	dir := filepath.Join(project.CheckoutState(repo), folder)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if strings.HasPrefix(entry.Name(), string(r.ID())) {
			continue
		}
		if began, ok := startTime(path); !ok || time.Since(began) > runningLife {
			_ = os.Remove(path)
			continue
		}
		paths = append(paths, path)
	}
	return paths
}

// startTime reads the first line of a running command's file.
func startTime(path string) (time.Time, bool) {
	content, err := os.ReadFile(path)
	first, _, _ := strings.Cut(string(content), "\n")
	if err == nil && first == "" { // it is being written
		return time.Now(), true
	}
	began, err := time.Parse(time.RFC3339, first)
	return began, err == nil
}

func appendNote(path, note string, flag int) bool {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|flag, 0o600)
	if err != nil {
		return false
	}
	defer f.Close()
	_, err = f.WriteString(note)
	return err == nil
}

// announceEdit tells the commands that are running of an edit. Until it has a blob, it also leaves a note for those that are yet to start.
func (r *Recorder) announceEdit(p place, blob string) {
	repo := p.repo()
	note := cmp.Or(blob, editBegun) + " " + strings.ReplaceAll(p.Path, "\n", " ") + "\n"
	noteFile := filepath.Join(project.CheckoutState(repo), editingDir, string(r.ID())+"-"+event.Digest(p.Path))
	if blob == "" {
		_ = os.MkdirAll(filepath.Dir(noteFile), 0o700)
		appendNote(noteFile, time.Now().Format(time.RFC3339)+"\n"+note, os.O_CREATE|os.O_TRUNC)
	} else {
		defer os.Remove(noteFile)
	}
	r.tellOthers(repo, note)
}

// othersEditing returns the notes of the edits that other sessions have begun and not ended.
func (r *Recorder) othersEditing(repo git.Repo) string {
	var notes strings.Builder
	for _, path := range r.othersIn(repo, editingDir) {
		content, _ := os.ReadFile(path)
		_, note, _ := strings.Cut(string(content), "\n")
		notes.WriteString(note)
	}
	return notes.String()
}

func (r *Recorder) announceCommand(repo git.Repo, name string) {
	own := r.runningFile(repo, name)
	_ = os.MkdirAll(filepath.Dir(own), 0o700)
	appendNote(own, time.Now().Format(time.RFC3339)+"\n", os.O_CREATE|os.O_TRUNC)
	if begun := r.othersEditing(repo); begun != "" {
		appendNote(own, begun, 0)
	}
	if r.tellOthers(repo, commandNote) {
		appendNote(own, commandNote, 0)
	}
}

func (r *Recorder) endCommand(repo git.Repo, name string) overlap {
	c := overlap{edits: map[string]string{}}
	if repo.Root == "" {
		return c
	}
	own := r.runningFile(repo, name)
	notes, _ := os.ReadFile(own)
	_ = os.Remove(own)
	for note := range strings.Lines(string(notes)) {
		if blob, path, isEdit := strings.Cut(strings.TrimSuffix(note, "\n"), " "); isEdit {
			c.edits[path] = blob
		}
		if note == commandNote {
			c.commands = true
		}
	}
	return c
}
