package redact

import "strings"

// A passwordOption is how a program takes a password under a name that does not say so.
type passwordOption struct {
	program string // or a word of the command
	option  string
	// attached says that the password can only follow with no space between.
	attached bool
	// afterUser, if set, is the byte that parts a user's name from the password.
	afterUser byte
}

var passwordOptions = [...]passwordOption{
	{program: "mysql", option: "-p", attached: true},
	{program: "mariadb", option: "-p", attached: true},
	{program: "7z ", option: "-p", attached: true},
	{program: "sshpass ", option: "-p"},
	{program: " login ", option: "-p"},
	{program: "mongo", option: "-p"},
	{program: "mosquitto_", option: "-P"},
	{program: "sqlcmd ", option: "-P"},
	{program: "zip ", option: "-P"},
	{program: "redis-cli ", option: "-a"},
	{program: "ldap", option: "-w"},
	{program: "twine ", option: "-p"},
	{program: "nuget ", option: "-k"},
	{program: "signtool ", option: "/p"},
	{program: "security unlock-keychain", option: "-p"},
	{program: "security add-generic-password", option: "-w"},
	{program: "ssh-keygen ", option: "-N"},
	{program: "snmpwalk ", option: "-c"},
	{program: "lftp ", option: "-u", afterUser: ','},
	{program: "secret set ", option: "--body"},
	{program: "secret set ", option: "-b"},
	{program: "curl ", option: "-u", afterUser: ':'},
	{program: "curl ", option: "--user", afterUser: ':'},
	{program: "curl ", option: "--proxy-user", afterUser: ':'},
	{program: "http ", option: "-a", afterUser: ':'},
	{program: "http ", option: "--auth", afterUser: ':'},
	{program: "openssl ", option: "-passin", afterUser: ':'},
	{program: "openssl ", option: "-passout", afterUser: ':'},
	{program: "openssl ", option: "-pass", afterUser: ':'},
	{program: "smbclient ", option: "-U", afterUser: '%'},
}

// find is the finder of the password that the option gives in the command at s[at].
func (o *passwordOption) find(found []span, s string, at int) ([]span, int) {
	const longestCommand = 1000
	if o.program[0] != ' ' && oneOf(byteAt(s, at-1), "-_.") {
		return found, at
	}
	s = s[:commandEnd(upTo(s, at+longestCommand), at)]
	if i := strings.Index(s[at:], " | "); i >= 0 {
		s = s[:at+i]
	}
	if i := strings.Index(s[at:], " && "); i >= 0 {
		s = s[:at+i]
	}
	i := strings.Index(s[at:], " "+o.option)
	if i < 0 {
		return found, len(s)
	}
	value := at + i + 1 + len(o.option)
	isLong := len(o.option) > 2
	switch {
	case oneOf(byteAt(s, value), " =") && !o.attached:
		value++
	case isLong:
		return found, value
	}
	v := valueAt(s, value, option, quoted)
	if o.afterUser != 0 {
		user, _, ok := strings.Cut(s[v.from:v.to], string(o.afterUser))
		if !ok || user == "env" || user == "file" { // where openssl is to find it
			return found, value
		}
		v.from += len(user) + 1
	}
	secret := s[v.from:v.to]
	port, _, _ := strings.Cut(secret, ":")
	isPort := digit.all(port) && len(port) < 6
	if isPort || strings.HasPrefix(secret, "-") {
		return found, value
	}
	if o.program == "mongo" && !mixed(secret) { // as often a folder's name, before another program's -p
		v.form = apart
	}
	return v.appendIfSecret(found, s, "", password), max(v.to, value)
}

// findPipedPassword is the finder of the password in echo VALUE | docker login --password-stdin, and the like.
func findPipedPassword(found []span, s string, at int) ([]span, int) {
	start := max(at-reach, 0)
	start += strings.LastIndexByte(s[start:at], '\n') + 1
	echo := strings.LastIndex(s[start:at], "echo ")
	if echo < 0 {
		return found, at
	}
	value := start + echo + len("echo ")
	if strings.HasPrefix(s[value:], "-n ") {
		value += len("-n ")
	}
	v := valueAt(s[:at], min(value, at), option, quoted)
	if !strings.HasPrefix(strings.TrimLeft(s[v.to:at], `"' `), "|") {
		return found, at
	}
	if hasPrefixFold(s[at:], "chpasswd") {
		v.from += strings.IndexByte(s[v.from:v.to], ':') + 1
	}
	return v.appendIfSecret(found, s, "", password), at
}

// findHtpasswd is the finder of the password that ends htpasswd -b FILE USER VALUE.
func findHtpasswd(found []span, s string, at int) ([]span, int) {
	command := upTo(s, at+reach)[at:]
	if end := strings.IndexAny(command, "\n|>;&)`"); end >= 0 {
		command = command[:end]
	}
	words := strings.Fields(command)
	if len(words) < 4 || words[1][0] != '-' || !strings.Contains(words[1], "b") {
		return found, at + len(command)
	}
	last := at + strings.LastIndex(command, words[len(words)-1])
	return valueAt(s, last, option, quoted).appendIfSecret(found, s, "", password), at + len(command)
}
