package commitmsg

import (
	"path"
	"strings"

	"annals/internal/code"
)

const (
	// threshold is the weight of evidence that makes a message a fix.
	threshold = 10
	// bodyWeight is the most that a body adds, which is too little to outweigh a subject that announces a feature.
	bodyWeight = 13
	// bodyLimit is how many bytes of a body are read. A long one mentions a defect sooner or later.
	bodyLimit = 600
)

// IsFix reports whether a message, or a task's title, says that it mends a
// defect in the product, its build or its tests. Mending a typo, a document or a
// linter's complaint is no fix; nor is a merge of branches, a revert, a "fixup!" or a formatting bot's commit.
// A conventional type is believed, and otherwise the words are weighed.
func IsFix(message string) bool { return weigh(message) >= threshold }

// IsProduct reports whether a repository-relative path is other than a document, a test or a setting for CI.
func IsProduct(file string) bool {
	name := path.Base(file)
	return !code.IsProse(file) && !code.IsTest(file) &&
		!isAny(strings.TrimSuffix(name, ".txt"), "readme", "changes", "changelog", "news", "license", "notice", "authors",
			".gitignore", ".mailmap", ".travis.yml", ".gitlab-ci.yml") &&
		!opensWith(file, ".github/", ".circleci/")
}

// weigh sums the evidence that a message is a fix.
func weigh(message string) int {
	message, _, _ = strings.Cut(message, "git-svn-id:")
	subject, body := split(afterPullRequest(message))
	if isMerge(subject) || opensWith(subject, "fixup!", "squash!", "amend!", "[pre-commit.ci]", "[autofix.ci]") {
		return 0
	}
	h := readHeading(subject)
	if _, reverts := Reverts(message); reverts || h.disclaimed {
		return 0
	}
	if _, layers := peel(h.text); layers > 0 {
		return 0 // It puts a change back, which was counted when it was first made.
	}
	r := readSubject(h.text)
	weight := r.weight()
	switch {
	case r.beside:
		return 0
	case h.declared:
		return threshold
	case r.all&report != 0 && r.lead&(feature|upkeep) == 0:
		weight += 9
	case h.ticket && r.lead&(feature|upkeep) == 0:
		weight += 6 // The rest is often the title of a report, which has symptoms and no verb of mending.
	}
	if weight >= threshold || weight < threshold-bodyWeight {
		return weight
	}
	// A forge lists a squashed branch's commits, which tell of mending the branch's own mistakes.
	return weight + min(weighBody(body, isSquashed(subject)), bodyWeight)
}

// afterPullRequest returns the title and text of the pull request that a forge's merge names, or else the message.
func afterPullRequest(message string) string {
	rest, found := cutFold(strings.TrimSpace(message), "merge pull request #")
	if _, rest, from := strings.Cut(rest, " from "); found && from {
		return rest[span(rest, func(c byte) bool { return c > ' ' }):]
	}
	return message
}

func isMerge(subject string) bool {
	rest, found := cutFold(subject, "merge ")
	if !found {
		rest, found = cutFold(subject, "merged ")
	}
	if !found {
		return false
	}
	namesTwoBranches := strings.Contains(rest, " into ") && strings.Count(rest, " ") == 2
	return namesTwoBranches || opensWith(rest, "branch", "pull request", "remote", "tag ", "commit ", "git://", "https://", "'")
}

func (r reading) weight() int {
	weight := 0
	add := func(in, c cue, n int) {
		if in&c != 0 {
			weight += n
		}
	}
	add(r.all, mend, 17)
	add(r.lead|r.later, mend, 6)
	add(r.lead|r.later, remedy, 11)
	add(r.lead, guard|denial, 7)
	add(r.later&^r.lead, guard, 4)
	add(r.all, harm, 13)
	add(r.all, wrong, 10)
	add(r.all, trouble, 4)
	add(r.all, denial, 5)
	add(r.all, symptom, 5)
	add(r.all, duty, 4)
	add(r.all, occasion, 3)
	add(r.all, effect, 4)
	add(r.all, citation, 1)
	add(r.all, better, -6)
	add(r.all, aside|trial, -3)
	add(r.lead, feature, -7)
	add(r.lead, upkeep, -3)
	return weight
}

// weighBody weighs the opening of a body.
func weighBody(body string, skipItems bool) int {
	var all cue
	closes := false
	for line := range strings.Lines(body[:min(len(body), bodyLimit)]) {
		line = strings.TrimSpace(line)
		if skipItems && isItem(line) {
			continue
		}
		s := scanner{lexicon: lexicon(), rest: line}
		var last cue
		for c, more := s.next(); more; c, more = s.next() {
			if c&joint != 0 {
				continue
			}
			if last&mend != 0 && c&citation != 0 {
				closes = true
				last = 0 // "Fixes #12" closes requests for features too.
			}
			all |= last
			last = c
		}
		all |= last
	}
	weight := 0
	if closes {
		weight = threshold
	}
	for _, w := range [...]struct {
		cue    cue
		weight int
	}{
		{mend, 10}, {harm, 7}, {report, 7}, {wrong, 4}, {trouble, 1}, {effect, 2}, {denial, 1}, {symptom, 1}, {occasion, 1},
		{better | cosmetic, -4},
	} {
		if all&w.cue != 0 {
			weight += w.weight
		}
	}
	return weight
}
