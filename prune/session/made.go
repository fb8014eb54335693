package session

import (
	"time"

	"prunectl/prune"
	"prunectl/prune/history"
	"prunectl/prune/request"
	"prunectl/prune/settings"
)

// Made is one request, with the engine as that request left it.
type Made struct {
	Step
	Settings settings.Pruning
	Model    prune.Model
	Route    prune.Route
	Asked    *history.Request
}

// Next makes the request that would follow a new user message, from the memory on record.
// idle is how long the clock has run; nil takes the ttl to have run out.
func (s *Session) Next(pruning settings.Pruning, idle *time.Duration) *Made {
	made := &Made{Settings: pruning, Model: s.Config.Model, Route: s.Route(s.Config.Model), Asked: &s.Conversation.Pending}
	made.Step = Step{Index: len(s.Conversation.Requests), Clock: request.ClockExpired, Context: s.next, Engine: s.NewEngine()}
	if idle != nil {
		made.Idle, made.Clock = *idle, request.ClockAfter(*idle, pruning.TTL)
	}
	made.Engine.Restart(pruning)
	if s.Conversation.HasRecord {
		record, _ := s.Conversation.Record()
		made.Engine.Restore(record)
	}
	made.Outcome = made.Engine.Send(made.Context, made.Route, made.Clock)
	return made
}

// Past replays the session up to one of its requests.
func (s *Session) Past(pruning settings.Pruning, index int) *Made {
	asked := &s.Conversation.Requests[index]
	made := &Made{Settings: pruning, Model: *asked.Model(), Route: s.RouteOf(index), Asked: asked}
	NewPlayer(s).Play(s.Contexts(), pruning, func(step *Step) bool {
		made.Step = *step
		return step.Index < index
	})
	return made
}
