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

// CacheWatch labels the billed requests of one run, as recorded or replayed, in order.
type CacheWatch struct {
	// PrunesLast says that a pruned result stays pruned.
	PrunesLast bool
	previous   Seen
}

// Seen is a request of that run.
type Seen struct {
	Request *Request
	// Bill is the request's own, or a what-if's.
	Bill     Bill
	HadRound bool
	// CleanupChars is what image cleanup took.
	CleanupChars int
}

// Label returns a request's state. For a miss it also returns what reading the cache would have saved.
func (w *CacheWatch) Label(now Seen) (CacheState, Cost) {
	defer func() { w.previous = now }()
	var previous *Seen
	if w.previous.Request != nil {
		previous = &w.previous
	}
	state := w.state(&now, previous)
	if !state.IsMiss() || previous == nil {
		return state, Cost{}
	}
	usage := now.Bill.Usage
	hit := now.Bill.withPrompt(usage.Prompt(), max(usage.CacheRead, min(usage.Prompt(), previous.Bill.Usage.Prompt())))
	return state, now.Bill.Cost().beyond(hit.Cost())
}

func isHit(read, previousPrompt float64) bool { return read >= 0.9*previousPrompt }

func (w *CacheWatch) state(now, previous *Seen) CacheState {
	switch {
	case !now.Bill.Model.Caches:
		return NoCaching
	case previous == nil && now.HadRound:
		return Pruned
	case previous == nil:
		return First
	}
	r, before, usage := now.Request, previous.Request, now.Bill.Usage
	hit, alive := isHit(usage.CacheRead, previous.Bill.Usage.Prompt()), r.since(&before.Bill) <= r.Model.Life
	switch {
	case now.HadRound && !hit:
		return Pruned
	case previous.HadRound && !now.HadRound && !w.PrunesLast && alive && r.Model == before.Model && r.Epoch == before.Epoch:
		return Restored
	case hit:
		return Hit
	case r.Model != before.Model:
		return ModelSwitch
	case r.Epoch != before.Epoch:
		return Compaction
	case !alive:
		return Expired
	case now.CleanupChars != previous.CleanupChars:
		return Images
	case r.Trigger != before.Trigger:
		return TriggerChange
	case r.followsWorkspaceEdit:
		return WorkspaceEdit
	case usage.Prompt() < previous.Bill.Usage.Prompt():
		return HistoryShrank
	case r.turn == before.turn && usage.CacheRead > 0 && usage.CacheRead == previous.Bill.Usage.CacheRead:
		return PrefixOnly
	}
	return Unexplained
}
