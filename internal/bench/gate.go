//go:build unix

package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"annals/internal/gate/task"
	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/item"
	"annals/internal/store/ledger"
	"annals/internal/store/project"
)

const worktrees = 20

func gateSuite(b *bench) {
	w := b.workplaceOf(b.repo("gate"), 10_000)
	// The verify commands are the shell's own, and cost nothing. Each run has new content, so that no pass is reused.
	begin := func(verify, change string) command {
		b.do(w.dir, b.annals, "task", "start", "--title", change, "--verify", verify)
		writeFile(w.file(1), change)
		return command{dir: w.dir, args: []string{b.annals, "finish"}}
	}
	status := command{dir: w.dir, args: []string{"git", "status"}}
	costs := b.compare(
		func(run int) command { return begin("test -f .gitignore", fmt.Sprint("accepted ", run)) },
		func(run int) command {
			finish := begin("test -f absent", fmt.Sprint("refused ", run))
			finish.args = []string{"sh", "-c", `"$0" finish; test $? = 1`, b.annals}
			return finish
		},
		func(int) command {
			b.do(w.dir, b.annals, "task", "pause")
			return status
		},
	)
	b.ratio("finish, accepted, against git status in 10,000 files", costs[0], costs[2], 5)
	b.ratio("finish, refused, against the same", costs[1], costs[2], 5)
	w.stops()
	b.memory("finish, with a gigabyte of output", b.measure(begin("yes 'a line of the output of a test that says too much' | head -c 1000000000 && test -f .gitignore", "loud")), 100)

	small, large := b.taskLedgers(10_000), b.taskLedgers(100_000)
	costs = b.compare(fixed(command{dir: large, args: []string{b.annals, "caught"}}), fixed(command{dir: small, args: []string{b.annals, "caught"}}))
	b.ratio("caught, 100,000 task events against 10,000, in 20 worktrees", costs[0], costs[1], 12)
	b.memory("caught, 100,000 task events", costs[0], 300)
}

// taskLedgers makes a repository with n task events. Four in five are committed, and so are in every worktree; the rest are in one each.
func (b *bench) taskLedgers(n int) string {
	dir := b.repo(fmt.Sprint("tasks-", n))
	b.do(dir, b.annals, "init", "--agent", "none")
	var events []event.Event
	for i := 0; len(events) < n; i++ {
		events = append(events, taskStory(i)...)
	}
	shared := n * 4 / 5
	appendEvents(dir, events[:shared])
	b.commit(dir)
	for i, own := range slices.Collect(slices.Chunk(events[shared:], (n-shared)/worktrees)) {
		checkout := dir
		if i > 0 {
			checkout = fmt.Sprint(dir, "-", i)
			b.do(dir, "git", "worktree", "add", "--quiet", "-b", filepath.Base(checkout), checkout)
		}
		appendEvents(checkout, own)
	}
	time.Sleep(2 * time.Second) // until the files' times can be trusted
	b.do(dir, b.annals, "list")
	return dir
}

func appendEvents(dir string, events []event.Event) {
	repo, _ := git.At(dir)
	for some := range slices.Chunk(events, 1000) {
		must(ledger.Open(&project.Project{Repo: repo}).Pack("2026-01", time.Now(), some))
	}
}

// taskStory returns the events of a task that is refused once and then accepted.
func taskStory(n int) (events []event.Event) {
	judged := func(verification string) task.Judged {
		j := task.Judged{Outcome: task.Completed, Results: map[string]string{}, Digests: map[string]string{}}
		for _, doctrine := range task.Doctrines() {
			j.Results[doctrine] = task.Pass
			for _, input := range task.InputsOf(doctrine) {
				j.Digests[input] = event.Digest(input, verification, fmt.Sprint(n))
			}
		}
		j.Results[task.Verification] = verification
		return j
	}
	head := event.Head{
		Version: event.Version, Item: event.ItemID(event.Digest(fmt.Sprint(n))), Actor: event.Actor{Kind: event.Agent},
		Time: time.Date(2026, 1, 1, 0, n, 0, 0, time.UTC),
	}
	add := func(op event.Op, body any) {
		head.Op, head.Key, head.Time = op, event.Digest(string(op), string(head.Item)), head.Time.Add(time.Second)
		e := must(event.Seal(head, must(event.Marshal(body))))
		events, head.Follows = append(events, e), []event.ID{e.ID}
	}
	add(task.OpAdded, task.Added{Content: item.Content{Type: task.Type, Title: "mend " + word(n)}})
	add(task.OpStarted, task.Started{})
	add(task.OpRefused, judged(task.Fail))
	add(task.OpFinished, judged(task.Pass))
	return events
}
