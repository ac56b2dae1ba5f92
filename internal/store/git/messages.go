package git

import (
	"context"
	"slices"
	"strings"
)

// Messages returns the messages of those of some commits that can be read, by their whole ids.
func (r Repo) Messages(ctx context.Context, ids []string) map[string]string {
	messages := map[string]string{}
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !IsID(id) })
	if len(ids) == 0 {
		return messages
	}
	o := LogOptions{Args: []string{"--no-walk", "--ignore-missing", "--stdin"}, Stdin: strings.NewReader(strings.Join(ids, "\n") + "\n")}
	_ = r.Log(ctx, o, func(c Commit) error { // what was read before an error is sound
		messages[c.ID] = c.Message
		return nil
	})
	return messages
}
