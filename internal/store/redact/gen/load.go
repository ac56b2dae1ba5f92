package main

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"slices"

	"github.com/pelletier/go-toml/v2"
)

//go:embed amendments.toml
var amendments []byte

type ruleSet struct {
	Allowlist allowlist
	Rules     []rule
}

type rule struct {
	ID, Regex   string
	Keywords    []string
	SecretGroup int
	Entropy     float64
	Allowlists  []allowlist

	// The rest is ours; amendments.toml explains it.
	Omit, WholeMatch bool
	Scope            string
	Hints            []string
}

type allowlist struct {
	RegexTarget               string
	Regexes, Stopwords, Paths []string
}

// load reads gitleaks' configuration and applies our amendments to it.
func load(path string) (ruleSet, error) {
	var set, ours ruleSet
	data, err := os.ReadFile(path)
	if err != nil {
		return set, err
	}
	if err := toml.Unmarshal(data, &set); err != nil {
		return set, fmt.Errorf("parse %s: %w", path, err)
	}
	if err := toml.Unmarshal(amendments, &ours); err != nil {
		return set, fmt.Errorf("parse amendments: %w", err)
	}
	for _, a := range ours.Rules {
		switch i := slices.IndexFunc(set.Rules, func(r rule) bool { return r.ID == a.ID }); {
		case i >= 0:
			set.Rules[i].amend(a)
		case a.Regex != "":
			set.Rules = append(set.Rules, a)
		default:
			return set, fmt.Errorf("amend %s: gitleaks has no such rule", a.ID)
		}
	}
	set.Rules = slices.DeleteFunc(set.Rules, func(r rule) bool { return r.Omit })
	return set, nil
}

func (r *rule) amend(a rule) {
	r.Omit, r.WholeMatch, r.Scope, r.Hints = a.Omit, a.WholeMatch, a.Scope, a.Hints
	r.Regex = cmp.Or(a.Regex, r.Regex)
	if a.Keywords != nil {
		r.Keywords = a.Keywords
	}
}
