package redact

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The generated rules that know least about their secrets, and so get more checks.
const (
	ruleGeneric = "generic-api-key"
	ruleVault   = "vault-service-token"
)

// A rule is one of gitleaks' patterns, with the checks that keep it from running.
type rule struct {
	id       string
	keywords []string
	scope    scope
	hints    []string // if there are any, the window holds one
	needs    run      // every match holds this
	pattern  lazyRegexp
	group    int     // the secret is the first group from this one that matched
	entropy  float64 // a secret has more bits a byte than this
	allow    []allowlist
}

// find is r's finder.
func (r *rule) find(found []span, s string, at int) ([]span, int) {
	start, end, ok := r.window(s, at)
	window := s[start:end]
	if !ok || !r.needs.in(window) {
		return found, end
	}
	if r.hints != nil && !containsAny(window, r.hints) {
		return found, end
	}
	read := 0
	for _, m := range r.pattern.get().FindAllStringSubmatchIndex(window, -1) {
		if m[1] <= read { // in the tail of the match before
			continue
		}
		from, to := r.secretIn(window, m)
		if r.accepts(window[from:to], window) {
			found = append(found, span{start + from, start + to, r.id})
		}
		read = to
	}
	return found, end
}

// secretIn returns the bounds of the secret in window, given a match's groups.
func (r *rule) secretIn(window string, match []int) (start, end int) {
	start, end = match[0], match[1]
	for g := match[2*r.group:]; len(g) > 0; g = g[2:] {
		if g[0] >= 0 {
			start, end = g[0], g[1]
			break
		}
	}
	// A key longer than the rule expects must not leave its tail behind, and a
	// full stop after it is not part of it.
	tail := alnum
	if r.scope == inAssignment {
		tail = tokenChar
	}
	return start, dot.skipBack(window, tail.skip(window, end), start)
}

// accepts reports whether a match in window is a secret.
func (r *rule) accepts(secret, window string) bool {
	isUnnamedID := r.scope != inAssignment && isID(secret)
	if isUnnamedID || entropy(secret) <= r.entropy {
		return false
	}
	if r.id == ruleVault && wordy(secret) { // s.aMethodWithALongName
		return false
	}
	for i := range r.allow {
		if r.allow[i].allows(secret, window) {
			return false
		}
	}
	return !alwaysAllowed.allows(secret, window)
}

// An allowlist describes matches that are not secrets.
type allowlist struct {
	pattern   lazyRegexp
	onWindow  bool   // the pattern is for the text around the secret
	stopWords string // separated by spaces
}

func (a *allowlist) allows(secret, window string) bool {
	folded := strings.ToLower(secret)
	for word := range strings.FieldsSeq(a.stopWords) {
		if strings.Contains(folded, word) {
			return true
		}
	}
	if a.onWindow {
		return a.pattern.get().MatchString(window)
	}
	return a.pattern.get().MatchString(secret)
}

// A lazyRegexp is compiled when it is first used.
type lazyRegexp struct {
	source string
	once   sync.Once
	re     *regexp.Regexp
}

func (l *lazyRegexp) get() *regexp.Regexp {
	l.once.Do(func() { l.re = regexp.MustCompile(l.source) })
	return l.re
}

// A run is length bytes in a row, all from one set of ASCII characters.
type run struct {
	set    [2]uint64
	length int
}

func (r run) in(s string) bool {
	n := 0
	for i := 0; n < r.length && len(s)-i >= r.length-n; i++ {
		if b := s[i]; b < 128 && r.set[b/64]&(1<<(b%64)) != 0 {
			n++
		} else {
			n = 0
		}
	}
	return n == r.length
}

// entropy returns the Shannon entropy of s in bits a byte.
func entropy(s string) (bits float64) {
	var counts [256]int
	for i := range len(s) {
		counts[s[i]]++
	}
	for _, n := range counts {
		if n > 0 {
			p := float64(n) / float64(len(s))
			bits -= p * math.Log2(p)
		}
	}
	return bits
}

func containsAny(s string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}
