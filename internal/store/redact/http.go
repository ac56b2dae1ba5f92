package redact

import (
	"bytes"
	"encoding/base64"
	"strings"
	"unicode"
	"unicode/utf8"
)

// findURLPassword is the finder of the password in scheme://user:password@host.
func findURLPassword(found []span, s string, at int) ([]span, int) {
	start := at + len("://")
	end := start
	for wordChar.has(byteAt(s, end)) && !strings.HasPrefix(s[end:], "://") {
		end++
	}
	if name, _, ok := strings.Cut(s[start:end], "@"); ok && identifier.all(name) && isOpaque(name) {
		return append(found, span{start, start + len(name), ruleURLPassword}), end // a token in the user's place
	}
	user, rest, ok := strings.Cut(s[start:end], ":")
	if ok && isOpaque(user) && strings.HasPrefix(strings.TrimPrefix(rest, "x-oauth-basic"), "@") {
		return append(found, span{start, start + len(user), ruleURLPassword}), end
	}
	first := strings.IndexByte(rest, '@')
	if !ok || first < 0 || strings.ContainsAny(user, "/?#[,") {
		return found, end
	}
	// People leave "@" and "/" unescaped in passwords, but host:port/path@ is no password.
	if port := digit.skip(rest, 0); oneOf(rest[port], "/?#,") {
		return found, end
	}
	authority := rest
	if i := strings.IndexAny(rest[first:], "/?,"); i >= 0 {
		authority = rest[:first+i]
	}
	secret := rest[:strings.LastIndexByte(authority, '@')]
	if !isPlaceholder(secret) {
		start += len(user) + 1
		found = append(found, span{start, start + len(secret), ruleURLPassword})
	}
	return found, end
}

// findBearerToken is the finder of the token after the word "Bearer".
func findBearerToken(found []span, s string, at int) ([]span, int) {
	start := blank.skip(s, at+len("bearer"))
	end := tokenChar.skip(s, start)
	for byteAt(s, end) == '~' {
		end = tokenChar.skip(s, end+1)
	}
	v := strings.TrimRight(s[start:end], ".")
	inHeader := hasSuffixFold(s[:(^letter).skipBack(s, at, at-8)], "authorization")
	isWords := func() bool { return wordy(v) || isSlug(v) }
	jumbled := len(v) >= 16 && (isID(v) || !isWords())
	isLongRun := len(v) >= 12 && alnum.all(v)
	isMixture := mixed(v) && (inHeader || isLongRun)
	if (jumbled || isMixture) && !isPlaceholder(v) {
		found = append(found, span{start, start + len(v), ruleBearerToken})
	}
	return found, start
}

// findBasicAuth is the finder of an encoded user:password after the word "Basic".
func findBasicAuth(found []span, s string, at int) ([]span, int) {
	start := blank.skip(s, at+len("basic"))
	end := base64Char.skip(s, start)
	v := strings.TrimRight(s[start:end], "=")
	if len(v) < 6 || classesOf(v[1:])&upper == 0 {
		return found, start
	}
	plain, err := base64.RawStdEncoding.AppendDecode(make([]byte, 0, 64), []byte(v))
	if err == nil && utf8.Valid(plain) && bytes.ContainsRune(plain, ':') && !bytes.ContainsFunc(plain, unicode.IsControl) {
		found = append(found, span{start, end, ruleBasicAuth})
	}
	return found, start
}
