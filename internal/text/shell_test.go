package text_test

import (
	"os/exec"
	"strings"
	"testing"

	"annals/internal/text"
)

func TestQuotedWordsSurviveBeingShownAndPasted(t *testing.T) {
	words := []string{
		"", "plain/file.go:3", "my file.py", "app/(auth)/page.tsx", "routes/$id.tsx", "x$(touch y).py", "`id`", "it's", `"\`,
		"[id]", "*", "~", "a=b", "--a=b", "--a=~/b", "#1", "!!", "a;b&c|d", "two\nlines", "tab\t", "\x1b[31m", "cr\r", "\u202eabc", "caf\xe9", "café",
	}
	shown := text.Safe(text.ShellJoin(words...))
	for _, shell := range []string{"sh", "bash", "zsh"} {
		if _, err := exec.LookPath(shell); err != nil {
			continue
		}
		cmd := exec.CommandContext(t.Context(), shell, "-c", `printf '[%s]' `+shown)
		cmd.Dir = t.TempDir()
		got, err := cmd.Output()
		if want := "[" + strings.Join(words, "][") + "]"; string(got) != want || err != nil {
			t.Errorf("%s read %s\nas   %q, %v\nwant %q", shell, shown, got, err, want)
		}
	}
	if got := text.ShellQuote("src/a-b_c.go:12"); got != "src/a-b_c.go:12" {
		t.Errorf("a plain word became %s", got)
	}
}
