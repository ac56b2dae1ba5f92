package session

import (
	"context"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Diff returns what a sealed step did to its file, as a unified diff, or "" if it changed none.
func (s *Store) Diff(ctx context.Context, step Step) (string, error) {
	if !step.Captured() {
		return step.Patch, nil
	}
	var sides [2][]byte
	for i, blob := range []string{step.Before, step.After} {
		if blob != "" {
			var err error
			if sides[i], err = s.objects.Blob(ctx, blob); err != nil {
				return "", err
			}
		}
	}
	return unified(step.Path, string(sides[0]), string(sides[1])), nil
}

// unified compares two contents. Line ends are left out of it, since one side may be as git stores it.
func unified(path, before, after string) string {
	if before != after && strings.Contains(before+after, "\x00") {
		return "Binary file " + path + " differs\n"
	}
	plain := strings.NewReplacer("\r\n", "\n")
	return udiff.Unified("a/"+path, "b/"+path, plain.Replace(before), plain.Replace(after))
}
