package redact

import (
	"strings"
	"unicode/utf8"
)

// A valueReader reads the value that belongs to the name s[start:end] in one way of writing the two
// other than NAME=VALUE. It returns the zero given if the text is not written in that way.
type valueReader func(s string, start, end int) given

// given is where a name's value is, and how it was given.
type given struct {
	from, to int
	form     form
}

var syntaxes = [...]valueReader{elementText, pairedValue, argument, initializer, nextLine, tableCell, typedText, promptAnswer, nextWord}

// reach is how far from its name a value is looked for.
const reach = 160

// valueAt returns the value at s[at], which counts as given in one form if it is bare and in another if it is quoted.
func valueAt(s string, at int, bare, inQuotes form) given {
	from, to, isQuoted := readValue(upTo(s, at+maxValue), at)
	if isQuoted {
		return given{from, to, inQuotes}
	}
	return given{from, to, bare}
}

// wordBefore returns the last word before s[at], if little else lies between them.
func wordBefore(s string, at int) string {
	word, _ := lastWord(s[max(at-24, 0):at])
	return word
}

// elementText reads <password>VALUE</password>, <password value="VALUE"/> and <entry key="password">VALUE</entry>.
func elementText(s string, start, end int) given {
	tag := nameChar.skipBack(s, start, start-maxName)
	isLabelled := quote.has(byteAt(s, tag-1)) && nameLabels.has(wordBefore(s, tag))
	if byteAt(s, tag-1) == ':' { // a namespace
		tag = nameChar.skipBack(s, tag-1, tag-maxName)
	}
	switch {
	case byteAt(s, tag-1) == '<' && strings.HasPrefix(s[end:], " value="):
		return valueAt(s, end+len(" value="), apart, quoted)
	case byteAt(s, tag-1) == '<':
		return textAfterTag(s, end, quoted)
	case isLabelled && byteAt(s, end+1) == '>':
		return textAfterTag(s, end, apart) // as often a label to be translated
	}
	return given{}
}

// textAfterTag returns the text of the element whose opening tag s[at] is in.
func textAfterTag(s string, at int, f form) given {
	s = upTo(s, at+maxValue)
	tagEnd := strings.IndexAny(upTo(s, at+reach)[at:], "<>")
	if tagEnd < 0 || s[at+tagEnd] != '>' {
		return given{}
	}
	from, closer := space.skip(s, at+tagEnd+1), "</"
	if strings.HasPrefix(s[from:], "<![CDATA[") {
		from, closer = from+len("<![CDATA["), "]]>"
	}
	text, _, closed := strings.Cut(s[from:], closer)
	text = strings.TrimSpace(text)
	if !closed || strings.ContainsAny(text, "\n>") {
		return given{}
	}
	return given{from, from + len(text), f}
}

var (
	// nameLabels and valueLabels head the two halves of a pair.
	nameLabels  = wordList{"key", "name", "variable"}
	valueLabels = wordList{"default", "value"}
)

// pairedValue reads a name and a value that each have a label of their own, in either order:
// {"name": "PASSWORD", "value": VALUE} in JSON, YAML, XML, HCL or a command's options.
func pairedValue(s string, start, end int) given {
	dotted := (nameChar | plusSlash).skipBack(s, start, start-maxName)
	inSentence := byteAt(s, dotted-1) == ' ' && letter.has(byteAt(s, dotted-2)) && !strings.HasSuffix(s[:dotted], "-name ")
	label := wordBefore(s, dotted)
	isLabelled := nameLabels.has(label) || label == "type" && s[start:end] == "password"
	if inSentence || !isLabelled {
		return given{}
	}
	after := upTo(s, end+reach)
	if v := labelledValue(s, end, end+pairLength(after[end:])); v.to > v.from {
		return v
	}
	before := max(dotted-reach, 0)
	opening := max(strings.LastIndexAny(s[before:dotted], "{}<"), strings.LastIndex(s[before:dotted], "- "))
	if opening < 0 {
		return given{}
	}
	return labelledValue(s, before+opening, dotted)
}

// pairLength returns how much of s belongs to the pair that it is the rest of.
func pairLength(s string) int {
	for _, end := range [...]string{"}", "/>", "- ", "\n\n"} {
		s, _, _ = strings.Cut(s, end)
	}
	return len(s)
}

// labelledValue returns the value after the first of valueLabels in s[from:to], unless another name comes first.
func labelledValue(s string, from, to int) given {
	for at := from; at < to; {
		start := (^letter).skip(s[:to], at)
		at = letter.skip(s, start)
		word, _ := lastWord(s[start:at])
		switch {
		case start == to, nameLabels.has(word) && byteAt(s, start-1) != '/':
			return given{}
		case strings.HasPrefix(s[start-1:], "<string>"): // in a property list
			return textAfterTag(s, at, quoted)
		case !valueLabels.has(word):
		case byteAt(s, start-1) == '<':
			return textAfterTag(s, at, quoted)
		default:
			if value, _, ok := readOperator(s, dash.skipBack(s, start, start-2), at); ok {
				return valueAt(s, value, option, quoted)
			}
		}
	}
	return given{}
}

// argument reads setPassword("VALUE"), define("PASSWORD", "VALUE") and ["--password", "VALUE"].
func argument(s string, start, end int) given {
	name := s[start:end]
	at, f := end, apart
	switch {
	case byteAt(s, end) == '(':
		at++
		if hasPrefixFold(name, "set") || hasPrefixFold(name, "with") || name == "PASSWORD" {
			f = quoted
		}
	case quote.has(byteAt(s, end)) && byteAt(s, end+1) == ',':
		at = space.skip(upTo(s, end+reach), end+2)
		if strings.HasPrefix(name, "--") && byteAt(s, at+1) != '-' {
			f = option
		}
	default:
		return given{}
	}
	if !quote.has(byteAt(s, at)) {
		return given{}
	}
	return valueAt(s, at, f, f)
}

var stringTypes = wordList{"str", "string"}

// initializer reads a value after a type or a fallback's operator: password: str = "VALUE", PASSWORD || "VALUE", ${PASSWORD:-VALUE}.
func initializer(s string, _, end int) given {
	if strings.HasPrefix(s[end:], ":-") {
		return valueAt(s, end+2, apart, apart)
	}
	at := blank.skip(s, end)
	for _, operator := range [...]string{"||", "??", "?="} {
		if strings.HasPrefix(s[at:], operator) {
			return valueAt(s, blank.skip(s, at+len(operator)), apart, apart)
		}
	}
	if byteAt(s, at) == ':' {
		at = blank.skip(s, at+1)
	}
	declaration, _, assigned := strings.Cut(upTo(s, at+32)[at:], " = ")
	value := at + len(declaration) + len(" = ")
	if !assigned || !quote.has(byteAt(s, value)) {
		return given{}
	}
	if !stringTypes.hasWordOf(declaration) || strings.ContainsAny(declaration, ",;()\n") {
		return given{}
	}
	return valueAt(s, value, quoted, quoted)
}

// nextLine reads a value that stands alone on the line after "name:" or "name: |".
func nextLine(s string, _, end int) given {
	at := quote.skip(upTo(s, end+1), end)
	if !oneOf(byteAt(s, at), ":=") {
		return given{}
	}
	rest, _, more := strings.Cut(upTo(s, at+8)[at+1:], "\n")
	if !more || strings.Trim(rest, " |>-\r") != "" {
		return given{}
	}
	v := valueAt(s, blank.skip(s, at+len(rest)+2), apart, apart)
	if tail := strings.TrimLeft(upTo(s, v.to+3)[v.to:], `"',;`); !newline.has(byteAt(tail, 0)) {
		return given{}
	}
	return v
}

// tableCell reads | password | VALUE |.
func tableCell(s string, _, end int) given {
	at := blank.skip(s, quote.skip(upTo(s, end+1), end))
	if byteAt(s, at) == ':' {
		at = blank.skip(s, at+1)
	}
	for _, bar := range [...]string{"|", "│"} {
		if strings.HasPrefix(s[at:], bar) {
			return valueAt(s, space.skip(upTo(s, at+reach), at+len(bar)), apart, apart)
		}
	}
	return given{}
}

// typedText reads what a browser's test types into a field: getByLabel("Password").fill("VALUE").
func typedText(s string, _, end int) given {
	rest := strings.TrimLeft(upTo(s, end+maxName)[end:], `"'])`)
	for _, method := range [...]string{".fill(", ".type(", ".sendKeys(", ".send_keys("} {
		if strings.HasPrefix(rest, method) {
			return valueAt(s, len(upTo(s, end+maxName))-len(rest)+len(method), apart, apart)
		}
	}
	return given{}
}

// promptAnswer reads "Password for NAME: VALUE", and SQL's SET PASSWORD FOR NAME = VALUE.
func promptAnswer(s string, start, end int) given {
	const longestPhrase = 40
	if !hasSuffixFold(s[start:end], "password") || byteAt(s, end) != ' ' {
		return given{}
	}
	phrase := s[end:(letter|blank).skip(upTo(s, end+longestPhrase), end)]
	i := max(strings.Index(phrase, " for "), strings.Index(phrase, " FOR "))
	if i < 0 {
		return given{}
	}
	at := (^space).skip(upTo(s, end+reach), end+i+len(" for "))
	switch {
	case s[at-1] == ':':
		return valueAt(s, blank.skip(s, at), apart, apart)
	case strings.HasPrefix(s[at:], " = "):
		return valueAt(s, at+len(" = "), apart, apart)
	}
	return given{}
}

var (
	// setters come before a name and its value: ENV API_TOKEN VALUE, aws configure set NAME VALUE.
	setters = wordList{"env", "set", "setenv", "setx"}
	// linkingWords may stand between a name and its value in a sentence.
	linkingWords = wordList{"is", "to", "was"}
	// sqlWords come before PASSWORD in a statement that sets one.
	sqlWords = wordList{"encrypted", "login", "role", "superuser", "user"}
)

// nextWord reads a value that only a space parts from its name, as in SQL, .netrc, a Dockerfile, a command or a sentence.
func nextWord(s string, start, end int) given {
	closed := quote.skip(upTo(s, end+1), end)
	at := blank.skip(s, closed)
	endsPath := byteAt(s, start-1) == '/'
	if at == closed || endsPath {
		return given{}
	}
	if wordEnd := letter.skip(s, at); linkingWords.has(s[at:wordEnd]) && oneOf(byteAt(s, wordEnd), " :") {
		return valueAt(s, blank.skip(s, wordEnd+1), apart, apart)
	}
	name, before := s[start:end], s[max(start-reach, 0):start]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	isVariable := strings.Contains(name, "_") || isEnvName(name)
	switch {
	case byteAt(s, at) == '-' || closed > end:
		return valueAt(s, at, apart, apart)
	case isVariable && setters.has(wordBefore(s, start)) && oneOf(byteAt(s, start-1), " \t."):
		return valueAt(s, at, loose, quoted)
	case name == "password" && strings.Contains(before, "machine ") && strings.Contains(before, "login "):
		return valueAt(s, at, option, quoted)
	case name == "requirepass", name == "masterauth", name == "-storepass", name == "-keypass":
		return valueAt(s, at, option, quoted)
	case strings.EqualFold(name, "password") && byteAt(s, at) == '\'' && sqlWords.hasWordOf(line):
		return valueAt(s, at, apart, quoted)
	}
	return valueAt(s, at, apart, apart)
}

// findSQLPassword is the finder of the password in IDENTIFIED BY 'VALUE' and IDENTIFIED WITH plugin BY 'VALUE'.
func findSQLPassword(found []span, s string, at int) ([]span, int) {
	end := at + len("identified ")
	if hasPrefixFold(s[end:], "with ") {
		end = blank.skip(s, wordChar.skip(s, end+len("with ")))
	}
	if !hasPrefixFold(s[end:], "by ") {
		return found, end
	}
	v := valueAt(s, blank.skip(s, end+len("by ")), apart, apart)
	inCapitals := strings.HasPrefix(s[at:], "IDENTIFIED")
	aboutUser := sqlWords.hasWordOf(s[max(at-maxName, 0):at]) && byteAt(s, v.from-1) == '\''
	if !inCapitals && !aboutUser {
		return found, end
	}
	if quote.has(s[v.from-1]) {
		v.form = quoted
	}
	return v.appendIfSecret(found, s, "", password), end
}

// otherLanguages are words for a password that are not written in a name's letters, or share none with ours.
var otherLanguages = []string{"contraseña", "mot de passe", "senha", "Пароль", "пароль", "パスワード", "密码", "密碼", "비밀번호"}

// findForeignPassword is the finder of the value after one of otherLanguages.
func findForeignPassword(found []span, s string, at int) ([]span, int) {
	phrase := upTo(s, at+maxName)[at:]
	for _, word := range otherLanguages {
		if !hasPrefixFold(phrase, word) {
			continue
		}
		value := at + len(phrase) - len(strings.TrimLeft(phrase[len(word):], " :：=是为は"))
		s = upTo(s, value+reach)
		if i := strings.IndexFunc(s[value:], func(r rune) bool { return r >= utf8.RuneSelf }); i >= 0 {
			s = s[:value+i] // such a language may go on with no space
		}
		if value > at+len(word) {
			found = valueAt(s, value, apart, apart).appendIfSecret(found, s, "", password)
		}
		break
	}
	return found, at
}

// appendIfSecret appends the value to found if a name of this kind makes it a secret.
func (g given) appendIfSecret(found []span, s, name string, k kind) []span {
	a := assignment{name: name, kind: k, value: s[g.from:g.to], form: g.form}
	if a.holdsSecret() {
		return append(found, span{g.from, g.to, k.rule()})
	}
	return found
}
