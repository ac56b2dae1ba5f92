package outdated

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"annals/internal/code"
	"annals/internal/knowledge/source"
	"annals/internal/text"
)

// scanner gathers the names in one block. A word that may be of two kinds gives both, and the history decides.
type scanner struct {
	inManual bool
	dir      string
	found    []reference
	met      map[name]bool
	owners   map[name]string
	modules  map[name]string
}

func (s *scanner) add(n name, written string) {
	if !s.met[n] {
		s.met[n] = true
		s.found = append(s.found, reference{name: n, written: written})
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
			isReadersOwn := s.inManual && !isProjectsFile(line, word)
			isExample := isReadersOwn || isExamplesOwn(line, word)
			if !isPath(file, true) || !isExample {
				s.word(word, true)
			}
		}
		for _, word := range text.Words(line, "_") {
			module := ownerOfCall(line, word)
			isTelling := code.IsCompound(word) || module != ""
			if !isTelling || !strings.Contains(line, word+"(") {
				continue
			}
			defines := func(keyword string) bool { return strings.Contains(whole, keyword+" "+word) }
			if slices.ContainsFunc([]string{"func", "function", "def", "fn", "class", "const", "let", "var", "macro", "as"}, defines) {
				continue
			}
			n := name{kind: Symbol, text: word}
			s.add(n, word)
			if !code.IsCompound(word) {
				s.modules[n] = module
			}
		}
	}
}

// ownerOfCall returns the word before a call, as shop is in shop.refund(), or "".
func ownerOfCall(line, function string) string {
	before, _, isCalled := strings.Cut(line, "."+function+"(")
	words := text.Words(before, "_")
	if !isCalled || len(words) == 0 || !strings.HasSuffix(before, words[len(words)-1]) {
		return ""
	}
	return words[len(words)-1]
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
	isPathOrFlag := strings.ContainsAny(head, "/-") && !strings.Contains(head, "->")
	if isPathOrFlag || code.SyntaxOf(head) != nil || code.IsProse(head) {
		return
	}
	owner := ""
	for _, word := range text.Words(head, "_") {
		isCommandsWord := isCommand && !code.IsCompound(word)
		if len(word) >= shortest && word != strings.ToUpper(word) && !isCommandsWord {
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
	hasFolder := strings.Contains(word, "/")
	hasEnding := len(ending) > 1 && ending == strings.ToLower(ending)
	if !inCode {
		return hasFolder && hasEnding
	}
	isLikeMakefile := unicode.IsUpper(rune(word[0])) && strings.HasSuffix(word, "file")
	return hasFolder || hasEnding || isLikeMakefile
}
