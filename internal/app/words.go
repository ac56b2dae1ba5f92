package app

import "fmt"

// IfAny formats a number, or gives "" for zero.
func IfAny[N int | float64](n N, format string) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(format, n)
}

// MinuteLayout is how a time is shown to a person.
const MinuteLayout = "2006-01-02 15:04"

// DateLayout is how a day is shown to a person.
const DateLayout = "2006-01-02"
