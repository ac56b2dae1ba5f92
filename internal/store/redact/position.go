package redact

import "strings"

// Here a secret is known by its position: among a call's or a command's arguments, or in a column.
// That says little, so the value must look like one.

// findLoginArguments is the finder of the password in login("user", "VALUE"), auth=("user", "VALUE") and connect(host, "user", "VALUE").
func findLoginArguments(found []span, s string, at int) ([]span, int) {
	end := letter.skip(s, at)
	open := end
	if strings.HasPrefix(s[end:], "=(") {
		open++
	}
	if byteAt(s, open) != '(' {
		return found, end
	}
	arguments, _, _ := strings.Cut(upTo(s, open+reach)[open:], ")")
	skipped := 1 // the user
	if hasPrefixFold(s[at:], "connect") || hasPrefixFold(s[at:], "pdo") {
		skipped++ // and the server
	}
	from := open
	for argument := range strings.SplitAfterSeq(arguments, ",") {
		start := space.skip(s, from)
		from += len(argument)
		skipped--
		if skipped < 0 && start < from && quote.has(s[start]) {
			found = appendArgument(found, s[:from], start)
		}
	}
	return found, end
}

// findPositionalPassword is the finder of the password in commands such as net user NAME VALUE.
func findPositionalPassword(found []span, s string, at int) ([]span, int) {
	command := upTo(s, at+reach)[at:]
	if end := strings.IndexAny(command, "\n|;&`"); end >= 0 {
		command = command[:end]
	}
	if alnum.has(byteAt(s, at-1)) {
		return found, at
	}
	s = s[:at+len(command)]
	for word := at + strings.IndexByte(command, ' '); word >= at && word < len(s); word = (^blank).skip(s, word) {
		word = blank.skip(s, word)
		found = appendArgument(found, s, word)
	}
	return found, len(s)
}

// appendArgument appends the word or string at s[at] if it looks like a password, and not like an option, a variable or an address.
func appendArgument(found []span, s string, at int) []span {
	v := valueAt(s, at, apart, apart)
	word := s[v.from:v.to]
	_, host, hasAt := strings.Cut(word, "@")
	isAddress := hasAt && strings.Contains(host, ".")
	if isAddress || isEnvName(word) || strings.HasPrefix(word, "-") {
		return found
	}
	return v.appendIfSecret(found, s, "", password)
}

// findColumn finds the secrets in the column that the name s[start:end] heads: in the rows of a CSV file, or after the VALUES of an INSERT.
// It also returns where those rows end.
func findColumn(found []span, s string, start, end int, k kind) ([]span, int) {
	const headChar = identifier | dash | quote | blank
	from, to, column, columns := headChar.skipBack(s, start, start-maxName), headChar.skip(upTo(s, end+maxName), end), 0, 1
	for byteAt(s, from-1) == ',' && from > start-reach {
		from = headChar.skipBack(s, from-1, from-maxName)
		column++
		columns++
	}
	for byteAt(s, to) == ',' && to < end+reach {
		to = headChar.skip(upTo(s, to+maxName), to+1)
		columns++
	}
	var nextRow func(s string, at int) (row string, start int)
	switch {
	case columns == 1:
		return found, end
	case newline.has(byteAt(s, from-1)) && newline.has(byteAt(s, to)):
		nextRow = nextLineOf
	case byteAt(s, from-1) == '(' && byteAt(s, to) == ')':
		to = space.skip(s, to+1)
		if !hasPrefixFold(s[to:], "values") {
			return found, end
		}
		to, nextRow = to+len("values"), nextTuple
	default:
		return found, end
	}
	for {
		row, at := nextRow(s, to)
		cells := strings.SplitAfter(row, ",")
		if len(cells) != columns {
			return found, to
		}
		to = at + len(row)
		at += len(strings.Join(cells[:column], ""))
		cell := s[:at+len(strings.TrimSuffix(cells[column], ","))]
		found = valueAt(cell, space.skip(cell, at), apart, apart).appendIfSecret(found, s, "", k)
	}
}

// nextLineOf returns the line after the one that ends at s[at].
func nextLineOf(s string, at int) (row string, start int) {
	start = newline.skip(s, at)
	return s[start:(^newline).skip(upTo(s, start+maxValue), start)], start
}

// nextTuple returns what the brackets that follow s[at] hold, or "" if something else follows.
func nextTuple(s string, at int) (row string, start int) {
	start = len(s) - len(strings.TrimLeft(s[at:], "), \t\r\n"))
	if byteAt(s, start) != '(' {
		return "", start
	}
	row, _, _ = strings.Cut(upTo(s, start+maxValue)[start+1:], ")")
	return row, start + 1
}
