package app

import (
	"runtime/debug"
	"testing"
)

func TestVersionIsNeverMadeUp(t *testing.T) {
	const commit = "0123456789abcdef0123456789abcdef01234567"
	for _, c := range []struct{ tag, stamped, commit, modified, want string }{
		{"v1.2.0", "v1.2.0", commit, "false", "v1.2.0 (0123456789ab)"},
		{"v2.0.0", "v0.0.0-20260301120000-0123456789ab", commit, "false", "v2.0.0 (0123456789ab)"},
		{"v1.2.0", "(devel)", "", "", "v1.2.0"},
		{"", "v1.2.1-0.20260301120000-0123456789ab+dirty", commit, "true", "v1.2.1-0.20260301120000-0123456789ab+dirty"},
		{"", "(devel)", commit, "true", "devel (0123456789ab, modified)"},
		{"", "(devel)", "", "", "devel"},
		{"", "", "", "", "devel"},
	} {
		info := debug.BuildInfo{
			Main:     debug.Module{Version: c.stamped},
			Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: c.commit}, {Key: "vcs.modified", Value: c.modified}},
		}
		if got := buildOf(c.tag, &info); got.String() != c.want || got.Commit != c.commit {
			t.Errorf("%+v gives %q, of commit %q", c, got, got.Commit)
		}
	}
}
