package hubtest

import "syscall"

// unprivileged returns how to run PostgreSQL: as whoever runs the test.
func unprivileged(string) (*syscall.SysProcAttr, error) { return child(), nil }
