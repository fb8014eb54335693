package session

import (
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/history"
	"prunectl/prune/request"
	"prunectl/prune/settings"
)

// SimulatedRequest is one request, with the engine as that request left it.
type SimulatedRequest struct {
	Step
	Settings settings.Pruning
	Model    prune.Model
	Route    prune.Route
	Asked    *history.Request
	// Prompt is nil when there is no usage on record.
	Prompt *billing.Prompt
}

// A Walk measures past requests and may then make the next one. Taken in order, each step costs about what it adds.
type Walk struct {
	session *Session
	pruning settings.Pruning
	builder *history.Builder
	engine  *request.Engine
	// atLastBill is nil until the last billed request has been measured.
	atLastBill *request.Sizes
}

// NewWalk starts before the first request.
func (s *Session) NewWalk(pruning settings.Pruning) *Walk {
	w := &Walk{session: s, pruning: pruning, builder: s.newBuilder(), engine: s.NewEngine()}
	w.engine.Restart(pruning)
	return w
}

// Measure returns the context of a past request, which is valid until the next step, and its sizes.
func (w *Walk) Measure(index int) (*history.Context, request.Sizes) {
	route := w.session.RouteOf(index)
	context := w.builder.Past(index, route)
	sizes := w.engine.SetContext(context, route)
	if ledger := w.session.Ledger; ledger != nil && index == ledger.LastBilled() {
		w.atLastBill = new(sizes)
	}
	return context, sizes
}

// MeasureBeforeBoundary measures the context that the compaction or reset at the end of an epoch took.
func (w *Walk) MeasureBeforeBoundary(epoch int, model prune.Model, route prune.Route) (sizes request.Sizes, line int) {
	context, line := w.builder.BeforeBoundary(epoch, model, route)
	return w.engine.SetContext(context, route), line
}

// Next ends the walk with the request that would follow a new user message, made from the memory on record.
// idle is how long the clock has run; nil takes the ttl to have run out.
func (w *Walk) Next(idle *time.Duration) *SimulatedRequest {
	s := w.session
	if w.atLastBill == nil && s.Ledger.Billed > 0 {
		w.Measure(s.Ledger.LastBilled())
	}
	made := &SimulatedRequest{
		Settings: w.pruning, Model: s.Config.Model, Route: s.Route(s.Config.Model), Asked: &s.Conversation.Pending,
	}
	made.Step = Step{
		Index: len(s.Conversation.Requests), Clock: request.ClockExpired,
		Context: w.builder.Next(made.Model, made.Route), Engine: w.engine,
	}
	if idle != nil {
		made.Idle, made.Clock = *idle, request.ClockAfter(*idle, w.pruning.TTL)
	}
	if s.Conversation.HasRecord {
		record, _ := s.Conversation.Record()
		made.Engine.Restore(record)
	}
	made.Outcome = made.Engine.Send(made.Context, made.Route, made.Clock)
	made.Prompt = s.Ledger.PromptOf(made.Index, &made.Outcome, w.atLastBill)
	return made
}

// Next makes only the next request.
func (s *Session) Next(pruning settings.Pruning, idle *time.Duration) *SimulatedRequest {
	return s.NewWalk(pruning).Next(idle)
}

// Past replays the session up to one of its requests.
func (s *Session) Past(pruning settings.Pruning, index int) *SimulatedRequest {
	asked := &s.Conversation.Requests[index]
	made := &SimulatedRequest{Settings: pruning, Model: *asked.Model(), Route: s.RouteOf(index), Asked: asked}
	var atLastBill request.Sizes
	NewPlayer(s).Play(s.Contexts(), pruning, func(step *Step) bool {
		made.Step = *step
		if step.Index == s.Ledger.LastBilled() {
			atLastBill = step.Sizes
		}
		return step.Index < index
	})
	made.Prompt = s.Ledger.PromptOf(index, &made.Outcome, &atLastBill)
	return made
}
