package billing

import (
	"time"

	"prunectl/prune"
	"prunectl/prune/incident"
	"prunectl/prune/marker"
)

// Statement is the facts of one session's bills. It follows from the transcript and its settings alone, and holds
// no text and no judgement.
type Statement struct {
	Agent string
	// Began is when the session did, in Unix milliseconds.
	Began        int64
	SystemTokens float64
	// RemembersPrunes: the release that wrote it kept a pruned result pruned.
	RemembersPrunes bool
	// Terms has those of each model that was asked, first the conversation's and in its order.
	Terms []Terms
	Turns []Turn
	// Requests are the billed ones of the active branch, in order. Abandoned are those off it, which were paid for too.
	Requests, Abandoned []Request
	// AbandonedTurns has the turn of each abandoned request, which may be off the branch as well.
	AbandonedTurns []Turn
	Compactions    []Compaction
	// Failures are those of every branch, in the order of the transcript.
	Failures []Failure
	// Unbilled are the requests of the active branch that were answered, and have no usage on record.
	Unbilled []Unbilled
	// Incidents are the loops and repeats of the active branch.
	Incidents []incident.Incident
}

// Failure is a request that ended in an error. Few of them are billed.
type Failure struct {
	Kind  prune.FailureKind
	Line  int
	Start int64 // Unix milliseconds
	// TermsIndex is its model's place among the statement's terms.
	TermsIndex int
}

// Unbilled is a request with no bill.
type Unbilled struct {
	Start int64 // Unix milliseconds
	// TermsIndex is its model's place among the statement's terms.
	TermsIndex int
}

// Terms are what the settings say of a model.
type Terms struct {
	Model prune.Model
	// Life is what the user says of its cache, and Retention what the config asks for. Either may be 0.
	Life, Retention time.Duration
	// Prices are those of a flag or a config, if HasPrices. RecordedOnly: no list price may be used.
	Prices                  prune.Prices
	HasPrices, RecordedOnly bool
	// IsSubscribed: the config reaches it with a subscription's token.
	IsSubscribed bool
}

// Turn runs from a user message to the next. The first is what comes before any.
type Turn struct {
	marker.Start
	// Line is that of the message which opens it.
	Line int
	// FoundWork: it is a heartbeat that did not end in a bare acknowledgement.
	FoundWork bool
}

// Request is a request that has usage on record.
type Request struct {
	Line       int
	Start, End int64 // Unix milliseconds
	// Recorded is the usage of one prompt. Prompts is how many such the record sums, which is nearly always 1.
	Recorded prune.Usage
	Prompts  float64
	Charge   prune.Charge
	// TermsIndex is its model's place among the statement's terms.
	TermsIndex int

	// The rest is set only on the active branch.
	// Index is its place among the conversation's requests, and TurnIndex that of its turn among the statement's.
	Index, TurnIndex int
	// Epoch counts the compactions and resets before it.
	Epoch int
	// WithheldTokens estimates what pruning had taken from the prompt. WasPruned: the usage shows a round on it.
	WithheldTokens float64
	WasPruned      bool
	// OpensTurn: no earlier request of its turn was billed.
	OpensTurn bool
	// FollowsWorkspaceEdit: an earlier turn has changed the system prompt since the request before.
	FollowsWorkspaceEdit bool
	// FollowsThinkingChange: the level of thinking has changed since then.
	FollowsThinkingChange bool
}

// Since is the age of the cache entry of an earlier request, which counts from the start of that.
func (r *Request) Since(earlier *Request) time.Duration { return between(earlier.Start, r.Start) }

// Inherited reports whether a request is from before its session began, beyond what two clocks may differ by.
func (s *Statement) Inherited(r *Request) bool {
	return r.End != 0 && between(r.End, s.Began) > time.Second
}
