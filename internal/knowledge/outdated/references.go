package outdated

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"annals/internal/code"
	"annals/internal/knowledge/source"
	"annals/internal/text"
)

// name is something that the code may have. Its kind is File for a folder too.
type name struct {
	kind Kind
	text string
	// dir is the folder of the document, which a path may start from. The path of a link starts nowhere else.
	// A script with a folder is one that is defined there or above, and a script without is one of any package.
	dir    string
	isLink bool
}

func (n name) key() string {
	if n.isLink {
		return "link " + path.Join(n.dir, n.text)
	}
	return string(n.kind) + " " + n.dir + " " + n.text
}

// reference is a name at its place in a document.
type reference struct {
	name
	written  string
	document string
	line     int
	lineText string
	// around is its paragraph or code block.
	around string
	// owner is what a symbol is written as a member of, or "".
	owner string
	// module is what an example calls a function of one word on. Only a module of the project's makes that the project's.
	module string
	// soundsPast says that its paragraph speaks of something as removed or renamed.
	soundsPast, forAgents bool
	// inManual says that its document is for the project's users, whose own files its examples name.
	inManual bool
}

func (c Checkout) references() (all []reference) {
	for _, file := range c.Files {
		if !source.IsDocument(file) || !describesPresent(source.RoleOf(file)) || tellsOfChanges(file) {
			continue
		}
		if d := c.Document(file); d != nil && describesPresent(d.Role) {
			all = append(all, referencesIn(d)...)
		}
	}
	return all
}

// describesPresent includes agents' commands and skills, which state nothing about the product but do name its files.
func describesPresent(role source.Role) bool { return role.IsCurrent() || role == source.Prompt }

func tellsOfChanges(title string) bool {
	return slices.ContainsFunc(text.LowerWords(title, ""), func(word string) bool {
		return slices.Contains([]string{"migration", "migrating", "upgrade", "upgrading", "changelog", "deprecated", "removed", "legacy", "previous"}, word)
	})
}

var (
	pastWords = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(removed|deleted|renamed|replace[ds]|formerly|previously|no longer|deprecated|legacy|old|used to|was|were)\b`)
	})
	scriptCall = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[\s;&|(])(?:(?:npm|pnpm|yarn|bun|mise|composer) run|deno task|pnpm|yarn|bun|make|just|task) +(?:-\S+ +)*([A-Za-z][\w:.-]*\w)`)
	})
)

// Names reports whether some text has anything that could be outdated.
func Names(snippet string) bool {
	return strings.ContainsAny(snippet, "`/_") || strings.Contains(snippet, "--")
}

func referencesIn(d *source.Document) (all []reference) {
	inManual := isManual(d)
	for _, b := range d.Blocks {
		// In an agent's instructions, "Migration" is about the database.
		isOfThePast := d.Role != source.Instructions && slices.ContainsFunc(b.Under, tellsOfChanges)
		if b.Kind == source.Field || isOfThePast || isVersionNote(d, b) {
			continue
		}
		s := scanner{dir: path.Dir(d.Path), inManual: inManual, met: map[name]bool{}, owners: map[name]string{}, modules: map[name]string{}}
		if b.Kind == source.Verbatim {
			s.code(d.Lines[b.Start-1 : b.End])
		} else {
			s.prose(b)
		}
		soundsPast := len(s.found) > 0 && pastWords().MatchString(b.Text)
		for _, r := range s.found {
			if linksElsewhere(b, r) {
				continue
			}
			r.document = d.Path
			r.around = b.Text
			r.owner, r.module = s.owners[r.name], s.modules[r.name]
			r.soundsPast = soundsPast
			r.forAgents = d.Role == source.Instructions || d.Role == source.Prompt
			r.inManual = inManual
			for line := b.Start; line <= b.End; line++ {
				if hasWhole(d.Lines[line-1], r.written) {
					r.line, r.lineText = line, strings.TrimSpace(d.Lines[line-1])
					all = append(all, r)
				}
			}
		}
	}
	return all
}

// isManual reports whether a document may be for the project's users, and not for those who work on it.
func isManual(d *source.Document) bool {
	return d.Role == source.Guide && !slices.ContainsFunc(text.LowerWords(d.Path, ""), func(word string) bool {
		return slices.Contains([]string{"development", "developer", "developing", "dev", "architecture", "design", "internals", "releasing"}, word)
	})
}

// isVersionNote reports whether a block is in one of Sphinx's notes on what a release changed.
func isVersionNote(d *source.Document, b source.Block) bool {
	const reach = 20 // lines
	for _, line := range slices.Backward(d.Lines[max(b.Start-reach, 0):b.Start]) {
		if line != "" && line[0] != ' ' {
			return strings.HasPrefix(line, ".. version") || strings.HasPrefix(line, ".. deprecated")
		}
	}
	return false
}

// isProjectsFile reports whether a path in a manual's code block is drawn in a tree, run, or given to a command with its folder.
// Any other is part of an example, or of a program's output.
func isProjectsFile(line, word string) bool {
	if strings.Contains(line, "──") {
		return true
	}
	at := slices.Index(strings.Fields(line), word)
	switch {
	case at < 0:
		return false
	case at == 0:
		return strings.HasPrefix(word, "./")
	}
	return strings.Contains(word, "/") || word[0] == '.'
}

// isExamplesOwn reports whether a path is a string in a piece of program that means nothing outside it:
// data that it passes to a function, or an import from beside a file that is not named.
func isExamplesOwn(line, word string) bool {
	if !strings.Contains(line, `"`+word+`"`) && !strings.Contains(line, "'"+word+"'") {
		return false
	}
	isData := !code.IsProgram(word) && strings.Contains(line, "(")
	isImport := strings.Contains(line, "from ") || strings.Contains(line, "require(")
	isRelativeImport := isImport && word[0] == '.'
	return isData || isRelativeImport
}

// linksElsewhere reports whether a path is the label of a link to a web page, such as that of an old version.
func linksElsewhere(b source.Block, r reference) bool {
	return r.kind == File && !r.isLink && slices.ContainsFunc(b.Links, func(link string) bool {
		followsBranch := strings.Contains(link, "/main/") || strings.Contains(link, "/master/")
		return strings.Contains(link, "://") && strings.Contains(link, "/"+r.text) && !followsBranch
	})
}

// hasWhole reports whether s holds part, and not only inside a longer name.
func hasWhole(s, part string) bool {
	joins := func(edge, beside byte) bool {
		if beside == '-' { // which is part of a flag's name, and of no other
			return isWordByte(edge) && part[0] == '-'
		}
		return isWordByte(edge) && isWordByte(beside)
	}
	for at := 0; ; at++ {
		n := strings.Index(s[at:], part)
		if n < 0 || part == "" {
			return false
		}
		at += n
		end := at + len(part)
		startsName := at == 0 || !joins(part[0], s[at-1])
		endsName := end == len(s) || !joins(part[len(part)-1], s[end])
		if startsName && endsName {
			return true
		}
	}
}

func isWordByte(c byte) bool {
	isDigit := '0' <= c && c <= '9'
	isLetter := 'a' <= c|0x20 && c|0x20 <= 'z'
	return isLetter || isDigit || c == '_'
}
