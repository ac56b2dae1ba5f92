package redact

import (
	"path/filepath"
	"slices"
	"strings"
)

// templateWords mark a .env file that shows which settings exist.
var templateWords = wordList{"defaults", "dist", "example", "sample", "template"}

// EnvSecrets returns the secret-looking values of the .env* files in root and
// the two levels of folders below it, sorted, for New. The work is bounded, so
// in a very wide repository only the upper levels are searched. It follows no
// links below root, and passes over whatever it cannot read.
func EnvSecrets(root string) []string {
	var secrets []string
	for _, path := range envFiles(root) {
		isTemplate := templateWords.hasWordOf(filepath.Base(path))
		for name, value := range dotenv(readStart(path)) {
			for _, secret := range secretsOf(name, value) {
				if !isTemplate || isRandom(secret) {
					secrets = append(secrets, secret)
				}
			}
		}
	}
	slices.Sort(secrets)
	return slices.Compact(secrets)
}

// secretsOf returns the secrets in one setting. They will be removed wherever
// they occur, so a short or common word is never one of them.
func secretsOf(name, value string) []string {
	var secrets []string
	if strings.Contains(value, "://") {
		for _, found := range merge(detect(nil, value)) {
			secrets = append(secrets, value[found.start:found.end])
		}
	} else if isSecretSetting(name, value) {
		secrets = append(secrets, value)
		// A value of several lines is printed with other line endings and indents.
		for line := range strings.Lines(value) {
			line = strings.TrimSpace(line)
			if len(line) >= 20 && isRandom(line) {
				secrets = append(secrets, line)
			}
		}
	}
	return slices.DeleteFunc(secrets, func(s string) bool {
		isWordOrNumber := (letter | dash | underscore).all(s) || digit.all(s)
		if isWordOrNumber {
			return len(s) < 12
		}
		return len(s) < 6
	})
}

func isSecretSetting(name, value string) bool {
	last, _ := lastWord(name)
	switch {
	case isPlaceholder(value):
		return false
	case kindOf(name) != ordinary:
		return true
	case namesPublicValue(name):
		return false
	case credentialWords.has(last), strings.EqualFold(last, "salt"), strings.Contains(strings.ToUpper(name), "SECRET"):
		isLongID := len(value) >= 16 && isID(value)
		isNoWords := mixed(value) && !wordy(value) && !isSlug(value)
		return isRandom(value) || isLongID || isNoWords
	}
	return len(value) >= 20 && isRandom(value) && (tokenChar &^ dot).all(value)
}
