package git

import (
	"os"
	"path/filepath"
	"testing"

	"annals/internal/testenv"
)

// A commit's name may come from a ledger or a session that someone else wrote.
func TestAStoredCommitIsNeverAnOption(t *testing.T) {
	dir := testenv.Repo(t)
	testenv.Write(t, dir, "file", "text")
	testenv.Commit(t, dir, "Start")
	repo, ctx, target := discover(t, dir), t.Context(), filepath.Join(dir, "written")

	if _, err := repo.Shifts(ctx, "--output="+target, "HEAD"); err == nil {
		t.Error("Shifts took an option")
	}
	if _, err := repo.Commits(ctx, []string{"--all"}); err != nil {
		t.Errorf("Commits passed on what is no id: %v", err)
	}
	if _, err := os.Stat(target); err == nil {
		t.Error("git wrote a file")
	}
	if files, err := repo.Tree(ctx, "HEAD", "."); err != nil || len(files) != 1 {
		t.Errorf("Tree gave %v, %v", files, err)
	}
	if files, _ := repo.Tree(ctx, "--name-only", "HEAD"); len(files) > 0 {
		t.Errorf("Tree took an option, and gave %v", files)
	}
}
