package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"annals/internal/testenv"
)

// TestScripts runs each file in testdata/script in a scratch folder with a clean
// environment. One runs alone with -run TestScripts/NAME. Beside testscript's
// own commands there are these:
//
//	[!] annals ARG…, [!] git ARG…  run the program
//	exits CODE PROGRAM ARG…        run it, and require that exit code
//	repo DIR [GIT-INIT-FLAG]…      make DIR a repository, run annals init, commit, and change to it
//	commit                         commit everything
//	record VAR TYPE TITLE [FLAG]…  add a record, making up the required fields not given; $VAR is its id
//	[!] json PATH == VALUE         compare a value in the last output (see at for paths)
//	[!] json PATH ~ REGEXP         match it
//	json PATH -> VAR               keep it in $VAR
//	holder VAR DIR TEXT            $VAR is the one file below DIR that holds TEXT
//	nowhere DIR TEXT…              no file below DIR holds any TEXT
//	replace FILE REGEXP TEXT       edit a file; TEXT takes Go's escapes, and $1
//	write FILE TEXT [COUNT]        write a file, of TEXT repeated; TEXT takes Go's escapes
//	agent SESSION ACTION ARG…      act as an agent does, through its hooks (see cmdAgent)
//	steps SESSION [STEP]…          require exactly these steps (see cmdSteps)
func TestScripts(t *testing.T) {
	testscript.Run(t, scriptsIn(filepath.Join("testdata", "script")))
}

func scriptsIn(dir string) testscript.Params {
	return testscript.Params{
		Dir:                dir,
		RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			env.Vars = append(append(env.Vars, testenv.Env(home)...), passedOn...)
			env.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(env.WorkDir))
			return os.Mkdir(home, 0o755)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"agent": plain(2, cmdAgent), "steps": plain(1, cmdSteps),
			"annals": runs("annals"), "git": runs("git"), "json": cmdJSON,
			"exits": plain(2, cmdExits), "repo": plain(1, cmdRepo), "commit": plain(0, cmdCommit), "record": plain(3, cmdRecord),
			"holder": plain(3, cmdHolder), "nowhere": plain(2, cmdNowhere), "replace": plain(3, cmdReplace), "write": plain(2, cmdWrite),
		},
	}
}

// plain adapts a command that cannot be negated and needs some arguments.
func plain(least int, do func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, neg bool, args []string) {
		if neg || len(args) < least {
			ts.Fatalf("this command takes no ! and at least %d arguments", least)
		}
		do(ts, args)
	}
}

func runs(name string) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, neg bool, args []string) {
		if err := ts.Exec(name, args...); (err != nil) != neg {
			ts.Fatalf("%s: unexpected result: %v", name, err)
		}
	}
}

func cmdExits(ts *testscript.TestScript, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func cmdRepo(ts *testscript.TestScript, args []string) {
	ts.Check(ts.Exec("git", append([]string{"init", "--quiet"}, args...)...))
	ts.Check(ts.Chdir(args[0]))
	ts.Check(ts.Exec("annals", "init", "--agent", "none", "--no-learn")) // or sessions would start to read it, and race with the script
	cmdCommit(ts, nil)
}

func cmdCommit(ts *testscript.TestScript, args []string) {
	ts.Check(ts.Exec("git", "add", "--all"))
	ts.Check(ts.Exec("git", "commit", "--quiet", "--message", cmp.Or(strings.Join(args, " "), "Change")))
}

func cmdRecord(ts *testscript.TestScript, args []string) {
	ts.Check(ts.Exec("annals", append(addArgs(args[1], args[2], args[3:]...), "--json")...))
	cmdJSON(ts, false, []string{"id", "->", args[0]})
}

func cmdJSON(ts *testscript.TestScript, neg bool, args []string) {
	if len(args) != 3 {
		ts.Fatalf("usage: json PATH (== VALUE | ~ REGEXP | -> VAR)")
	}
	var v any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &v))
	got, ok := at(v, args[0]), false
	switch args[1] {
	case "==":
		ok = got == args[2]
	case "~":
		ok = pattern(ts, args[2]).MatchString(got)
	case "->":
		ts.Setenv(args[2], got)
		ok = got != "absent"
	default:
		ts.Fatalf("unknown operator %s", args[1])
	}
	if ok == neg {
		ts.Fatalf("%s is %s", args[0], got)
	}
}

func cmdHolder(ts *testscript.TestScript, args []string) {
	files := holding(ts, args[1], args[2])
	if len(files) != 1 {
		ts.Fatalf("want one file that holds %q, found %v", args[2], files)
	}
	ts.Setenv(args[0], files[0])
}

func cmdNowhere(ts *testscript.TestScript, args []string) {
	for _, text := range args[1:] {
		if files := holding(ts, args[0], text); len(files) > 0 {
			ts.Fatalf("%q is in %v", text, files)
		}
	}
}

func holding(ts *testscript.TestScript, dir, text string) (files []string) {
	ts.Check(filepath.WalkDir(ts.MkAbs(dir), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if bytes.Contains(data, []byte(text)) {
			files = append(files, path)
		}
		return err
	}))
	return files
}

func cmdReplace(ts *testscript.TestScript, args []string) {
	old, re := ts.ReadFile(args[0]), pattern(ts, args[1])
	if !re.MatchString(old) {
		ts.Fatalf("nothing in %s matches", args[0])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(re.ReplaceAllString(old, unescape(ts, args[2]))), 0o644))
}

func cmdWrite(ts *testscript.TestScript, args []string) {
	count, err := strconv.Atoi(append(args, "1")[2])
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Repeat(unescape(ts, args[1]), count)), 0o644))
}

func pattern(ts *testscript.TestScript, expr string) *regexp.Regexp {
	re, err := regexp.Compile(expr)
	ts.Check(err)
	return re
}

func unescape(ts *testscript.TestScript, s string) string {
	s, err := strconv.Unquote(`"` + strings.ReplaceAll(s, `"`, `\"`) + `"`)
	ts.Check(err)
	return s
}
