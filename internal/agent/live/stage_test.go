package live

import (
	"bytes"
	"context"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"annals/internal/testenv"
)

// stage is a scratch repository, and the home of a user who works in it.
type stage struct {
	t          *testing.T
	repo, home string
	path       []string // the user's PATH, whose first folder holds annals
	// global has a client wired in the user's own settings, once its other settings are written.
	global bool
}

// newStage returns an empty stage, or skips the test if clients cannot be run safely.
func newStage(t *testing.T) *stage {
	t.Helper()
	if skipReason != "" {
		t.Skip(skipReason)
	}
	if err := checkIsolation(); err != nil {
		t.Fatal(err)
	}
	return &stage{
		t: t, repo: testenv.Repo(t), home: testenv.Dir(t),
		path: []string{builtDir, filepath.Join(agentsDir, "bin"), os.Getenv("PATH")},
	}
}

// run runs a program in the repository, and returns its standard output and error.
func (s *stage) run(env []string, stdin, program string, args ...string) (stdout, stderr string, err error) {
	ctx, cancel := context.WithTimeout(s.t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.WaitDelay = s.repo, 5*time.Second
	cmd.Env = append(testenv.Env(s.home), "PATH="+strings.Join(s.path, string(os.PathListSeparator)), "TMPDIR="+s.t.TempDir())
	cmd.Env = append(cmd.Env, env...)
	var out, errOut bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &errOut
	err = cmd.Run()
	return out.String(), errOut.String(), err
}

// annals runs annals, which must succeed, and returns what it prints.
func (s *stage) annals(stdin string, args ...string) string {
	s.t.Helper()
	stdout, stderr, err := s.run(nil, stdin, filepath.Join(builtDir, "annals"), args...)
	if err != nil {
		s.t.Fatalf("annals %s: %v\n%s%s", strings.Join(args, " "), err, stdout, stderr)
	}
	return stdout
}

// performance is what came of playing a story.
type performance struct {
	requests []string // what the model was sent: number n came after n moves
	output   string   // what the client printed
}

// play starts the client with a prompt and any further flags, and has its model answer with the story.
// The test ends unless the client succeeds, having asked for every move and no more.
func (s *stage) play(c client, prompt string, story []move, flags ...string) performance {
	s.t.Helper()
	m := &model{api: c.api}
	for i, mv := range story {
		m.answers = append(m.answers, s.translate(c, mv, strconv.Itoa(i+1)))
	}
	server := httptest.NewServer(m)
	defer server.Close()

	args, env := c.prepare(s, server.URL)
	if s.global {
		s.annals("", "init", "--global", "--agent", string(c.name))
	}
	stdout, stderr, err := s.run(env, "", filepath.Join(agentsDir, "bin", string(c.name)), slices.Concat(flags, args, []string{prompt})...)
	p := performance{requests: m.asked(), output: stdout + stderr}
	s.t.Cleanup(func() {
		if s.t.Failed() {
			s.t.Logf("%s printed:\n%s", c.name, p.output)
		}
	})
	if err != nil || len(p.requests) != len(story) {
		s.t.Fatalf("%s asked for %d of %d moves and ended with: %v", c.name, len(p.requests), len(story), err)
	}
	return p
}

// translate puts a move into the terms of the client's tools.
func (s *stage) translate(c client, m move, id string) answer {
	a := answer{id: id, think: m.think, say: m.say}
	switch {
	case m.read != "":
		a.tool, a.input = c.read(filepath.Join(s.repo, m.read))
	case m.run != "":
		a.tool, a.input = c.run(m.run)
	case m.edit != nil:
		a.tool, a.input = c.edit(edit{filepath.Join(s.repo, m.edit.path), m.edit.old, m.edit.new})
	}
	return a
}
