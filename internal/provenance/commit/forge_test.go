package commit

import "testing"

func TestForgeOfARemote(t *testing.T) {
	for remote, want := range map[string]string{
		"git@github.com:shop/refunds.git":             "https://github.com/shop/refunds/commit/1",
		"ssh://git@ssh.github.com:443/shop/refunds":   "https://github.com/shop/refunds/commit/1",
		"https://me:secret@gitlab.example.com/a/b/c/": "https://gitlab.example.com/a/b/c/-/commit/1",
		"https://me@bitbucket.org/shop/refunds.git":   "https://bitbucket.org/shop/refunds/commits/1",
		"git@example.com:shop/refunds.git":            "",
		"git@github-work:shop/refunds.git":            "",
		"/srv/github.com/refunds":                     "",
		"":                                            "",
	} {
		if got := forgeAt(remote).CommitURL("1"); got != want {
			t.Errorf("%s: got %q, want %q", remote, got, want)
		}
	}
}

func TestPullRequestInAMessage(t *testing.T) {
	for message, want := range map[string]int{
		"Merge pull request #12 from me/topic\n\nTitle":            12,
		"Round down (#34)\n\nBody":                                 34,
		"Merged in topic (pull request #5)\n":                      5,
		"Merge pull request 'Title' (#6) from topic into main":     6,
		"Merge branch 'a'\n\nTitle\n\nSee merge request shop/r!78": 78,
		"Fix #12\n\nAs was said (#34)\n":                           0,
	} {
		got := 0
		if pull := (Forge{}).namedIn("c", message); pull != nil {
			got = pull.Number
		}
		if got != want {
			t.Errorf("%q: got %d, want %d", message, got, want)
		}
	}
}
