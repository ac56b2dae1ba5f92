package app

import "fmt"

func IfAny[N int | float64](n N, format string) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(format, n)
}

const MinuteLayout = "2006-01-02 15:04"

const DateLayout = "2006-01-02"
