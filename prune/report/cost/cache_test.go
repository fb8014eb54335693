package cost

import (
	"slices"
	"testing"

	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

func cacheStates(t *testing.T, b *sessiontest.Builder) (states []string) {
	t.Helper()
	for _, request := range run(t, fixture.Transcripts(b).Open(t)).Requests {
		states = append(states, request.Cache)
	}
	return states
}

func TestFullTextComesBackOnlyWhereAPruneLastsOneRequest(t *testing.T) {
	check.Same(t, "2026.7", slices.Contains(cacheStates(t, fixture.PrunedOnRecord()), "restored"), true)

	marked := fixture.Marked().Bill(0, 0, 8000, 1).User("And?").Say("Yes").Bill(0, 8000, 10, 1)
	check.Same(t, "2026.9", cacheStates(t, marked)[2:], []string{"pruned", "hit"})
}

func TestImageCleanupIsACauseOfMisses(t *testing.T) {
	// The image goes once three more turns are complete, so from the fifth request on.
	b := sessiontest.New("s").User("Look", sessiontest.Image(sessiontest.Chart(1))).Say("Yes")
	fixture.Chat(b, 4, 0).Bill(0, 0, 9000, 1)
	check.Same(t, "states", cacheStates(t, b), []string{"first", "hit", "hit", "hit", "images"})
}
