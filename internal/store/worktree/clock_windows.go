package worktree

func changeTime(string) (Instant, bool) { return 0, false }
