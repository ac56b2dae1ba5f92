//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

// learntSuite sets each hook's cost with 1,000 learnt mistakes against its cost with none.
func learntSuite(b *bench) {
	const files, mistakes = 10_000, 1000
	plain, laden := b.workplaceOf(b.repo("learnt-0"), files), b.workplaceOf(b.repo("learnt-1000"), files)
	transcripts := filepath.Join(b.dir, "mistakes")
	writeMistakes(transcripts, mistakes)
	b.do(laden.dir, b.annals, "session", "import", transcripts)
	var list struct{ Total int }
	check(json.Unmarshal(b.do(laden.dir, b.annals, "list", "--type", "failure", "--json"), &list))
	if list.Total != mistakes {
		check(fmt.Errorf("%d mistakes were learnt, and not %d", list.Total, mistakes))
	}

	costs := b.compare(append(plain.hooks(), laden.hooks()...)...)
	n := len(turn) + 1
	for i, e := range turn {
		b.ratio("hook, "+e.name+", 1,000 learnt mistakes against none", costs[n+i], costs[i], 1.5)
	}
	laden.checkLog()
}

// writeMistakes writes Claude Code's transcripts, in which each of n mistakes is made in three sessions. One in ten is a linter's rule.
func writeMistakes(dir string, n int) {
	const perSession, times = 50, 3
	clock := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	for s := range times * n / perSession {
		var lines strings.Builder
		call := func(tool string, input object, output string) {
			clock = clock.Add(time.Second)
			id := fmt.Sprint(clock.Unix())
			for role, content := range []object{
				{"type": "tool_use", "id": id, "name": tool, "input": input},
				{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": output != ""},
			} {
				name := []string{"assistant", "user"}[role]
				fmt.Fprintf(&lines, "%s\n", must(json.Marshal(object{
					"type": name, "uuid": id + name, "sessionId": fmt.Sprint("mistakes", s), "cwd": "/srv/shop", "timestamp": clock,
					"message": object{"role": name, "content": []object{content}},
				})))
			}
		}
		call("Write", object{"file_path": "/srv/shop/pay.go", "content": "package pay\n"}, "")
		for i := range perSession {
			switch mistake := (s*perSession + i) % n; {
			case mistake < n-n/10:
				call("Bash", object{"command": fmt.Sprintf("tool%d run --old", mistake)}, "Exit code 2\nunknown flag: --old")
				call("Bash", object{"command": fmt.Sprintf("tool%d run", mistake)}, "")
			default:
				call("Bash", object{"command": "make lint"}, fmt.Sprintf("Exit code 1\npay.go:1:1: this is frowned upon (rule%d)", mistake))
			}
		}
		writeFile(filepath.Join(dir, fmt.Sprint("mistakes", s, ".jsonl")), lines.String())
	}
}
