package session

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"annals/internal/agent"
	"annals/internal/testenv"
)

// run plays a command, and reports whether it began from the last one's snapshot.
func (g rig) run(command string, work func()) (carried bool) {
	g.Helper()
	call := agent.Call{Kind: agent.CallCommand, Command: command}
	g.before(call)
	carried = loadWatch(g.private(watchPrefix+newInvocation(call, g.root, "").watchName())).Began != 0
	work()
	g.after(call)
	return carried
}

func (g rig) remove(name string) { g.check(os.Remove(filepath.Join(g.root, name))) }

func TestOnlyACommandThatFollowsAnotherIsSparedALook(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no ctime")
	}
	g := newRig(t)
	idle := func() {}
	if g.run("make", idle) {
		t.Error("the first command took no snapshot")
	}
	if !g.run("make", idle) {
		t.Error("the second command took a snapshot")
	}
	if g.run("make fmt", idle) {
		t.Error("a formatter took no snapshot")
	}
	if testenv.Commit(t, g.root, "by a person"); g.run("make", idle) {
		t.Error("a command on another commit took no snapshot")
	}
	if g.prompt("s", "go on"); g.run("make", idle) {
		t.Error("a turn's first command took no snapshot")
	}
}

// Each case gives the same steps whether or not the second command takes a snapshot of its own.
func TestACarriedSnapshotCreditsTheSame(t *testing.T) {
	edit := func(g rig) {
		g.before(replacing("one", "1"))
		g.write("a", "1\ntwo\n")
		g.after(replacing("one", "1"))
	}
	idle := func(rig) {}
	commit := func(g rig) { testenv.Commit(g, g.root, "all") }
	for name, c := range map[string]struct {
		between, during func(rig)
		want            []string
	}{
		"the command writes":         {idle, func(g rig) { g.write("a", "made") }, []string{"command", "command a: one two > made"}},
		"the command deletes":        {idle, func(g rig) { g.remove("a") }, []string{"command", "command a: one two >"}},
		"a person wrote":             {func(g rig) { g.write("a", "mine"); g.write("b", "new") }, idle, []string{"command"}},
		"a person deleted":           {func(g rig) { g.remove("a") }, idle, []string{"command"}},
		"each wrote a file":          {func(g rig) { g.write("a", "mine") }, func(g rig) { g.write("b", "made") }, []string{"command", "command b: > made"}},
		"a person's work, committed": {func(g rig) { g.write("a", "mine") }, commit, []string{"command"}},
		"an edit, and nothing":       {edit, idle, []string{"agent a: one two > 1 two", "command"}},
		"an edit, rewritten":         {edit, func(g rig) { g.write("a", "made") }, []string{"agent a: one two > 1 two", "command", "command a: 1 two > made"}},
		"an edit, put back":          {edit, func(g rig) { g.write("a", "one\ntwo\n") }, []string{"agent a: one two > 1 two", "command", "outside a: 1 two > one two"}},
	} {
		for _, second := range []string{"make", "make fmt"} {
			t.Run(name+", "+second, func(t *testing.T) {
				g := newRig(t)
				g.run("./configure", func() {})
				c.between(g)
				g.run(second, func() { c.during(g) })
				g.expect(append([]string{"command"}, c.want...)...)
			})
		}
	}
}

func TestACrowdOfUntrackedFilesCostsNoStep(t *testing.T) {
	g := newRig(t)
	g.run("npm ci", func() {
		for n := range 3100 {
			g.write(fmt.Sprintf("node_modules/%d/%d", n%10, n), "")
		}
	})
	g.run("make", func() {
		g.write("node_modules/more", "more")
		g.write("src/b", "made")
	})
	g.expect("command", "command", "command src/b: > made")
}

func TestWhatABuildLeavesBehindIsNoPartOfAFix(t *testing.T) {
	g := newRig(t)
	g.run("npm run build", func() { g.write("a", "rebuilt") })
	g.run("sed -i s/x/y/ b", func() { g.write("b", "mended") })
	r := g.open("s")
	defer r.Close()
	changes, err := r.ChangesSince(g.Context(), 0)
	if g.check(err); len(changes) != 1 || changes[0].Path != "b" {
		t.Errorf("the changes are %+v", changes)
	}
}
