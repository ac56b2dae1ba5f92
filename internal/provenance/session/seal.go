package session

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"annals/internal/agent"
	"annals/internal/store/event"
	"annals/internal/store/fault"
	"annals/internal/store/git"
	"annals/internal/store/project"
	"annals/internal/text"
)

// The entries of a step's tree.
const (
	stepFile   = "step.json"
	beforeFile = "before"
	filesDir   = "files/"
)

// stored is a step as its commit holds it.
type stored struct {
	Step
	// Line is the journal's line that it came from, and LateAfter the line that
	// it follows if it arrived after later ones were sealed.
	Line      int  `json:"line"`
	LateAfter *int `json:"late_after,omitempty"`
}

// trailer is the body of a step's commit message. It lets sessions be listed without reading a tree.
type trailer struct {
	Version int `json:"v"`
	Summary
	// Journal and Lines say how much of which journal is sealed, so that sealing again doubles nothing.
	Journal string `json:"journal"`
	Lines   int    `json:"lines"`
}

// Seal makes a commit for each step that has none yet, all or none.
func (r *Recorder) Seal(ctx context.Context) error {
	size := r.journal.size()
	if size == r.state.Sealed || r.project.Mode != project.Normal {
		return nil
	}
	lines, err := r.journal.lines()
	if err != nil {
		return err
	}
	err = r.withObjects(ctx, shared, func() error {
		s := sealing{Recorder: r}
		if s.tip, err = r.ownTip(ctx); err != nil {
			return err
		}
		if s.name, err = r.journal.name(); err != nil {
			return err
		}
		if s.tip.Journal == s.name { // otherwise the steps so far are another clone's, and all of these are new
			s.sealed = min(s.tip.Lines, len(lines))
		}
		if r.batch != nil && !r.state.Hooked { // what it has just written needs no check
			return s.run(ctx, lines)
		}
		return errors.Join(r.checkReadable(lines[s.sealed:]), s.run(ctx, lines))
	})
	if err != nil {
		return fmt.Errorf("seal session %s: %w", r.ID(), err)
	}
	r.state.Sealed = size
	r.noteSeal(size)
	r.cleanSpool()
	_ = os.Remove(r.unsealedFlag(r.ID())) // one that stays only costs a look
	return nil
}

// ownTip returns the session's latest sealed step, or the zero tip if it has none.
func (r *Recorder) ownTip(ctx context.Context) (tip, error) {
	if r.objects.LacksRef(r.ID().Ref()) {
		return tip{}, nil
	}
	tips, err := r.tips(ctx, r.ID().Ref())
	if err != nil || len(tips) == 0 {
		return tip{}, err
	}
	return tips[0], nil
}

// sealing is one run of git fast-import.
type sealing struct {
	*Recorder
	tip    tip
	name   string // the journal's
	sealed int    // lines
}

// arrange puts unsealed lines in the order in which things happened: each from a
// transcript straight after the line that it followed there.
func arrange(pending []line) []line {
	followers := map[int][]line{}
	var roots, hooks []line
	for _, l := range pending {
		switch {
		case !l.hasSteps():
		case l.after == fromHook:
			hooks = append(hooks, l)
		case l.after >= pending[0].number && l.after < l.number:
			followers[l.after] = append(followers[l.after], l)
		default:
			roots = append(roots, l)
		}
	}
	var ordered []line
	stack := slices.Concat(roots, hooks)
	slices.Reverse(stack)
	for len(stack) > 0 {
		l := stack[len(stack)-1]
		stack, ordered = stack[:len(stack)-1], append(ordered, l)
		for _, follower := range slices.Backward(followers[l.number]) {
			stack = append(stack, follower)
		}
	}
	return ordered
}

func (s *sealing) run(ctx context.Context, lines []line) error {
	pending := arrange(lines[s.sealed:])
	if len(pending) == 0 {
		return nil
	}
	f, err := os.Open(string(s.journal))
	if err != nil {
		return err
	}
	defer f.Close()
	reader, writer := io.Pipe()
	written := make(chan error, 1)
	go func() {
		err := s.stream(ctx, bufio.NewWriterSize(writer, 64<<10), f, pending, len(lines))
		written <- errors.Join(err, writer.Close())
	}()
	_, err = git.Run(s.fastImport(ctx, reader))
	reader.Close()
	if streamErr := <-written; !errors.Is(streamErr, io.ErrClosedPipe) {
		err = cmp.Or(streamErr, err)
	}
	return err
}

// fastImport returns the command that makes commits of a stream. Without the closing "done"
// that it asks for, a stream that was cut short changes nothing.
func (s *sealing) fastImport(ctx context.Context, stream io.Reader) *exec.Cmd {
	// A turn's steps are small and unlike each other, so looking for deltas and compressing hard gain little.
	args := []string{"-c", "pack.compression=1", "fast-import", "--quiet", "--done", "--depth=0"}
	// A whole session makes one pack. Most of it is versions of a few files, for which deltas save as much as compression and cost far less.
	if s.batch != nil {
		args = []string{"-c", "pack.compression=0", "-c", "fastimport.unpackLimit=0", "fast-import", "--quiet", "--done"}
	}
	cmd := s.objects.Command(ctx, args...)
	cmd.Stdin = stream
	// Git sets zlib up anew for each object, and glibc would return that memory to the system each time: half of the cost.
	cmd.Env = append(cmd.Env, "MALLOC_TOP_PAD_=4194304")
	return cmd
}

func (s *sealing) stream(ctx context.Context, w *bufio.Writer, journal *os.File, pending []line, lines int) error {
	t := trailer{Version: formatVersion, Summary: s.state.Summary, Journal: s.name, Lines: lines}
	t.StartedAt, t.UpdatedAt, t.StepCount = s.tip.StartedAt, s.tip.UpdatedAt, s.tip.StepCount
	t.Title, t.Branch, t.Parent = cmp.Or(s.tip.Title, t.Title), cmp.Or(s.tip.Branch, t.Branch), cmp.Or(s.tip.Parent, t.Parent)
	t.Agent, t.AgentSession = cmp.Or(t.Agent, s.tip.Agent, agent.Generic), cmp.Or(t.AgentSession, s.tip.AgentSession)
	parent, sent := s.tip.commit, map[string]bool{}
	if s.batch != nil {
		s.sendBlobs(ctx, w, sent, s.batch.blobs()...) // one that is lost is noted at its step
	}
	for _, l := range pending {
		for i, step := range l.read(journal) {
			t.StepCount++
			step.Number = t.StepCount
			if t.StartedAt.IsZero() || step.Time.Before(t.StartedAt) {
				t.StartedAt = step.Time
			}
			if step.Time.After(t.UpdatedAt) {
				t.UpdatedAt = step.Time
			}
			record := stored{Step: step, Line: l.number}
			if i == 0 && l.after != fromHook && l.after <= s.sealed && s.sealed > 0 {
				record.LateAfter = &l.after
			}
			if !s.sendBlobs(ctx, w, sent, step.Before, step.After) {
				record.Change = Change{Origin: step.Origin, Uncaptured: "lost before it was sealed"}
			}
			if err := fault.Step("seal step", func() error { return writeCommit(w, t, record, parent) }); err != nil {
				return err
			}
			parent = "" // from here on, fast-import knows the branch
		}
	}
	return fault.Step("finish sealing", func() error {
		fmt.Fprintln(w, "done")
		return w.Flush()
	})
}

// sendBlobs writes blobs that the stream has not had, from the spool or else from the project's own repository.
func (s *sealing) sendBlobs(ctx context.Context, w io.Writer, sent map[string]bool, blobs ...string) bool {
	for _, blob := range blobs {
		if blob == "" || sent[blob] {
			continue
		}
		content, err := os.ReadFile(s.spooled(blob))
		if err != nil {
			content, err = s.project.Blob(ctx, blob)
		}
		if err != nil || s.format().BlobID(content) != blob {
			return false
		}
		fmt.Fprintf(w, "blob\ndata %d\n%s\n", len(content), content)
		sent[blob] = true
	}
	return true
}

func writeCommit(w io.Writer, t trailer, record stored, parent string) error {
	body, err := event.Marshal(t)
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(record, "", "  ")
	if err != nil {
		return err
	}
	message := fmt.Sprintf("%d %s %s\n\n%s\n", record.Number, record.Kind, record.Headline(60), body)
	fmt.Fprintf(w, "commit %s\ncommitter %s <> %d +0000\ndata %d\n%s", t.ID.Ref(), t.Agent, max(record.Time.Unix(), 0), len(message), message)
	if parent != "" {
		fmt.Fprintf(w, "from %s\n", parent)
	}
	fmt.Fprintf(w, "M 100644 inline %s\ndata %d\n%s\n\nD %s\n", stepFile, len(data)+1, data, beforeFile)
	if record.Before != "" {
		fmt.Fprintf(w, "M 100644 %s %s\n", record.Before, beforeFile)
	}
	switch path := git.Quote(filesDir + record.Path); {
	case record.After != "":
		fmt.Fprintf(w, "M %s %s %s\n", cmp.Or(record.Mode, "100644"), record.After, path)
	case record.Origin != "" && record.Path != "":
		fmt.Fprintf(w, "D %s\n", path)
	}
	_, err = fmt.Fprintln(w)
	return err
}

// Headline says on one line of about n bytes what the step was about.
func (s Step) Headline(n int) string {
	what := cmp.Or(s.Path, s.Command, strings.TrimSpace(s.Tool+" "+s.Text))
	switch {
	case s.Kind != Read:
	case s.Start > 0 && s.End > 0:
		what += fmt.Sprintf(":%d-%d", s.Start, s.End)
	case s.Start > 1:
		what += fmt.Sprintf(" from line %d", s.Start)
	}
	return text.Line(what, n)
}
