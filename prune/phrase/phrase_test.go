package phrase

import (
	"testing"
	"time"
)

func writes[T comparable](t *testing.T, write func(T) string, cases map[T]string) {
	t.Helper()
	for value, want := range cases {
		if got := write(value); got != want {
			t.Errorf("%#v: got %q, want %q", value, got, want)
		}
	}
}

func TestNumbers(t *testing.T) {
	writes(t, Int, map[int]string{0: "0", 999: "999", 1000: "1,000", -123_456: "-123,456", 1_234_567: "1,234,567"})
	writes(t, Estimate, map[float64]string{9998.6: "9,999", 10_049: "10,000", -12_351: "-12,400"})
	writes(t, Rounded, map[float64]string{
		950: "950", 999.5: "1.00k", 9996: "10.0k", 35_600: "35.6k",
		-35_600: "-35.6k", 99_960: "100k", 999_600: "1.00M", 1.2e9: "1.20G",
	})
	writes(t, Bytes, map[int]string{1: "1 byte", 999: "999 bytes", 1000: "1.0 kB", 1_600_000: "1.6 MB"})
}

func TestFractions(t *testing.T) {
	writes(t, Share, map[float64]string{0: "0%", 0.004: "under 1%", 0.006: "1%", 1.5: "150%"})
	writes(t, Percent, map[float64]string{0: "0.0%", 0.1234: "12.3%"})
	writes(t, Threshold, map[float64]string{0.07: "7%", 0.125: "12.5%"})
}

func TestWords(t *testing.T) {
	writes(t, func(n int) string { return Count(n, "result") },
		map[int]string{0: "0 results", 1: "1 result", 2000: "2,000 results"})
	writes(t, Times, map[int]string{1: "once", 2: "twice", 3: "3 times"})
	writes(t, func(n int) string { return List([]string{"a", "b", "c"}[:n]) },
		map[int]string{0: "", 1: "a", 2: "a and b", 3: "a, b and c"})
	writes(t, Capital, map[string]string{"": "", "the end": "The end"})
}

func TestTimesAreLocal(t *testing.T) {
	morning := time.Date(2026, time.July, 4, 9, 5, 59, 0, time.Local)
	writes(t, Time, map[int64]string{0: "", morning.UnixMilli(): "2026-07-04 09:05"})
}

func TestShellWords(t *testing.T) {
	writes(t, ShellWord, map[string]string{
		"logs/文-1.jsonl": "logs/文-1.jsonl", "": "''", "a b": "'a b'",
		"$HOME*": "'$HOME*'", "~": "'~'", "it's": `'it'\''s'`,
		"a\n'\x1b": `$'a\x0a\x27\x1b'`, "\xff": `$'\xff'`,
	})
}
