package testrun

import (
	"strings"
	"unicode"
)

// maxClass is the longest class, in bytes.
const maxClass = 300

// Normalize removes from text what varies between two runs of one failure
// (where the checkout is, line numbers, times, ids, addresses, colour, layout)
// and keeps what tells failures apart. The result is one line of valid UTF-8,
// at most 300 bytes long.
//
// Fingerprints are made from the result, so a change to these rules parts new
// sightings from the failures already on record, unless [Coarsen] undoes it.
func Normalize(text string) string { return checkout{}.normalize(text) }

func (c checkout) normalize(text string) string {
	var words []string
	for line := range strings.Lines(text[:min(len(text), maxLine)]) {
		words = append(words, strings.Fields(cleanLine(line))...)
	}
	text = c.replacePaths(strings.Map(plainQuote, strings.Join(words, " ")))
	return strings.TrimSpace(clip(replaceIDs(applyRules(text, true), true), maxClass))
}

// Coarsen returns a class as version 1 of these rules gave it, which kept no port and took an escape code for a duration.
func Coarsen(class string) string {
	return strings.TrimSpace(clip(replaceIDs(applyRules(class, false), false), maxClass))
}

func applyRules(text string, sparing bool) string {
	shape := strings.Map(shapeOf, text)
	if !contains(shape, "0", "@", "localhost") {
		return text
	}
	for i := range rules {
		r := &rules[i]
		switch {
		case !contains(shape, r.shapes...):
		case sparing && r.spares != nil:
			text = r.replaceUnless(text, r.with, r.spares)
		default:
			text = r.replace(text, r.with)
		}
	}
	return text
}

// isWellKnownPort spares a match that ends in such a port.
func isWellKnownPort(_, match string) bool {
	name := strings.TrimRightFunc(match, isDigit)
	isPort := hasPrefix(strings.ToLower(name), "port") || contains(name, ">", ":/", "::", ".", "tcp")
	return isPort && isWellKnown(number(match[len(name):]))
}

// isEscapeCode spares the 31m of a quoted \x1b[31m, which may be what a test compares.
func isEscapeCode(before, match string) bool {
	opening := strings.TrimRight(before, "0123456789;")
	isNumberAndM := strings.HasSuffix(match, "m") && strings.Trim(match, "0123456789") == "m"
	return isNumberAndM && strings.HasSuffix(opening, "[") && !strings.HasSuffix(opening, " [")
}

// plainQuote undoes the quotation marks that depend on the locale.
func plainQuote(r rune) rune {
	if r == '‘' || r == '’' {
		return '\''
	}
	return r
}

func shapeOf(r rune) rune {
	if isDigit(r) {
		return '0'
	}
	return unicode.ToLower(r)
}

// A rule replaces one kind of varying text. It is tried only on text that, in
// lower case and with every digit as 0, contains one of its shapes, and has a
// digit or an address at all.
type rule struct {
	shapes []string
	pattern
	with string
	// spares, if set, says which matches to keep. It is also given the text before each.
	spares func(before, match string) bool
}

// rules blur UUIDs, hashes, memory addresses and numbered things as <id>; dates and times as <time>; durations as <duration>;
// IPv4 addresses and localhost as <host>; and a number after "line", "pid" and the like, or one with seven decimal places, as <n>.
// A port becomes <port> unless it is below 1024, a known server's or round. Shorter numbers, quoted escape codes and host names stay.
var rules = [...]rule{
	{[]string{"0-", "-0"}, pattern{expr: `\b[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}\b`}, "<id>", nil},
	{[]string{"0:00:00"}, pattern{expr: `(?:\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? (?:\w+ \w+|\d+ \w+ \d+) |\b\d{4}[-/]\d\d[-/]\d\d[T ]|\b)` +
		`\d\d?:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d)?(?: (?:UTC|GMT|[A-Z]{1,2}[SD]?T)\b)?(?: m=\+[\d.]+)?`}, "<time>", nil},
	{[]string{"0000-00-00"}, pattern{expr: `20\d\d-[01]\d-[0-3]\d(?:T\d\d[_-]\d\d[_-][\d_-]+Z?)?`}, "<time>", nil},
	{[]string{"0.0.0", "0.00.0", "0.000.0"}, pattern{expr: `\b\d{1,3}(?:\.\d{1,3}){3}\b`}, "<host>", nil},
	{[]string{"localhost", "::0"}, pattern{expr: `\blocalhost\b|\[::1?\]|\B::1\b`}, "<host>", nil},
	{[]string{":00"}, pattern{expr: `(<host>|://[\w.-]+|tcp[46]? [\w.-]*|::|\.(?:com|org|net|io|local|internal)):\d+\b`}, "$1:<port>", isWellKnownPort},
	{[]string{"<host>', 0", ".0.0', 0"}, pattern{expr: `(<host>'), \d+`}, "$1, <port>", isWellKnownPort},
	{[]string{":0", "(0", ":[0"}, pattern{expr: `(\w\.[A-Za-z]\w{0,5}|<anonymous>|<stdin>)(?::\d+(?::\d+)?\b|\(\d+,\d+\)|:\[\d+,\d+\])`}, "$1", nil},
	{[]string{"line", "col", "port", "pid", "process", "routine", "thread", "position", "offset", "seed", "attempt", "worker"},
		pattern{expr: `(?i)\b(line|col|column|port|pid|process|goroutine|thread|position|offset|seed|attempt|worker)([ =:#(-]+)\d+\b`}, "$1$2<n>", isWellKnownPort},
	{[]string{"id"}, pattern{expr: `((?:\b|_)(?:id|ID|Id)|[a-z](?:Id|ID))(["']?[ =:#]+["']?)[\w-]*\d[\w-]*`}, "$1$2<id>", nil},
	{[]string{"#0", "/0"}, pattern{expr: `( #|/[a-z]+/)\d+\b`}, "$1<id>", nil},
	{[]string{"user 0", "account 0", "customer 0", "order 0", "invoice 0", "job 0", "session 0", "transaction 0"},
		pattern{expr: `(?i)\b(user|account|customer|order|invoice|job|session|transaction) \d+\b`}, "$1 <id>", nil},
	{[]string{"0]:"}, pattern{expr: `^([\w.-]+)\[\d+\]:`}, "$1:", nil},
	// Eight digits from 0x8 or 0xC are a Windows error code, not an address.
	{[]string{"0x", "@"}, pattern{expr: `\b0x(?:[[:xdigit:]]{9,}|[0-79a-f][[:xdigit:]]{4,7})\b|([\w;]@)[0-9a-f]{4,8}\b`}, "$1<id>", nil},
	{[]string{"0n", "0µ", "0u", "0m", "0s", "0h", "0 m", "0 s", "0 n"},
		pattern{expr: `\b(?:\d+[hm])*\d+(?:\.\d+)?(?:[mh]| ?(?:[nµum]?s|(?:milli)?sec(?:ond)?s?|min(?:ute)?s?))\b`}, "<duration>", isEscapeCode},
	{[]string{".0000000"}, pattern{expr: `\b\d+\.\d{7,}(?:[eE][+-]?\d+)?`}, "<n>", nil},
}

// replaceIDs replaces each word of text that looks generated, unless the words
// before it say that it is an error code or a port.
func replaceIDs(text string, sparing bool) string {
	isWord := func(r rune) bool { return r <= unicode.MaxASCII && isAlphanumeric(byte(r)) }
	var out strings.Builder
	for previous := ""; ; {
		start := strings.IndexFunc(text, isWord)
		if start < 0 {
			return out.String() + text
		}
		rest := strings.TrimLeftFunc(text[start:], isWord)
		word := text[start : len(text)-len(rest)]
		followsHostOrPort := previous == "host" || previous == "port"
		isPort := sparing && followsHostOrPort && serviceAt(number(word)) != ""
		if looksGenerated(word) && !introducesCode(previous) && !isPort {
			word = "<id>"
		}
		out.WriteString(text[:start] + word)
		previous, text = word, rest
	}
}

// looksGenerated reports whether an alphanumeric word is a long number, a hash
// or a random token, rather than a name such as sha256sum or TS2304.
func looksGenerated(word string) bool {
	digits, switches := 0, 0
	for i, r := range word {
		if isDigit(r) {
			digits++
		}
		if i > 0 && isDigit(r) != isDigit(rune(word[i-1])) {
			switches++
		}
	}
	switch {
	case digits == len(word):
		return digits >= 5
	case digits == 0 || len(word) < 7 || hasPrefix(word, "0x"):
		return false
	}
	return digits >= 6 || switches >= 4 || strings.Trim(word, "0123456789abcdefABCDEF") == ""
}

func introducesCode(word string) bool {
	switch strings.ToLower(word) {
	case "code", "errno", "winerror", "sqlstate", "status", "ora":
		return true
	}
	return false
}
