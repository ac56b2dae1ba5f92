package session

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/git"
)

// Reader reads any number of sealed sessions, and their files' content, from one git process.
type Reader struct {
	objects *git.Objects
	// Format is the hash function of the blobs that steps name.
	Format git.Format
}

// Reader returns a reader, which the caller closes.
func (s *Store) Reader(ctx context.Context) *Reader {
	return &Reader{objects: s.objects.Objects(ctx), Format: s.format()}
}

// Close releases the reader.
func (r *Reader) Close() { r.objects.Close() }

// Content returns a blob that a step names. No blob is an empty file.
func (r *Reader) Content(blob string) (string, error) {
	if blob == "" {
		return "", nil
	}
	content, err := r.objects.Read(blob)
	return string(content), err
}

// Session reads a session by its whole id.
func (r *Reader) Session(id ID) (session Session, err error) {
	commit, err := r.objects.Read(id.Ref())
	if err != nil {
		return session, err
	}
	if session.Summary, err = summaryOf(id, commit); err != nil {
		return session, err
	}
	session.tip = r.Format.ObjectID("commit", commit)
	steps, err := r.stepsTo(session.tip, commit, chains.get(id))
	if err != nil {
		return session, err
	}
	chains.put(chain{id, session.tip, steps})
	session.Steps, err = number(id, steps)
	return session, err
}

// stepsTo returns the steps that lead to a commit, which is given by name and content. It reads none that a known chain has.
func (r *Reader) stepsTo(name string, commit []byte, known chain) (steps []stored, err error) {
	for name != "" && name != known.tip {
		if len(steps) > 0 {
			if commit, err = r.objects.Read(name); err != nil {
				return nil, err
			}
		}
		record := stored{}
		data, err := r.objects.Read(name + ":" + stepFile)
		if err == nil {
			err = json.Unmarshal(data, &record)
		}
		if err != nil {
			return nil, fmt.Errorf("read step %s: %w", name, err)
		}
		record.Commit = name
		steps = append(steps, record)
		name = firstParent(commit)
	}
	slices.Reverse(steps)
	if name == "" {
		return steps, nil
	}
	return slices.Concat(known.steps, steps), nil
}

func firstParent(commit []byte) string {
	_, rest, _ := bytes.Cut(commit, []byte("\n")) // after the tree
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	if parent, ok := bytes.CutPrefix(line, []byte("parent ")); ok {
		return string(parent)
	}
	return ""
}

// summaryOf reads the trailer of a session's last commit.
func summaryOf(id ID, commit []byte) (Summary, error) {
	var t trailer
	commit = bytes.TrimSpace(commit)
	if json.Unmarshal(commit[bytes.LastIndexByte(commit, '\n')+1:], &t) != nil || t.ID != id {
		return t.Summary, fmt.Errorf("%s holds no session", id.Ref())
	}
	if t.Version > formatVersion {
		return t.Summary, problem.Unavailable("newer_format", "session %s is in format %d, and this version reads %d", id, t.Version, formatVersion).
			WithHint("upgrade annals")
	}
	return t.Summary, nil
}

func number(id ID, records []stored) ([]Step, error) {
	steps, lastOfLine := make([]Step, len(records)), map[int]int{}
	for i, record := range records {
		step := record.Step
		step.Number = i + 1
		if record.LateAfter != nil && lastOfLine[*record.LateAfter] != i {
			step.Follows = new(lastOfLine[*record.LateAfter])
		}
		// A pulled session is anyone's writing, and these go to git and to the disk.
		badPath := step.Path != "" && !isProjectPath(step.Path)
		if badPath || !isHex(step.Base+step.Before+step.After) {
			return nil, fmt.Errorf("step %d of session %s is malformed", step.Number, id)
		}
		steps[i], lastOfLine[record.Line] = step, step.Number
	}
	return steps, nil
}

func isHex(s string) bool { return strings.Trim(s, "0123456789abcdef") == "" }

// Tips returns the last commit of every sealed session. It reads none of them.
func (s *Store) Tips(ctx context.Context) (map[ID]string, error) {
	tips := map[ID]string{}
	if !s.exists() {
		return tips, nil
	}
	lines, err := s.objects.Lines(ctx, "for-each-ref", "--format=%(refname:lstrip=-1) %(objectname)", refPrefix)
	for _, line := range lines {
		if id, commit, _ := strings.Cut(line, " "); event.IsItemID(id) {
			tips[ID(id)] = commit
		}
	}
	return tips, s.damaged(ctx, err)
}

// Revision returns a value that changes whenever Tips does, or "" if there is no session store. It starts no process.
func (s *Store) Revision() string {
	if !s.exists() {
		return ""
	}
	loose := filepath.Join(s.GitDir(), refPrefix)
	entries, _ := os.ReadDir(loose)
	sum := fnv.New128()
	for _, entry := range entries {
		ref, _ := os.ReadFile(filepath.Join(loose, entry.Name())) // if it was packed just now, what follows has it
		sum.Write(ref)
	}
	if info, err := os.Stat(filepath.Join(s.GitDir(), "packed-refs")); err == nil {
		fmt.Fprint(sum, info.Size(), info.ModTime().UnixNano())
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
