//go:build unix

package main

import (
	"cmp"
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"annals/internal/testenv"
)

// command is a process to measure.
type command struct {
	dir   string
	args  []string
	stdin string
}

// cost is what a process and its children used.
type cost struct {
	CPU       time.Duration
	PeakBytes int64
}

// series gives the command for each run, so that runs can differ.
type series func(run int) command

func fixed(c command) series { return func(int) command { return c } }

// compare runs several series in turn, so that a busy spell weighs on all
// alike, and returns the median CPU time and the highest peak memory of each.
func (b *bench) compare(all ...series) []cost {
	samples := make([][]cost, len(all))
	for run := range b.runs {
		for i, next := range all {
			samples[i] = append(samples[i], b.measure(next(run)))
		}
	}
	costs := make([]cost, len(all))
	for i, s := range samples {
		slices.SortFunc(s, func(a, b cost) int { return cmp.Compare(a.CPU, b.CPU) })
		costs[i].CPU = s[len(s)/2].CPU
		costs[i].PeakBytes = slices.MaxFunc(s, func(a, b cost) int { return cmp.Compare(a.PeakBytes, b.PeakBytes) }).PeakBytes
	}
	return costs
}

const meterFlag = "-meter"

// measure runs c once, from a fresh copy of this program: the kernel charges a
// child with the peak memory of the process that started it.
func (b *bench) measure(c command) cost {
	cmd := exec.Command(must(os.Executable()), append([]string{meterFlag}, c.args...)...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = c.dir, testenv.Env(b.dir), strings.NewReader(c.stdin), os.Stderr
	var result cost
	check(json.Unmarshal(must(cmd.Output()), &result))
	return result
}

func meter(args []string) {
	var stderr strings.Builder
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stderr = os.Stdin, &stderr
	if err := cmd.Run(); err != nil {
		log.Fatalf("%.200q: %v\n%s", args, err, &stderr)
	}
	state := cmd.ProcessState
	result := cost{CPU: state.UserTime() + state.SystemTime(), PeakBytes: state.SysUsage().(*syscall.Rusage).Maxrss}
	if runtime.GOOS != "darwin" {
		result.PeakBytes *= 1024
	}
	check(json.NewEncoder(os.Stdout).Encode(result))
}
