package request_test

import (
	"fmt"
	"testing"
	"time"

	"prunectl/prune"
	"prunectl/prune/internal/entrytest"
	"prunectl/prune/request"
)

func TestTheClockRunsOutAtExactlyTheTTL(t *testing.T) {
	equal(t, "at it", request.ClockAfter(time.Minute, time.Minute), request.ClockExpired)
	equal(t, "before", request.ClockAfter(time.Minute-time.Millisecond, time.Minute), request.ClockRunning)
}

// idle lists how long the clock had run at each request. Entries are a second apart.
func idle(t *testing.T, release *prune.Release, prunedAt int, given ...entrytest.Entry) string {
	c := entrytest.NewConversation(t, release, given...)
	var timer request.Timer
	var all []any
	for i := range c.Requests {
		if clock, ran := timer.Start(&c.Requests[i], time.Hour); clock == request.ClockUnset {
			all = append(all, "unset")
		} else {
			all = append(all, ran)
		}
		timer.Finish(&c.Requests[i], release, i == prunedAt)
	}
	return fmt.Sprint(all)
}

func TestWhatRestartsTheClock(t *testing.T) {
	const never = -1
	q, a := user("q"), reply("a")
	other := a.From(prune.Model{Provider: "google", ID: "gemini-3-pro"})
	equal(t, "a turn", idle(t, july, never, q, a, a, q, a, a, a), "[unset unset 2s 3s 4s]")
	equal(t, "a round", idle(t, july, 2, q, a, q, a, a, a), "[unset 2s 3s 1s]")
	equal(t, "each model has its own", idle(t, july, never, q, a, q, other, a, other), "[unset unset 3s 2s]")
	equal(t, "in any case", idle(t, july, never, q, a, q, a.With("provider", "Anthropic")), "[unset 2s]")
	equal(t, "in 2026.9, any request that succeeds", idle(t, september, never, q, a, a, a.Stopped("error"), a),
		"[unset 1s 1s 2s]")
	equal(t, "but not yet in 2026.9.2", idle(t, prune.ReleaseOf(prune.Version{2026, 9, 2}), never, q, a, a),
		"[unset unset]")
}

func TestExpiriesRestartTheClock(t *testing.T) {
	q, a := user("q"), reply("a")
	c := entrytest.NewConversation(t, july, q, a, q.After(time.Hour), a, a, q, a, q.After(time.Minute), a)
	count, longest := request.Expiries(c, time.Minute)
	equal(t, "count", count, 2)
	equal(t, "longest", longest, time.Hour+2*time.Second)
}
