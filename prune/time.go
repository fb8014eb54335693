package prune

import (
	"strings"
	"time"
)

// ParseTime reads a date or a time in the common spellings of ISO 8601: with a T or a space, with or without
// seconds, and with a zone in any form. One without a zone is in the zone given.
func ParseTime(text string, zone *time.Location) (t time.Time, ok bool) {
	text = strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " UTC", "Z", 1)
	text = strings.ReplaceAll(strings.Replace(text, " ", "T", 1), " ", "")
	for _, clock := range []string{"T15:04:05", "T15:04", ""} {
		for _, offset := range []string{"Z07:00", "Z0700", "", "Z07"} {
			if t, err := time.ParseInLocation(time.DateOnly+clock+offset, text, zone); err == nil {
				return t, true
			}
		}
	}
	return time.Time{}, false
}
