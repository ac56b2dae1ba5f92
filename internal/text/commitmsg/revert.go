package commitmsg

import (
	"slices"
	"strings"
)

// The lengths of a commit id: git's shortest abbreviation, and a whole SHA-256.
const shortestID, longestID = 7, 64

// Revert is what a message says about the change that it takes back.
type Revert struct {
	// Commits are the ids that it names, as written. There may be none.
	Commits []string
	// Subject is that of what was reverted, or "" if the message gives only an id.
	Subject string
	// Reason is the body, as [Body] gives it, without the sentence that git or a forge wrote.
	Reason string
}

// Reverts reports whether a message takes a change back, in git's, a forge's or
// the conventional form. Reverting a revert, or reapplying, puts a change back
// and is no revert; reverting that in turn is one.
func Reverts(message string) (Revert, bool) {
	subject, body := split(message)
	inner, depth := unwrap(subject)
	// Under another subject, a list of changes with a revert in it is a squashed branch.
	cited := depth == 0 && strings.Contains(body, "This reverts commit ") && !strings.Contains(body, "\n* ")
	if depth%2 == 0 && !cited {
		return Revert{}, false
	}
	var r Revert
	if depth > 0 {
		r.Subject = inner
		if ids, rest := leadingIDs(inner); len(ids) > 0 {
			r.Commits, r.Subject = ids, unquote(strings.Trim(rest, " .:()"))
		}
	}
	reason, named := withoutBoilerplate(body)
	if len(named) > 0 {
		r.Commits = named
	}
	if cited && len(named) == 0 {
		return Revert{}, false
	}
	r.Reason = explanation(reason)
	return r, true
}

// unwrap returns the subject inside any layers of reverting, and how many
// there are. Reapplying counts as two.
func unwrap(subject string) (inner string, depth int) {
	for {
		rest, layers := peel(subject)
		if layers == 0 {
			rest, layers = peel(afterLabel(subject))
		}
		if layers == 0 {
			return subject, depth
		}
		subject = unquote(rest)
		depth += layers
	}
}

// peel takes one verb of reverting off the start of s.
func peel(s string) (rest string, layers int) {
	s, _ = cutFold(s, "partially ")
	s, _ = cutFold(s, "partial ")
	n := span(s, isLetter)
	verb, rest := s[:n], s[n:]
	switch {
	case isAny(verb, "revert", "reverts", "reverted", "reverting", "backout"):
		layers = 1
	case isAny(verb, "reapply", "reland"):
		layers = 2
	case isAny(verb, "back", "backed", "backing") && opensWith(rest, " out "):
		rest, layers = rest[len(" out"):], 1
	default:
		return s, 0
	}
	if strings.HasPrefix(rest, "(") {
		_, rest, _ = strings.Cut(rest, ")")
	}
	rest = strings.TrimPrefix(rest, "!")
	if rest != "" && rest[0] != ' ' && rest[0] != ':' {
		return s, 0
	}
	rest, _ = cutFold(strings.TrimLeft(rest, ": "), "of ")
	return rest, layers
}

func isAny(word string, of ...string) bool {
	return slices.ContainsFunc(of, func(w string) bool { return len(w) == len(word) && strings.EqualFold(w, word) })
}

// afterLabel returns s without a leading "[tag]", "area:" or "TICKET-1.".
func afterLabel(s string) string {
	label, rest, _ := strings.Cut(s, " ")
	if strings.HasPrefix(s, "[") {
		_, rest, _ = strings.Cut(s, "]")
	} else if !strings.HasSuffix(label, ":") && keyLength(label) == 0 {
		return s
	}
	return strings.TrimLeft(rest, " :-")
}

// unquote returns what the quotes that open s enclose, without whatever follows them.
func unquote(s string) string {
	for _, quotes := range [...][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}} {
		if inner, found := strings.CutPrefix(s, quotes[0]); found {
			if end := strings.LastIndex(inner, quotes[1]); end >= 0 {
				return inner[:end]
			}
			return inner
		}
	}
	return s
}

// leadingIDs returns the list of commit ids that opens s, and what follows it.
func leadingIDs(s string) (ids []string, rest string) {
	for rest = s; ; {
		s = strings.TrimLeft(rest, " ,\r\n")
		for _, filler := range [...]string{"and ", "commits", "commit", "changeset"} {
			s, _ = cutFold(s, filler)
		}
		s = strings.TrimLeft(s, " \r\n")
		n := span(s, isHex)
		if n < shortestID || n > longestID || n != span(s, isWord) || s[:n] == "defaced" {
			return ids, rest
		}
		ids = append(ids, s[:n])
		rest = s[n:]
	}
}

// withoutBoilerplate returns body without the sentences that only name what
// was reverted, and the commits that they name.
func withoutBoilerplate(body string) (reason string, commits []string) {
	var kept strings.Builder
	for body != "" {
		line, next, _ := strings.Cut(body, "\n")
		if after, found := cutFold(body, "This reverts "); found {
			if ids, rest := leadingIDs(after); len(ids) > 0 {
				commits = append(commits, ids...)
				body = afterCitation(rest)
				continue
			}
		}
		if refs, found := strings.CutPrefix(line, "Refs:"); found && commits == nil {
			commits, _ = leadingIDs(refs)
		}
		fields := strings.Fields(line)
		fromGitHub := len(fields) == 2 && fields[0] == "Reverts" && strings.Contains(fields[1], "#")
		fromGitLab := len(fields) == 5 && opensWith(line, "This reverts merge request !")
		if !fromGitHub && !fromGitLab {
			kept.WriteString(line)
			kept.WriteByte('\n')
		}
		body = next
	}
	return kept.String(), commits
}

// afterCitation skips what git writes after a reverted id: a merge's parent, or a reference in brackets.
func afterCitation(s string) string {
	if rest, found := strings.CutPrefix(s, ", reversing"); found {
		rest, _ = cutFold(strings.TrimLeft(rest, " \r\n"), "changes made to")
		_, s = leadingIDs(rest)
	} else if line, _, _ := strings.Cut(s, "\n"); strings.HasPrefix(line, " (") {
		s = s[strings.LastIndexByte(line, ')')+1:]
	}
	return strings.TrimLeft(s, ".,: ")
}
