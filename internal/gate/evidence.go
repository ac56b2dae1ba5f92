package gate

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"strings"

	"annals/internal/gate/task"
	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/worktree"
)

// Prove records evidence for a task: a command, which is run and must pass, or
// a file, which is hashed. Words are no evidence.
func (g *Gate) Prove(ctx context.Context, name string, e task.Evidenced) (item.Item, error) {
	e.Token = strings.TrimSpace(e.Token)
	hasOneProof := (e.Command == "") != (e.Artifact == "")
	if e.Token == "" || !hasOneProof {
		return item.Item{}, problem.Invalid("narrative_refused", "evidence is a token with one command or one file behind it; narrative is refused").
			WithHint("give --command CMD, which Annals runs, or --artifact PATH, which it hashes")
	}
	it, err := g.open(ctx, name)
	if err != nil {
		return it, err
	}
	if e.Artifact != "" {
		e.Covers, err = g.hashArtifact(e.Artifact)
		if err != nil {
			return it, problem.Invalid("unreadable_artifact", "read the artifact: %w", err).WithHint("name a file in the repository that is not empty")
		}
	} else {
		e.Covers, err = g.proveByRunning(ctx, e.Command)
		if err != nil {
			return it, err
		}
	}
	return g.change(ctx, string(it.ID), func(item.Item) (event.Op, any, error) { return task.OpEvidenced, e, nil })
}

// proveByRunning returns the content that a command passed on.
func (g *Gate) proveByRunning(ctx context.Context, command string) (_ string, err error) {
	in := &inspection{Gate: g, now: task.Started{Settings: g.Settings}}
	if in.tree, err = worktree.Inspect(ctx, g.Store.Project.Repo, worktree.Snapshot{}); err != nil {
		return "", err
	}
	c, err := in.runCheck(ctx, command, in.timeLimit())
	if err == nil && len(c.findings) > 0 {
		err = problem.Refused("evidence_refused", "%s", c.findings[0].Message).WithHint("%s", c.findings[0].Repair)
	}
	return in.tree.Exact, err
}

func (g *Gate) hashArtifact(rel string) (string, error) {
	path, err := g.Store.Project.Contain(rel)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() == 0 {
		return "", errors.New(rel + " is empty, or no regular file")
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	h := sha256.New()
	_, err = io.Copy(h, f)
	return hex.EncodeToString(h.Sum(nil)), err
}

// markStale marks the evidence whose file, or for a command the work tree, is not what it covered.
func (g *Gate) markStale(evidence []task.Evidence, tree worktree.Whole) {
	for i, e := range evidence {
		now := tree.Exact
		if e.Artifact != "" {
			now, _ = g.hashArtifact(e.Artifact) // one that has gone covers nothing
		}
		coversPlain := e.Artifact == "" && e.Covers == tree.Content.All // as the first release recorded it
		evidence[i].Stale = now != e.Covers && !coversPlain
	}
}
