package prune

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"prunectl/prune/internal/jstext"
)

const day = 24 * time.Hour

type durationUnit struct {
	name   string
	length time.Duration
}

var durationUnits = []durationUnit{
	{"d", day}, {"h", time.Hour}, {"m", time.Minute}, {"s", time.Second}, {"ms", time.Millisecond},
}

// ErrDuration is the error for text that is not a duration.
var ErrDuration = errors.New("must be a duration such as 90s, 5m or 1h30m")

// ParseDuration reads a duration as OpenClaw does. A bare number is minutes.
func ParseDuration(text string) (time.Duration, error) {
	text = strings.ToLower(jstext.Trim(text))
	if strings.Trim(text, numeric) == "" {
		text += "m"
	}
	return parseUnits(text, durationUnits)
}

// ParseAge reads a duration that may hold weeks too. It needs its units, in lower case, as 1M could be a month.
func ParseAge(text string) (time.Duration, error) {
	if text == "" {
		return 0, ErrDuration
	}
	return parseUnits(text, append([]durationUnit{{"w", 7 * day}}, durationUnits...))
}

const numeric = "0123456789."

func parseUnits(text string, units []durationUnit) (time.Duration, error) {
	var millis float64
	for text != "" {
		afterNumber := strings.TrimLeft(text, numeric)
		rest := strings.TrimLeft(afterNumber, "wdhms")
		number, unit := text[:len(text)-len(afterNumber)], afterNumber[:len(afterNumber)-len(rest)]
		value, err := strconv.ParseFloat(number, 64)
		length := unitLength(unit, units)
		if err != nil || length == 0 || number != strings.Trim(number, ".") {
			return 0, ErrDuration
		}
		millis, text = millis+value*float64(length.Milliseconds()), rest
	}
	const longestMillis = math.MaxInt64 / int64(time.Millisecond)
	return time.Duration(math.Round(min(millis, float64(longestMillis)))) * time.Millisecond, nil
}

func unitLength(name string, units []durationUnit) time.Duration {
	for _, unit := range units {
		if unit.name == name {
			return unit.length
		}
	}
	return 0
}

// FormatDuration writes a duration as users do, such as 1h30m.
func FormatDuration(d time.Duration) string {
	var text strings.Builder
	for _, unit := range durationUnits {
		if d >= unit.length {
			text.WriteString(strconv.FormatInt(int64(d/unit.length), 10) + unit.name)
			d %= unit.length
		}
	}
	if text.Len() == 0 {
		return "0s"
	}
	return text.String()
}

// FormatGap writes a measured time in at most two units, rounded down.
func FormatGap(d time.Duration) string {
	for i, unit := range durationUnits[:3] {
		if d >= unit.length {
			return FormatDuration(d.Truncate(durationUnits[i+1].length))
		}
	}
	return FormatDuration(d.Truncate(time.Second))
}
