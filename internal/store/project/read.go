package project

import (
	"errors"
	"fmt"
	"os"
)

// MaxSettingsBytes is the size of the largest config, manifest or settings file that is read.
const MaxSettingsBytes = 1 << 20

// ReadFile is os.ReadFile for a path that a cloned repository controls, and may have
// linked to a device or a pipe. It refuses all but a regular file of at most limit bytes.
func ReadFile(path string, limit int64) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > limit:
		return nil, fmt.Errorf("it is larger than the limit of %d MB", limit>>20)
	}
	return os.ReadFile(path)
}
