package exchange

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// parseTime reads a date, with or without a time of day, in any spelling that
// can mean only one moment. The result is in UTC, as is a time that names no
// zone. An error calls the value what.
func parseTime(what, text string) (time.Time, error) {
	t, err := parseZoned(what, text)
	t = t.UTC()
	if t.Year() < 0 || t.Year() > 9999 {
		return time.Time{}, notADate(what, text)
	}
	return t, err
}

// parseDay is like [parseTime], but gives the day as written, as YYYY-MM-DD.
func parseDay(what, text string) (string, error) {
	t, err := parseZoned(what, text)
	return t.Format(time.DateOnly), err
}

func parseZoned(what, text string) (time.Time, error) {
	text = strings.TrimSpace(text)
	if t, ok := parseAny(text, time.RFC3339, time.DateOnly); ok {
		return t, nil
	}
	if t, ok := parseUnix(text); ok {
		return t, nil
	}
	date, clock := cutClock(text)
	days := readDate(date)
	at, ok := readClock(clock)
	switch {
	case len(days) == 0 || !ok:
		return time.Time{}, notADate(what, text)
	case len(days) > 1:
		return time.Time{}, fmt.Errorf("%s %q is ambiguous: write %s or %s",
			what, text, days[0].Format(time.DateOnly), days[1].Format(time.DateOnly))
	}
	year, month, day := days[0].Date()
	return time.Date(year, month, day, at.Hour(), at.Minute(), at.Second(), at.Nanosecond(), at.Location()), nil
}

func notADate(what, text string) error {
	// Spreadsheets count days from 1900 or from 1904, and the file does not say which.
	if n, err := strconv.ParseFloat(text, 64); err == nil && n >= 1e4 && n < 1e5 {
		return fmt.Errorf("%s %.40q looks like a spreadsheet's day number: format the column as YYYY-MM-DD and save again", what, text)
	}
	return fmt.Errorf("%s %.40q is not a date: write it as YYYY-MM-DD or YYYY-MM-DDThh:mm:ssZ", what, text)
}

// parseUnix reads seconds or milliseconds since 1970, from 2001 on.
func parseUnix(text string) (time.Time, bool) {
	n, err := strconv.ParseUint(text, 10, 63)
	switch {
	case err == nil && len(text) == 10:
		return time.Unix(int64(n), 0).UTC(), true
	case err == nil && len(text) == 13:
		return time.UnixMilli(int64(n)).UTC(), true
	}
	return time.Time{}, false
}

// cutClock cuts text before the hour.
func cutClock(text string) (date, clock string) {
	before, _, ok := strings.Cut(text, ":")
	if !ok {
		return text, "00:00"
	}
	date = strings.TrimRight(before, "0123456789")
	return strings.TrimRight(date, "Tt"), text[len(date):]
}

// readDate returns each day that date may mean.
func readDate(date string) []time.Time {
	words := strings.Join(strings.FieldsFunc(date, func(r rune) bool {
		return r > unicode.MaxASCII || isSeparator(r)
	}), " ")
	if day, ok := parseAny(words, "2006 1 2", "20060102", "2006 Jan 2",
		"2 Jan 2006", "2 January 2006", "2 Jan 06", "Mon 2 Jan 2006", "Monday 2 January 2006",
		"Jan 2 2006", "January 2 2006", "Mon Jan 2 2006", "Monday January 2 2006"); ok {
		return []time.Time{day}
	}
	var days []time.Time
	dayFirst, ok := parseAny(words, "2 1 2006")
	if ok {
		days = append(days, dayFirst)
	}
	// No one who writes dates with full stops puts the month first.
	monthFirst, ok := parseAny(words, "1 2 2006")
	if ok && !monthFirst.Equal(dayFirst) && !strings.Contains(date, ".") {
		days = append(days, monthFirst)
	}
	return days
}

// readClock reads a time of day. It knows no zone by name but UTC, since names
// such as IST stand for several.
func readClock(clock string) (time.Time, bool) {
	clock = strings.ToUpper(strings.Join(strings.Fields(clock), ""))
	clock = strings.TrimSuffix(strings.TrimSuffix(clock, "UTC"), "GMT")
	for _, layout := range []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM"} {
		if t, ok := parseAny(clock, layout, layout+"Z07:00", layout+"Z0700", layout+"Z07"); ok {
			return t, true
		}
	}
	return time.Time{}, false
}

func parseAny(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		// In UTC, so that an offset is never taken for the machine's own zone.
		if t, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
