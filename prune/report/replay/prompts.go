package replay

import (
	"prunectl/prune/report"
	"prunectl/prune/session"
)

// prompts has the size of each request's prompt as it really was, in tokens, whatever the replay's settings.
// One with no usage on record, such as a refused one, is the last billed prompt and what was added since.
type prompts struct {
	session *session.Session
	tokens  []float64
	// beyondContext is what the last bill held beyond the estimate of its context, and epoch is that bill's.
	beyondContext float64
	epoch         int
}

func newPrompts(s *session.Session) prompts {
	return prompts{session: s, tokens: make([]float64, len(s.Conversation.Requests)), epoch: -1}
}

func (p *prompts) add(step *session.Step) {
	asked := &p.session.Conversation.Requests[step.Index]
	context := step.Before.Tokens - step.ImageCleanup.Tokens
	// The caps cut a long result whether or not pruning is on.
	chars := step.Before.Chars - step.ImageCleanup.Chars
	context *= min(1, report.ShareOf(step.AfterChars+step.Withheld.Chars, chars))
	if reply := asked.Reply.Reply; reply.Tokens.Prompt() > 0 {
		p.beyondContext, p.epoch = reply.PromptTokens()-context, asked.Epoch
	} else if asked.Epoch != p.epoch {
		p.beyondContext = p.session.Ledger.SystemTokens
	}
	p.tokens[step.Index] = max(0, context+p.beyondContext)
}

// accepted is the billed prompt of a request that succeeded, and 0 for any other.
func (p *prompts) accepted(request int) float64 {
	reply := p.session.Conversation.Requests[request].Reply.Reply
	if reply.Stop.Failed() || reply.Tokens.Prompt() == 0 {
		return 0
	}
	return reply.PromptTokens()
}

// beforeTurnOf returns the last prompt that was taken before the turn of a request, or 0 if history has been cut since.
func (p *prompts) beforeTurnOf(request int) float64 {
	requests := p.session.Conversation.Requests
	asked := &requests[request]
	for i := request - 1; i >= 0 && requests[i].Epoch == asked.Epoch; i-- {
		if requests[i].Prompt != asked.Prompt && p.accepted(i) > 0 {
			return p.accepted(i)
		}
	}
	return 0
}

// largestAccepted returns the largest prompt that each of the conversation's models took.
func (p *prompts) largestAccepted() []float64 {
	c := p.session.Conversation
	largest := make([]float64, len(c.Models))
	for i := range c.Requests {
		model := c.Requests[i].ModelIndex
		largest[model] = max(largest[model], p.accepted(i))
	}
	return largest
}
