//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"annals/internal/agent"
	"annals/internal/gate/task"
	"annals/internal/provenance/blame"
	"annals/internal/provenance/session"
	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/item"
	"annals/internal/testenv"
)

const (
	blamedFile    = "billing/refund.go"
	blamedCommits = 500
	linesAtOnce   = 4 // so that the file has 2,000
)

func whySuite(b *bench) {
	few, many := b.blamedRepo("why", 0), b.blamedRepo("why-crowded", 10_000)
	in := func(dir string, args ...string) series { return fixed(command{dir: dir, args: args}) }
	const line = blamedFile + ":1002"
	costs := b.compare(in(few, "git", "blame", blamedFile),
		in(few, b.annals, "blame", blamedFile), in(many, b.annals, "blame", blamedFile),
		in(few, b.annals, "why", line), in(many, b.annals, "why", line))
	for i, name := range []string{"blame", "why"} {
		alone, crowded := costs[1+2*i], costs[2+2*i]
		b.ratio(name+", against git blame: 2,000 lines, 500 commits, 1,000 sessions", alone, costs[0], float64(2+i))
		b.ratio(name+", with 10,000 more sessions in other files", crowded, alone, 1.1)
		b.memory(name+", with those", crowded, 150)
	}
}

// history is a project's commits, sessions and tasks, the first two as streams for git fast-import.
type history struct {
	commits, steps bytes.Buffer
	tasks          []event.Event
	sessions       int
}

// blamedRepo makes a repository with 1,000 sessions and some more. Five hundred wrote the file's commits, of which one
// in three was rebased. Of the other 500, half made changes to it that were dropped. The rest worked on other files.
func (b *bench) blamedRepo(name string, more int) string {
	var h history
	var lines []string
	for n := range blamedCommits {
		lines = append(lines, passage(-1-n)...)
	}
	h.commit(lines)
	for n, place := range rand.New(rand.NewPCG(1, 1)).Perm(blamedCommits) {
		rewritten := func(from []string, seed int) []string {
			return slices.Replace(slices.Clone(from), place*linesAtOnce, (place+1)*linesAtOnce, passage(seed)...)
		}
		base := lines
		if n%3 == 0 {
			base = append(slices.Clone(lines), "// This line went before the branch was rebased.\n")
		}
		if n%2 == 0 {
			h.session(blamedFile, lines, rewritten(lines, blamedCommits+n))
		} else {
			h.session(sourceFile(n), nil, passage(blamedCommits+n))
		}
		h.session(blamedFile, base, rewritten(base, n))
		lines = rewritten(lines, n)
		h.commit(lines)
	}
	for n := range more {
		h.session(sourceFile(n), nil, passage(2*blamedCommits+n))
	}

	dir := b.repoOf(name, &h)
	b.requireAnswers(dir)
	return dir
}

func (b *bench) repoOf(name string, h *history) string {
	dir := b.repo(name)
	b.fastImport(filepath.Join(dir, ".git"), &h.commits)
	b.do(dir, "git", "reset", "--quiet", "--hard", "imported")
	b.do(dir, b.annals, "init", "--agent", "none", "--no-learn")
	appendEvents(dir, h.tasks)
	b.commit(dir)
	// A first session makes the store.
	b.measure(command{dir: dir, args: []string{b.annals, "hook", "claude", "stop"}, stdin: `{"session_id":"first","hook_event_name":"Stop","last_assistant_message":"Done."}`})
	b.fastImport(filepath.Join(dir, ".git", "annals", "sessions.git"), &h.steps)
	time.Sleep(2 * time.Second) // until the files' times can be trusted
	return dir
}

// requireAnswers builds the indexes, and ends the program unless both tiers find lines, all with a task.
func (b *bench) requireAnswers(dir string) {
	var f blame.File
	check(json.Unmarshal(b.do(dir, b.annals, "blame", "--json", blamedFile), &f))
	found := map[string]int{}
	for _, line := range f.Lines {
		if line.Task != "" {
			found[line.Basis]++
		}
	}
	if found[blame.Exact] < blamedCommits || found[blame.Matched] < blamedCommits/2 {
		log.Fatalf("blame found too few lines, so its figures mean nothing: %v", found)
	}
	b.do(dir, b.annals, "why", blamedFile+":1")
}

func (b *bench) fastImport(gitDir string, stream *bytes.Buffer) {
	cmd := exec.Command("git", "--git-dir", gitDir, "fast-import", "--quiet")
	cmd.Env, cmd.Stdin = testenv.Env(b.dir), stream
	if out, err := cmd.CombinedOutput(); err != nil {
		log.Fatalf("git fast-import: %v\n%s", err, out)
	}
	b.do(b.dir, "git", "--git-dir", gitDir, "pack-refs", "--all")
}

// passage returns a few lines of code, of which the last is like many others.
func passage(seed int) []string {
	name := fmt.Sprintf("amount%x", uint16(seed))
	return []string{
		fmt.Sprintf("\t%s, err := ledger.Fetch(ctx, order.ID)\n", name), fmt.Sprintf("\tif %s > order.Total {\n", name),
		fmt.Sprintf("\t\treturn refuse(%s, err)\n", name), "\t}\n",
	}
}

// now is when the latest session began. Each takes less than an hour.
func (h *history) now() time.Time { return time.Date(2025, 1, 1, h.sessions, 0, 0, 0, time.UTC) }

func (h *history) commit(lines []string) {
	fmt.Fprintf(&h.commits, "commit refs/heads/imported\ncommitter bench <> %d +0000\n%s", h.now().Add(time.Hour/2).Unix(), data("Change the refunds"))
	fmt.Fprintf(&h.commits, "M 100644 inline %s\n%s", blamedFile, data(strings.Join(lines, "")))
}

func data(content string) string { return fmt.Sprintf("data %d\n%s\n", len(content), content) }

func (h *history) edit(path string, before, after []string) session.Step {
	blob := func(lines []string) string {
		content := strings.Join(lines, "")
		h.steps.WriteString("blob\n" + data(content))
		return git.SHA1.BlobID([]byte(content))
	}
	return session.Step{Kind: session.Edit, Path: path, Change: session.Change{Origin: session.ByAgent, Before: blob(before), After: blob(after)}}
}

// session adds a session that turns a test green with one edit.
func (h *history) session(path string, before, after []string) {
	test := func(result string) session.Step {
		return session.Step{Kind: session.Test, Command: "go test ./...", Passed: new(result == "passed"), Tests: []session.TestResult{{Name: "TestRefund", Result: result}}}
	}
	h.record([]session.Step{
		{Kind: session.Prompt, Text: "Refuse refunds above the order's total"},
		test("failed"),
		{Kind: session.Think, Text: "The amount is never compared with the total, so the check belongs here."},
		h.edit(path, before, after),
		test("passed"),
	})
}

// record adds a session's steps, in the format of docs/sessions.md, and a task for it.
func (h *history) record(steps []session.Step) {
	h.sessions++
	name := fmt.Sprint("session-", h.sessions)
	summary := session.Summary{ID: session.IDOf(agent.Claude, name), Agent: agent.Claude, AgentSession: name, StartedAt: h.now()}
	for i, step := range steps {
		step.Number, step.Time = i+1, h.now().Add(time.Duration(i+1)*time.Millisecond)
		summary.StepCount, summary.UpdatedAt = step.Number, step.Time
		trailer := must(json.Marshal(struct {
			Version int `json:"v"`
			session.Summary
		}{1, summary}))
		fmt.Fprintf(&h.steps, "commit %s\ncommitter claude <> %d +0000\n%s", summary.ID.Ref(), step.Time.Unix(), data(fmt.Sprintf("%d %s\n\n%s\n", step.Number, step.Kind, trailer)))
		fmt.Fprintf(&h.steps, "M 100644 inline step.json\n%s", data(string(must(json.Marshal(step)))))
		if step.Path != "" {
			fmt.Fprintf(&h.steps, "M 100644 %s before\nM 100644 %s files/%s\n", step.Before, step.After, step.Path)
		}
	}
	h.task(summary)
}

func (h *history) task(s session.Summary) {
	head := event.Head{Version: event.Version, Item: event.ItemID(event.Digest(s.AgentSession)), Actor: event.Actor{Kind: event.Agent}, Time: s.StartedAt}
	add := func(op event.Op, body any) {
		head.Op, head.Key = op, event.Digest(string(op), string(head.Item))
		e := must(event.Seal(head, must(event.Marshal(body))))
		h.tasks, head.Follows = append(h.tasks, e), []event.ID{e.ID}
	}
	add(task.OpAdded, task.Added{Content: item.Content{Type: task.Type, Title: "Limit refunds of " + word(h.sessions)}})
	add(task.OpStarted, task.Started{})
	add(task.OpAttempted, task.Attempted{Session: string(s.ID), Agent: string(s.Agent)})
	head.Time = s.UpdatedAt
	add(task.OpFinished, task.Judged{Outcome: task.Completed})
}
