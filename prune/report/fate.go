package report

import (
	"prunectl/prune"
)

// Fate is what became of a piece of a transcript.
type Fate string

// The fates. Later is for what came after a past request.
const (
	Kept          Fate = "kept"
	Trimmed       Fate = "trimmed"
	Cleared       Fate = "cleared"
	Capped        Fate = "capped"
	Replaced      Fate = "replaced"
	ServerCleared Fate = "server-cleared"
	CleanedUp     Fate = "cleaned-up"
	Unloaded      Fate = "unloaded"
	Compacted     Fate = "compacted"
	Ended         Fate = "ended"
	OffBranch     Fate = "off-branch"
	Later         Fate = "later"
)

// FateOf names the strongest of some actions.
func FateOf(actions prune.Actions) Fate {
	switch {
	case actions&prune.HardClear != 0:
		return Cleared
	case actions&prune.SoftTrim != 0:
		return Trimmed
	case actions&prune.Cap != 0:
		return Capped
	case actions != 0:
		return Replaced
	}
	return Kept
}
