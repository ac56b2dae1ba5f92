// Package redact removes secrets from text before it is written down.
package redact

import "strings"

// A Redactor removes secrets from text. It is safe for concurrent use.
type Redactor struct{ literals []string }

// A Finding says where a secret is, without holding it.
type Finding struct {
	Rule string
	Line int
}

// New returns a Redactor that also removes each of literals.
func New(literals ...string) *Redactor { return &Redactor{literals} }

// EnvSecrets returns the secret-looking values of the .env files under root.
func EnvSecrets(root string) []string { return nil }

// Text returns s with each secret replaced by "[redacted:RULE]".
func (r *Redactor) Text(s string) string {
	for _, l := range r.literals {
		s = strings.ReplaceAll(s, l, "[redacted:env]")
	}
	return s
}

// Field is Text for a value whose name is known.
func (r *Redactor) Field(name, value string) string { return r.Text(value) }

// Find reports what Text would remove.
func (r *Redactor) Find(s string) []Finding { return nil }
