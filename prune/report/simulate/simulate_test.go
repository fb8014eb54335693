package simulate

import (
	"fmt"
	"testing"
	"time"

	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

func simulate(t *testing.T, files fixture.Files, at At, flags ...string) (*Report, error) {
	t.Helper()
	s := files.Load(t, append([]string{"window=30000"}, flags...)...)
	return Run(s, Options{Settings: s.Config.Settings, At: at})
}

func TestAPastRequestByLineOrTime(t *testing.T) {
	// The replies are on lines 3 and 5, and start at 10:00:02 and 11:00:06.
	files := fixture.Transcripts(fixture.Chat(sessiontest.New("s"), 2, time.Hour))
	second := time.Date(2026, time.July, 14, 11, 0, 6, 0, time.UTC)
	for at, want := range map[At]int{{Line: 3}: 3, {Time: second}: 5, {Time: second.Add(-time.Millisecond)}: 3} {
		r, err := simulate(t, files, at)
		check.Must(t, err)
		check.Same(t, fmt.Sprint(at), r.At, want)
	}
	for at, problem := range map[At]string{{Line: 4}: "the nearest are 3 and 5",
		{Time: second.Add(-2 * time.Hour)}: "no request had started"} {
		_, err := simulate(t, files, at)
		check.Shows(t, fmt.Sprint(err), problem)
	}
}
