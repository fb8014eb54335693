package store

import (
	"errors"
	"strings"
	"time"

	"prunectl/prune"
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
	if age, err := prune.ParseAge(text); err == nil {
		return now.Add(-age), false, nil
	}
	t, ok := prune.ParseTime(text, now.Location())
	// The zero time stands for no limit, and no transcript is that old.
	if !ok || t.Year() <= 1 {
		return time.Time{}, false, errNotATime
	}
	if date, err := time.Parse(time.DateOnly, text); err == nil {
		return startOfDay(date.Year(), date.Month(), date.Day(), now.Location()), true, nil
	}
	hasClock := strings.ContainsAny(strings.TrimSuffix(strings.ToUpper(text), " UTC"), "T ")
	return t, !hasClock, nil
}
