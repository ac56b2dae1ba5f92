//go:build unix

package main

import (
	"os"
	"strings"
	"testing"

	"annals/internal/testenv"
)

func TestARepositoryOfAnotherUserIsNamedAsThat(t *testing.T) {
	t.Parallel()
	dir := initialized(t)
	testenv.Write(t, dir, "a.txt", "one\n")
	testenv.Commit(t, dir, "Begin")
	expect(t, annals(t, dir, "list"), "warnings", "absent")
	const nobody = 65534
	if err := os.Chown(dir, nobody, nobody); err != nil {
		t.Skip("only root can give a folder away")
	}
	for _, args := range [][]string{{"list"}, {"status"}, {"doctor"}, {"why", "a.txt:1"}, {"scan"}, {"verify", "--base", "HEAD"}} {
		v, _ := answer(t, command(dir, args...))
		if said := at(v, "error") + at(v, "warnings"); !strings.Contains(said, "dubious ownership") || !strings.Contains(said, "safe.directory") {
			t.Errorf("%v says %v", args, v)
		}
	}
}
