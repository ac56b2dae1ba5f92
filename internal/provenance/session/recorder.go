package session

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"annals/internal/agent"
	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/project"
	"annals/internal/store/redact"
	"annals/internal/store/worktree"
	"annals/internal/text"
)

// How much of each text a step keeps.
const (
	maxText   = 32 << 10
	maxOutput = 8 << 10
	maxTitle  = 120
)

// state is what a session remembers from one hook to the next. Losing it loses no step.
type state struct {
	Summary Summary `json:"summary"`
	Sealed  int64   `json:"sealed"` // the journal's size when it was last sealed
	Hooked  bool    `json:"hooked"`
	// Seen is the journal's size when this was saved, and Unrecorded its size when a file last changed without a step.
	Seen       int64 `json:"seen"`
	Unrecorded int64 `json:"stranger,omitempty"`
	// Watched is when a command last ended in this turn.
	Watched time.Time `json:"watched,omitzero"`

	Files        map[string]touched       `json:"files,omitempty"`   // by absolute path
	Cursors      map[string]cursor        `json:"cursors,omitempty"` // by transcript
	Rebuilt      map[string]worktree.File `json:"rebuilt,omitempty"` // files as a transcript leaves them, by path
	RecentEvents []hookEvent              `json:"fired,omitempty"`
	Jobs         []job                    `json:"jobs,omitempty"`
	Notes        json.RawMessage          `json:"notes,omitempty"`
}

// Recorder adds to one session, whose lock it holds until it is closed.
type Recorder struct {
	*Store
	dir     string
	journal journal
	lock    *flock.Flock
	state   state
	loaded  []byte
	files   worktree.Reader
	bases   map[string]string // each checkout's commit, by its root

	batch *batch // set while a whole transcript is imported
}

// Record opens an agent's session, beginning it if it is new.
func (s *Store) Record(ctx context.Context, name agent.Name, agentSession string) (*Recorder, error) {
	r, err := s.resume(ctx, IDOf(name, agentSession))
	if err == nil && r.state.Summary.Agent == "" {
		r.state.Summary.Agent, r.state.Summary.AgentSession = name, redact.New().Text(text.Line(agentSession, 200))
		// If this fails, so will the journal, and that is reported.
		_ = replace(filepath.Join(r.dir, nameFile), []byte(string(name)+" "+r.state.Summary.AgentSession))
	}
	return r, err
}

func (s *Store) resume(ctx context.Context, id ID) (*Recorder, error) {
	if s.project.Mode == project.ReadOnly {
		return nil, errReadOnly()
	}
	r := &Recorder{Store: s, dir: filepath.Join(s.journals(), string(id)), bases: map[string]string{}}
	r.journal, r.lock = journal(filepath.Join(r.dir, "journal")), flock.New(filepath.Join(r.dir, "lock"))
	r.files = worktree.Reader{Format: s.format(), Keep: r.keep}
	if err := os.MkdirAll(filepath.Join(r.dir, spoolDir), 0o700); err != nil {
		return nil, err
	}
	if _, err := r.lock.TryLockContext(ctx, time.Millisecond); err != nil {
		return nil, fmt.Errorf("wait for the lock of session %s: %w", id, err)
	}
	r.loaded, _ = os.ReadFile(filepath.Join(r.dir, stateFile))
	if json.Unmarshal(r.loaded, &r.state) != nil {
		saved, _ := os.ReadFile(filepath.Join(r.dir, nameFile))
		name, agentSession, _ := strings.Cut(string(saved), " ")
		r.state = state{Summary: Summary{ID: id, Agent: agent.Name(name), AgentSession: agentSession}}
	}
	if r.journal.size() > r.state.Seen {
		r.replay()
	} else if r.journal.size() < r.state.Seen {
		if err := r.mendTruncated(ctx); err != nil {
			return nil, errors.Join(err, r.lock.Close())
		}
	}
	return r, nil
}

const (
	stateFile = "state.json"
	// nameFile holds the agent's name and its id for the session, so that a journal can be sealed without the state.
	nameFile = "name"
)

// replay brings the state up to steps that were recorded by a hook that was killed
// before it could save it. Otherwise its edit would be found again, as someone else's.
func (r *Recorder) replay() {
	lines, _ := r.journal.lines() // without them, the state is only less exact
	f, err := os.Open(string(r.journal))
	if err != nil {
		return
	}
	defer f.Close()
	for _, l := range lines {
		if l.offset < r.state.Seen {
			continue
		}
		for _, step := range l.read(f) {
			r.setTitle(step)
			r.state.Hooked = r.state.Hooked || !step.Imported
			for path, t := range r.state.Files {
				if step.Captured() && t.Path == step.Path && t.Blob == step.Before {
					r.state.Files[path] = touched{place: t.place, File: worktree.File{Blob: step.After, Mode: step.Mode}}
				}
			}
		}
	}
}

// setTitle names the session after its first prompt.
func (r *Recorder) setTitle(s Step) {
	if r.state.Summary.Title == "" && s.Kind == Prompt {
		r.state.Summary.Title = text.Line(s.Text, maxTitle)
	}
}

func errReadOnly() error {
	return problem.Unavailable("read_only", "sessions are kept in the git directory, which is read-only").WithHint("run this outside the sandbox")
}

// ID returns the session's id.
func (r *Recorder) ID() ID { return r.state.Summary.ID }

// Close keeps the session's state and releases its lock.
func (r *Recorder) Close() error {
	r.state.Seen = r.journal.size()
	data, err := json.Marshal(r.state)
	if err == nil && !bytes.Equal(data, r.loaded) {
		err = replace(filepath.Join(r.dir, stateFile), data)
	}
	return errors.Join(err, r.lock.Unlock())
}

// replace writes a file whole or not at all. It does not wait for the disk, as
// a hook cannot afford to. The caller holds a lock that covers the file.
func replace(path string, data []byte) error {
	if err := os.WriteFile(path+".new", data, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// LoadNotes reads into v what SaveNotes last kept with the session, if anything.
func (r *Recorder) LoadNotes(v any) { _ = json.Unmarshal(r.state.Notes, v) }

// SaveNotes keeps the caller's own state with the session. It must be redacted already.
func (r *Recorder) SaveNotes(v any) (err error) {
	r.state.Notes, err = json.Marshal(v)
	return err
}

// Words records a prompt, thought or message that a hook was given. An empty one is no step.
func (r *Recorder) Words(ctx context.Context, kind Kind, subagent, words string) error {
	return r.words(ctx, Step{Kind: kind, Text: words, Subagent: subagent})
}

// LastWords records the message with which an agent stops.
func (r *Recorder) LastWords(ctx context.Context, subagent, words string) error {
	return r.words(ctx, Step{Kind: Say, Text: words, Subagent: subagent, Stopped: true})
}

func (r *Recorder) words(ctx context.Context, s Step) error {
	if s.Kind == Say && s.Subagent != "" { // it is heard from only as it ends
		r.abandonWatches(s.Subagent)
	}
	if strings.TrimSpace(s.Text) == "" {
		return nil
	}
	return r.add(ctx, lineHead{key: r.wordsKey(s.Kind, s.Text), after: fromHook}, s)
}

func (r *Recorder) wordsKey(kind Kind, words string) string {
	const compared = 500 // bytes; a transcript may have cut the rest
	return event.Digest(string(kind), text.Line(r.redactor().Text(words), compared))
}

// callKey is the same for a hook's account of a call and a transcript's.
func callKey(c agent.Call) string {
	parts := []string{string(c.Kind), redact.New().Text(strings.TrimSpace(c.Command))}
	for _, read := range c.Reads {
		parts = append(parts, filepath.Base(read.Path))
	}
	for _, edit := range c.Edits {
		parts = append(parts, filepath.Base(edit.Path))
	}
	if c.Kind == agent.CallHarmless || c.Kind == agent.CallUnknown {
		parts = append(parts, strings.ToLower(c.Tool))
	}
	return event.Digest(parts...)
}

// add appends steps to the journal as one line. It is the one way in: it redacts their text and bounds it.
func (r *Recorder) add(ctx context.Context, m lineHead, steps ...Step) error {
	if len(steps) == 0 {
		return nil
	}
	clean := func(s string, limit int) string {
		if s == "" {
			return "" // and the repository's secrets need not be read
		}
		return clip(r.redactor().Text(s), limit)
	}
	names, summary := redact.New(), &r.state.Summary
	for i := range steps {
		s := &steps[i]
		s.Text = clean(s.Text, maxText)
		s.Command = clean(s.Command, maxText)
		s.Output = clean(s.Output, maxOutput)
		s.Patch = clean(s.Patch, maxText)
		s.Path = names.Text(s.Path)
		s.Dir = names.Text(s.Dir)
		s.Tool = text.Line(names.Text(s.Tool), 100)
		s.Subagent = shortID(s.Subagent)
		s.Time = cmp.Or(s.Time, time.Now()).UTC().Truncate(time.Millisecond)
		if m.after == fromHook && s.Base == "" {
			s.Base = r.base(ctx, r.project.Root)
		}
		r.setTitle(*s)
	}
	if m.after == fromHook && !r.state.Hooked {
		r.state.Hooked, summary.Branch = true, names.Text(r.project.Branch(ctx))
		summary.Parent = r.claimParent()
	}
	if r.batch != nil {
		return r.batch.append(r, m, steps)
	}
	return errors.Join(r.flagUnsealed(), r.journal.append(m, steps))
}

// clip keeps the start and the end of a long text, where a failure and its summary are.
func clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return fmt.Sprintf("%s\n[… %d bytes left out …]\n%s", text.Cut(s, limit/2), len(s)-limit, strings.ToValidUTF8(s[len(s)-limit/2:], ""))
}
