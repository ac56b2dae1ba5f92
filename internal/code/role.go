// Package code tells what a project's files are for, and which tests a change took away.
// It also has the one lexer of source code, [Syntax.Lex].
package code

import (
	"path"
	"slices"
	"strings"
)

// IsTest reports whether a repository-relative path is a test, or data that
// only tests read, by the conventions of the common languages.
func IsTest(file string) bool {
	folders := strings.Split(strings.ToLower(path.Dir(file)), "/")
	if slices.ContainsFunc(folders, isTestFolder) {
		return true
	}
	name := path.Base(file)
	stem := strings.TrimSuffix(name, path.Ext(name))
	for _, suffix := range []string{"_test", "_tests", "_spec", ".test", ".spec", "-test", "Test", "Tests", "Spec"} {
		if strings.HasSuffix(stem, suffix) {
			return true
		}
	}
	return strings.HasPrefix(name, "test_") || stem == "conftest" || stem == "test" || stem == "tests" ||
		slices.Contains([]string{".snap", ".golden"}, path.Ext(name))
}

func isTestFolder(name string) bool {
	switch name {
	case "test", "tests", "spec", "e2e", "testdata", "fixtures", "__tests__", "__snapshots__", "__mocks__":
		return true
	}
	return false
}

// IsProse reports whether a path is a document, which no program's behaviour depends on.
func IsProse(file string) bool {
	return slices.Contains([]string{".md", ".mdx", ".rst", ".adoc", ".log"}, strings.ToLower(path.Ext(file)))
}
