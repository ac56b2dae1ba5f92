package redact

import "strings"

const (
	pemDashes = "-----"
	// pemGap is how much may stand between the lines of a key: its own headers,
	// or what a log, a diff or a string literal puts around each line.
	pemGap = 160
)

// findPrivateKey is the finder of a PEM or PGP private key. It follows the key's
// lines rather than looking for the END line, so that a key that was cut off
// goes, and prose that only mentions the two lines stays.
func findPrivateKey(found []span, s string, at int) ([]span, int) {
	header := pemBoundaryEnd(s, at)
	if !strings.Contains(strings.ToUpper(s[at:header]), "PRIVATE KEY") {
		return found, at
	}
	end := header
	for i := end; i < min(len(s), end+pemGap); {
		if end > header && hasPrefixFold(s[i:], pemDashes+"END") {
			end = max(end, pemBoundaryEnd(s, i))
			break
		}
		next := base64Char.skip(s, i)
		if isKeyLine(s[i:next], s[end:i], byteAt(s, next)) {
			end = next
		}
		if next == i && s[i] == '\\' && oneOf(byteAt(s, i+1), "nr") {
			next = i + 2
		}
		i = max(next, i+1)
	}
	if end > header {
		found = append(found, span{at, end, rulePrivateKey})
	}
	return found, end
}

// pemBoundaryEnd returns the end of the BEGIN or END line at s[at], or at if the
// line is not whole.
func pemBoundaryEnd(s string, at int) int {
	end := (alnum | blank).skip(s, at+len(pemDashes))
	if !strings.HasPrefix(s[end:], pemDashes) {
		return at
	}
	return end + len(pemDashes)
}

// isKeyLine reports whether a run of base64 belongs to a key, given the text
// since the key's last line and the byte that comes after the run.
func isKeyLine(run, gap string, after byte) bool {
	isLineEnd := space.all(gap) && strings.Count(gap, "\n") == 1
	adjacent := isLineEnd || gap == `\n` || gap == `\r\n`
	if adjacent && (newline | backslash | quote).has(after) {
		isShortLastLine := run != "" && !wordy(run)
		return len(run) >= 16 || isShortLastLine
	}
	if len(run) < 20 || isHex(run) {
		return false
	}
	isFullLine := len(run) >= 60 && strings.Count(run, "/") < 4 // and no path
	return isFullLine || !wordy(run)
}
