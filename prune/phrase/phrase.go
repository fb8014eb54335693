// Package phrase writes numbers and lists as a person reads them. Reports use
// it for their sentences, and views for their tables.
package phrase

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// Int writes a number with commas.
func Int(n int) string {
	if n < 0 {
		return "-" + Int(-n)
	}
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Estimate writes a number to the hundred, or whole when it is small.
func Estimate(n float64) string {
	if math.Abs(n) >= 10_000 {
		n = math.Round(n/100) * 100
	}
	return Int(int(math.Round(n)))
}

// Rounded writes a number to three figures, as in 950, 35.6k or 1.20M.
func Rounded(n float64) string {
	suffix := ""
	for _, larger := range []string{"k", "M", "G"} {
		if math.Abs(n) >= 999.5 {
			n, suffix = n/1000, larger
		}
	}
	decimals := 0
	for limit := 99.95; suffix != "" && decimals < 2 && math.Abs(n) < limit; limit /= 10 {
		decimals++
	}
	return strconv.FormatFloat(n, 'f', decimals, 64) + suffix
}

// Share writes a fraction as a whole percentage, for a sentence.
func Share(fraction float64) string {
	if fraction > 0 && fraction < 0.005 {
		return "under 1%"
	}
	return strconv.FormatFloat(fraction*100, 'f', 0, 64) + "%"
}

// Time writes a moment, given in Unix milliseconds, in the local zone.
func Time(millis int64) string {
	if millis == 0 {
		return ""
	}
	return time.UnixMilli(millis).Format("2006-01-02 15:04")
}

// Count writes "1 result" or "2 results".
func Count(n int, noun string) string {
	return Int(n) + " " + Agree(n, noun, noun+"s")
}

// Agree picks the word that goes with a count.
func Agree(n int, singular, plural string) string {
	if n == 1 {
		return singular
	}
	return plural
}

// Times writes "once", "twice" or "3 times".
func Times(n int) string {
	switch n {
	case 1:
		return "once"
	case 2:
		return "twice"
	}
	return Int(n) + " times"
}

// Percent writes a measured fraction with one decimal.
func Percent(fraction float64) string { return strconv.FormatFloat(fraction*100, 'f', 1, 64) + "%" }

// Threshold writes a chosen fraction with the decimals that it has.
func Threshold(fraction float64) string {
	return strconv.FormatFloat(math.Round(fraction*1e8)/1e6, 'f', -1, 64) + "%"
}

// Bytes writes a file size.
func Bytes(n int) string {
	switch {
	case n >= 1e6:
		return strconv.FormatFloat(float64(n)/1e6, 'f', 1, 64) + " MB"
	case n >= 1e3:
		return strconv.FormatFloat(float64(n)/1e3, 'f', 1, 64) + " kB"
	}
	return Count(n, "byte")
}

// List writes "a", "a and b" or "a, b and c".
func List(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

// Capital makes the first letter of an ASCII sentence a capital.
func Capital(sentence string) string {
	if sentence == "" {
		return ""
	}
	return strings.ToUpper(sentence[:1]) + sentence[1:]
}
