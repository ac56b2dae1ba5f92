package commit

// PullRequestIn returns the pull request that a commit's message names, without its URL, or nil.
func PullRequestIn(id, message string) *PullRequest { return Forge{}.namedIn(id, message) }
