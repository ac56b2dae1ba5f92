package project

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

const attributesFile = Dir + "/.gitattributes"

// gitFiles keep git from damaging or hiding the ledger.
var gitFiles = []struct{ path, content string }{
	{attributesFile, "# Events are hashed as stored, and are not for review line by line.\n" +
		"ledger/** -text linguist-generated\n"},
	{Dir + "/.gitignore", "# Undo the repository's own ignore rules, which could hide the ledger.\n" +
		"!*\n/local/\n" + TempPattern + "\n"},
}

// Missing returns the files that Setup would create.
func (p *Project) Missing() []string {
	var paths []string
	if !exists(filepath.Join(p.Root, ConfigFile)) {
		paths = append(paths, ConfigFile)
	}
	for _, f := range gitFiles {
		if !exists(filepath.Join(p.Root, f.path)) {
			paths = append(paths, f.path)
		}
	}
	return paths
}

// Setup creates whichever of the config and its git files are absent, and
// leaves a copy of the config for checkouts whose branch has none.
func (p *Project) Setup(config []byte) error {
	if err := p.PublishIfAbsent(ConfigFile, config); err != nil {
		return err
	}
	if err := p.writeGitFiles(); err != nil || p.Mode != Normal {
		return err
	}
	return WriteFile(p.fallbackConfig(), config, 0o600)
}

// ReplaceConfig gives the config that Setup wrote another text.
func (p *Project) ReplaceConfig(config []byte) error {
	name, err := p.Contain(ConfigFile)
	if err == nil {
		err = WriteFile(name, config, 0o644)
	}
	if err != nil {
		return err
	}
	return p.Setup(config)
}

// Protect creates whichever of the git files are absent, and keeps git's filters off the ledger.
func (p *Project) Protect(ctx context.Context) error {
	if err := p.writeGitFiles(); err != nil || p.Private() {
		return err
	}
	return p.keepFiltersOff(ctx)
}

// RestoreConfig writes the config again from the clone's copy, if the checkout has lost it.
func (p *Project) RestoreConfig() error {
	if p.Private() || exists(filepath.Join(p.Root, ConfigFile)) {
		return nil
	}
	config, err := p.ReadConfig()
	if err != nil || config == nil {
		return err
	}
	return p.Setup(config)
}

func (p *Project) writeGitFiles() error {
	if p.Private() {
		return nil
	}
	for _, f := range gitFiles {
		if err := p.PublishIfAbsent(f.path, []byte(f.content)); err != nil {
			return err
		}
	}
	return nil
}

const excludeMark = "# added by annals init --local\n"

func (p *Project) excludeFile() string { return filepath.Join(p.CommonDir, "info", "exclude") }

// Excluded reports whether Exclude hides the repository-relative path rel.
func (p *Project) Excluded(rel string) bool {
	rules, _ := os.ReadFile(p.excludeFile())
	return strings.Contains(string(rules), excludeRule(rel))
}

// Exclude hides rel from git in all of this clone's checkouts, or shows it
// again. It changes no tracked file and none of the user's own rules.
func (p *Project) Exclude(rel string, hide bool) error {
	if p.Excluded(rel) == hide {
		return nil
	}
	old, _ := os.ReadFile(p.excludeFile())
	rules := strings.Replace(string(old), excludeRule(rel), "", 1)
	if hide {
		rules = excludeRule(rel) + rules
	}
	return WriteFile(p.excludeFile(), []byte(rules), 0o644)
}

func excludeRule(rel string) string { return excludeMark + "/" + rel + "\n" }
