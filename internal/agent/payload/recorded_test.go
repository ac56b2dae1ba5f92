package payload_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"annals/internal/agent"
	"annals/internal/agent/payload"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// run is one run of a hook.
type run struct {
	via          agent.Name
	event, stdin string
}

func (r run) parse() (agent.Event, error) { return payload.Parse(r.via, r.event, []byte(r.stdin)) }

// recordings returns the runs in each of testdata's sessions, by the file's path less its extension.
func recordings(tb testing.TB) map[string][]run {
	tb.Helper()
	paths, err := filepath.Glob("testdata/*.hooks")
	if err != nil || len(paths) == 0 {
		tb.Fatalf("no recordings: %v", err)
	}
	all := map[string][]run{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		name := strings.TrimSuffix(path, ".hooks")
		for line := range strings.Lines(string(data)) {
			words := strings.SplitN(line, " ", 3)
			all[name] = append(all[name], run{agent.Name(words[0]), words[1], words[2]})
		}
	}
	return all
}

func TestRecordedSessions(t *testing.T) {
	for name, runs := range recordings(t) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			var got strings.Builder
			sessions := map[string]bool{}
			for _, r := range runs {
				e, err := r.parse()
				if err == nil {
					sessions[e.Session+" in "+e.Dir] = true
				}
				fmt.Fprintln(&got, describe(e, err))
			}
			if len(sessions) != 1 {
				t.Errorf("got sessions %v, want one", sessions)
			}
			if *update {
				if err := os.WriteFile(name+".golden", []byte(got.String()), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if want, err := os.ReadFile(name + ".golden"); err != nil || got.String() != string(want) {
				t.Errorf("got:\n%s\nwant (%v):\n%s", &got, err, want)
			}
		})
	}
}

// describe puts the outcome of Parse on one line, leaving out its session, its folder and whatever is empty.
func describe(e agent.Event, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	words := []string{string(e.Agent), string(e.Kind)}
	add := func(present bool, format string, args ...any) {
		if present {
			words = append(words, fmt.Sprintf(format, args...))
		}
	}
	add(e.Via != e.Agent, "via=%s", e.Via)
	add(e.Subagent != "", "subagent=%s", e.Subagent)
	add(e.Transcript != "" && e.Call == nil, "transcript=%s", filepath.Base(e.Transcript))
	add(e.Forgot, "forgot")
	add(e.CanTell, "can-tell")
	add(e.Text != "", "%q", e.Text)
	c := e.Call
	if c == nil {
		return strings.Join(words, " ")
	}
	add(true, "%s(%s)", c.Kind, c.Tool)
	add(c.ID != "", "id=%s", c.ID)
	add(c.Command != "", "%q", c.Command)
	add(c.Dir != "", "in=%s", c.Dir)
	for _, r := range c.Reads {
		add(true, "%s:%d-%d", r.Path, r.Start, r.End)
	}
	for _, edit := range c.Edits {
		add(true, "%s", edit.Path)
		add(edit.Content != nil, "whole")
		for _, r := range edit.Replacements {
			add(true, "%q>%q", r.Old, r.New)
		}
	}
	if r := c.Result; r != nil {
		add(true, "output=%.24q", r.Output)
		if r.Exit != nil {
			add(true, "exit=%d", *r.Exit)
		}
		add(r.Failed, "failed")
		add(r.Unfinished, "unfinished")
	}
	return strings.Join(words, " ")
}
