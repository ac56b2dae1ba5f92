package shell_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"annals/internal/agent/shell"
	quoting "annals/internal/text"
)

var readOnly = []string{
	"", "cat a.go", "ls -la && pwd; echo done", "cd pkg && grep -rn 'a > b' . | head -20", "/bin/cat a",
	"rg -n --pretty 'x|y' src 2>/dev/null", "find . -name '*.go' -not -path './v/*' | sort | uniq -c", "wc -l *.go 2>&1",
	"nl -ba a | sed -n '10,20p'", "sed -n '/^func w/,/^}/p' a", "sed -e 's/w/e/g' a", "awk 'NR>=3 {print $1}' a",
	"git status --short", "git --no-pager log --oneline -5", "git -C x diff HEAD~1 -- a", "git branch -a", "git stash list",
	"git show HEAD@{1}", "GIT_PAGER=cat git log", "gh pr view 3", "annals recall x", "annals session list",
	`bash -lc 'cat a | head'`, "timeout 5 cat a", "env LC_ALL=C sort a", "time ls", `echo "$(pwd)" $HOME`,
	`for f in a b; do echo "== $f"; cat "$f"; done`, "if [ -f a ]; then cat a; fi", "(cd x && ls) | wc -l", "diff <(ls a) <(ls b)",
	"cat <<'EOF'\n$(rm a)\nEOF", "ls # ; rm a", "ls \\\n -l", "git ls-files | xargs -0 wc -l", "command -v go", `grep "end$" a`,
	`Get-Content a.txt | Select-Object -First 5`, `powershell.exe -NoProfile -Command "Get-ChildItem src"`,
}

var notReadOnly = []string{
	"go test ./...", "./cat a", "cat a > b", "cat a >> b", "ls &> b", "ls >& b", "ls 2>err", "> a", "cat <> a", "cat a | tee b",
	"ls; rm a", "ls & rm a", "ls\nrm a", "ls#x; rm a", "echo $(rm a)", `echo "$(rm a)"`, "echo `rm a`", "echo ${x:-$(rm a)}", "cat <(rm a)",
	"cat <<EOF\n$(rm a)\nEOF", "cat <<EOF\nx\nEOF\nrm a", "cat <<EOF > a\nx\nEOF", `echo $'\''; rm a #'`, "$cmd a", "cat 'a", "(ls", "ls )",
	"find . -delete", `find . -exec rm {} \;`, "find . $how", "find . {-delete,}", "fd -x rm", "rg --pre ./x a", "sort -ro a b", "uniq a b",
	"sed -i s/a/b/ f", "sed -ni p f", "sed --in-pl p f", "sed -n 'w out' f", "sed 's/a/b/w out' f", "sed -n -e p -e 'e ls' f",
	"sed --expression='w out' p", "sed -f x f", `awk '{print > "b"}' a`, `awk 'BEGIN{system("x")}'`, "ls | xargs rm", "ls | xargs sed",
	"git commit -m x", "git diff --output=a", "git -c core.pager=./x log", "git stash", "git branch -D x", "git grep -Ovim x",
	"GIT_EXTERNAL_DIFF=./x git diff", "PATH=.; ls", "gh pr checkout 3", "annals add x", "annals run -- make", "env make", "time -o f ls",
	"bash x.sh", "bash x.sh -c ls", "bash -c 'rm a'", `bash -c "$x"`, "bash -c ls > a", "cat() { rm a; }; cat", "Get-Content a | Set-Content b",
	strings.Repeat("echo $(", 50) + "rm a" + strings.Repeat(")", 50), "for f in $(rm a); do ls; done", "{ ls; } > a",
}

func TestReadOnly(t *testing.T) {
	for want, commands := range map[bool][]string{true: readOnly, false: notReadOnly} {
		for _, command := range commands {
			if got := shell.Analyze(command).ReadOnly; got != want {
				t.Errorf("%q: ReadOnly = %v", command, got)
			}
		}
	}
}

func TestReads(t *testing.T) {
	for command, want := range map[string]string{
		"cat a 'b c'":                    "[{a 1 0} {b c 1 0}]",
		"nl -ba a | sed -n '10,20p'":     "[{a 10 20}]",
		"sed -n 5,9p a; head -n 30 b":    "[{a 5 9} {b 1 30}]",
		"sed -n '1,2p;7p;9,+2p;20,$p' a": "[{a 1 2} {a 7 7} {a 9 11} {a 20 0}]",
		"sed -n '/x/,/y/p' a":            "[{a 0 0}]",
		"head a && head -3 b":            "[{a 1 10} {b 1 3}]",
		"head -c 80 a; tail -20 b":       "[{a 0 0} {b 0 0}]",
		"tail -n +5 a | head -n3":        "[{a 5 7}]",
		"head -20 a | tail -n +15 | cat": "[{a 15 20}]",
		"cat a b | head":                 "[{a 0 0} {b 0 0}]",
		"bat -r 3:8 a":                   "[{a 3 8}]",
		`bash -lc "cd x && cat a"`:       "[{a 1 0}]",
		"cat a && go test":               "[{a 1 0}]",
		"ls; cd x; cat a /b":             "[{/b 1 0}]",

		`Get-Content -Path src\a.go -TotalCount 4`:       `[{src\a.go 1 4}]`,
		"Get-Content a | Select-Object -Skip 9 -First 5": "[{a 10 14}]",

		"cat a | grep x": "[]", "cat a > b": "[]", "cat *.go $f ~/a": "[]", "sed -i -n 1p a": "[]", "cat <<EOF\nx\nEOF": "[]",
		"grep x a | head": "[]", "echo $(cat a)": "[]", "head -5 a | tail -n +9": "[]",
	} {
		if got := fmt.Sprint(shell.Analyze(command).Reads); got != want {
			t.Errorf("%q: Reads = %s, want %s", command, got, want)
		}
	}
}

func TestDir(t *testing.T) {
	for command, want := range map[string]string{
		"cd a && make": "a", "cd 'a b'; cd c\nmake": "a b/c", "cd a && cd /b && make": "/b", `cd C:\src && dir`: `C:\src`,
		"git -C a pull | tail": "a", "cd a && bash -c 'cd b && make'": "a/b",
		"git -C a pull && make": "", "make && cd a": "", "cd $x && make": "", "cd ~/a && make": "", "cd - && make": "", "cd a || make": "",
	} {
		if got := shell.Analyze(command).Dir; got != want {
			t.Errorf("%q: Dir = %q, want %q", command, got, want)
		}
	}
}

func TestGit(t *testing.T) {
	for _, c := range []struct {
		brings, onlyGit bool
		commands        []string
	}{
		{true, true, []string{
			"git pull --rebase", "cd a && git checkout main && git log | head", "git stash pop", "git -c a=b merge x",
			"gh pr checkout 3", "sh -c 'git reset --hard'", "GIT_EDITOR=true git rebase --continue",
		}},
		{true, false, []string{"git pull && make", "git stash; git apply p", "git rebase -x make main", "git bisect run make"}},
		{false, true, []string{
			"git stash list", "git worktree list", "echo git pull", "git add . && git push",
			"git commit -m \"$(cat <<'EOF'\nDon't (git pull\nEOF\n)\"",
		}},
		{false, false, []string{"git mv a b", "git rm a", "git show HEAD:a > a", "sed -i s/a/b/ f && git commit -am x", `git commit -m "$(./gen)"`}},
	} {
		for _, command := range c.commands {
			if e := shell.Analyze(command); e.Brings != c.brings || e.OnlyGit != c.onlyGit {
				t.Errorf("%q: Brings = %v, OnlyGit = %v", command, e.Brings, e.OnlyGit)
			}
		}
	}
}

func TestCore(t *testing.T) {
	for _, c := range []struct {
		core     string
		masked   bool
		commands []string
	}{
		{"go test ./...", false, []string{
			" go test ./...\n", "cd a && go test ./... 2>&1", "annals run -- go test ./...", "time timeout -k 1 60 go test ./...",
			"bash -lc 'go test ./...'", "go test ./... && echo ok", "go test ./... # again",
		}},
		{"go test ./...", true, []string{
			"go test ./... 2>&1 | tail -20", "go test ./... |& grep -v ok | tee log", "go test ./... || true",
			`go test ./...; echo "exit $?"`, "go test ./... &", "sh -c 'go test ./... | head'", "sh -c 'go test ./...' | head",
		}},
		{"CI=1 npm test", false, []string{"CI=1 npm test", "env CI=1 timeout 9 npm test", "CI=1 sh -c 'npm test'"}},
		{"make && make check", false, []string{"make && annals run -- make check"}},
		{"make check; git status", true, []string{"make check; git status"}},
		{"(cd a && make)", false, []string{"(cd a && make) 2>&1"}},
		{"make > log", false, []string{"make > log 2>&1"}},
		{"python - <<EOF\nx\nEOF", false, []string{"cd a && python - <<EOF\nx\nEOF\n"}},
	} {
		for _, command := range c.commands {
			if e := shell.Analyze(command); e.Core != c.core || e.Masked != c.masked {
				t.Errorf("%q: Core = %q, Masked = %v", command, e.Core, e.Masked)
			}
		}
	}
}

func TestALineTooLongToReadMayWrite(t *testing.T) {
	echo := "echo " + strings.Repeat("x", 1<<20-10)
	if !shell.Analyze(echo).ReadOnly || shell.Analyze(echo+"xxxxx; rm file").ReadOnly {
		t.Error("a line is misjudged at the limit")
	}
}

func FuzzAnalyze(f *testing.F) {
	for _, command := range append(readOnly, notReadOnly...) {
		f.Add(command)
	}
	f.Fuzz(func(t *testing.T, text string) {
		shell.Commands(text)
		shell.Pipelines(shell.WithoutProse(text))
		e := shell.Analyze(text)
		if e.ReadOnly && (e.Brings || !e.OnlyGit) {
			t.Errorf("contradiction: %+v", e)
		}
		for _, r := range e.Reads {
			if r.Path == "" || r.Start < 0 || r.End != 0 && r.End < r.Start {
				t.Errorf("impossible read: %+v", r)
			}
		}
		if utf8.ValidString(text) && !shell.Analyze("echo "+quoting.ShellQuote(text)).ReadOnly {
			t.Error("quoted text was taken for code")
		}
	})
}

func BenchmarkAnalyze(b *testing.B) {
	for b.Loop() {
		shell.Analyze("cd internal && go test ./... -run 'TestA|TestB' 2>&1 | tail -20")
	}
}

func TestRewrites(t *testing.T) {
	for want, commands := range map[bool][]string{
		true: {
			"gofmt -w .", "npx prettier --write src", "pnpm lint:fix", "make fmt && make test", "sed -i s/a/b/ f", "make > log",
			"git stash && pytest", "python3 - <<'EOF'\npass\nEOF", "sh -c 'ruff check --fix'", "unclosed 'quote",
		},
		false: {"go test ./... 2>&1 | tail", "npm run build", "pytest -k format_date | sed -n 1,5p", "git diff && make", "gh pr create", "./run.sh"},
	} {
		for _, command := range commands {
			if got := shell.Analyze(command).Rewrites; got != want {
				t.Errorf("%q: Rewrites = %v", command, got)
			}
		}
	}
}
