package transcript

import (
	"math"
	"strconv"
	"time"

	"github.com/go-faster/jx"

	"prunectl/prune"
)

// time reads a time as Unix milliseconds, or returns 0. OpenClaw writes those or RFC 3339, but an export or a
// script may have respelled them.
func (p *parser) time() int64 {
	if p.Next() == jx.Number {
		return plausibleTime(inMillis(p.Number()))
	}
	text := p.text()
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return plausibleTime(float64(t.UnixMilli()))
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return plausibleTime(inMillis(number))
	}
	t, _ := prune.ParseTime(text, time.UTC) // The zero time is not plausible.
	return plausibleTime(float64(t.UnixMilli()))
}

// inMillis takes a Unix time in milliseconds or in seconds. No session is from 1970, so the size tells which.
func inMillis(number float64) float64 {
	const earliestSeconds = 1e9 // in 2001
	if number >= earliestSeconds && number <= latestMillis/1000 {
		return math.Round(number * 1000)
	}
	return number
}

// latestMillis is in 2255. Differences up to it fit a time.Duration.
const latestMillis = 9e12

func plausibleTime(millis float64) int64 {
	if millis >= 0 && millis <= latestMillis {
		return int64(millis)
	}
	return 0
}
