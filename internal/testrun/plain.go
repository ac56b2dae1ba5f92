package testrun

import "strings"

// Plain returns output as the tools themselves printed it: without colour, or the prefixes of logs.
func Plain(output string) string {
	var plain strings.Builder
	for line := range strings.Lines(output) {
		plain.WriteString(cleanLine(strings.TrimRight(line, "\r\n")) + "\n")
	}
	return strings.TrimSuffix(plain.String(), "\n")
}
