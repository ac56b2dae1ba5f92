package session

import (
	"context"

	"annals/internal/text"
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
	return text.Unified(step.Path, string(sides[0]), string(sides[1])), nil
}
