package outdated

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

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
		s := scanner{dir: path.Dir(d.Path), inManual: inManual, met: map[name]bool{}, owners: map[name]string{}}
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
			r.document, r.soundsPast, r.forAgents = d.Path, soundsPast, d.Role == source.Instructions || d.Role == source.Prompt
			r.owner, r.inManual, r.around = s.owners[r.name], inManual, b.Text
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
	return strings.HasPrefix(word, "./") && at >= 0 || at > 0 && (strings.Contains(word, "/") || word[0] == '.')
}

// isExamplesOwn reports whether a path is a string in a piece of program that means nothing outside it:
// data that it passes to a function, or an import from beside a file that is not named.
func isExamplesOwn(line, word string) bool {
	if !strings.Contains(line, `"`+word+`"`) && !strings.Contains(line, "'"+word+"'") {
		return false
	}
	isData := !code.IsProgram(word) && strings.Contains(line, "(")
	isImport := strings.Contains(line, "from ") || strings.Contains(line, "require(")
	return isData || isImport && word[0] == '.'
}

// linksElsewhere reports whether a path is the label of a link to a web page, such as that of an old version.
func linksElsewhere(b source.Block, r reference) bool {
	return r.kind == File && !r.isLink && slices.ContainsFunc(b.Links, func(link string) bool {
		followsBranch := strings.Contains(link, "/main/") || strings.Contains(link, "/master/")
		return strings.Contains(link, "://") && strings.Contains(link, "/"+r.text) && !followsBranch
	})
}

// scanner gathers the names in one block. A word that may be of two kinds gives both, and the history decides.
type scanner struct {
	inManual bool
	dir      string
	found    []reference
	met      map[name]bool
	owners   map[name]string
}

func (s *scanner) add(n name, written string) {
	if !s.met[n] {
		s.met[n], s.found = true, append(s.found, reference{name: n, written: written})
	}
}

func (s *scanner) prose(b source.Block) {
	for i, part := range strings.Split(b.Text, "`") {
		inCode := i%2 == 1
		if inCode {
			s.scripts(part)
			s.symbols(part)
		}
		for _, word := range wordsIn(part) {
			s.word(word, inCode)
		}
	}
	for _, link := range b.Links {
		written, _, _ := strings.Cut(link, "#")
		if u, err := url.Parse(link); err == nil && u.Scheme == "" && u.Host == "" && u.Path != "" {
			n := name{kind: File, text: path.Clean(u.Path), dir: s.dir, isLink: true}
			if path.IsAbs(n.text) {
				n.text, n.dir = n.text[1:], "."
			}
			s.add(n, written)
		}
	}
}

// code reads a code block. Of its symbols, only those that it calls and does not define can be the project's.
func (s *scanner) code(lines []string) {
	whole := strings.Join(lines, "\n")
	for _, line := range lines {
		s.scripts(line)
		for _, word := range wordsIn(line) {
			file, _, _ := strings.Cut(word, ":")
			isExample := isExamplesOwn(line, word) || s.inManual && !isProjectsFile(line, word)
			if !isPath(file, true) || !isExample {
				s.word(word, true)
			}
		}
		for _, word := range text.Words(line, "_") {
			if !code.IsCompound(word) || !strings.Contains(line, word+"(") {
				continue
			}
			defines := func(keyword string) bool { return strings.Contains(whole, keyword+" "+word) }
			if !slices.ContainsFunc([]string{"func", "function", "def", "fn", "class", "const", "let", "var", "macro", "as"}, defines) {
				s.add(name{kind: Symbol, text: word}, word)
			}
		}
	}
}

func wordsIn(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`()[],;|=“”，。", r) })
}

func (s *scanner) scripts(command string) {
	for _, match := range scriptCall().FindAllStringSubmatch(command, -1) {
		s.add(name{kind: Script, text: match[1], dir: s.dir}, match[1])
		s.add(name{kind: Script, text: match[1]}, match[1])
	}
}

// symbols reads a code span that is one name, or a call.
func (s *scanner) symbols(span string) {
	const shortest = 4
	head, _, _ := strings.Cut(span, "(")
	if _, member, inFile := strings.Cut(head, ":"); inFile && strings.Contains(head, "/") {
		head = member
	}
	isCommand := strings.Contains(head, " ")
	if strings.ContainsAny(head, "/-") && !strings.Contains(head, "->") || code.SyntaxOf(head) != nil || code.IsProse(head) {
		return
	}
	owner := ""
	for _, word := range text.Words(head, "_") {
		if len(word) >= shortest && word != strings.ToUpper(word) && (!isCommand || code.IsCompound(word)) {
			n := name{kind: Symbol, text: word}
			s.add(n, word)
			s.owners[n] = owner
		}
		owner = word
	}
}

// word reads what may be a flag, a variable or a path.
func (s *scanner) word(word string, inCode bool) {
	word = strings.TrimRight(word, ".:!?")
	if strings.Contains(word, "://") {
		return
	}
	if flag, isFlag := strings.CutPrefix(word, "--"); isFlag {
		if len(flag) > 1 && unicode.IsLetter(rune(flag[0])) && strings.TrimFunc(flag, isNameRune) == "" {
			s.add(name{kind: Flag, text: flag}, word)
		}
		return
	}
	file, _, _ := strings.Cut(strings.TrimPrefix(word, "@"), "#")
	file, _, _ = strings.Cut(file, ":")
	file = strings.TrimSuffix(strings.TrimRight(file, "*"), "/...")
	if isPath(file, inCode) {
		s.add(name{kind: File, text: path.Clean(file), dir: s.dir}, file)
		return
	}
	for _, part := range text.Words(word, "_") {
		if isVariable(part) && !isOthers(part) {
			s.add(name{kind: Variable, text: part}, part)
		}
	}
}

func isNameRune(r rune) bool {
	return r == '_' || r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

func isVariable(word string) bool {
	return strings.Contains(strings.Trim(word, "_"), "_") && word == strings.ToUpper(word) && unicode.IsUpper(rune(word[0]))
}

// isOthers reports whether a variable belongs to the system or a platform, where libraries read it whatever the project's code does.
func isOthers(variable string) bool {
	owner, _, _ := strings.Cut(variable, "_")
	return slices.Contains([]string{"LC", "XDG", "SSL", "SSH", "GITHUB", "AWS", "NODE", "NO"}, owner) || strings.HasSuffix(variable, "_PROXY")
}

// isPath reports whether a word has the form of a path in the repository. Outside code it needs both a folder and an ending.
func isPath(word string, inCode bool) bool {
	isOdd := func(r rune) bool { return !isNameRune(r) && r != '.' && r != '/' }
	if !strings.ContainsFunc(word, unicode.IsLetter) || word[0] == '/' || strings.ContainsFunc(word, isOdd) || strings.HasPrefix(word, "process.env.") {
		return false
	}
	ending := path.Ext(word)
	hasFolder, hasEnding := strings.Contains(word, "/"), len(ending) > 1 && ending == strings.ToLower(ending)
	if !inCode {
		return hasFolder && hasEnding
	}
	return hasFolder || hasEnding || unicode.IsUpper(rune(word[0])) && strings.HasSuffix(word, "file")
}

// hasWhole reports whether s holds part, and not only inside a longer name.
func hasWhole(s, part string) bool {
	joins := func(a, b byte) bool { return isWordByte(a) && (isWordByte(b) || b == '-' && part[0] == '-') }
	for at := 0; ; at++ {
		n := strings.Index(s[at:], part)
		if n < 0 || part == "" {
			return false
		}
		at += n
		end := at + len(part)
		if (at == 0 || !joins(part[0], s[at-1])) && (end == len(s) || !joins(part[len(part)-1], s[end])) {
			return true
		}
	}
}

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
