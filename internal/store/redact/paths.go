package redact

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A machine is what of this computer must not show in text that others will read.
type machine struct {
	// root and home hold each spelling of the repository's folder and of the user's own.
	root, home []string
	login      string
}

// sharedAccounts name nobody: containers, CI services and systems come with them.
var sharedAccounts = wordList{
	"admin", "app", "appuser", "circleci", "default", "dev", "ec2-user", "git", "jenkins", "jovyan", "linuxbrew", "me", "node", "public",
	"root", "runner", "runneradmin", "shared", "test", "travis", "ubuntu", "user", "username", "vagrant", "vscode", "you",
}

// ExpandHome undoes the shortening of a path in this user's home folder.
func ExpandHome(path string) string {
	home, err := os.UserHomeDir()
	if err != nil || !strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return path
	}
	return strings.TrimRight(home, `/\`) + path[1:]
}

func thisMachine(root string) *machine {
	home, _ := os.UserHomeDir() // with none there is none to hide
	m := &machine{home: spellings(home)}
	if resolved, err := filepath.EvalSymlinks(home); err == nil && resolved != home {
		m.home = append(spellings(resolved), m.home...)
		if inside, err := filepath.Rel(resolved, root); err == nil && filepath.IsLocal(inside) {
			m.root = spellings(filepath.Join(home, inside))
		}
	}
	// A root such as /app says nothing of its owner, and is as often the start of a URL's path.
	if strings.Count(filepath.ToSlash(root), "/") > 1 {
		m.root = append(m.root, spellings(root)...)
	}
	if login := filepath.Base(home); len(login) > 1 && !sharedAccounts.has(login) {
		m.login = login
	}
	return m
}

// spellings returns a folder's path as tools print it: on Windows also with doubled and with forward slashes.
func spellings(folder string) []string {
	folder = strings.TrimRight(folder, `/\`)
	if len(folder) <= len("C:") {
		return nil
	}
	return slices.Compact([]string{strings.ReplaceAll(folder, `\`, `\\`), folder, strings.ReplaceAll(folder, `\`, "/")})
}

// shorten returns s with paths in the repository begun with ".", and others in the user's home folder with "~".
func (m *machine) shorten(s string) string {
	for _, root := range m.root {
		s = replaceFolder(s, root, ".")
	}
	for _, home := range m.home {
		s = replaceFolder(s, home, "~")
	}
	return s
}

// hide is shorten, and also takes out other people's home folders, and the user's login where systems and tools print it.
func (m *machine) hide(s string) string {
	s = replaceHomesIn(m.shorten(s), "/home/")
	if strings.Contains(s, "Users") {
		for _, parent := range [...]string{"/Users/", `:\Users\`, `:\\Users\\`} {
			s = replaceHomesIn(s, parent)
		}
	}
	if m.login != "" {
		s = replaceEach(s, m.login, m.loginAt)
	}
	return s
}

// replaceEach asks judge about each place s[start:end] where part occurs. Judge returns
// the bounds of what to replace, and with what; "" leaves the place alone.
func replaceEach(s, part string, judge func(s string, start, end int) (from, to int, with string)) string {
	var out strings.Builder
	copied := 0
	for at := 0; ; {
		i := strings.Index(s[at:], part)
		if i < 0 {
			break
		}
		start := at + i
		at = start + len(part)
		if from, to, with := judge(s, start, at); with != "" && from >= copied {
			out.WriteString(s[copied:from] + with)
			copied, at = to, max(at, to)
		}
	}
	if copied == 0 {
		return s
	}
	return out.String() + s[copied:]
}

func replaceFolder(s, folder, with string) string {
	return replaceEach(s, folder, func(s string, start, end int) (int, int, string) {
		from, ok := pathStart(s, start)
		endsSentence := byteAt(s, end) == '.' && !alnum.has(byteAt(s, end+1))
		nameGoesOn := nameChar.has(byteAt(s, end)) && !endsSentence
		if !ok || nameGoesOn {
			return 0, 0, ""
		}
		return from, end, with
	})
}

// pathStart reports whether an absolute path can begin at s[at], and returns its start with any file:// before it.
func pathStart(s string, at int) (int, bool) {
	before := s[:at]
	for _, prefix := range [...]string{"file:///", "file://"} {
		if strings.HasSuffix(before, prefix) {
			return at - len(prefix), true
		}
	}
	last := byteAt(s, at-1)
	if !nameChar.has(last) {
		return at, !oneOf(last, "~}")
	}
	isEscape := byteAt(s, at-2) == '\\' && oneOf(last, "nrt")
	isOption := byteAt(s, at-2) == '-' && space.has(byteAt(s, at-3)) // as in -I/home
	code := strings.TrimRight(strings.TrimSuffix(before, "m"), "0123456789;")
	isColour := last == 'm' && strings.HasSuffix(code, "[")
	isDiffSide := oneOf(last, "ab") && space.has(byteAt(s, at-2))
	return at, isEscape || isOption || isColour || isDiffSide
}

// replaceHomesIn replaces the home folders of other people, as in a log that a colleague sent.
// What follows must look like a file's path, since /home/settings may be a page of a site.
func replaceHomesIn(s, parent string) string {
	return replaceEach(s, parent, func(s string, start, end int) (int, int, string) {
		nameEnd := nameChar.skip(s, end)
		name := s[end:nameEnd]
		if parent[0] == ':' {
			start = max(start-1, 0)
		} else if byteAt(s, start-1) == ':' && upper.has(byteAt(s, start-2)) && !alnum.has(byteAt(s, start-3)) {
			start -= len("C:")
		}
		rest := s[nameEnd:(nameChar|plusSlash|backslash).skip(upTo(s, nameEnd+reach), nameEnd)]
		isFile := strings.Contains(strings.TrimRight(rest, "."), ".") || strings.Count(rest, "/") > 1 || parent != "/home/"
		from, ok := pathStart(s, start)
		if !ok || !isFile || !oneOf(byteAt(rest, 0), `/\`) || !letter.has(byteAt(name, 0)) || sharedAccounts.has(name) {
			return 0, 0, ""
		}
		return from, nameEnd, "~"
	})
}

// loginAt judges one occurrence of the login. It stays where it may be a word, or an account on some site.
func (m *machine) loginAt(s string, start, end int) (from, to int, with string) {
	if alnum.has(byteAt(s, start-1)) || alnum.has(byteAt(s, end)) {
		return 0, 0, ""
	}
	before := s[max(start-maxName, 0):start]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	hasPrefix := slices.ContainsFunc(beforeLogins[:], func(prefix string) bool { return strings.HasSuffix(line, prefix) })
	host := nameChar.skip(upTo(s, end+reach), min(end+1, len(s)))
	isLocalHost := !strings.Contains(strings.TrimSuffix(s[end:host], ".local"), ".")
	isPrompt := byteAt(s, end) == '@' && host > end+1 && isLocalHost
	isListing := len(line) > 10 && oneOf(line[0], "-dl") && strings.Trim(line[1:10], "rwxst-") == "" && strings.HasSuffix(line, " ")
	isID := strings.HasSuffix(line, "(") && strings.Contains(line, "id=")
	if hasPrefix || isPrompt || isListing || isID {
		return start, end, "USER"
	}
	return 0, 0, ""
}

// beforeLogins stand before the login in the names of temporary folders, in agents' folders, in the environment and in databases' errors.
var beforeLogins = [...]string{
	"pytest-of-", "hsperfdata_", "/tmp/", "/media/", "/mail/", "/home/", "/Users/", "-home-", "-Users-", "%2Fhome%2F", "%2FUsers%2F",
	"USER=", "LOGNAME=", "USERNAME=", `role "`, `user "`, "user '",
}
