package commitmsg

import "strings"

// Tickets returns the issues and pull requests that a message names, as
// written, once each and in order: INT-4790, #12, owner/repo#12, or a tracker's
// URL. Names of standards, such as UTF-8, and colours are none.
func Tickets(message string) []string {
	var (
		tickets  []string
		previous string
	)
	seen := map[string]bool{}
	for field := range strings.FieldsFuncSeq(message, partsTickets) {
		field = strings.TrimRight(field, ".:!?")
		for _, ticket := range ticketsIn(field, previous) {
			if !seen[ticket] {
				seen[ticket] = true
				tickets = append(tickets, ticket)
			}
		}
		previous = field
	}
	return tickets
}

func partsTickets(r rune) bool { return r <= ' ' || strings.ContainsRune(`()[]{}<>,;"'*|`+"`", r) }

// ticketsIn returns the tickets in a field, given the field before it.
func ticketsIn(field, previous string) (tickets []string) {
	if opensWith(field, "http://", "https://") {
		if isTrackerURL(field) {
			return []string{field}
		}
		return nil
	}
	for i := 0; i < len(field); {
		rest := field[i:]
		n := keyLength(rest)
		if rest[0] == '#' {
			n = numberLength(rest)
			switch owner := field[:i]; {
			case n == 0 || isColour(rest[1:n], previous) || strings.HasSuffix(owner, "&") || isStandard(owner):
				n = 0
			case len(tickets) == 0 && strings.Count(owner, "/") == 1 && isWord(owner[0]) && isWord(owner[i-1]):
				return []string{field[:i+n]}
			}
		}
		if n > 0 {
			tickets = append(tickets, rest[:n])
		}
		i += max(n, span(rest, isWord), 1)
	}
	return tickets
}

// numberLength returns the length of a sign and the whole number after it, or 0 if s opens otherwise.
func numberLength(s string) int {
	n := 1 + span(s[1:], isDigit)
	const mostDigits = 8
	if n == 1 || n-1 > mostDigits || s[1] == '0' {
		return 0
	}
	letterFollows := n < len(s) && isLetter(s[n])
	if letterFollows || goesOnAfter('.', s[n:]) {
		return 0
	}
	return n
}

// goesOnAfter reports whether rest, which follows a number, opens with mark and more digits, as in a version or a date.
func goesOnAfter(mark byte, rest string) bool {
	return len(rest) > 1 && rest[0] == mark && isDigit(rest[1])
}

// keyLength returns the length of the key, such as INT-4790, that opens s, or 0.
func keyLength(s string) int {
	n := span(s, func(c byte) bool { return isUpper(c) || isDigit(c) })
	if strings.HasPrefix(s, "gh-") {
		n = 2
	}
	if n < 2 || n == len(s) || isDigit(s[0]) || s[n] != '-' || isStandard(s[:n]) {
		return 0
	}
	digits := numberLength(s[n:])
	if digits == 0 || goesOnAfter('-', s[n+digits:]) {
		return 0
	}
	return n + digits
}

// isStandard reports whether a number after name makes an encoding, algorithm, licence or the like.
func isStandard(name string) bool {
	switch name {
	case "UTF", "UCS", "ISO", "IEC", "IEEE", "ANSI", "ECMA", "ES", "RFC", "PEP", "JSR", "JEP", "BCP", "CP", "LATIN", "WINDOWS",
		"SHA", "SHA2", "SHA3", "MD", "CRC", "AES", "RSA", "PKCS", "FIPS", "TLS", "SSL", "HTTP", "BASE", "CVE", "CWE", "GHSA",
		"GPL", "LGPL", "AGPL", "BSD", "MPL", "X86", "ARM", "UTC", "GMT", "GPT", "COVID", "RC", "PHASE", "STEP":
		return true
	}
	return false
}

// isColour reports whether the digits after a "#" are a colour, given the word before them.
func isColour(digits, previous string) bool {
	if len(digits) != 3 && len(digits) != 6 {
		return false
	}
	previous = strings.ToLower(previous)
	if strings.Contains(previous, "colo") || isAny(previous, "background", "fill", "stroke", "solid", "grey", "gray") {
		return true
	}
	grey := digits[:len(digits)/3*2] == digits[len(digits)/3:]
	unlikeTicket := len(digits) == 6 || isAny(previous, "to", "from")
	return grey && unlikeTicket
}

func isTrackerURL(url string) bool {
	for _, mark := range [...]string{"/issues/", "/issue/", "/pull/", "/pull-requests/", "/merge_requests/", "/browse/", "/ticket/", "show_bug.cgi?id="} {
		_, id, _ := strings.Cut(url, mark)
		if span(id, isDigit) > 0 || keyLength(id) > 0 {
			return true
		}
	}
	return false
}
