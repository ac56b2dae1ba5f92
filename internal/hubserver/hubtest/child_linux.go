package hubtest

import "syscall"

// child returns the attributes of a process that ends when this one does, even by a panic.
func child() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT} }
