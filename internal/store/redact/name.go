package redact

import "strings"

// A kind is what a name says about its value.
type kind uint8

const (
	ordinary kind = iota
	token         // issued by a machine, so it looks random
	password      // chosen by a person, so it may look like anything
)

func (k kind) rule() string {
	if k == password {
		return rulePassword
	}
	return ruleSecret
}

var (
	// credentialWords end the name of a secret, given a vendor's name before them.
	credentialWords = wordList{"key", "apikey", "token", "secret", "password", "pass", "auth"}

	// secretKeys come before "key" when it opens something rather than finds something.
	secretKeys = wordList{
		"access", "account", "admin", "api", "app", "auth", "client", "encryption", "hmac", "jwt",
		"license", "master", "private", "secret", "service", "shared", "signing", "subscription",
	}
	// accounts come before "pass" when it is short for password.
	accounts = wordList{
		"admin", "auth", "database", "db", "email", "ftp", "ldap", "mail", "mongo", "mysql", "pg",
		"postgres", "proxy", "rabbitmq", "redis", "root", "smtp", "ssh", "user",
	}
	// passwordWords are other words for a password.
	passwordWords = wordList{"bindpw", "keypass", "masterauth", "passcode", "passwort", "psw", "pwd", "requirepass", "rootpw", "sshpass", "storepass"}
	// shortPasswordWords may stand for a password, or for something else.
	shortPasswordWords = wordList{"pass", "psk", "pw"}
	// variants follow the name of a secret to tell it from others, or to say how it is written.
	variants = wordList{"confirmation", "data", "dev", "new", "old", "plain", "prod", "production", "staging", "string", "value"}
	// publicQualifiers come before "key" or "token" when it is no secret.
	publicQualifiers = wordList{
		"cache", "cancel", "cancellation", "continuation", "dedup", "foreign", "idempotency", "next",
		"page", "partition", "primary", "pub", "public", "publishable", "sort", "unexpected",
	}
	// publicSubjects end a name that is about a secret, but does not hold one.
	publicSubjects = wordList{
		"checksum", "commit", "digest", "dir", "file", "fingerprint", "hash", "id", "name", "path",
		"sha", "uri", "url", "version",
	}
)

// kindOf goes by the end of a name: "db_password" holds a password, and
// "password_length" does not.
func kindOf(name string) kind {
	last, rest := lastWord(name)
	before, _ := lastWord(rest)
	is := strings.EqualFold
	switch {
	case variants.has(last) && !variants.has(before):
		return kindOf(rest)
	case hasSuffixFold(last, "password"), hasSuffixFold(last, "passwd"), is(last, "passphrase"),
		passwordWords.has(last), is(last, "pass") && accounts.has(before):
		return password
	case publicQualifiers.has(before):
		return ordinary
	case hasSuffixFold(last, "secret"), hasSuffixFold(last, "token"), is(last, "authorization"),
		is(last, "credential"), is(last, "credentials"),
		is(last, "key") && secretKeys.has(before),
		hasSuffixFold(last, "key") && secretKeys.has(last[:len(last)-len("key")]),
		hasSuffixFold(name, "secret_key_base"):
		return token
	}
	return ordinary
}

// weakKindOf returns the kind of a name that often holds a secret, and as often does not.
func weakKindOf(name string, f form) kind {
	last, rest := lastWord(name)
	isTestResult := name == "PASS" && f != tight
	switch {
	case isTestResult, namesPublicValue(name):
		return ordinary
	case shortPasswordWords.has(last):
		return password
	case !isEnvName(name):
		return ordinary
	case last == "KEY" && rest != "", last == "PAT", last == "SALT":
		return token
	}
	return kindOf(rest) // whose it is may come last, as in API_KEY_OPENAI
}

// namesPublicValue reports whether name says that its value is no secret,
// however random it looks.
func namesPublicValue(name string) bool {
	last, rest := lastWord(name)
	isGoSum := strings.HasSuffix(name, " h1")
	return isGoSum || publicSubjects.has(last) || publicQualifiers.hasWordOf(rest)
}

// isEnvName reports whether name is written like an environment variable.
func isEnvName(name string) bool { return (upper | digit | underscore).all(name) }
