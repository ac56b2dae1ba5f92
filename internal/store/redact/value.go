package redact

import (
	"slices"
	"strings"
)

var (
	// nonValues stand where a secret would, as a type, a state or a stand-in.
	nonValues = wordList{
		"any", "bool", "boolean", "bytes", "changeit", "changeme", "default", "dummy", "empty", "error",
		"example", "false", "filtered", "hidden", "incorrect", "invalid", "masked", "missing", "nil",
		"no", "none", "null", "off", "ok", "on", "optional", "placeholder", "redacted", "required",
		"str", "string", "tbd", "text", "todo", "true", "undefined", "unknown", "unset", "value",
		"wrong", "yes",
	}
	// standInWords mark words that tell the reader what to put in their place.
	standInWords = wordList{"change", "changeme", "dummy", "example", "here", "insert", "placeholder", "replace", "your"}
	// secretWords are in variables and labels about secrets.
	secretWords = wordList{"key", "pass", "passphrase", "passwd", "password", "pw", "pwd", "secret", "token"}
	// proseWords tell a sentence from a passphrase.
	proseWords = wordList{
		"a", "and", "are", "be", "can", "cannot", "enter", "for", "from", "in", "invalid", "is", "least",
		"must", "not", "of", "or", "password", "required", "see", "should", "the", "to", "too", "was", "with",
	}
)

// isPlaceholder reports whether v stands for a secret, or for the lack of one.
func isPlaceholder(v string) bool {
	switch {
	case classesOf(v)&alnum == 0, nonValues.has(v), isReference(v):
		return true
	case len(v) > 2 && strings.Trim(v, "xX*.-_") == "", strings.HasSuffix(v, "..."), strings.Contains(v, "***"):
		return true
	}
	return (letter | dash | underscore | blank).all(v) && standInWords.hasWordOf(v)
}

// isReference reports whether v, which is not empty, is a variable, a template
// or a path that leads to the real value.
func isReference(v string) bool {
	switch rest := v[1:]; v[0] {
	case '$':
		variable, _, _ := strings.Cut(rest, "/")
		return oneOf(byteAt(rest, 0), "({") || isEnvName(variable) || (letter | underscore | dot).all(rest) ||
			hasPrefixFold(rest, "env:") || isCode(rest)
	case '%':
		return len(v) <= 4 || v[1] == '(' || strings.HasSuffix(rest, "%")
	case '<', '{', '[', '(':
		return oneOf(v[len(v)-1], ">}])") || (letter | dash | underscore).all(strings.TrimLeft(v, "<{[("))
	case '/', '~', '.':
		return strings.Contains(v, "/") && (len(v) < 16 || wordy(v))
	}
	return strings.Contains(v, "${") || strings.Contains(v, "{{") || strings.Contains(v, "#{") || strings.Contains(v, "://")
}

// isCode reports whether v, found without quotes, is a call, a selector or the like.
func isCode(v string) bool {
	v = strings.TrimLeft(strings.TrimPrefix(v, "[]"), "&*!+-")
	end := (identifier | dot).skip(v, 0)
	head, rest := v[:end], v[end:]
	switch {
	case head == "" || digit.has(head[0]):
		return strings.HasPrefix(v, "0x") && len(v) <= len("0x")+16
	case classesOf(head)&digit != 0 && !wordy(head):
		return false
	case rest == "" || rest[0] == ';':
		return strings.Contains(head, ".")
	case oneOf(rest[0], "([{<"): // a generated password may hold a bracket too
		followsAName := len(head) >= 4 && wordy(head)
		return followsAName || oneOf(v[len(v)-1], "()[]{}>") || classesOf(rest)&digit == 0
	}
	return strings.HasPrefix(rest, "::") || strings.HasPrefix(rest, "->") || strings.HasPrefix(rest, "?.")
}

func isHex(v string) bool { return v != "" && strings.Trim(v, "0123456789abcdefABCDEF") == "" }

// isID reports whether v is a hash, a UUID or another id in hex.
func isID(v string) bool {
	if len(v) == 36 && v[8] == '-' && v[13] == '-' && v[18] == '-' && v[23] == '-' {
		return isHex(v[:8]) && isHex(v[9:13]) && isHex(v[14:18]) && isHex(v[19:23]) && isHex(v[24:])
	}
	return len(v) >= 7 && isHex(v)
}

// isSlug reports whether v is a few words and a short id: "flaky-test-a1b2c3d4".
func isSlug(v string) bool {
	i := strings.LastIndexAny(v, "-_/.")
	return i > 0 && len(v)-i <= 17 && isID(v[i+1:]) && wordy(v[:i])
}

// wordy reports whether most of v's letters and digits are in words that could
// be read aloud, as in an identifier or a path, and seldom in a random key.
// A third is enough if one of the words is "key" or the like.
func wordy(v string) bool {
	total, inWords := 0, 0
	for i := range len(v) {
		if alnum.has(v[i]) {
			total++
		}
	}
	for word, rest := lastWord(v); word != ""; word, rest = lastWord(rest) {
		if pronounceable(word) {
			inWords += len(word)
		}
	}
	if 3*inWords >= 2*total {
		return true
	}
	return 3*inWords >= total && credentialWords.hasWordOf(v)
}

func pronounceable(word string) bool {
	vowels, consonants := 0, 0 // the latter in a row
	for i := range len(word) {
		if oneOf(word[i]|' ', "aeiouy") {
			vowels, consonants = vowels+1, 0
		} else if consonants++; consonants > 4 {
			return false
		}
	}
	return len(word) >= 3 && vowels > 0
}

// isRandom reports whether v looks like a machine's key and nothing else: some
// part of it is a long jumble of letters and digits, and it is not in hex.
func isRandom(v string) bool {
	if len(v) < 10 || !mixed(v) || isHex(v) || wordy(v) {
		return false
	}
	for at := 0; at < len(v); {
		end := (alnum | plusSlash).skip(v, at)
		part := strings.TrimPrefix(v[at:end], "0x")
		if len(part) >= 10 && mixed(part) && !isHex(part) && !isSlug(part) && !wordy(part) && changes(part) >= 4 {
			return true
		}
		at = end + 1
	}
	return false
}

// isOpaque reports whether v is long, and has no meaning that a person could read.
func isOpaque(v string) bool {
	if len(v) < 16 || classesOf(v)&space != 0 || isPlaceholder(v) || isSlug(v) {
		return false
	}
	isTime := strings.Trim(v, "0123456789-:.+TZ") == ""
	isPath := strings.HasPrefix(v, "~/") || strings.HasPrefix(v, "./")
	isPattern := strings.Contains(v, "a-z") && strings.Contains(v, "]")
	if isTime || isPath || isPattern {
		return false
	}
	return isID(v) || isRandom(v) || isJumble(v)
}

// techniques begin the words with digits in them that follow "password" in prose.
var techniques = [...]string{"aes", "argon2", "base64", "md5", "oauth", "pbkdf2", "rfc", "sha", "scram", "test", "utf"}

// looksLikePassword reports whether v could hardly be anything else, though it only stands near the word.
func looksLikePassword(v string) bool {
	isTechnique := slices.ContainsFunc(techniques[:], func(t string) bool { return hasPrefixFold(v, t) })
	hasStructure := strings.ContainsAny(v, " \t/\\:=(<") || strings.Count(v, "-")+strings.Count(v, "_")+strings.Count(v, ".") > 1
	switch {
	case isOpaque(v):
		return true
	case len(v) < 7 || isTechnique || hasStructure || isSlug(v):
		return false
	}
	return mixed(v) || isJumble(v)
}

// isJumble reports whether v changes case too often to be words, digits or no.
func isJumble(v string) bool { return len(v) >= 14 && 3*changes(v) >= len(v) && !wordy(v) }

// mixed reports whether v holds both letters and digits.
func mixed(v string) bool {
	c := classesOf(v)
	return c&letter != 0 && c&digit != 0
}

// changes counts the places where v goes from one class to another.
func changes(v string) (n int) {
	for i := 1; i < len(v); i++ {
		if classOf(v[i]) != classOf(v[i-1]) {
			n++
		}
	}
	return n
}
