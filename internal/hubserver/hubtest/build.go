package hubtest

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"annals/internal/testenv"
)

// Builder returns a function that builds annals and annals-hub into dir at its first call, and gives dir.
// Call Builder before the environment is cleared, since the go command needs it.
func Builder(dir string) func() (string, error) {
	cmd := exec.Command("go", "build", "-o", dir, "./cmd/annals", "./cmd/annals-hub")
	cmd.Dir, cmd.Env, cmd.Stderr = testenv.Module(), os.Environ(), os.Stderr
	return sync.OnceValues(func() (string, error) {
		// Reading the source tells go test's cache what the programs are made from.
		for _, folder := range []string{"cmd", "internal"} {
			_ = filepath.WalkDir(filepath.Join(cmd.Dir, folder), func(path string, _ fs.DirEntry, _ error) error {
				_, _ = os.ReadFile(path) // it may be a folder
				return nil
			})
		}
		return dir, cmd.Run()
	})
}
