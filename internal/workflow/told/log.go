// Package told keeps a private log of what hooks put into agents' contexts or
// refused, and works out from the sessions' steps what followed.
package told

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"annals/internal/provenance/session"
	"annals/internal/store/event"
	"annals/internal/store/project"
	"annals/internal/store/redact"
)

// Entry is one thing that an agent was told or refused.
type Entry struct {
	Time     time.Time      `json:"time"`
	Session  session.ID     `json:"session"`
	Subagent string         `json:"subagent,omitempty"`
	About    string         `json:"about" jsonschema:"what it was about, such as brief, failure, file, rule or stop"`
	Kind     string         `json:"kind" jsonschema:"note, refusal, send_back or warning"`
	Text     string         `json:"text"`
	Tokens   int            `json:"tokens"`
	Items    []event.ItemID `json:"items,omitempty" jsonschema:"those that it quotes"`
	Command  string         `json:"command,omitempty" jsonschema:"the shell command that drew it"`
}

// KindRefusal is the kind of an entry that refused a call.
const KindRefusal = "refusal"

// KindSendBack is the kind of an entry that sent an agent back at its stop.
const KindSendBack = "send_back"

// Observation is a hook's sight of an agent making or avoiding a mistake that an item is about.
type Observation struct {
	Time time.Time    `json:"time"`
	Item event.ItemID `json:"item"`
	Made bool         `json:"made"`
	// What says in a few words what the agent did.
	What string `json:"what"`
}

// line is a line of a session's log. One field is set.
type line struct {
	Told     *Entry       `json:"told,omitempty"`
	Observed *Observation `json:"observed,omitempty"`
}

const logSuffix = ".jsonl"

// logDir holds a log for each session that was told anything.
func logDir(p *project.Project) string {
	common, _ := p.StateDirs()
	return filepath.Join(common, "told")
}

func logFile(p *project.Project, id session.ID) string {
	return filepath.Join(logDir(p), string(id)+logSuffix)
}

// Append redacts entries and observations and adds them to a session's log. The caller holds the session's lock.
func Append(p *project.Project, id session.ID, entries []Entry, observations []Observation) error {
	if len(entries)+len(observations) == 0 {
		return nil
	}
	redactor := redact.New(redact.EnvSecrets(p.Root)...)
	// A newline comes first, so that a line torn by a kill cannot spoil the next.
	lines := bytes.NewBufferString("\n")
	encoder := json.NewEncoder(lines)
	// What a hook saw came before what it said, and is no outcome of that.
	for _, o := range observations {
		o.What = redactor.Text(o.What)
		_ = encoder.Encode(line{Observed: &o})
	}
	for _, e := range entries {
		e.Text, e.Command = redactor.Text(e.Text), redactor.Text(e.Command)
		_ = encoder.Encode(line{Told: &e}) // plain data always encodes
	}
	if err := os.MkdirAll(logDir(p), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(logFile(p, id), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = lines.WriteTo(f)
	return errors.Join(err, f.Close())
}

// Forget erases a session's log.
func Forget(p *project.Project, id session.ID) error {
	return os.RemoveAll(logFile(p, id))
}

// Erase takes the words out of every entry that quotes an item, as when the item is purged of a secret.
func Erase(p *project.Project, id event.ItemID) error {
	sessions, err := loggedSessions(p)
	for _, s := range sessions {
		err = errors.Join(err, eraseIn(logFile(p, s), id))
	}
	return err
}

func eraseIn(file string, id event.ItemID) error {
	content, err := os.ReadFile(file)
	if err != nil || !bytes.Contains(content, []byte(id)) {
		return err
	}
	var kept bytes.Buffer
	for l := range decode(content) {
		if l.Told != nil && (slices.Contains(l.Told.Items, id) || strings.Contains(l.Told.Text, string(id))) {
			l.Told.Text = "(erased, since it quoted " + string(id) + ", which was purged)"
		}
		_ = json.NewEncoder(&kept).Encode(l)
	}
	return project.WriteFile(file, kept.Bytes(), 0o600)
}

// loggedSessions returns the sessions that have a log.
func loggedSessions(p *project.Project) (ids []session.ID, err error) {
	files, err := os.ReadDir(logDir(p))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		if id, isLog := strings.CutSuffix(file.Name(), logSuffix); isLog {
			ids = append(ids, session.ID(id))
		}
	}
	return ids, err
}

// decode yields a log's lines, and passes over any that is torn.
func decode(content []byte) iter.Seq[line] {
	return func(yield func(line) bool) {
		for raw := range bytes.Lines(content) {
			var l line
			if json.Unmarshal(raw, &l) == nil && !yield(l) {
				return
			}
		}
	}
}
