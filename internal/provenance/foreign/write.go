package foreign

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"annals/internal/problem"
	"annals/internal/store/git"
)

// Commit is who wrote the lines of one commit. What is written of it depends on nothing else, and holds no prompt.
type Commit struct {
	ID    string
	Time  time.Time
	Files map[string][]Claim // by path; each file's claims are in order and do not overlap
}

// byWriter groups a file's claims by who wrote them, in order of first appearance.
func byWriter(claims []Claim) (groups [][]Claim) {
	index := map[Claim]int{}
	for _, c := range claims {
		writer := Claim{Human: c.Human, Agent: c.Agent, AgentSession: c.AgentSession, Model: c.Model}
		if _, ok := index[writer]; !ok {
			index[writer], groups = len(groups), append(groups, nil)
		}
		group := &groups[index[writer]]
		if last := len(*group) - 1; last >= 0 && (*group)[last].End+1 == c.Start {
			(*group)[last].End = c.End
		} else {
			*group = append(*group, c)
		}
	}
	return groups
}

// Note returns the commit's git-ai note. It leaves out a path with a line end in it, which a note cannot hold.
func (c Commit) Note() []byte {
	var out bytes.Buffer
	m := noteMetadata{Schema: noteSchema, Commit: c.ID, Prompts: map[string]noteSession{}, Humans: map[string]noteHuman{}}
	for _, path := range slices.Sorted(maps.Keys(c.Files)) {
		groups := byWriter(c.Files[path])
		if groups == nil || strings.ContainsAny(path, "\r\n") {
			continue
		}
		if strings.ContainsAny(path, " \t\"") || path == noteDivider {
			path = `"` + path + `"`
		}
		fmt.Fprintln(&out, path)
		for _, group := range groups {
			ranges, lines := noteRanges(group)
			fmt.Fprintf(&out, "  %s %s\n", m.add(group[0], lines), ranges)
		}
	}
	metadata, _ := json.MarshalIndent(m, "", "  ") // strings and numbers always encode
	fmt.Fprintf(&out, "%s\n%s\n", noteDivider, metadata)
	return out.Bytes()
}

// noteRanges writes claims' lines as a note does, and counts them.
func noteRanges(claims []Claim) (list string, lines int) {
	ranges := make([]string, len(claims))
	for i, c := range claims {
		ranges[i] = strconv.Itoa(c.Start)
		if c.End > c.Start {
			ranges[i] += "-" + strconv.Itoa(c.End)
		}
		lines += c.End - c.Start + 1
	}
	return strings.Join(ranges, ","), lines
}

// add credits a claim's writer with some lines, and returns the writer's key.
func (m *noteMetadata) add(c Claim, lines int) string {
	if c.Human != "" {
		key := "h_" + digest(c.Human)[:14]
		m.Humans[key] = noteHuman{c.Human}
		return key
	}
	key := digest(c.Agent + ":" + c.AgentSession)[:16]
	if s, taken := m.Prompts[key]; taken && s.Agent.Model != c.Model { // a key has room for one model
		key = digest(key + ":" + c.Model)[:16]
	}
	s := m.Prompts[key]
	s.Agent = noteAgent{Tool: c.Agent, ID: c.AgentSession, Model: c.Model}
	s.Additions, s.Accepted = s.Additions+lines, s.Accepted+lines
	m.Prompts[key] = s
	return key
}

func digest(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) }

// AddNotes gives a git-ai note to each of the commits that has none, here or as
// fetched, and returns how many it added. It adds all of them or none, and replaces no note.
func AddNotes(ctx context.Context, repo git.Repo, commits []Commit) (int, error) {
	tip := repo.Value(ctx, "rev-parse", "--quiet", "--verify", notesRef)
	commits, err := unnoted(ctx, repo, commits)
	if err != nil || len(commits) == 0 {
		return 0, err
	}
	committer := repo.Value(ctx, "var", "GIT_COMMITTER_IDENT")
	if committer == "" {
		return 0, problem.Unavailable("no_identity", "git does not know who you are, so it cannot write notes").
			WithHint("set user.name and user.email with `git config`")
	}
	const message = "Notes added by 'annals export'\n"
	var stream bytes.Buffer
	fmt.Fprintf(&stream, "feature done\ncommit %s\ncommitter %s\ndata %d\n%s", notesRef, committer, len(message), message)
	if tip != "" {
		fmt.Fprintf(&stream, "from %s\n", tip) // git refuses the result if the ref has moved since
	}
	for _, c := range commits {
		note := c.Note()
		fmt.Fprintf(&stream, "N inline %s\ndata %d\n%s", c.ID, len(note), note)
	}
	stream.WriteString("done\n")
	if _, err := repo.Output(ctx, &stream, "fast-import", "--quiet"); err != nil {
		return 0, fmt.Errorf("add notes to %s: %w", notesRef, err)
	}
	return len(commits), nil
}

// unnoted returns the commits that have no note.
func unnoted(ctx context.Context, repo git.Repo, commits []Commit) ([]Commit, error) {
	found, err := findRefs(ctx, repo)
	if err != nil {
		return nil, err
	}
	objects, err := openObjects(ctx, repo)
	if err != nil {
		return nil, err
	}
	defer objects.close()
	commits = slices.DeleteFunc(slices.Clone(commits), func(c Commit) bool { return objects.firstNote(found.notes, c.ID) != "" })
	return commits, objects.err
}
