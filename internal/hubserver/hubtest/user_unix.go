//go:build unix

package hubtest

import (
	"os"
	"syscall"
)

// unprivileged returns how to run PostgreSQL, which refuses to run as root, and gives that user dir.
func unprivileged(dir string) (*syscall.SysProcAttr, error) {
	const nobody = 65534
	as := child()
	if os.Geteuid() != 0 {
		return as, nil
	}
	as.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	return as, os.Chown(dir, nobody, nobody)
}
