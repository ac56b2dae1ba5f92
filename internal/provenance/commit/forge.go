package commit

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"annals/internal/store/git"
)

// Forge is the site that hosts a repository. The zero Forge is an unknown one, and has no URLs.
type Forge struct {
	project              string // the repository's own page
	commitPath, pullPath string
}

// ForgeOf returns the forge of the repository's remote: upstream if there is one, since a fork has no pull requests of its own.
func ForgeOf(ctx context.Context, repo git.Repo) Forge {
	return forgeAt(cmp.Or(repo.Value(ctx, "config", "remote.upstream.url"), repo.Value(ctx, "config", "remote.origin.url")))
}

// forgeAt knows a forge by its host's name. It keeps none of the remote's user or password.
func forgeAt(remote string) Forge {
	if !strings.Contains(remote, "://") { // as in git@host:owner/name
		remote = "ssh://" + strings.Replace(remote, ":", "/", 1)
	}
	u, err := url.Parse(remote)
	if err != nil {
		return Forge{}
	}
	site := url.URL{Scheme: "https", Host: strings.TrimPrefix(u.Hostname(), "ssh."), Path: strings.TrimSuffix(strings.TrimSuffix(u.Path, "/"), ".git")}
	if u.Scheme == "http" || u.Scheme == "https" {
		site.Scheme, site.Host = u.Scheme, u.Host
	}
	name, _, hasDomain := strings.Cut(strings.ToLower(site.Host), ".")
	switch {
	case !hasDomain || site.Path == "":
	case name == "github":
		return Forge{site.String(), "/commit/", "/pull/"}
	case name == "gitlab":
		return Forge{site.String(), "/-/commit/", "/-/merge_requests/"}
	case name == "bitbucket" && site.Host == "bitbucket.org":
		return Forge{site.String(), "/commits/", "/pull-requests/"}
	case name == "codeberg", name == "gitea", name == "forgejo":
		return Forge{site.String(), "/commit/", "/pulls/"}
	}
	return Forge{}
}

// CommitURL returns a commit's page, or "".
func (f Forge) CommitURL(id string) string {
	if f.project == "" {
		return ""
	}
	return f.project + f.commitPath + id
}

// PullRequest is the pull request that brought a commit.
type PullRequest struct {
	Number int    `json:"number"`
	Title  string `json:"title,omitempty"`
	URL    string `json:"url,omitempty"`
	Merge  string `json:"merge" jsonschema:"the commit that names it"`
}

// pullPattern matches what GitHub, Bitbucket, Gitea and GitLab write in a merge or a squashed commit.
var pullPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\AMerge pull request #(\d+)|\A.*\((?:pull request )?#(\d+)\)(?:\n|\z| from )|\nSee merge request \S*!(\d+)`)
})

// PullRequestOf returns the pull request that a commit names, or else the one that merged it into HEAD, or nil.
func (f Forge) PullRequestOf(ctx context.Context, repo git.Repo, c Commit) *PullRequest {
	if own := f.namedIn(c.ID, c.Subject+"\n\n"+c.Body); own != nil {
		return own
	}
	merge := mergeOf(ctx, repo, c.ID)
	if merge == "" {
		return nil
	}
	return f.namedIn(merge, repo.Value(ctx, "log", "--no-walk", "--no-show-signature", "--format=%B", merge))
}

func (f Forge) namedIn(commit, message string) *PullRequest {
	groups := pullPattern().FindStringSubmatch(message)
	if groups == nil {
		return nil
	}
	number, err := strconv.Atoi(cmp.Or(groups[1:]...))
	if err != nil {
		return nil
	}
	pull := &PullRequest{Number: number, Merge: commit}
	if strings.HasPrefix(message, "Merge") { // the title follows
		_, body, _ := strings.Cut(message, "\n")
		pull.Title, _, _ = strings.Cut(strings.TrimSpace(body), "\n")
	}
	if f.project != "" {
		pull.URL = f.project + f.pullPath + strconv.Itoa(number)
	}
	return pull
}

// mergeOf returns the merge that brought a commit into HEAD's line of first parents, or "" if it was made on that line.
func mergeOf(ctx context.Context, repo git.Repo, id string) string {
	lines, _ := repo.Lines(ctx, "rev-list", "--parents", "--ancestry-path", "--topo-order", id+"..HEAD") // there may be no HEAD
	firstParent := map[string]string{}
	for _, line := range lines {
		if ids := strings.Fields(line); len(ids) > 1 {
			firstParent[ids[0]] = ids[1]
		}
	}
	oldest := repo.Commit(ctx)
	for firstParent[firstParent[oldest]] != "" {
		oldest = firstParent[oldest]
	}
	if parent := firstParent[oldest]; parent == "" || parent == id {
		return ""
	}
	return oldest
}
