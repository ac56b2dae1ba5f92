package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Move is a step of HEAD from one commit to another. From is "" before the first commit.
type Move struct{ From, To string }

// Reflog returns where a branch has been and why, newest first, or HEAD's if that branch is not checked out. There may be none.
func (r Repo) Reflog(ctx context.Context, branch string) []string {
	ref := "HEAD"
	if branch != "" && r.Branch(ctx) == branch {
		ref = branchPrefix + branch
	}
	entries, _ := r.Lines(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", ref, "--")
	return entries
}

// OwnMoves returns, oldest first, the moves that were commits made on a branch since it was at from,
// with a Reflog of the given length: not what a merge, pull, rebase or reset brought. A reset to before
// from counts too, or what is committed again after it would seem new. An empty branch is a detached HEAD.
func (r Repo) OwnMoves(ctx context.Context, branch, from string, length int) ([]Move, error) {
	entries := r.Reflog(ctx, branch)
	isFrom := func(entry string) bool { return strings.HasPrefix(entry, from+" ") }
	// The length tells the start from a later visit to the same commit, unless entries have expired.
	start := len(entries) - length
	if start < 0 || length == 0 || !isFrom(entries[start]) {
		start = slices.IndexFunc(entries, isFrom)
	}
	fromFirstEntry := from == "" && len(entries) > 0
	if start < 0 && !fromFirstEntry {
		return r.firstParentMoves(ctx, from)
	}
	if start >= 0 {
		entries = entries[:start]
	}
	var moves []Move
	at := from
	for _, entry := range slices.Backward(entries) {
		to, action, _ := strings.Cut(entry, " ")
		resetElsewhere := strings.HasPrefix(action, "reset:") && from != "" && to != from
		resetToAncestor := resetElsewhere && r.Value(ctx, "merge-base", "--end-of-options", from, to) == to
		if isOwnCommit(action) || resetToAncestor {
			moves = appendMove(moves, Move{at, to})
		}
		at = to
	}
	return moves, nil
}

// isOwnCommit reads a reflog's account of a move.
func isOwnCommit(action string) bool {
	verb, _, _ := strings.Cut(action, ":")
	return slices.Contains([]string{"commit", "commit (amend)", "commit (initial)", "commit (cherry-pick)", "cherry-pick", "revert", "am"}, verb)
}

// firstParentMoves is the best account without a reflog. It cannot tell a rebase's or a fast-forward's commits from our own.
func (r Repo) firstParentMoves(ctx context.Context, from string) ([]Move, error) {
	args := []string{"rev-list", "--reverse", "--first-parent", "--no-merges", "--parents", "HEAD"}
	if from != "" {
		args = append(args, "^"+from)
	}
	commits, err := r.Lines(ctx, append(args, "--")...)
	var moves []Move
	for _, line := range commits {
		commit, parent, _ := strings.Cut(line, " ")
		moves = appendMove(moves, Move{parent, commit})
	}
	return moves, err
}

// appendMove joins a move to the last if it goes on from it.
func appendMove(moves []Move, m Move) []Move {
	if last := len(moves) - 1; last >= 0 && moves[last].To == m.From {
		moves[last].To = m.To
		return moves
	}
	return append(moves, m)
}

// UnderWay returns the git command that has stopped half way in this checkout, such as "merge", or "".
func (r Repo) UnderWay() string {
	for _, state := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
	} {
		if _, err := os.Lstat(filepath.Join(r.GitDir, state[0])); err == nil {
			return state[1]
		}
	}
	return ""
}

// IsID reports whether s has the form of an object's whole id.
func IsID(s string) bool {
	return (len(s) == 40 || len(s) == 64) && strings.Trim(s, "0123456789abcdef") == ""
}
