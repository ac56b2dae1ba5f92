package commit

import (
	"net/url"
	"testing"
)

func FuzzForge(f *testing.F) {
	f.Add("git@github.com:owner/name.git")
	f.Add("https://user:password@gitlab.example.com/group/name/")
	f.Add("javascript://github.com/%0aalert(1)")
	f.Fuzz(func(t *testing.T, remote string) {
		link := forgeAt(remote).CommitURL("1234567")
		if link == "" {
			return
		}
		u, err := url.Parse(link)
		if err != nil {
			return // a browser will not follow it either
		}
		if isWeb := u.Scheme == "https" || u.Scheme == "http"; !isWeb || u.User != nil {
			t.Errorf("%q gives the link %q", remote, link)
		}
	})
}
