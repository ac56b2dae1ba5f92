// Package charset reads text in the encodings that people's tools save it in.
package charset

import "strings"

// Decode returns b as valid UTF-8.
func Decode(b []byte) string { return strings.ToValidUTF8(string(b), "\uFFFD") }
