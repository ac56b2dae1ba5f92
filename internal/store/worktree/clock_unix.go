//go:build unix

package worktree

import "golang.org/x/sys/unix"

// changeTime returns a file's ctime, which unlike its modification time is not kept by a move or a copy.
func changeTime(path string) (Instant, bool) {
	var stat unix.Stat_t
	err := unix.Lstat(path, &stat)
	return Instant(stat.Ctim.Nano()), err == nil
}
