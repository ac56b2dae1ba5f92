package redact

import "strings"

// A form is how a value is given to its name, which says how sure it is that
// the value is data rather than code or prose.
type form uint8

const (
	apart  form = iota // name value, f("name", "value"), or any form after a name that says little
	loose              // name: value, name = value, f(name=value)
	option             // --name value, or "name: value" alone on its line
	tight              // name=value
	quoted             // name: "value"
)

const (
	maxPassphrase = 128     // anything longer with spaces in it is prose
	maxValue      = 4 << 10 // the longest value that is read in a syntax other than NAME=VALUE
	maxReread     = 128     // the longest rejected value that is searched for further names
)

// An assignment is a value given to a name.
type assignment struct {
	name, value string
	kind        kind
	form        form
}

// holdsSecret reports whether the value is a secret, going by its name too.
func (a assignment) holdsSecret() bool {
	switch {
	case a.kind == ordinary, isPlaceholder(a.value), a.form != quoted && isCode(a.value), a.valueIsName():
		return false
	case a.form == apart && a.kind == password:
		return looksLikePassword(a.value)
	case a.form == apart:
		return isOpaque(a.value)
	case a.kind == password:
		return a.holdsPassword()
	}
	return a.holdsToken()
}

// valueIsName reports whether the value is a label, or the name of the field or
// variable that has the secret.
func (a assignment) valueIsName() bool {
	v := a.value
	switch {
	case !(letter | dash | underscore).all(v) || !secretWords.hasWordOf(v):
		return false
	case a.form <= loose || isEnvName(v):
		return true
	}
	return !isEnvName(a.name) && kindOf(v) == a.kind
}

func (a assignment) holdsPassword() bool {
	v, classes := a.value, classesOf(a.value)
	switch {
	case classes&space != 0:
		return len(v) <= maxPassphrase && !proseWords.hasWordOf(v)
	case a.form >= tight && a.name != "PWD": // which is also the shell's working folder
		return true
	case a.form == option:
		isOrdinaryWord := proseWords.has(v) || optionWords.has(v) || strings.HasSuffix(v, "ed")
		return !letter.all(v) || !isOrdinaryWord
	case len(v) < 6 || isSlug(v) || strings.Contains(v, ":"):
		return false
	}
	hasSymbols := classes&letter != 0 && strings.ContainsAny(v, "!@#$%^")
	return mixed(v) || isJumble(v) || classes == digit || hasSymbols
}

func (a assignment) holdsToken() bool {
	v, classes := a.value, classesOf(a.value)
	switch {
	case isID(v):
		return len(v) >= 16
	case classes&(space|backslash) != 0 || classes&letter == 0 || isSlug(v):
		return false
	case isJumble(v):
		return true
	case strings.EqualFold(a.name, "token"): // as often a lexer's
		isLongMixture := len(v) >= 16 && mixed(v) && alnum.all(v)
		isNoIdentifier := a.form >= tight || !wordy(v)
		return isRandom(v) || (isLongMixture && isNoIdentifier)
	case a.form >= option && isEnvName(a.name):
		isNoProse := a.form == tight || classes&(digit|other) != 0 || !wordy(v)
		return len(v) >= 6 && isNoProse
	case wordy(v):
		alternates := classes&upper == 0 && changes(v) >= 4
		isNoIdentifier := a.form >= tight || alternates
		return len(v) >= 8 && mixed(v) && alnum.all(v) && isNoIdentifier
	}
	if mixed(v) {
		return len(v) >= 8
	}
	return len(v) >= 20
}

// optionWords follow an option's name in prose about it.
var optionWords = wordList{
	"argument", "as", "but", "does", "flag", "has", "if", "instead", "it", "now", "option", "options", "parameter",
	"prompt", "so", "switch", "that", "then", "when", "which", "will", "without",
}

// findNamedSecret is the finder of values whose name says that they are secret.
func findNamedSecret(found []span, s string, at int) ([]span, int) {
	const nameChar = nameChar &^ dot
	start, end := nameChar.skipBack(s, at, at-maxName), nameChar.skip(upTo(s, at+maxName), at)
	if !mayPrecedeValue(s, end) {
		return found, end
	}
	name := strings.TrimLeft(s[start:end], "-")
	k, before := kindOf(name), len(found)
	isLabel := byteAt(s, start-1) == ' ' && byteAt(s, end) == ':' && strings.EqualFold(name, "key")
	if isLabel && secretKeys.has(wordBefore(s, start)) { // as in "API key: VALUE"
		k = token
	}
	found, resume := findAssigned(found, s, start, end, k)
	if k == ordinary || len(found) > before {
		return found, resume
	}
	for _, read := range syntaxes {
		v := read(s, start, end)
		found = v.appendIfSecret(found, s, name, k)
		if len(found) > before {
			return found, max(v.to, end)
		}
		if v.to-v.from >= maxReread {
			resume = max(resume, v.to)
		}
	}
	found, rowsEnd := findColumn(found, s, start, end, k)
	if len(found) > before || rowsEnd-end >= maxReread {
		resume = max(resume, rowsEnd)
	}
	return found, resume
}

// mayPrecedeValue is a quick test of what follows a name that ends at s[end]. Most names in logs and code fail it.
func mayPrecedeValue(s string, end int) bool {
	next := byteAt(s, end+1)
	switch byteAt(s, end) {
	case '(':
		return quote.has(next)
	case ' ':
		return next != '('
	case ')':
		return hasPrefixFold(s[space.skip(upTo(s, end+maxName), end+1):], "values")
	}
	return !oneOf(byteAt(s, end), "./;")
}

// findAssigned finds a secret that an operator gives to the name s[start:end], which is of the kind k.
func findAssigned(found []span, s string, start, end int, k kind) ([]span, int) {
	from, form, ok := readOperator(s, start, end)
	if !ok {
		return found, end
	}
	a := assignment{name: strings.TrimLeft(s[start:end], "-"), kind: k, form: form}
	if k == ordinary {
		a.kind = weakKindOf(a.name, form)
	}
	if a.kind == ordinary {
		return found, end
	}
	from, end, isQuoted := readValue(s, from)
	a.value = s[from:end]
	next := byteAt(s, blank.skip(s, end))
	switch {
	case k == ordinary:
		a.form = apart
	case isQuoted:
		a.form = quoted
	case oneOf(next, ",)") && identifier.all(a.value) && hasPrefixFold(a.value, a.name):
		return found, end // a field set from its variable
	case oneOf(next, ",)") && (letter | underscore).all(a.value):
		a.form = loose // a keyword argument
	case form == loose && newline.has(next) && isSetting(s, start, from):
		a.form = option
	}
	if a.holdsSecret() {
		return append(found, span{from, end, a.kind.rule()}), end
	}
	if len(a.value) < maxReread {
		return found, from
	}
	return found, end
}

// isSetting reports whether s[name:value] starts a line, as in YAML.
func isSetting(s string, name, value int) bool {
	return newline.has(byteAt(s, blank.skipBack(s, name, 0)-1)) && strings.HasSuffix(s[name:value], ": ") &&
		!hasPrefixFold(s[name:], "test")
}

// readOperator reads what follows the name s[start:end], and returns where a
// value given to that name would begin.
func readOperator(s string, start, end int) (value int, _ form, ok bool) {
	i := (quote | backslash).skip(upTo(s, end+2), end)
	if byteAt(s, i) == ']' && (i > end || byteAt(s, start-1) == '[') {
		i++
	}
	if strings.HasPrefix(s[i:], "[] = ") { // C's array of characters
		i += len("[]")
	}
	i = blank.skip(s, i)
	switch rest := s[i:]; {
	case strings.HasPrefix(rest, "=="), strings.HasPrefix(rest, "::"):
		return 0, 0, false
	case strings.HasPrefix(rest, ":="), strings.HasPrefix(rest, "=>"), strings.HasPrefix(rest, "<- "):
		return blank.skip(s, i+2), loose, true
	case strings.HasPrefix(rest, "=") && i == end:
		return i + 1, tight, true
	case strings.HasPrefix(rest, "="):
		return blank.skip(s, i+1), loose, true
	case strings.HasPrefix(rest, ":"):
		// After a path or between spaces, a colon is a message's or a conditional's.
		endsPath := byteAt(s, start-1) == '/' && !isSwitch(s, start-1, i)
		return blank.skip(s, i+1), loose, !endsPath && (!blank.has(s[i-1]) || quote.has(s[end]))
	}
	takesNoValue := strings.Contains(s[start:end], "-no-") || strings.HasPrefix(s[start:], "--ask-")
	isOption := strings.HasPrefix(s[start:], "--") && !takesNoValue
	return i, option, isOption && i == end+1 && s[end] == ' ' && byteAt(s, i) != '-'
}

// isSwitch reports whether s[slash:colon] is a switch of a Windows command, such as /pass:VALUE.
func isSwitch(s string, slash, colon int) bool {
	return byteAt(s, slash-1) == ' ' && !space.has(byteAt(s, colon+1))
}

// stringPrefixes may stand before a string's quote in Python, C#, C++, SQL or Go.
var stringPrefixes = wordList{"@", "[]byte(", "b", "br", "e", "f", "l", "n", "r", "rb", "u"}

// openingQuote returns the last quote that opens a string at s[at], after any prefix, or at if no string is there.
func openingQuote(s string, at int) int {
	const longestPrefix = len("[]byte(")
	i := (^quote &^ space).skip(upTo(s, at+longestPrefix), at)
	if !oneOf(byteAt(s, i), `"'`) {
		return at
	}
	if i > at && !stringPrefixes.has(s[at:i]) {
		return at
	}
	if strings.HasPrefix(s[i:], `"""`) || strings.HasPrefix(s[i:], "'''") {
		i += 2
	}
	if !wordChar.has(byteAt(s, i+1)) || oneOf(s[i+1], ",;)]}") { // it closes a string, or opens an empty one
		return at
	}
	return i
}

// readValue returns the bounds of the value at s[at], without its quotes.
func readValue(s string, at int) (start, end int, isQuoted bool) {
	at = openingQuote(s, at)
	start = at
	if byteAt(s, at) == '\\' { // a string inside a string
		start++
	}
	if !quote.has(byteAt(s, start)) {
		return at, bareValueEnd(s, at), false
	}
	start++
	if oneOf(byteAt(s, start), " ,;)+") && !isRandom(s[start:base64Char.skip(s, start)]) {
		return at, at, false // this quote closes the string that the name is in
	}
	for end = start; !newline.has(byteAt(s, end)); end++ {
		if strings.HasPrefix(s[end:], s[at:start]) {
			return start, end, true
		}
		if s[end] == '\\' && !newline.has(byteAt(s, end+1)) {
			end++
		}
	}
	return start, bareValueEnd(s, start), false
}

// bareValueEnd returns the end of the value without quotes at s[at], leaving out
// the parameters and punctuation that follow it.
func bareValueEnd(s string, at int) int {
	end := at
	for ; wordChar.has(byteAt(s, end)) && s[end] != '\x1b'; end++ {
		if oneOf(s[end], "&;,") && byteAt(s, nameChar.skip(s, end+1)) == '=' {
			break
		}
	}
	trailing := ",;.:)]}"
	if strings.ContainsAny(s[at:end], "([{") {
		trailing = ",;.:"
	}
	if strings.HasSuffix(s[at:end], "...") {
		return end
	}
	return at + len(strings.TrimRight(s[at:end], trailing))
}
