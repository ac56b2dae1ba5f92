package foreign

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A git-ai note lists each file's ranges of lines under keys, then a divider, then JSON that says whose each key is.
const (
	noteSchema  = "authorship/3.0.0"
	noteDivider = "---"
)

type noteMetadata struct {
	Schema   string                 `json:"schema_version"`
	Commit   string                 `json:"base_commit_sha"`
	Prompts  map[string]noteSession `json:"prompts"`
	Sessions map[string]noteSession `json:"sessions,omitempty"`
	Humans   map[string]noteHuman   `json:"humans,omitempty"`
}

type noteSession struct {
	Agent struct {
		Tool  string `json:"tool"`
		ID    string `json:"id"`
		Model string `json:"model"`
	} `json:"agent_id"`
	Messages   []noteMessage `json:"messages"`
	Additions  int           `json:"total_additions"`
	Deletions  int           `json:"total_deletions"`
	Accepted   int           `json:"accepted_lines"`
	Overridden int           `json:"overriden_lines"` //nolint:misspell // as the format spells it
}

type noteMessage struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type noteHuman struct {
	Author string `json:"author"`
}

// note is a git-ai note that has been read.
type note struct {
	noteMetadata
	files map[string][]attestation
}

// attestation gives a range of lines to a key.
type attestation struct {
	key        string
	start, end int
}

// readNotes returns the writers that git-ai's notes name.
func (r *reader) readNotes(commits []*commitFiles) map[Version]writers {
	found := map[Version]writers{}
	for _, c := range commits {
		id := r.objects.firstNote(r.refs.notes, c.id)
		if id == "" {
			continue
		}
		if err := r.readNote(id, c, found); err != nil {
			r.skip(fmt.Sprintf("the git-ai note on %.12s", c.id), err)
		}
	}
	return found
}

func (r *reader) readNote(id string, c *commitFiles, found map[Version]writers) error {
	content, err := r.objects.read(id)
	if err != nil {
		return err
	}
	n, err := parseNote(string(content))
	if err != nil {
		return err
	}
	for _, path := range c.paths {
		if v := (Version{c.id, path}); n.files[path] != nil {
			var fileErr error
			found[v], fileErr = n.writers(path, len(splitLines(r.objects.file(v))), r.clean)
			err = cmp.Or(err, fileErr)
		}
	}
	return err
}

func parseNote(content string) (*note, error) {
	list, metadata, ok := strings.Cut("\n"+withLF(content), "\n"+noteDivider+"\n")
	if !ok {
		return nil, errors.New("it has no divider")
	}
	n := &note{files: map[string][]attestation{}}
	if err := json.Unmarshal([]byte(metadata), &n.noteMetadata); err != nil {
		return nil, err
	}
	if !strings.HasPrefix(n.Schema, "authorship/3.") {
		return nil, fmt.Errorf("its schema is %q", n.Schema)
	}
	var path string
	for line := range strings.SplitSeq(list, "\n") {
		entry, indented := strings.CutPrefix(line, "  ")
		if !indented {
			if len(line) > 1 && line[0] == '"' && line[len(line)-1] == '"' {
				line = line[1 : len(line)-1] // nothing inside is escaped
			}
			path = cmp.Or(line, path)
			continue
		}
		key, ranges, _ := strings.Cut(strings.TrimSpace(entry), " ")
		for one := range strings.FieldsFuncSeq(ranges, func(r rune) bool { return r == ',' }) {
			first, last, _ := strings.Cut(one, "-")
			start, startErr := strconv.Atoi(first)
			end, endErr := strconv.Atoi(cmp.Or(last, first))
			if startErr != nil || endErr != nil || start < 1 || end < start {
				return nil, fmt.Errorf("%q is not a range of lines", one)
			}
			n.files[path] = append(n.files[path], attestation{key, start, end})
		}
	}
	return n, nil
}

// writers returns who wrote each of a file's lines. Of two entries for one line, the later counts.
func (n *note) writers(path string, lines int, clean func(Claim) *Claim) (writers, error) {
	const maxOverlap = 100 // bounds the work that a note can ask for
	w, byKey, budget := make(writers, lines), map[string]*Claim{}, maxOverlap*lines
	for _, a := range n.files[path] {
		key, _, _ := strings.Cut(a.key, "::") // the rest tells a session's edits apart
		if byKey[key] == nil {
			c, ok := n.writer(key)
			if !ok {
				return nil, fmt.Errorf("it does not say whose the key %q is", key)
			}
			byKey[key] = clean(c)
		}
		for i := a.start - 1; i < min(a.end, lines); i++ {
			w[i] = byKey[key]
			budget--
		}
		if budget < 0 {
			return nil, errors.New("its ranges overlap without end")
		}
	}
	return w, nil
}

func (n *note) writer(key string) (Claim, bool) {
	if h, ok := n.Humans[key]; ok {
		return Claim{Source: GitAI, Human: cmp.Or(strings.TrimSpace(h.Author), "unknown")}, true
	}
	s, ok := n.Sessions[key]
	if !ok {
		s = n.Prompts[key]
	}
	return Claim{Source: GitAI, Agent: s.Agent.Tool, AgentSession: s.Agent.ID, Model: s.Agent.Model, Prompt: s.onlyPrompt()}, s.Agent.Tool != ""
}

// onlyPrompt returns the session's prompt if it had just one. A note does not say which of several led to a line.
func (s noteSession) onlyPrompt() (prompt string) {
	for _, m := range s.Messages {
		if m.Type != "user" {
			continue
		}
		if prompt != "" {
			return ""
		}
		prompt = m.Text
	}
	return prompt
}
