package foreign

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/transcript"
)

const checkpointTrailer = "Entire-Checkpoint:"

// linked is a commit with the checkpoints that it names and this clone holds.
type linked struct {
	commitFiles
	parent      string // "" if it has none, or this clone lacks it
	checkpoints []checkpoint
}

type checkpoint struct {
	id     string
	folder tree
}

// readCheckpoints returns the writers that the transcripts in Entire's checkpoints show.
func (r *Reader) readCheckpoints(ctx context.Context, commits []*commitFiles) (map[Version]writers, error) {
	if len(r.refs.branches)+len(r.refs.checkpoints) == 0 {
		return nil, nil
	}
	found, known := map[Version]writers{}, cacheOf(r.repo)
	var links []linked
	var files []*commitFiles
	for _, c := range commits {
		l := r.link(c.id)
		if l.checkpoints == nil {
			continue
		}
		for _, path := range c.paths {
			if w, ok := known.load(l, path); ok {
				found[Version{c.id, path}] = w
			} else {
				l.paths = append(l.paths, path)
			}
		}
		if l.paths != nil {
			links = append(links, l)
		}
		files = append(files, c) // all, since a rename shows only if both paths are asked about
	}
	if links == nil {
		return found, nil
	}
	changes, err := readChanges(ctx, r.repo, files)
	if err != nil {
		return found, err
	}
	for _, l := range links {
		gaps := r.gaps
		edits := r.editsOf(ctx, l)
		for _, path := range l.paths {
			v := Version{l.id, path}
			own := slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return !e.concerns(path) })
			if c := changes[v]; c != nil && len(own) > 0 {
				found[v] = replay(r.objects.file(Version{l.parent, c.from}), own, r.objects.file(v), c.added).cleaned(r.clean)
			}
			if r.gaps == gaps && r.objects.err == nil && ctx.Err() == nil {
				known.save(l, path, found[v])
			}
		}
	}
	return found, ctx.Err()
}

// link reads a commit's trailers. One that names a checkpoint which was never fetched is no fault.
func (r *Reader) link(commit string) linked {
	l := linked{commitFiles: commitFiles{id: commit}}
	raw, _ := r.objects.read(commit)
	header, message, _ := strings.Cut(string(raw), "\n\n")
	for line := range strings.Lines(message) { // all of them, since a squash leaves trailers in the middle
		id, ok := strings.CutPrefix(strings.TrimSpace(line), checkpointTrailer)
		id = strings.TrimSpace(id)
		if !ok || len(id) < 3 || slices.ContainsFunc(l.checkpoints, func(c checkpoint) bool { return c.id == id }) {
			continue
		}
		if folder := r.checkpointFolder(id); len(folder) > 0 {
			l.checkpoints = append(l.checkpoints, checkpoint{id, folder})
		}
	}
	if _, rest, ok := strings.Cut(header, "\nparent "); ok && l.checkpoints != nil {
		parent, _, _ := strings.Cut(rest, "\n")
		if _, err := r.objects.read(parent); err == nil {
			l.parent = parent
		}
	}
	return l
}

func (r *Reader) checkpointFolder(id string) tree {
	o, folder := r.objects, r.refs.checkpoints[id]
	for _, branch := range r.refs.branches {
		folder = cmp.Or(folder, o.tree(o.tree(branch)[id[:2]+"/"])[id[2:]+"/"])
	}
	return o.tree(folder)
}

// editsOf returns the edits of all the sessions that a commit is linked to, in order of time if all have one.
func (r *Reader) editsOf(ctx context.Context, l linked) []edit {
	var edits []edit
	for _, c := range l.checkpoints {
		sessions := []tree{c.folder} // where early versions kept their only session
		for n := range len(c.folder) + 1 {
			sessions = append(sessions, r.objects.tree(c.folder[strconv.Itoa(n)+"/"]))
		}
		for _, folder := range sessions {
			more, err := r.sessionEdits(ctx, folder, r.objects.tree(c.folder["tasks/"]))
			if err != nil && ctx.Err() == nil {
				r.skip(fmt.Sprintf("a session in the Entire checkpoint of %.12s", l.id), err)
			}
			edits = append(edits, more...)
		}
	}
	if !slices.ContainsFunc(edits, func(e edit) bool { return e.time.IsZero() }) {
		slices.SortStableFunc(edits, func(a, b edit) int { return a.time.Compare(b.time) })
	}
	return edits
}

// sessionEdits returns the edits of the session in a folder, with those of its subagents among tasks.
func (r *Reader) sessionEdits(ctx context.Context, folder, tasks tree) ([]edit, error) {
	content, err := r.transcriptIn(folder)
	if err != nil || len(bytes.TrimSpace(content)) == 0 {
		return nil, err
	}
	source, entries, err := transcript.Decode(ctx, content)
	neverBegan := errors.Is(err, transcript.ErrNotTranscript) && bytes.HasPrefix(content, []byte(`{"type":"queue-operation"`))
	if neverBegan { // Claude Code queued a prompt, and was stopped before it said anything
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var about struct {
		Session string `json:"session_id"`
		Model   string `json:"model"`
	}
	metadata, _ := r.objects.read(folder["metadata.json"])
	_ = json.Unmarshal(metadata, &about) // the transcript is enough without it

	var edits []edit
	writer := Claim{Source: Entire, Agent: string(source.Agent), AgentSession: cmp.Or(source.Session, about.Session), Model: about.Model}
	for _, e := range entries {
		if e.Kind == agent.EventPrompt && e.Subagent == "" && !strings.HasPrefix(e.Text, agent.SentBack) {
			writer.Prompt = e.Text
		}
		if e.Call == nil {
			continue
		}
		edits = append(edits, editsIn(source, e, writer)...)
		task := r.objects.tree(tasks[e.Call.ID+"/"])
		for _, name := range slices.Sorted(maps.Keys(task)) {
			if strings.HasSuffix(name, ".jsonl") {
				edits = append(edits, r.subagentEdits(ctx, task[name], writer)...)
			}
		}
	}
	return edits, nil
}

// subagentEdits returns the edits in a subagent's transcript, as its parent's. Its model is not known.
func (r *Reader) subagentEdits(ctx context.Context, blob string, writer Claim) (edits []edit) {
	content, err := r.objects.read(blob)
	if err != nil {
		r.gaps++
	}
	source, entries, _ := transcript.Decode(ctx, content) // one that cannot be read claims nothing
	writer.Model = ""
	for _, e := range entries {
		edits = append(edits, editsIn(source, e, writer)...)
	}
	return edits
}

// transcriptIn joins the parts that a folder's transcript was split into.
func (r *Reader) transcriptIn(folder tree) ([]byte, error) {
	const name = "full.jsonl"
	var content []byte
	for n, id := 1, cmp.Or(folder[name], folder["full.log"]); id != ""; n, id = n+1, folder[fmt.Sprintf("%s.%03d", name, n)] {
		part, err := r.objects.read(id)
		switch {
		case errors.Is(err, errAbsent):
			r.gaps++
			return nil, nil // left out of a partial clone
		case err != nil || len(content)+len(part) > maxObject:
			return nil, errTooLarge
		case content == nil:
			content = part
		default:
			content = append(append(content, '\n'), part...)
		}
	}
	return content, nil
}

// cleaned returns w with each writer made safe, at the cost of one cleaning for each.
func (w writers) cleaned(clean func(Claim) *Claim) writers {
	done := map[*Claim]*Claim{nil: nil}
	for i, c := range w {
		if _, ok := done[c]; !ok {
			done[c] = clean(*c)
		}
		w[i] = done[c]
	}
	return w
}
