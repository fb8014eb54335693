package render

import (
	"testing"

	"prunectl/prune/report/tune"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/whatif"
)

func TestLightHeartbeatsGiveUpFilesOfUnknownSizeToo(t *testing.T) {
	step := &tune.Step{Choice: tune.Choice{Name: tune.HeartbeatLight}}
	check.Shows(t, GivesUp(step), "would have changed nothing")
	step.Before.Heartbeats, step.After.Heartbeats = 3, 3
	check.Shows(t, GivesUp(step), "the workspace files", "do not show what that saves")
}

func TestAWindowThatOnlyCutsResultsCountsNoCompactions(t *testing.T) {
	step := &tune.Step{Choice: tune.Choice{Name: tune.Window}, After: whatif.Effects{CappedResults: 2, CapChars: 900}}
	check.Shows(t, GivesUp(step), "no more compactions than now", "2 large tool results")
}
