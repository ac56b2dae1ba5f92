package hubtest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// Hub is a running `annals-hub serve`.
type Hub struct {
	URL string
	cmd *exec.Cmd
	log string
	// exited is closed once err says how the process ended.
	exited chan struct{}
	err    error
}

// Serve starts a built annals-hub on a free loopback port, unless flags name another, and returns once it listens.
// Its log is a file in dir, and so is its cache.
func Serve(program, dir string, env []string, flags ...string) (*Hub, error) {
	log, err := os.CreateTemp(dir, "hub-*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	h := &Hub{log: log.Name(), exited: make(chan struct{})}
	h.cmd = exec.Command(program, append([]string{"serve", "--listen", "127.0.0.1:0", "--cache", "cache"}, flags...)...)
	h.cmd.Dir, h.cmd.Env, h.cmd.Stderr, h.cmd.SysProcAttr = dir, env, log, child()
	if err := h.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		h.err = h.cmd.Wait()
		close(h.exited)
	}()
	for {
		for line := range strings.Lines(h.Logged()) {
			var entry struct{ Msg, URL string }
			if json.Unmarshal([]byte(line), &entry) == nil && entry.Msg == "listening" {
				h.URL = entry.URL
				return h, nil
			}
		}
		select {
		case <-h.exited:
			return nil, fmt.Errorf("annals-hub serve: %w: %s", h.err, h.Logged())
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// Logged returns what the process has logged so far.
func (h *Hub) Logged() string {
	data, _ := os.ReadFile(h.log) // a log that is gone says nothing
	return string(data)
}

// Kill ends the process at once. It may be called again.
func (h *Hub) Kill() {
	_ = h.cmd.Process.Kill() // it may have ended already
	<-h.exited
}

// Stop asks the process to stop, and returns how it ended.
func (h *Hub) Stop() error {
	if err := h.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	<-h.exited
	return h.err
}
