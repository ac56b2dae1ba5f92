package check

import (
	"path"
	"slices"
	"strings"

	"annals/internal/code"
	"annals/internal/text"
)

// extensionsReadBy returns the kinds of source file that a program works on, or nil if it may be any.
func extensionsReadBy(words []string) []string {
	for _, word := range words {
		switch name := programName(word); {
		case text.Among(name, "go gotestsum golangci-lint staticcheck revive"):
			return []string{".go"}
		case text.Among(name, "cargo rustc"):
			return []string{".rs"}
		case text.Among(name, "pytest py.test unittest ruff flake8 pylint mypy pyright tox nox"):
			return []string{".py"}
		case text.Among(name, "npm pnpm yarn bun deno node jest vitest mocha eslint biome tsc playwright"):
			return strings.Fields(".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte")
		case text.Among(name, "mvn mvnw gradle gradlew"):
			return strings.Fields(".java .kt .scala .groovy")
		case text.Among(name, "rspec rubocop rake rails"):
			return []string{".rb"}
		}
	}
	return nil
}

// IsCode reports whether a file is a program's source, and not a document, a setting or data.
func IsCode(file string) bool {
	return code.IsSource(file) || text.Among(path.Ext(file), ".php .swift .scala .groovy .ex .exs .dart .zig .vue .svelte .hs .ml .clj .lua")
}

// Covers reports whether a change to a file of the repository surely bears on the command's result.
func (c Command) Covers(file string) bool {
	if !IsCode(file) {
		return false
	}
	if c.extensions != nil && !slices.Contains(c.extensions, path.Ext(file)) {
		return false
	}
	if c.dir != "" && !path.IsAbs(c.dir) && !isUnder(file, c.dir) {
		return false
	}
	if len(c.targets) == 0 {
		return true
	}
	if slices.ContainsFunc(c.targets, func(target string) bool { return isUnder(file, target) }) {
		return true
	}
	// Tests that are kept apart from their code run that code, wherever it is.
	namesTests := c.Kinds.Has(Tests) && slices.ContainsFunc(c.targets, isTestFileOrFolder)
	return namesTests && !code.IsTest(file)
}

func isTestFileOrFolder(target string) bool { return code.IsTest(target) || code.IsTest(target+"/x") }

// isUnder reports whether a file is or lies in a target, which may be given from a folder below the root.
func isUnder(file, target string) bool {
	return strings.Contains("/"+file+"/", "/"+path.Clean(target)+"/") || strings.HasSuffix(target, "/"+file)
}
