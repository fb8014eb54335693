package whatif

import (
	"testing"
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/session"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
)

// runOf replays the sessions among some files.
func runOf(t *testing.T, files fixture.Files, flags ...string) *Run {
	t.Helper()
	many := files.Open(t, flags...)
	var statements []*billing.Statement
	var setups []Setup
	for _, found := range many.Listing.Sessions {
		s, err := session.Load(found, many.Configs)
		check.Must(t, err)
		statement := s.Statement()
		statements, setups = append(statements, statement), append(setups, SetupOf(s, statement))
		s.Close()
	}
	return NewRun(billing.NewBook(statements, func(int64) bool { return true }), setups)
}

func try(t *testing.T, changes Changes, transcripts ...*sessiontest.Builder) Outcome {
	t.Helper()
	return runOf(t, fixture.Installed("", transcripts...)).Try(changes)
}

// isAbout allows for the replies of one char, which the hand-made bills leave out.
func isAbout(t *testing.T, what string, got, want float64) {
	t.Helper()
	check.Within(t, what, got, want, 3)
}

// unpriced starts a transcript whose hand-made bills are in units.
func unpriced() *sessiontest.Builder { return fixture.Unlisted(sessiontest.NewOfVersion("s", 4)) }

// opened has one request of 11,000 tokens, of which 10,000 are the system prompt.
func opened() *sessiontest.Builder {
	return unpriced().User(fixture.Tokens(1000)).Say(".").Bill(0, 0, 11_000, 0)
}

// poll is a heartbeat's message of 100 tokens.
var poll = sessiontest.HeartbeatPoll + sessiontest.Filler(400-len(sessiontest.HeartbeatPoll))

// reading adds turns that each read a file of some tokens, after a pause.
func reading(b *sessiontest.Builder, turns, tokens int, pause time.Duration) *sessiontest.Builder {
	for range turns {
		fixture.Reads(b.Wait(pause), 1, 4*tokens)
	}
	return b
}

func haiku(t *testing.T, r *Run) *Target {
	t.Helper()
	model := r.book.OtherModel(billing.Terms{Model: prune.Model{Provider: "anthropic", ID: "claude-haiku-4-5"}})
	return &Target{Model: model, WindowTokens: 200_000}
}
