package tune

import (
	"cmp"
	"slices"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/marker"
)

// This file tells what heartbeats see of the workspace files.

// shareWorkspaces gives each session the system prompt of the owner's latest conversation with its agent. One with no
// record of its workspace files gets those of that conversation too, else of the latest heartbeat. The records of other
// jobs are no guide, as their system prompts leave some of the files out.
func (s *Study) shareWorkspaces() {
	oldestFirst := slices.SortedStableFunc(slices.Values(s.all.Results), func(a, b *surveyed) int {
		return cmp.Compare(a.Statement.Began, b.Statement.Began)
	})
	workspaceChars, systemTokens := map[string]int{}, map[string]float64{}
	for _, trigger := range []marker.Trigger{marker.Heartbeat, marker.User} {
		isOfTrigger := func(b billing.Bill) bool { return b.Turn.Trigger == trigger }
		for _, one := range oldestFirst {
			owner, bills := one.Setup.Owner, one.account.Bills
			if one.Setup.WorkspaceChars > 0 && slices.ContainsFunc(bills, isOfTrigger) {
				workspaceChars[owner] = one.Setup.WorkspaceChars
			}
			if trigger == marker.User && len(bills) > 0 && isOfTrigger(bills[0]) {
				systemTokens[owner] = one.account.SystemTokens
			}
		}
	}
	for _, one := range s.all.Results {
		one.Setup.WorkspaceChars = cmp.Or(one.Setup.WorkspaceChars, workspaceChars[one.Setup.Owner])
		one.ownersSystemTokens = systemTokens[one.Setup.Owner]
	}
}

// A sight is what a heartbeat's bill shows of the workspace files in its prompt.
type sight uint8

const (
	unclear sight = iota
	seesFiles
	seesNoFiles
)

// sightOf goes by how much smaller a heartbeat's system prompt is than the owner's. That shows where it opens a
// session, and where it follows one of the owner's requests.
func (one *surveyed) sightOf(bill int) sight {
	// A heartbeat has fewer tools anyway, by up to this many tokens.
	const mostToolTokens, nearlyAll = 4000, 0.9
	var lacking float64
	switch bills := one.account.Bills; {
	case one.Setup.WorkspaceChars == 0 || bills[bill].Turn.Trigger != marker.Heartbeat:
		return unclear
	case bill == 0 && one.ownersSystemTokens > 0:
		lacking = one.ownersSystemTokens - one.account.SystemTokens
	case bill > 0 && followsOwnerUncut(&bills[bill], &bills[bill-1]):
		before := bills[bill-1].Usage
		lacking = before.Prompt() + before.Output - bills[bill].Usage.Prompt()
	default:
		return unclear
	}
	switch {
	case lacking < nearlyAll*float64(one.Setup.WorkspaceChars)/prune.CharsPerToken:
		return seesFiles
	case lacking > mostToolTokens:
		return seesNoFiles
	}
	return unclear
}

func followsOwnerUncut(b, before *billing.Bill) bool {
	return before.Turn.Trigger == marker.User && before.Epoch == b.Epoch && !b.WasPruned && !before.WasPruned
}

// lastSight is that of the session's last heartbeat whose bill tells.
func (one *surveyed) lastSight() sight {
	for i := range slices.Backward(one.account.Bills) {
		if shown := one.sightOf(i); shown != unclear {
			return shown
		}
	}
	return unclear
}
