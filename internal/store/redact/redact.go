// Package redact removes secrets from text before it is written down.
//
// One pass over the text looks for keywords. Each keyword wakes a detector,
// which reads only the text around it: either a rule generated from gitleaks'
// rule set, or one of the shapes that are parsed by hand. Nothing is built or
// compiled until it is needed, so a short-lived process pays almost nothing.
package redact

//go:generate go run ./gen

import (
	"cmp"
	"slices"
	"strings"
)

// A Redactor removes secrets from text. It is safe for concurrent use.
type Redactor struct {
	literals []string
	machine  *machine // nil if paths stay as they are
}

// A Finding says where a secret is, without holding it.
type Finding struct {
	Rule string
	Line int // where the secret starts, counted from 1
}

// New returns a Redactor that removes, besides the secrets it recognises, every
// occurrence of literals, under the rule "env". Blank literals are ignored.
func New(literals ...string) *Redactor {
	blank := func(s string) bool { return strings.TrimSpace(s) == "" }
	return &Redactor{literals: slices.DeleteFunc(slices.Clone(literals), blank)}
}

// ForSharing returns the Redactor of text that others may read, for the checkout in root. Besides
// secrets and the values of .env files, it removes this machine's folders and login: see Paths.
func ForSharing(root string) *Redactor {
	r := New(EnvSecrets(root)...)
	r.machine = thisMachine(root)
	return r
}

// Text is Secrets and Paths together. The result has as many lines as s, and redacting
// it again changes nothing. Text that has nothing to remove is returned as it is, not copied.
func (r *Redactor) Text(s string) string {
	s = r.Secrets(s)
	if hidden := r.Paths(s); hidden != s {
		return r.Secrets(hidden)
	}
	return s
}

// Paths returns s with paths in the repository begun with ".", those in a home folder begun
// with "~", and the login replaced by "USER". It changes nothing unless r came from ForSharing.
func (r *Redactor) Paths(s string) string {
	if r.machine == nil {
		return s
	}
	return r.machine.hide(s)
}

// Secrets returns s with each secret replaced by "[redacted:RULE]".
func (r *Redactor) Secrets(s string) string {
	// Taking one secret out can uncover another that was glued to it.
	for found := r.scan(s); len(found) > 0; found = r.scan(s) {
		s = replace(s, found)
	}
	return s
}

// Field is Text for a value whose name is known. If the name is one that holds
// a secret, such as "db_password", and the value could be one, all of it goes.
func (r *Redactor) Field(name, value string) string {
	isPath := name == "path" || name == "paths"
	if isPath && r.machine != nil {
		return r.machine.shorten(r.Secrets(value)) // it must still lead to its file
	}
	value = r.Text(value)
	a := assignment{name: name, kind: kindOf(name), value: strings.TrimSpace(value), form: quoted}
	if a.holdsSecret() && !strings.Contains(value, markerPrefix) {
		return replace(value, []span{{0, len(value), a.kind.rule()}})
	}
	return value
}

// Find reports the secrets that Secrets would remove from s, in order of line.
func (r *Redactor) Find(s string) []Finding {
	var findings []Finding
	for found := r.scan(s); len(found) > 0; found = r.scan(s) {
		line, at := 1, 0
		for _, secret := range found {
			line += strings.Count(s[at:secret.start], "\n")
			at = secret.start
			findings = append(findings, Finding{secret.rule, line})
		}
		s = replace(s, found)
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Line, b.Line) })
	return findings
}

// scan returns the secrets of s, in order and apart. None touches a marker.
func (r *Redactor) scan(s string) []span {
	var found []span
	for at := 0; at < len(s); {
		start, end := nextMarker(s, at)
		text, first := s[at:start], len(found)
		found = findUncoloured(found, text, r.findAsWrittenAndShown)
		shift(found[first:], at)
		at = end
	}
	return merge(found)
}

func (r *Redactor) findAsWrittenAndShown(found []span, s string) []span {
	return findRendered(r.find(found, s), s, r.find)
}

// find appends the secrets of s, which holds no marker, as it is written.
func (r *Redactor) find(found []span, s string) []span {
	found = detect(found, s)
	for _, literal := range r.literals {
		for at := 0; ; {
			i := strings.Index(s[at:], literal)
			if i < 0 {
				break
			}
			at += i + len(literal)
			found = append(found, span{at - len(literal), at, ruleEnv})
		}
	}
	return found
}
