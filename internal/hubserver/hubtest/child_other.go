//go:build !linux

package hubtest

import "syscall"

// child returns the attributes of a process that this one starts.
func child() *syscall.SysProcAttr { return &syscall.SysProcAttr{} }
