package store

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var errNotATime = errors.New("must be a date such as 2026-11-03, a time such as 2026-11-03T14:00, or an age such as 7d")

// ParseTime reads a date, a time or an age. One without a zone is in the zone of now, and a date is its first moment.
func ParseTime(text string, now time.Time) (time.Time, error) {
	t, _, err := parseTime(text, now)
	return t, err
}

// ParseUntil is ParseTime for the end of a range, where a date is its last moment.
func ParseUntil(text string, now time.Time) (time.Time, error) {
	t, isDate, err := parseTime(text, now)
	if isDate {
		_, next := DayOf(t)
		t = next.Add(-time.Millisecond)
	}
	return t, err
}

// DayOf returns the first moment of a time's day in its zone, and that of the next day.
func DayOf(t time.Time) (start, next time.Time) {
	year, month, day := t.Date()
	return startOfDay(year, month, day, t.Location()), startOfDay(year, month, day+1, t.Location())
}

// startOfDay allows for the zones whose clocks go forward at midnight, so that a day starts at 01:00.
func startOfDay(year int, month time.Month, day int, zone *time.Location) time.Time {
	midnight, noon := time.Date(year, month, day, 0, 0, 0, 0, zone), time.Date(year, month, day, 12, 0, 0, 0, zone)
	if midnight.Day() != noon.Day() {
		_, midnight = midnight.ZoneBounds()
	}
	return midnight
}

func parseTime(text string, now time.Time) (t time.Time, isDate bool, err error) {
	text = strings.TrimSpace(text)
	if age, ok := parseAge(text); ok {
		return now.Add(-age), false, nil
	}
	// This takes in 2026-11-03 14:00, which is how prunectl prints a time.
	text = strings.Replace(strings.Replace(strings.ToUpper(text), " UTC", "Z", 1), " ", "T", 1)
	if date, err := time.Parse(time.DateOnly, text); err == nil && date.Year() > 1 {
		return startOfDay(date.Year(), date.Month(), date.Day(), now.Location()), true, nil
	}
	for _, clock := range []string{"", "T15:04", "T15:04:05"} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
			// The zero time stands for no limit, and no transcript is that old.
			if t, err := time.ParseInLocation(time.DateOnly+clock+zone, text, now.Location()); err == nil && t.Year() > 1 {
				return t, clock == "", nil
			}
		}
	}
	return time.Time{}, false, errNotATime
}

// parseAge reads 90m, 1.5d or 1w2d.
func parseAge(text string) (age time.Duration, ok bool) {
	const day, longest = 24 * time.Hour, 200 * 365 * 24 * time.Hour
	units := map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": day, "w": 7 * day}
	total, length := 0.0, 0
	for _, part := range regexp.MustCompile(`(\d+(?:\.\d+)?)([smhdw])`).FindAllStringSubmatch(text, -1) {
		count, _ := strconv.ParseFloat(part[1], 64) // Too many digits give infinity, which is capped.
		total, length = total+count*float64(units[part[2]]), length+len(part[0])
	}
	return time.Duration(min(total, float64(longest))), length > 0 && length == len(text)
}
