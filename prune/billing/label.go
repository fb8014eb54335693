package billing

import (
	"cmp"
	"time"

	"prunectl/prune/marker"
)

// CacheState says whether a request found its prompt in the cache, and if not, why.
type CacheState string

// The states. A request gets the first that applies.
const (
	NoCaching      CacheState = "none"
	Pruned         CacheState = "pruned"
	Restored       CacheState = "restored"
	First          CacheState = "first"
	Hit            CacheState = "hit"
	ModelSwitch    CacheState = "model-switch"
	Compacted      CacheState = "compaction"
	Expired        CacheState = "expired"
	Images         CacheState = "images"
	TriggerChange  CacheState = "trigger-change"
	ThinkingChange CacheState = "thinking-change"
	WorkspaceEdit  CacheState = "workspace-edit"
	HistoryShrank  CacheState = "history-shrank"
	PrefixOnly     CacheState = "prefix-only"
	Unexplained    CacheState = "unexplained"
)

// IsMiss reports whether the request could have read more.
func (s CacheState) IsMiss() bool { return s != NoCaching && s != First && s != Hit }

// Labeller labels the bills of one session, as recorded or replayed, in order.
type Labeller struct {
	// PrunesLast says that a pruned result stays pruned.
	PrunesLast bool
	previous   CacheObservation
	// heartbeats and others have the latest entry of each side.
	heartbeats, others cacheEntry
}

// CacheObservation is a bill, and what happened to its context.
type CacheObservation struct {
	Bill
	HadRound bool
	// CleanupChars is what image cleanup took.
	CleanupChars int
}

// Label returns a bill's state. For a miss it also returns what reading the cache would have saved.
func (l *Labeller) Label(now CacheObservation) (state CacheState, missed float64) {
	state = l.state(&now, l.entryFor(&now.Bill))
	if state.IsMiss() && l.previous.Request != nil {
		prompt := now.Usage.Prompt()
		hit := now.WithPrompt(prompt, max(now.Usage.CacheRead, min(prompt, l.previous.Usage.Prompt())))
		missed = max(0, now.Cost()-hit.Cost())
	}
	l.previous = now
	return state, missed
}

// A cacheEntry is what a request left in the cache.
type cacheEntry struct {
	*Request
	Life time.Duration
}

// entryFor returns the entry that a bill could have read, and notes the one that it leaves. Heartbeats have other
// tools than the other turns, so that is the last on its own side.
func (l *Labeller) entryFor(b *Bill) cacheEntry {
	side := &l.others
	if b.Turn.Trigger == marker.Heartbeat {
		side = &l.heartbeats
	}
	entry := cmp.Or(*side, cacheEntry{l.previous.Request, l.previous.Life})
	*side = cacheEntry{b.Request, b.Life}
	return entry
}

func isHit(read, previousPrompt float64) bool { return read >= 0.9*previousPrompt }

func (l *Labeller) state(now *CacheObservation, entry cacheEntry) CacheState {
	before := &l.previous
	switch {
	case !now.Model.Caches:
		return NoCaching
	case before.Request == nil && now.HadRound:
		return Pruned
	case before.Request == nil:
		return First
	}
	hit := isHit(now.Usage.CacheRead, before.Usage.Prompt())
	alive := now.Since(entry.Request) <= entry.Life
	continues := now.Model == before.Model && now.Epoch == before.Epoch
	switch {
	case now.HadRound && !hit:
		return Pruned
	case before.HadRound && !now.HadRound && !l.PrunesLast && alive && continues:
		return Restored
	case hit:
		return Hit
	case now.Model != before.Model:
		return ModelSwitch
	case now.Epoch != before.Epoch:
		return Compacted
	case !alive:
		return Expired
	case now.CleanupChars != before.CleanupChars:
		return Images
	case now.Turn.Trigger != before.Turn.Trigger:
		return TriggerChange
	case now.FollowsThinkingChange:
		return ThinkingChange
	case now.FollowsWorkspaceEdit:
		return WorkspaceEdit
	case now.Usage.Prompt() < before.Usage.Prompt():
		return HistoryShrank
	case now.Turn == before.Turn && now.Usage.CacheRead > 0 && now.Usage.CacheRead == before.Usage.CacheRead:
		return PrefixOnly
	}
	return Unexplained
}
