package git

import (
	"context"
	"strings"
)

// Filter returns the name of the filter, such as "lfs", that git passes a path through, or "".
func (r Repo) Filter(ctx context.Context, path string) string {
	fields, _ := r.Fields(ctx, "check-attr", "-z", "filter", "--", path) // the path, the attribute and its value
	if len(fields) != 3 || fields[2] == "unspecified" || fields[2] == "unset" {
		return ""
	}
	return fields[2]
}

// Encrypts reports whether the name of a filter is that of one that encrypts.
func Encrypts(filter string) bool {
	return strings.Contains(filter, "crypt") || strings.Contains(filter, "sops") || strings.Contains(filter, "secret")
}
