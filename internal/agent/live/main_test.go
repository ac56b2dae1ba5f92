package live

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"annals/internal/testenv"
)

// builtVariable tells the tests' second, isolated run where the first one built annals.
const builtVariable = "ANNALS_TEST_BUILT"

var (
	agentsDir = os.Getenv("ANNALS_TEST_AGENTS")
	builtDir  = os.Getenv(builtVariable)
	// skipReason is why no client may be started, or "".
	skipReason string
)

// TestMain builds annals and runs the tests again in a network namespace of their own.
func TestMain(m *testing.M) {
	switch {
	case agentsDir == "":
		skipReason = "ANNALS_TEST_AGENTS is not set; see .ci/agents/install"
	case builtDir == "":
		if out, err := isolated("true").CombinedOutput(); err != nil {
			skipReason = fmt.Sprintf("cannot make a network namespace with unshare and ip: %v: %s", err, out)
			break
		}
		if err := rerunIsolated(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	testenv.Main(m)
}

// isolated returns a command that can reach nothing but its own loopback.
func isolated(argv ...string) *exec.Cmd {
	flags := "-rn"
	if os.Geteuid() == 0 {
		flags = "-n"
	}
	const script = `PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"`
	return exec.Command("unshare", append([]string{flags, "sh", "-c", script, "sh"}, argv...)...)
}

func rerunIsolated() error {
	dir, err := os.MkdirTemp("", "annals-live-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if out, err := exec.Command("go", "build", "-o", filepath.Join(dir, "annals"), "annals/cmd/annals").CombinedOutput(); err != nil {
		return fmt.Errorf("build annals: %w\n%s", err, out)
	}
	cmd := isolated(os.Args...)
	cmd.Env = append(os.Environ(), builtVariable+"="+dir)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}

// checkIsolation fails if this process could reach another machine.
func checkIsolation() error {
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return errors.New("not isolated: " + i.Name + " is up")
		}
	}
	return err
}
