package session

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/problem"
	"annals/internal/store/git"
	"annals/internal/text/charset"
)

// pulledPrefix is where a remote's refs land before they are compared with this clone's.
const pulledPrefix = "refs/annals/pulled/"

// Shipment is a session that a push would send.
type Shipment struct {
	Summary
	Files   []string `json:"files" jsonschema:"the files whose content goes with it"`
	Secrets []Secret `json:"secrets,omitempty"`

	commit string
}

// Secret is a reason not to push a session. Path names a file, whose content is kept verbatim, or in brackets a part of a step.
type Secret struct {
	Step int    `json:"step"`
	Path string `json:"path"`
	Line int    `json:"line,omitempty"`
	Rule string `json:"rule"`
}

// Outgoing returns what pushing the named sessions would send, or with no names
// every session recorded in this clone. Those that the remote has already are left out.
func (s *Store) Outgoing(ctx context.Context, remote string, names []string) ([]Shipment, error) {
	var tips []tip
	for _, name := range names {
		t, err := s.find(ctx, name)
		if err != nil {
			return nil, err
		}
		tips = append(tips, t)
	}
	if len(names) == 0 {
		all, err := s.tips(ctx, refPrefix)
		if err != nil {
			return nil, err
		}
		tips = slices.DeleteFunc(all, func(t tip) bool { return !s.recordedHere(t.ID) })
	}
	there, err := s.project.Lines(ctx, "ls-remote", "--refs", "--end-of-options", remote, refPrefix+"*")
	if err != nil {
		return nil, unreachable(remote, err)
	}
	var shipments []Shipment
	for _, t := range tips {
		if slices.Contains(there, t.commit+"\t"+t.ID.Ref()) || slices.ContainsFunc(shipments, func(sh Shipment) bool { return sh.ID == t.ID }) {
			continue
		}
		shipment, err := s.inspect(ctx, t)
		if err != nil {
			return nil, err
		}
		shipments = append(shipments, shipment)
	}
	return shipments, nil
}

func (s *Store) recordedHere(id ID) bool {
	_, err := os.Stat(filepath.Join(s.journals(), string(id)))
	return err == nil
}

// inspect reads every version of every file in a session, and looks for secrets.
func (s *Store) inspect(ctx context.Context, t tip) (Shipment, error) {
	r := s.Reader(ctx)
	defer r.Close()
	session, err := r.Session(t.ID)
	shipment := Shipment{Summary: t.Summary, Files: []string{}, commit: session.tip}
	if err != nil {
		return shipment, err
	}
	var versions []git.File
	firstStep, paths := map[string]int{}, map[string]int{}
	for _, step := range slices.Backward(session.Steps) {
		for _, blob := range []string{step.Before, step.After} {
			if blob == "" {
				continue
			}
			if firstStep[blob] == 0 {
				versions = append(versions, git.File{Path: step.Path, Blob: blob})
			}
			firstStep[blob], paths[step.Path] = step.Number, step.Number
		}
	}
	shipment.Files = append(shipment.Files, slices.Sorted(maps.Keys(paths))...)
	found := map[Secret]int{} // each finding once, at its first step
	// Words were redacted when they were recorded, but perhaps by an older version, or before a value was in .env.
	for _, step := range session.Steps {
		for part, words := range map[string]string{"(text)": step.Text, "(command)": step.Command, "(output)": step.Output} {
			for _, finding := range s.redactor().Find(words) {
				found[Secret{Path: part, Line: finding.Line, Rule: finding.Rule}] = step.Number
			}
		}
	}
	err = s.objects.ReadBlobs(ctx, versions, func(f git.File, content []byte) error {
		for _, finding := range s.redactor().Find(charset.Decode(content)) {
			found[Secret{Path: f.Path, Line: finding.Line, Rule: finding.Rule}] = firstStep[f.Blob]
		}
		return nil
	})
	if err != nil {
		return shipment, err
	}
	// Such a file is encrypted on its way into the project's history, and here it is not.
	attributes, err := s.project.Output(ctx, strings.NewReader(strings.Join(shipment.Files, "\x00")), "check-attr", "-z", "--stdin", "filter")
	for triple := range slices.Chunk(strings.Split(string(attributes), "\x00"), 3) {
		if len(triple) == 3 && git.Encrypts(triple[2]) {
			found[Secret{Path: triple[0], Rule: "filter=" + triple[2]}] = paths[triple[0]]
		}
	}
	for secret, step := range found {
		secret.Step = step
		shipment.Secrets = append(shipment.Secrets, secret)
	}
	slices.SortFunc(shipment.Secrets, func(a, b Secret) int {
		return strings.Compare(fmt.Sprint(a.Path, a.Line, a.Rule), fmt.Sprint(b.Path, b.Line, b.Rule))
	})
	return shipment, err
}

// Push sends sessions to a remote, each to a ref of its own. It pushes from the
// project's repository, so that the user's remotes and credentials apply, with
// the session store lent to it for that one command.
func (s *Store) Push(ctx context.Context, remote string, shipments []Shipment) error {
	const batch = 200 // refs on one command line
	for shipments := range slices.Chunk(shipments, batch) {
		args := []string{"push", "--quiet", "--no-verify", "--no-follow-tags", "--no-recurse-submodules", "--end-of-options", remote}
		for _, shipment := range shipments {
			if len(shipment.Secrets) > 0 {
				return fmt.Errorf("push session %s: it holds a secret", shipment.ID)
			}
			args = append(args, shipment.commit+":"+shipment.ID.Ref())
		}
		cmd := s.project.Command(ctx, args...)
		cmd.Env = append(cmd.Env, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+git.Quote(filepath.Join(s.GitDir(), "objects")))
		if _, err := git.Run(cmd); err != nil {
			return unreachable(remote, err)
		}
	}
	return nil
}

// Pull fetches a remote's sessions, and returns those that are new or have
// grown. It never removes or rewinds one, and never brings back one that was forgotten here.
func (s *Store) Pull(ctx context.Context, remote string) (pulled []Summary, err error) {
	err = s.withObjects(ctx, shared, func() error {
		refspecs := []string{"+" + refPrefix + "*:" + pulledPrefix + "*"}
		forgotten, _ := os.ReadDir(s.forgottenDir())
		for _, entry := range forgotten {
			refspecs = append(refspecs, "^"+ID(entry.Name()).Ref())
		}
		// The project's config is borrowed for its remotes and credentials, and for nothing else.
		cmd := s.objects.Command(ctx, "-c", "include.path="+filepath.Join(s.project.CommonDir, "config"), "-c", "core.hooksPath=no-hooks", "-c", "core.bare=true",
			"fetch", "--quiet", "--no-tags", "--no-prune", "--no-auto-gc", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=", "--stdin", "--end-of-options", remote)
		cmd.Dir, cmd.Stdin = s.project.Root, strings.NewReader(strings.Join(refspecs, "\n")+"\n")
		if _, err := git.Run(cmd); err != nil {
			return unreachable(remote, err)
		}
		pulled, err = s.fastForward(ctx)
		return err
	})
	return pulled, err
}

// fastForward moves this clone's refs forward to those that were fetched.
func (s *Store) fastForward(ctx context.Context) (moved []Summary, err error) {
	theirs, err := s.tips(ctx, pulledPrefix)
	if err != nil {
		return nil, err
	}
	tips, err := s.tips(ctx, refPrefix)
	if err != nil {
		return nil, err
	}
	ours := map[ID]string{}
	for _, t := range tips {
		ours[t.ID] = t.commit
	}
	var updates strings.Builder
	for _, t := range theirs {
		old := ours[t.ID]
		switch {
		case old == "":
			fmt.Fprintf(&updates, "create %s %s\n", t.ID.Ref(), t.commit)
		case old != t.commit && !s.recordedHere(t.ID) && s.objects.Value(ctx, "merge-base", old, t.commit) == old:
			fmt.Fprintf(&updates, "update %s %s %s\n", t.ID.Ref(), t.commit, old)
		default:
			continue
		}
		moved = append(moved, t.Summary)
	}
	_, err = s.objects.Output(ctx, strings.NewReader(updates.String()), "update-ref", "--stdin")
	return moved, err
}

func unreachable(remote string, err error) error {
	return problem.Unavailable("remote_failed", "remote %s: %w", remote, err).WithHint("`git remote -v` lists the remotes; name one with --remote")
}
