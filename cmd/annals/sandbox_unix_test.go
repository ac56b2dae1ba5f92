//go:build unix

package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"annals/internal/testenv"
)

// nobody is the user that stands in for root, whom permissions do not stop.
const nobody = 65534

// setWritable gives or takes the owner's leave to write everything below dir.
// Under root, the owner becomes nobody.
func setWritable(t *testing.T, dir string, writable bool) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && os.Geteuid() == 0 {
			err = os.Chown(path, nobody, nobody)
		}
		if err != nil {
			return err
		}
		mode := fs.FileMode(0o400)
		if entry.IsDir() {
			mode |= 0o100
		}
		if writable {
			mode |= 0o200
		}
		return os.Chmod(path, mode)
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestReadOnlyGitDirectory(t *testing.T) {
	t.Parallel()
	dir := initialized(t)
	testenv.Write(t, dir, "red.log", redLog)
	before := at(annals(t, dir, addArgs("failure", "before", "--output", "red.log")...), "id")
	testenv.Write(t, dir, "code", "changed")
	testenv.Commit(t, dir, "Start")

	if err := os.Chmod(filepath.Dir(dir), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { setWritable(t, dir, true) })
	run := func(wantExit int, args ...string) any {
		t.Helper()
		cmd := command(dir, args...)
		cmd.Env = append(cmd.Env, "HOME="+dir)
		if os.Geteuid() == 0 {
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		}
		v, exit := answer(t, cmd)
		if exit != wantExit {
			t.Fatalf("annals %v: exit %d, want %d: %v", args, exit, wantExit, v)
		}
		return v
	}

	// Where nothing can be written, reads still work.
	setWritable(t, dir, false)
	expect(t, run(0, "recall", "red.log"), "failures.0.known.0.id", before)
	expect(t, run(1, "run", "sh", "-c", "cat red.log; exit 1"), "failures.0.known.0.id", before)
	expect(t, run(3, addArgs("decision", "refused")...), "error.code", "read_only")

	// In a sandbox, the work tree can be. The sighting is in no ledger file.
	setWritable(t, dir, true)
	setWritable(t, filepath.Join(dir, ".git"), false)
	expect(t, run(0, addArgs("decision", "inside")...), "place", "saved")
	expect(t, run(1, "run", "sh", "-c", "cat red.log; exit 1"), "failures.0.counted", true)
	expect(t, run(0, "doctor"), "findings.0.code", "read_only")
	if status := testenv.Git(t, dir, "-c", "safe.directory="+dir, "status", "--short", "-uall"); strings.Contains(status, ".annals/local") {
		t.Errorf("git sees the sandbox's folder:\n%s", status)
	}

	// A command outside takes its events in, so that they outlive its folder.
	setWritable(t, dir, true)
	expect(t, run(0, "status"), "unsaved", 1)
	if err := os.RemoveAll(filepath.Join(dir, ".annals", "local")); err != nil {
		t.Fatal(err)
	}
	expect(t, run(0, "show", before), "occurrences.len", 2)
	expect(t, run(0, "save"), "saved", 1)
	expect(t, run(0, "doctor"), "findings.len", 0)
}

// In a sandbox a private memory's ledger is out of reach too.
func TestPrivateMemoryInASandbox(t *testing.T) {
	t.Parallel()
	dir, home := testenv.Repo(t), testenv.Dir(t)
	run := func(args ...string) any {
		t.Helper()
		cmd := command(dir, args...)
		cmd.Env = append(cmd.Env, "HOME="+home)
		if os.Geteuid() == 0 {
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		}
		v, exit := answer(t, cmd)
		if exit != 0 {
			t.Fatalf("annals %v: exit %d: %v", args, exit, v)
		}
		return v
	}
	if err := os.Chmod(filepath.Dir(dir), 0o755); err != nil {
		t.Fatal(err)
	}
	setWritable(t, dir, true)
	setWritable(t, home, true)
	t.Cleanup(func() { setWritable(t, dir, true) })
	run("init", "--global", "--agent", "none")
	run("status")

	setWritable(t, filepath.Join(dir, ".git"), false)
	expect(t, run(addArgs("decision", "inside")...), "private_memory", true)
	if status := testenv.Git(t, dir, "-c", "safe.directory="+dir, "status", "--short", "-uall"); status != "" {
		t.Errorf("git sees:\n%s", status)
	}

	setWritable(t, dir, true)
	expect(t, run("save"), "saved", 1)
	expect(t, run("status"), "private", true)
}
