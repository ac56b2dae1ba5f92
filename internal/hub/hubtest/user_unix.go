//go:build unix

package hubtest

import (
	"os"
	"syscall"
)

// unprivileged returns how to run PostgreSQL, which refuses to run as root, and gives that user dir.
func unprivileged(dir string) (*syscall.SysProcAttr, error) {
	const nobody = 65534
	if os.Geteuid() != 0 {
		return nil, nil
	}
	return &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}, os.Chown(dir, nobody, nobody)
}
