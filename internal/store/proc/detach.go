package proc

import (
	"os"
	"os/exec"
)

// Detach starts this program again in dir and does not wait for it. The new
// process holds none of this one's streams, so whoever waits for those does not wait for it either.
func Detach(dir string, args ...string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, args...)
	cmd.Dir, cmd.SysProcAttr = dir, detached()
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}
