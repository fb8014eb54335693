package prune

import (
	"errors"
	"testing"
	"time"
)

func TestDurationsAreReadAndWrittenBack(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"5": 5 * time.Minute, "1H30m": 90 * time.Minute, "0": 0, "1.5h": 90 * time.Minute,
		"250ms": 250 * time.Millisecond, "2d": 48 * time.Hour,
	} {
		if got, err := ParseDuration(text); got != want || err != nil {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
		if back, err := ParseDuration(FormatDuration(want)); back != want || err != nil {
			t.Errorf("%v came back as %v, %v", want, back, err)
		}
	}
}

func TestWhatIsNoDuration(t *testing.T) {
	for _, text := range []string{"", "soon", "5 m", "-1m", "1h30", ".5h", "1w", "m"} {
		if got, err := ParseDuration(text); !errors.Is(err, ErrDuration) {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestAHugeDurationDoesNotWrapRound(t *testing.T) {
	if got, err := ParseDuration("99999999999d"); got < 100*365*day || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAGapHasAtMostTwoUnits(t *testing.T) {
	for gap, want := range map[time.Duration]string{
		999 * time.Millisecond: "0s", 61_500 * time.Millisecond: "1m1s", time.Hour + 119*time.Second: "1h1m",
		day + 59*time.Minute: "1d",
	} {
		if got := FormatGap(gap); got != want {
			t.Errorf("%v: got %s, want %s", gap, got, want)
		}
	}
}
