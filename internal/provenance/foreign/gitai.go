package foreign

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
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

type noteAgent struct {
	Tool  string `json:"tool"`
	ID    string `json:"id"`
	Model string `json:"model"`
}

type noteSession struct {
	Agent noteAgent `json:"agent_id"`
	// Messages are in old notes only. The format forbids them in new ones.
	Messages   []noteMessage `json:"messages,omitempty"`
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
func (r *Reader) readNotes(ctx context.Context, commits []*commitFiles) map[Version]writers {
	notes := map[Version]*note{}
	undescribed := map[string]string{} // for each key, a commit that uses it
	for _, c := range commits {
		n, err := r.readNote(c.id)
		if err != nil {
			r.skipNote(c.id, err)
		}
		for _, path := range c.paths {
			v := Version{c.id, path}
			if n != nil && n.keepEntries(path, r.wanted[v]) {
				notes[v] = n
				for _, key := range n.undescribedKeys(path) {
					undescribed[key] = c.id
				}
			}
		}
	}
	elsewhere := r.findLegacy(ctx, undescribed)
	found := map[Version]writers{}
	for v, n := range notes {
		var err error
		found[v], err = n.writers(v.Path, r.lastLine(v), elsewhere, r.clean)
		if err != nil {
			r.skipNote(v.Commit, err)
		}
	}
	return found
}

func (r *Reader) skipNote(commit string, err error) {
	r.skip(fmt.Sprintf("the git-ai note on %.12s", commit), err)
}

// readNote returns a commit's note, or nil if it has none.
func (r *Reader) readNote(commit string) (*note, error) {
	id := r.objects.firstNote(r.refs.notes, commit)
	if id == "" {
		return nil, nil
	}
	content, err := r.noteText(id)
	if err != nil {
		return nil, err
	}
	return parseNote(content)
}

// lastLine returns the last line of a version that is wanted.
func (r *Reader) lastLine(v Version) int {
	if lines := r.wanted[v]; lines != nil {
		return slices.Max(lines)
	}
	return len(splitLines(r.objects.file(v)))
}

// keepEntries drops a file's entries that hold none of the wanted lines, and reports whether any is left.
func (n *note) keepEntries(path string, wanted []int) bool {
	if wanted != nil {
		wanted = slices.Sorted(slices.Values(wanted))
		n.files[path] = slices.DeleteFunc(n.files[path], func(a attestation) bool {
			next, _ := slices.BinarySearch(wanted, a.start)
			return next == len(wanted) || wanted[next] > a.end
		})
	}
	return len(n.files[path]) > 0
}

// undescribedKeys returns the legacy keys of a file's entries that this note does not describe.
func (n *note) undescribedKeys(path string) (keys []string) {
	for _, a := range n.files[path] {
		if n.Prompts[a.key].Agent.Tool == "" && isLegacyKey(a.key) {
			keys = append(keys, a.key)
		}
	}
	return keys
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
// An entry whose key nothing describes is skipped, as git-ai skips it.
func (n *note) writers(path string, lines int, elsewhere map[string]noteAgent, clean func(Claim) *Claim) (writers, error) {
	const maxOverlap = 100 // bounds the work that a note can ask for
	w, byKey, budget := make(writers, lines), map[string]*Claim{}, maxOverlap*lines
	for _, a := range n.files[path] {
		key, _, _ := strings.Cut(a.key, "::") // the rest tells a session's edits apart
		if byKey[key] == nil {
			c, ok := n.writer(key, elsewhere)
			if !ok {
				continue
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

func (n *note) writer(key string, elsewhere map[string]noteAgent) (Claim, bool) {
	if h, ok := n.Humans[key]; ok {
		return Claim{Source: GitAI, Human: cmp.Or(strings.TrimSpace(h.Author), "unknown")}, true
	}
	s, ok := n.Sessions[key]
	if !ok {
		s = n.Prompts[key]
	}
	s.Agent = cmp.Or(s.Agent, elsewhere[key])
	return s.claim(), s.Agent.Tool != ""
}

func (s noteSession) claim() Claim {
	return Claim{Source: GitAI, Agent: s.Agent.Tool, AgentSession: s.Agent.ID, Model: s.Agent.Model, Prompt: s.onlyPrompt()}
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
