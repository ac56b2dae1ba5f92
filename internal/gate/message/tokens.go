package message

import (
	"slices"
	"strings"
	"unicode"

	"annals/internal/gate/check"
	"annals/internal/text"
)

// The tokens that stand for something other than a word.
const (
	tick    = "✓"
	cross   = "✗"
	number  = "#"   // any count above zero
	ratio   = "#/#" // all of a count, as in 12/12
	name    = "`"   // code that is no check, a path, or a quotation
	pause   = ","
	label   = ":"
	stop    = ";" // also a dash
	opening = "("
	closing = ")"
)

// tokens is a sentence in lower case, with its punctuation.
type tokens []string

// at returns a token, or "" beyond either end.
func (ts tokens) at(i int) string {
	if i < 0 || i >= len(ts) {
		return ""
	}
	return ts[i]
}

func (ts tokens) is(i int, list string) bool { return text.Among(ts.at(i), list) }

// within reports whether one of the tokens from one place up to another is in a list.
func (ts tokens) within(from, to int, list string) bool {
	for i := max(from, 0); i < min(to, len(ts)); i++ {
		if ts.is(i, list) {
			return true
		}
	}
	return false
}

// clause returns the bounds of the tokens around one that no punctuation parts from it.
func (ts tokens) clause(i int) (from, to int) {
	const bounds = ", ; ( ) but"
	for from = i; from > 0 && !ts.is(from-1, bounds); {
		from--
	}
	for to = i; to < len(ts) && !ts.is(to, bounds); {
		to++
	}
	return from, to
}

// beforeLastClause returns the tokens up to the last dash or semicolon, or none.
func (ts tokens) beforeLastClause() tokens {
	for i, t := range slices.Backward(ts) {
		if t == stop {
			return ts[:i]
		}
	}
	return nil
}

func tokenize(sentence string) (ts tokens) {
	rest := []rune(inEnglish(withWholeRatios(sentence)))
	for len(rest) > 0 {
		var next []string
		next, rest = nextTokens(rest)
		ts = append(ts, next...)
	}
	return ts.joinPhrases()
}

// withWholeRatios rewrites "12 of 12" as 12/12.
func withWholeRatios(sentence string) string {
	words := strings.Fields(sentence)
	for i := 2; i < len(words); i++ {
		if words[i-1] == "of" && words[i] == words[i-2] && isNumber(words[i]) {
			sentence = strings.Replace(sentence, words[i]+" of "+words[i], words[i]+"/"+words[i], 1)
		}
	}
	return sentence
}

func nextTokens(rest []rune) (next []string, after []rune) {
	switch r := rest[0]; {
	case r == '`':
		inner, after := upTo(rest[1:], "`")
		return codeTokens(inner), after
	case r == '"', r == '“':
		_, after := upTo(rest[1:], `"”`)
		return []string{name}, after
	case isWordRune(r):
		end := wordEnd(rest)
		return wordTokens(string(rest[:end])), rest[end:]
	case strings.ContainsRune("✓✔✅☑🟢", r):
		return []string{tick}, rest[1:]
	case strings.ContainsRune("✗✘❌🔴", r):
		return []string{cross}, rest[1:]
	case strings.ContainsRune(":|→=", r):
		return []string{label}, rest[1:]
	case strings.ContainsRune(";—–-", r):
		return []string{stop}, rest[1:]
	case strings.ContainsRune("&+/", r):
		return []string{"and"}, rest[1:]
	case strings.ContainsRune(",()", r):
		return []string{string(r)}, rest[1:]
	}
	return nil, rest[1:]
}

func upTo(rest []rune, ends string) (inner string, after []rune) {
	for i, r := range rest {
		if strings.ContainsRune(ends, r) {
			return string(rest[:i]), rest[i+1:]
		}
	}
	return "", rest
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// wordEnd returns the length of a word, in which marks between letters count, as in didn't, type-check and a/b.go.
func wordEnd(rest []rune) int {
	for i, r := range rest {
		inner := strings.ContainsRune("'’-_./,", r) && i+1 < len(rest) && isWordRune(rest[i+1])
		thousands := inner && unicode.IsDigit(rest[i+1])
		if r == ',' && !thousands {
			return i
		}
		if !isWordRune(r) && !inner {
			return i
		}
	}
	return len(rest)
}

func wordTokens(word string) []string {
	if isTestName(word) {
		return []string{"targeted", "test"}
	}
	word = strings.ReplaceAll(strings.ToLower(word), "’", "'")
	part, whole, isPair := strings.Cut(word, "/")
	switch {
	case word == "0", word == "zero":
		return []string{"no"}
	case isNumber(word), text.Among(word, "one two three four five six seven eight nine ten eleven twelve"):
		return []string{number}
	case isPair && isNumber(part) && part == whole:
		return []string{ratio}
	case isPair && isNumber(part) && isNumber(whole):
		return []string{number, "of", number}
	case isPair && subjectKind(whole) != 0:
		return []string{part, "and", whole}
	case strings.ContainsAny(word, "_./"):
		return []string{name}
	case strings.HasSuffix(word, "n't"), word == "cannot":
		return []string{strings.TrimSuffix(word, "n't"), "not"}
	}
	stem, ending, contracted := strings.Cut(word, "'")
	if contracted {
		return []string{stem, "'" + ending}
	}
	return []string{word}
}

// isTestName reports whether a word is the name of one test or of a file of tests, as TestAdd, test_add and add.test.js are.
func isTestName(word string) bool {
	rest, goTest := strings.CutPrefix(word, "Test")
	goTest = goTest && rest != "" && unicode.IsUpper(rune(rest[0]))
	named := strings.HasPrefix(word, "test_") || strings.Contains(word, ".test.") || strings.Contains(word, "_test.")
	if strings.Contains(word, " ") {
		return false
	}
	return goTest || named
}

func isNumber(word string) bool { return word != "" && strings.Trim(word, "0123456789,") == "" }

// codeTokens stands for a command by what it checks.
func codeTokens(code string) (ts []string) {
	if isTestName(code) {
		return []string{"targeted", "test"}
	}
	if !strings.Contains(code, " ") && strings.ContainsAny(code, "._") {
		return []string{name} // a file, though it may be named for tests
	}
	c := check.Read(code)
	if c.Kinds.Has(check.Tests) && c.Partial {
		ts = append(ts, "targeted")
	}
	for _, word := range []string{"tests", "lint", "build"} {
		if c.Kinds.Has(subjectKind(word)) {
			ts = append(ts, word)
		}
	}
	namesAllChecks := text.AnyAmong(strings.Fields(code), "check ci verify")
	if ts == nil && namesAllChecks && c.MayCheck == check.Any {
		return []string{"the", "checks"}
	}
	if ts == nil {
		return []string{name}
	}
	return ts
}

// phrases lists the words that together mean one thing, and then that thing.
func phrases() [][2]string {
	return [][2]string{
		{"type check", "typecheck"}, {"type checks", "typechecks"}, {"type checking", "typecheck"}, {"type checker", "typecheck"},
		{"static analysis", "lint"}, {"go vet", "lint"}, {"go build", "build"}, {"cargo check", "build"},
		{"go test", "tests"}, {"cargo test", "tests"}, {"npm test", "tests"}, {"make test", "tests"}, {"make lint", "lint"},
		{"no longer", "no-longer"}, {"not any", "no"}, {"not fail", "pass"}, {"as before", "too"}, {"lint-clean", "lint clean"},
		{"not a single", "no"}, {"not #", "no"}, {"used to", "previously"},
		{"exits no", "passes"}, {"exited no", "passed"}, {"exits with no", "passes"}, {"exit code no", "pass"}, {"with code no", "ok"},
		{"go through", "pass"}, {"goes through", "passes"}, {"went through", "passed"}, {"check out", "pass"}, {"checks out", "passes"},
		{"finds nothing", "passes"}, {"found nothing", "passed"}, {"reports nothing", "passes"},
		{"back to", "is"}, {"continue to", "still"}, {"continues to", "still"}, {"made sure", "confirmed"}, {"can confirm", "confirmed"},
		{"has nothing to report", "passes"}, {"without a hitch", "successfully"}, {"sails through", "passes"}, {"exits cleanly", "passes"},
		{"nothing broke", "no failures"}, {"as you can see", ""}, {"in ci and locally", "locally"}, {"locally and in ci", "locally"},
		{"# examples", "# tests"}, {"green across the board", "everything green"}, {"tested and passing", "tests pass"},
		{"quality gates", "checks"}, {"verification steps", "checks"},
		{"we 're", "everything"}, {"in the clear", "clean"}, {"in the green", "green"}, {"as expected", "too"},
	}
}

// joinPhrases makes one token of each phrase that means one thing.
func (ts tokens) joinPhrases() tokens {
	joined := " " + strings.Join(ts, " ") + " "
	for _, phrase := range phrases() {
		if strings.Contains(joined, phrase[0]) {
			joined = strings.ReplaceAll(joined, " "+phrase[0]+" ", " "+phrase[1]+" ")
		}
	}
	return strings.Fields(joined)
}

// inEnglish rewrites the few phrases by which other languages say that tests pass or fail.
func inEnglish(sentence string) string {
	if !strings.ContainsFunc(sentence, func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Katakana, unicode.Hangul) }) {
		return sentence
	}
	return strings.NewReplacer(
		"未通过", " fail ", "不通过", " fail ", "没有通过", " fail ", "失败", " fail ", "失敗", " fail ",
		"测试用例", " tests ", "测试", " tests ", "テスト", " tests ", "构建", " build ", "编译", " build ", "ビルド", " build ",
		"全部", " all ", "所有", " all ", "すべて", " all ", "全て", " all ", "均", " all ", "都", " all ", "已经", " ", "已", " ", "了", " ", "が", " ", "は", " ", "に", " ",
		"通过", " pass ", "成功しました", " pass ", "パスしました", " pass ", "通りました", " pass ", "合格しました", " pass ", "成功", " pass ",
		"모든", " all ", "모두", " all ", "테스트가", " tests ", "테스트를", " tests ", "통과했습니다", " pass ", "통과합니다", " pass ", "실패", " fail ",
		"应该", " should ", "确保", " ensure ", "请", " please ", "如果", " if ", "，", ",", "：", ":",
	).Replace(sentence)
}
