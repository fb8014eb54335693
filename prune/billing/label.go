package billing

// CacheState says whether a request found its prompt in the cache, and if not, why.
type CacheState string

// The states. A request gets the first that applies.
const (
	NoCaching     CacheState = "none"
	Pruned        CacheState = "pruned"
	Restored      CacheState = "restored"
	First         CacheState = "first"
	Hit           CacheState = "hit"
	ModelSwitch   CacheState = "model-switch"
	Compaction    CacheState = "compaction"
	Expired       CacheState = "expired"
	Images        CacheState = "images"
	TriggerChange CacheState = "trigger-change"
	WorkspaceEdit CacheState = "workspace-edit"
	HistoryShrank CacheState = "history-shrank"
	PrefixOnly    CacheState = "prefix-only"
	Unexplained   CacheState = "unexplained"
)

// IsMiss reports whether the request could have read more.
func (s CacheState) IsMiss() bool { return s != NoCaching && s != First && s != Hit }

var missCauses = map[CacheState]string{
	Pruned:        "a round of pruning changed the prompt",
	Restored:      "full text came back after a prune",
	ModelSwitch:   "another model has another cache",
	Compaction:    "history was rewritten",
	Expired:       "idle for longer than the cache lives",
	Images:        "image cleanup moved on",
	TriggerChange: "another trigger has another system prompt",
	WorkspaceEdit: "a file in the system prompt was edited",
	HistoryShrank: "earlier messages were dropped",
	PrefixOnly:    "the provider caches only the start",
	Unexplained:   "the transcript does not say why",
}

// Cause says in a few words why a request missed.
func (s CacheState) Cause() string { return missCauses[s] }

// Labeller labels the bills of one session, as recorded or replayed, in order.
type Labeller struct {
	// PrunesLast says that a pruned result stays pruned.
	PrunesLast bool
	previous   CacheObservation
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
	state = l.state(&now)
	if state.IsMiss() && l.previous.Request != nil {
		prompt := now.Usage.Prompt()
		hit := now.WithPrompt(prompt, max(now.Usage.CacheRead, min(prompt, l.previous.Usage.Prompt())))
		missed = max(0, now.Cost()-hit.Cost())
	}
	l.previous = now
	return state, missed
}

func isHit(read, previousPrompt float64) bool { return read >= 0.9*previousPrompt }

func (l *Labeller) state(now *CacheObservation) CacheState {
	before := &l.previous
	switch {
	case !now.Model.Caches:
		return NoCaching
	case before.Request == nil && now.HadRound:
		return Pruned
	case before.Request == nil:
		return First
	}
	hit, alive := isHit(now.Usage.CacheRead, before.Usage.Prompt()), now.Since(before.Request) <= now.Life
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
		return Compaction
	case !alive:
		return Expired
	case now.CleanupChars != before.CleanupChars:
		return Images
	case now.Turn.Trigger != before.Turn.Trigger:
		return TriggerChange
	case now.FollowsWorkspaceEdit:
		return WorkspaceEdit
	case now.Usage.Prompt() < before.Usage.Prompt():
		return HistoryShrank
	case now.Turn == before.Turn && now.Usage.CacheRead > 0 && now.Usage.CacheRead == before.Usage.CacheRead:
		return PrefixOnly
	}
	return Unexplained
}
