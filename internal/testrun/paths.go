package testrun

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A checkout turns the paths in an output into ones that every clone agrees on.
type checkout struct {
	root    string // the caller's repository, slash-separated; may be ""
	logRoot string // where the output says that it was made; may be ""
}

func newCheckout(root string) checkout {
	return checkout{root: strings.TrimSuffix(slashed(root), "/")}
}

// slashed returns a file's path or URL as a path with forward slashes.
func slashed(file string) string {
	file = strings.TrimPrefix(file, "file://")
	if strings.Contains(file, `\`) { // doubled where the path was quoted
		return strings.ReplaceAll(strings.ReplaceAll(file, `\\`, "/"), `\`, "/")
	}
	return file
}

func isAbsolute(file string) bool { return hasPrefix(file, "/") || hasShape(file, "?:/") }

// relative returns the name of a source file within its repository: exact if
// the checkout can be told, and otherwise its [portable] end. Any other module
// name comes back as it is.
func (c checkout) relative(file string) string {
	file = slashed(file)
	if !isAbsolute(file) {
		for hasPrefix(file, "./", "../") {
			_, file, _ = strings.Cut(file, "/")
		}
		return file
	}
	file = path.Clean(file)
	if rest, ok := cutFolder(file, c.root); ok {
		return rest
	}
	if rest, ok := c.existing(file); ok {
		return rest
	}
	if rest, ok := c.cutRoot(file); ok {
		return rest
	}
	return portable(file)
}

// existing returns the longest end of file that names a file in the repository.
func (c checkout) existing(file string) (string, bool) {
	for more := c.root != ""; more; _, file, more = strings.Cut(file, "/") {
		if !filepath.IsLocal(file) {
			continue
		}
		if info, err := os.Lstat(filepath.Join(c.root, file)); err == nil && !info.IsDir() {
			return file, true
		}
	}
	return "", false
}

// workspace matches the folders in which CI systems and containers check out.
var workspace = pattern{expr: `^(?:/(?:home|Users)/runner/work/[^/]+/[^/]+|/__w/[^/]+/[^/]+|[A-Z]:/a/[^/]+/[^/]+|/builds/[^/]+/[^/]+|` +
	`/github/workspace|/home/circleci/project|/workspaces/[^/]+|/var/lib/jenkins/workspace/[^/]+|/usr/src/app|/app)/`}

// cutRoot removes from an absolute path a folder known to be a checkout.
func (c checkout) cutRoot(file string) (string, bool) {
	for _, root := range [...]string{c.root, c.logRoot} {
		if rest, ok := cutFolder(file, root); ok {
			return rest, true
		}
	}
	if m := workspace.match(file); m != nil {
		return file[len(m[0]):], true
	}
	return file, false
}

func cutFolder(file, folder string) (string, bool) {
	if folder == "" {
		return file, false
	}
	if file == folder {
		return ".", true
	}
	return strings.CutPrefix(file, folder+"/")
}

// outerFolders matches the start of a path that is no part of a project, though
// it may have a project's folder names.
var outerFolders = pattern{expr: `^(?:[A-Z]:)?(?:/(?:home|Users)/[^/]+|/root|/usr(?:/local)?|/var|/tmp)?(?:/go)?/(?:src|lib|apps|tests?)/`}

// portable returns the end of a path that cannot depend on where its checkout
// is: from a folder that projects conventionally have, or else the base name.
func portable(file string) string {
	parts := strings.Split(outerFolders.replace(file, ""), "/")
	last := len(parts) - 1
	if i := slices.IndexFunc(parts[:last], isConventional); i >= 0 {
		return strings.Join(parts[i:], "/")
	}
	return parts[last]
}

func isConventional(folder string) bool {
	switch folder {
	case "services", "packages", "apps", "crates", "modules", "internal", "pkg", "cmd", "src", "lib", "components", "config", "scripts", "migrations",
		"test", "tests", "__tests__", "spec", "testdata", "fixtures", "node_modules":
		return true
	}
	return false
}

var (
	absolutePath = pattern{expr: `(^|[\s'"(\[<=,:` + "`" + `])((?:file://|\b[A-Z]:)?(?:(?:/|\\\\?)[\pL\d_.@+~$%-]*[\pL\d_])+)`}
	machinePath  = pattern{expr: `^(?:[A-Z]:|/(?:home|Users|root|tmp|var|private|opt|usr|srv|mnt|run|app|work|workspaces?|builds?|__w|github|runner|ci|src|code|repo|go))/|` +
		`^/.+/[^/]+\.[A-Za-z]\w*$`}
	tempName = pattern{expr: `(?:/tmp|/Temp|/var/folders/[^/]+/[^/]+/T)/(?:(?:.*/)?(?:(?:\.?tmp|temp[-_.])[^/]*?|[^/]*\d\d[^/]*?|[^/.]*\d)(\.[a-z]{1,5})?|[^/.]+)$`}
)

// replacePaths shortens each absolute file path in a message. Unlike
// [checkout.relative] it drops even folders known to be in the repository, so
// that a class does not depend on knowing the root.
func (c checkout) replacePaths(text string) string {
	if !strings.ContainsAny(text, `/\`) {
		return text
	}
	if strings.Contains(c.root, " ") { // A path with a space has no visible end.
		text = strings.ReplaceAll(text, c.root+"/", "/app/")
	}
	return absolutePath.regexp().ReplaceAllStringFunc(text, func(match string) string {
		m := absolutePath.match(match)
		file := slashed(m[2])
		rest, inCheckout := c.cutRoot(file)
		if inCheckout {
			return m[1] + portable(rest)
		}
		if hasPrefix(m[2], `\`, "/etc/") || !machinePath.matches(file) {
			return match // an escape, a URL's path, or the same file on every machine
		}
		if temp := tempName.match(file); temp != nil {
			return m[1] + "<tmp>" + temp[1]
		}
		return m[1] + portable(rest)
	})
}

// MayBeSameModule reports whether two outputs may mean one module. One may have lost it when it
// was cut, or give only its end, because it ran in a subfolder or leaves out a class's package.
func MayBeSameModule(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	if a == "" || a == b {
		return true
	}
	isEndOfPath := strings.HasSuffix(b, "/"+a) && isSource(a)
	isBareClass := strings.HasSuffix(b, "."+a) && isUpper(a[0])
	return isEndOfPath || isBareClass
}
