//go:build unix

package git

import (
	"os"
	"syscall"
)

// mayBeAnothers reports whether a file belongs to another user than this process's.
func mayBeAnothers(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) != os.Geteuid()
}
