package redact

import (
	"slices"
	"strings"
)

// findBareUserinfo appends the passwords of connection strings that have no scheme:
// user:VALUE@tcp(host) of Go's MySQL driver, user:VALUE@host:port, and Oracle's user/VALUE@host.
func findBareUserinfo(found []span, s string) []span {
	for at := 0; ; at++ {
		i := strings.IndexByte(s[at:], '@')
		if i < 0 {
			return found
		}
		at += i
		hostEnd := nameChar.skip(upTo(s, at+reach), at+1)
		host, next := s[at+1:hostEnd], byteAt(s, hostEnd)
		start := wordChar.skipBack(s, at, at-reach)
		userinfo := s[start:at]
		isDriver := next == '(' && slices.Contains([]string{"tcp", "unix", ""}, host)
		isOracle := strings.Contains(userinfo, "oracle:") || hasSuffixFold(s[:start], "sqlplus ")
		hasPort := next == ':' && digit.has(byteAt(s, hostEnd+1)) && host != "sha256" && host != "sha512"
		hasDatabase := next == '/' && letter.has(byteAt(host, 0))
		separator, f := strings.IndexByte(userinfo, ':'), option
		switch {
		case isOracle:
			separator = strings.LastIndexByte(userinfo, '/')
		case strings.Contains(userinfo, "://"):
			continue
		case isDriver:
		case hasPort, hasDatabase:
			f = apart
		default:
			continue
		}
		if separator > 0 {
			found = given{start + separator + 1, at, f}.appendIfSecret(found, s, "", password)
		}
	}
}

// findUserAndPassword is the finder of the password in BASIC_AUTH=user:VALUE and credentials: user/VALUE.
func findUserAndPassword(found []span, s string, at int) ([]span, int) {
	end := identifier.skip(upTo(s, at+maxName), at)
	value, _, assigned := readOperator(s, at, end)
	if !assigned {
		return found, end
	}
	v := valueAt(s, value, apart, apart)
	if v.to-v.from >= maxReread {
		return found, v.to
	}
	userEnd := nameChar.skip(s[:v.to], v.from)
	if userEnd == v.from || userEnd == v.to || !oneOf(s[userEnd], ":/") {
		return found, end
	}
	v.from = userEnd + 1
	isFile := s[userEnd] == '/' && strings.Contains(s[v.from:v.to], ".")
	if isFile {
		return found, end
	}
	return v.appendIfSecret(found, s, "", password), end
}

// findPgpass is the finder of the password in a line of .pgpass: host:5432:database:user:VALUE.
func findPgpass(found []span, s string, at int) ([]span, int) {
	end := wordChar.skip(s, at)
	fields := strings.SplitN(s[at+1:end], ":", 4)
	if len(fields) < 4 {
		return found, end
	}
	return given{end - len(fields[3]), end, loose}.appendIfSecret(found, s, "", password), end
}

// signedParameters are those of a URL's query that let whoever holds the URL in.
var signedParameters = wordList{"code", "hmac", "jsessionid", "phpsessid", "sig", "signature", "ticket"}

// findSignature is the finder of the signature in a signed URL or request, and of its like.
func findSignature(found []span, s string, at int) ([]span, int) {
	start, end := nameChar.skipBack(s, at, at-maxName), at+strings.IndexByte(s[at:], '=')
	name, _ := lastWord(s[start:end])
	inQuery := oneOf(byteAt(s, start-1), "?&;")
	inHeader := slices.Contains([]string{"Signature", "oauth_signature", "JSESSIONID", "PHPSESSID"}, s[start:end])
	isParameter := inQuery || inHeader
	if !isParameter || !signedParameters.has(name) {
		return found, end
	}
	if i := strings.IndexAny(upTo(s, end+maxValue)[end:], "&#?<>\n"); i >= 0 {
		s = s[:end+i]
	}
	v := valueAt(s, end+1, apart, apart)
	if isOpaque(s[v.from:v.to]) {
		found = append(found, span{v.from, v.to, ruleSecret})
	}
	return found, max(v.to, end)
}

// findAuthorization is the finder of the credential after any scheme in an Authorization header.
func findAuthorization(found []span, s string, at int) ([]span, int) {
	end := at + len("authorization")
	scheme := (^alnum &^ newline).skip(upTo(s, end+8), end)
	schemeEnd := (alnum | dash).skip(upTo(s, scheme+maxName), scheme)
	if !strings.ContainsAny(s[end:scheme], ":=,") || byteAt(s, schemeEnd) != ' ' || schemeEnd == scheme {
		return found, end
	}
	v := valueAt(s, schemeEnd+1, apart, apart)
	credential := s[v.from:v.to]
	hasParameters := strings.Contains(strings.TrimRight(credential, "="), "=")
	if !hasParameters && isOpaque(credential) {
		found = append(found, span{v.from, v.to, ruleSecret})
	}
	return found, end
}

// findCookies is the finder of the values in a Cookie or Set-Cookie header that a machine has issued.
func findCookies(found []span, s string, at int) ([]span, int) {
	const longestHeader = 8 << 10
	end := letter.skip(s, at)
	from := (^alnum &^ newline &^ underscore).skip(upTo(s, end+8), end)
	isOption := strings.HasSuffix(s[:at], "--")
	if !isOption && !strings.ContainsAny(s[end:from], ":=,") {
		return found, end
	}
	for s = upTo(s, at+longestHeader); ; {
		nameEnd := nameChar.skip(s, from)
		if byteAt(s, nameEnd) != '=' {
			return found, max(from, end)
		}
		v := valueAt(s, nameEnd+1, apart, apart)
		if isOpaque(s[v.from:v.to]) {
			found = append(found, span{v.from, v.to, ruleCookie})
		}
		next := quote.skip(s, v.to)
		if byteAt(s, next) != ';' {
			return found, next
		}
		from = blank.skip(s, next+1)
	}
}
