package shell_test

import (
	"fmt"
	"strings"
	"testing"

	"annals/internal/agent/shell"
)

// each describes the commands of a line.
func each(t *testing.T, line string, describe func(shell.Command) string) string {
	t.Helper()
	commands, valid := shell.Commands(line)
	if !valid {
		t.Errorf("%q is not read", line)
	}
	var all []string
	for _, c := range commands {
		all = append(all, describe(c))
	}
	return strings.Join(all, ", ")
}

func TestCommandsHaveTheirWords(t *testing.T) {
	for line, want := range map[string]string{
		`A=1 env B="x y" timeout 5 go test -run 'A|B' "$PKG"`: `[A=1 B=x y] [] [env timeout] go ["test" "-run" "A|B" "$PKG"]`,
		`export A=1 B && time make`:                           `[] [] [] export ["A=1" "B"], [] [A=1] [time] make []`,
		`CI=1 bash -lc 'npm test'`:                            `[CI=1] [] [bash] npm ["test"]`,
		`X=$(pwd)`:                                            `[] [] [] pwd [], [X=$(pwd)] [] []  []`,
	} {
		got := each(t, line, func(c shell.Command) string {
			return fmt.Sprintf("%v %v %v %s %q", c.Env, c.Exported, c.Wrappers, c.Program, c.Args)
		})
		if got != want {
			t.Errorf("%s is read as %s", line, got)
		}
	}
}

func TestCommandsKnowTheirFolder(t *testing.T) {
	for line, want := range map[string]string{
		"cd a && x; cd b; y":        "cd@, x@a, cd@a, y@a/b",
		"(cd a && x) && y":          "cd@, x@a, y@",
		`cd "$D"; x; cd /b; y`:      "cd@, x@?, cd@?, y@/b",
		"cd a; sh -c 'cd b; x' ; y": "cd@, cd@a, x@a/b, y@a",
	} {
		got := each(t, line, func(c shell.Command) string {
			if c.DirUnknown {
				return c.Name + "@?"
			}
			return c.Name + "@" + c.Dir
		})
		if got != want {
			t.Errorf("%s is read as %s", line, got)
		}
	}
}

func TestCommandsKnowWhetherTheirStatusShows(t *testing.T) {
	for line, want := range map[string]string{
		"a && b":                     "a, b",
		"a && b 2>&1 | c":            "a, (b), c",
		"a; b":                       "(a), b",
		"a || b":                     "(a), (b)",
		"a &":                        "(a)",
		"! a | b":                    "(a), (b)",
		"(a && b) | c":               "(a), (b), c",
		"sh -c 'a && b' && c":        "a, b, c",
		"set -eo pipefail; a | b; c": "(set), a, b, c",
		"if a; then b; fi":           "(a), (b)",
		"a $(b)":                     "(b), a",
	} {
		got := each(t, line, func(c shell.Command) string {
			if c.StatusHidden {
				return "(" + c.Name + ")"
			}
			return c.Name
		})
		if got != want {
			t.Errorf("%s is read as %s", line, got)
		}
	}
}

func TestCommandsBeforeAFaultAreGiven(t *testing.T) {
	commands, valid := shell.Commands("make\necho 'unfinished")
	if valid || len(commands) != 1 || commands[0].Text != "make" {
		t.Errorf("got %+v, %v", commands, valid)
	}
}
