//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"path/filepath"
	"strings"
	"time"
)

const fixesInHistory, fixedFiles = 5000, 500

func fixedFile(n int) string { return fmt.Sprintf("pay/part%d/total%d.go", n%20, n) }

// fixedCheck returns the lines that a fix adds to one function of a file.
func fixedCheck(file, function int) string {
	return fmt.Sprintf("\tif order.Limit%d < minimum%d {\n\t\treturn 0, errLimit%d\n\t}\n", file, function, function)
}

// fixedSource returns a file of twenty functions, of which the first few have had a fix.
func fixedSource(file, fixes int) string {
	var source strings.Builder
	for function := range 20 {
		fmt.Fprintf(&source, "func total%d(ctx context.Context, order Order) (int, error) {\n%s", function, strings.Join(passage(file*20+function), ""))
		if function < fixes {
			source.WriteString(fixedCheck(file, function))
		}
		fmt.Fprintf(&source, "\treturn order.Total%d * rate%d, nil\n}\n\n", file, function)
	}
	return source.String()
}

// fixesSuite measures the hook before an edit to code that has had fixes, in a history of 5,000.
func fixesSuite(b *bench) {
	dir := b.repo("fixes")
	var stream bytes.Buffer
	for n := range fixedFiles + fixesInHistory {
		message, file := "Add a total", n%fixedFiles
		if n >= fixedFiles {
			message = fmt.Sprint("Fix the crash on order ", n)
		}
		fmt.Fprintf(&stream, "commit refs/heads/fixed\ncommitter Bench <bench@example.com> %d +0000\n%s", 1_500_000_000+n*3600, data(message))
		fmt.Fprintf(&stream, "M 644 inline %s\n%s", fixedFile(file), data(fixedSource(file, n/fixedFiles)))
	}
	b.fastImport(filepath.Join(dir, ".git"), &stream)
	b.do(dir, "git", "switch", "--quiet", "fixed")
	b.workplaceOf(dir, 10_000-fixedFiles)
	b.do(dir, b.annals, "scan")
	time.Sleep(2 * time.Second) // until the stores' folders are trusted
	b.do(dir, b.annals, "list")

	edit := func(session string, rewrite func(check string) string) series {
		return func(run int) command {
			file := run * 7 % fixedFiles
			old := fixedCheck(file, 3)
			payload := tool("PreToolUse", "Edit", run, object{"file_path": filepath.Join(dir, fixedFile(file)), "old_string": old, "new_string": rewrite(old)}, nil)
			payload["session_id"], payload["cwd"] = session, dir
			return command{dir: dir, args: []string{b.annals, "hook", "claude", "pre-tool"}, stdin: string(must(json.Marshal(payload)))}
		}
	}
	keeps := edit("keeps", func(check string) string { return strings.Replace(check, "minimum", "floor", 1) })
	undoes := edit("undoes", func(string) string { return "" })
	costs := b.compare(keeps, undoes, fixed(command{dir: dir, args: []string{"git", "--no-optional-locks", "status"}}))
	if told := b.do(dir, b.annals, "told", "--json"); !bytes.Contains(told, []byte("Fix the crash")) {
		log.Fatal("no undone fix was told, so the figures mean nothing")
	}
	b.ratio("hook, before an edit that keeps a fix, against git status: 5,000 fixes", costs[0], costs[2], 0.3)
	b.ratio("hook, before an edit that undoes one, against git status", costs[1], costs[2], 2)
}
