//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"
)

// lessonsRepo makes a repository with n lessons, two for each source file, with tags and with symbols in their text.
func (b *bench) lessonsRepo(n int) string {
	dir, c := b.repo(fmt.Sprint("lessons-", n)), newCorpus(3)
	var rows bytes.Buffer
	for i := range n {
		file := filepath.Join(dir, sourceFile(i/2))
		check(os.MkdirAll(filepath.Dir(file), 0o755))
		check(os.WriteFile(file, fmt.Appendf(nil, "package shop\n\ntype Error struct{}\n\nfunc New() {}\n\nfunc handleCase%d() {}\n", i/2), 0o644))
		check(json.NewEncoder(&rows).Encode(map[string]any{
			"type": "failure", "title": c.words(6), "paths": []string{sourceFile(i / 2)},
			"fields": map[string]string{
				"symptom": "Error: " + c.words(12), "trigger": c.words(8), "fix": c.words(12), "tags": commonWords[i%len(commonWords)],
				"root_cause": fmt.Sprintf("handleCase%d %s", i/2, c.words(12)),
			},
		}))
	}
	file := filepath.Join(b.dir, "lessons.jsonl")
	check(os.WriteFile(file, rows.Bytes(), 0o644))
	b.do(dir, b.annals, "init", "--agent", "none")
	b.do(dir, b.annals, "import", file)
	b.commit(dir)
	b.do(dir, "git", "mv", sourceFile(8), "moved.go")
	b.commit(dir)
	return dir
}

func lessonsSuite(b *bench) {
	small, large := b.lessonsRepo(100), b.lessonsRepo(10_000)
	time.Sleep(2 * time.Second) // until the files' times can be trusted
	for _, figure := range []struct{ name, path string }{{"lessons PATH", sourceFile(7)}, {"lessons PATH, renamed", "moved.go"}} {
		var all []series
		for _, dir := range []string{large, small} {
			if found := bytes.Count(b.do(dir, b.annals, "lessons", figure.path, "--json"), []byte(`"class":"required"`)); found != 2 {
				log.Fatalf("%s has %d required lessons in %s, not 2", figure.path, found, dir)
			}
			all = append(all, fixed(command{dir: dir, args: []string{b.annals, "lessons", figure.path}}))
		}
		costs := b.compare(all...)
		b.ratio(figure.name+", 10,000 lessons against 100", costs[0], costs[1], 2)
	}
	b.memory("refresh, 10,000 lessons", b.measure(command{dir: large, args: []string{b.annals, "refresh"}}), 500)
}
