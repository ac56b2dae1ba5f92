package source

import (
	"path"
	"strings"

	"annals/internal/code"
	"annals/internal/store/project"
	"annals/internal/text"
)

// SkipName says why a file that was found is not worth opening, by its slash
// path alone, or returns nil. A file that the user names is read regardless.
func SkipName(file string) *Skip {
	lower := strings.ToLower(file)
	dir, name := path.Split(lower)
	for folder := range strings.SplitSeq(dir, "/") {
		if skip := skipFolder(folder); skip != nil {
			return skip
		}
	}
	format, stem := formatOf(file), stemOf(name)
	switch {
	case hasSuffix(name, ".lock", "-lock.json", "-lock.yaml", ".lockb", ".lockfile") || text.Among(name, "go.sum go.work.sum npm-shrinkwrap.json"):
		return &Skip{"generated", "a lock file"}
	case contains(name, ".min.", ".bundle."):
		return &Skip{"minified", "by its name"}
	case contains(name, ".pb.", "_pb2", ".gen.", "_gen.go", "generated.", ".g.dart", ".designer."):
		return &Skip{"generated", "by its name"}
	case format != Code && isLicenceName(stem):
		return &Skip{"licence", "by its name"}
	case format != Code && !isDecision(dir) && text.Among(stem, "changelog change-log changes history news releases release-notes release_notes releasenotes"):
		return &Skip{"changelog", "it tells of past versions"}
	case format != Code && text.Among(stem, "issue_template pull_request_template code_of_conduct code-of-conduct authors contributors"):
		return &Skip{"boilerplate", "it says nothing of this project's design"}
	case format == "" || strings.HasPrefix(name, "~$") || text.Among(name, "robots.txt constraints.txt"):
		return &Skip{"unsupported", "not a document, manifest or source file"}
	case isTest(file, format):
		return &Skip{"test", "a test or its data"}
	}
	return nil
}

func skipFolder(name string) *Skip {
	switch name {
	case project.Dir:
		return &Skip{"own_output", "it is under " + name}
	case "vendor", "_vendor", "vendored", "node_modules", "bower_components", "third_party", "third-party", "thirdparty",
		"3rdparty", "site-packages", ".venv", "venv", "pods", ".yarn":
		return &Skip{"vendored", "it is under " + name}
	case ".git", "dist", "_build", "_site", "generated", "__generated__", "__pycache__", ".next", ".tox", "htmlcov":
		return &Skip{"generated", "it is under " + name}
	case "licenses", "licences":
		return &Skip{"licence", "it is under " + name}
	case "changelog", "changelogs", "changelog.d", ".changeset", "release-notes", "releasenotes":
		return &Skip{"changelog", "it is under " + name}
	case "issue_template", "issue_templates", "pull_request_template", "merge_request_templates":
		return &Skip{"boilerplate", "it is under " + name}
	}
	return nil
}

func isLicenceName(stem string) bool {
	// Every word must belong, so that license-choice.md and mit-study.md are still read.
	named := false
	for word := range strings.FieldsFuncSeq(stem, func(r rune) bool { return r < 'a' || r > 'z' }) {
		switch {
		case text.Among(word, "license licence licenses licences unlicense copying copyright notice patents thirdpartynotices"),
			text.Among(word, "eula ofl ufl gpl lgpl agpl gplv lgplv agplv"):
			named = true
		case word == "notices":
			named = named || strings.Contains(stem, "party")
		case !text.Among(word, "mit apache bsd clause mpl isc cc by sa lesser lib third rd party thirdparty sil open font fonts faq v"):
			return false
		}
	}
	return named
}

// isTest spares documents that only look like tests, such as spec/protocol.md or api_spec.md.
func isTest(file string, format Format) bool {
	if format == Code || format == Manifest {
		return code.IsTest(file)
	}
	return code.IsTest(strings.ReplaceAll("/"+strings.ToLower(path.Dir(file))+"/", "/spec/", "/") + "document")
}

func stemOf(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

func isDecision(dir string) bool {
	return contains("/"+dir, "/adr/", "/adrs/", "decision", "/rfc/", "/rfcs/")
}

// formatOf returns the format that a file's name promises, or "".
func formatOf(file string) Format {
	name := strings.ToLower(path.Base(file))
	switch {
	case manifestReader(file) != nil:
		return Manifest
	case code.IsProgram(name):
		return Code
	}
	switch path.Ext(name) {
	case ".md", ".mdx", ".markdown", ".mdown", ".mkd", ".mdc", ".cursorrules", ".windsurfrules":
		return Markdown
	case ".txt", ".text":
		return Text
	case ".rst", ".rest":
		return RST
	case ".adoc", ".asciidoc":
		return AsciiDoc
	case ".html", ".htm", ".xhtml":
		return HTML
	case ".pdf":
		return PDF
	case ".docx":
		return DOCX
	}
	if text.Among(name, "readme todo design architecture requirements roadmap hacking contributing") {
		return Text
	}
	return ""
}

// Priority orders sources by what they are likely to tell: 0 for the root's
// README and manifests, decision records, and architecture and requirement
// documents; 1 for other documents and manifests; 2 for code.
func Priority(file string) int {
	dir, name := path.Split(strings.ToLower(path.Clean(file)))
	format := formatOf(file)
	switch {
	case format == Code:
		return 2
	case dir == "" && format == Manifest, dir == "" && stemOf(name) == "readme":
		return 0
	case format == Manifest:
		return 1
	}
	switch role := RoleOf(file); {
	case role == Spec, role == Decisions:
		return 0
	case role != Guide:
		return 1
	}
	for word := range strings.FieldsFuncSeq(dir+name, func(r rune) bool { return r < 'a' || r > 'z' }) {
		if text.Among(word, "architecture design requirements requirement prd srs spec specs specification adr decisions") {
			return 0
		}
	}
	return 1
}

// IsDocument reports whether a file's name promises prose that is worth opening.
func IsDocument(file string) bool {
	format := formatOf(file)
	return format != Code && format != Manifest && SkipName(file) == nil
}
