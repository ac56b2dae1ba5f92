package app

import (
	"cmp"
	"runtime/debug"
	"strings"
)

// version is a release's tag, set with -ldflags "-X annals/internal/app.version=…".
var version string

// Version returns the release's tag, or else the version that Go stamped from the checkout, or else "devel".
func Version() string { return ThisBuild().Version }

// Build says what a program was built from.
type Build struct {
	Version  string `json:"version" jsonschema:"the release's tag, else the version that Go stamped, else devel"`
	Commit   string `json:"commit,omitempty" jsonschema:"absent if the build did not record it"`
	Modified bool   `json:"modified,omitempty" jsonschema:"the checkout had uncommitted changes"`
}

// ThisBuild describes the running program.
func ThisBuild() Build {
	info, _ := debug.ReadBuildInfo() // nil without module support
	return buildOf(version, cmp.Or(info, &debug.BuildInfo{}))
}

func buildOf(tag string, info *debug.BuildInfo) Build {
	b := Build{Version: cmp.Or(tag, strings.Trim(info.Main.Version, "()"), "devel")}
	for _, setting := range info.Settings {
		switch setting.Key {
		case "vcs.revision":
			b.Commit = setting.Value
		case "vcs.modified":
			b.Modified = setting.Value == "true"
		}
	}
	return b
}

// String returns the version, and the commit unless the version names it already.
func (b Build) String() string {
	const short = 12 // as in Go's pseudo-versions
	commit := b.Commit[:min(short, len(b.Commit))]
	if strings.Contains(b.Version, commit) {
		return b.Version
	}
	if b.Modified {
		commit += ", modified"
	}
	return b.Version + " (" + commit + ")"
}
