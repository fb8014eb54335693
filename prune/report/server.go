package report

import (
	"slices"

	"prunectl/prune"
	"prunectl/prune/request"
	"prunectl/prune/session"
)

// ServerClearing is what OpenClaw asks Anthropic's server to clear, and what the server is expected to do.
type ServerClearing struct {
	request.ServerClearing
	// Expected estimates that the server clears: the prompt is past the trigger, and the open results are enough.
	Expected bool `json:"expected"`
	// Open are the results that the request leaves open to clearing, in order.
	Open []*request.Item `json:"-"`
}

// ServerClearingOf returns nil for a request whose clearing is not left to the server.
func ServerClearingOf(s *session.Session, made *session.SimulatedRequest, items []request.Item) *ServerClearing {
	if made.Verdict != prune.ServerSide {
		return nil
	}
	clearing := &ServerClearing{ServerClearing: request.ServerClearingFor(made.Route.WindowTokens)}
	tools := made.Settings.Tools()
	later, openTokens := 0, 0.0
	for i := range slices.Backward(items) {
		item := &items[i]
		if item.Message.Role != prune.RoleToolResult {
			continue
		}
		later++
		if later > clearing.KeepToolUses && tools.Allows(item.Message.Tool) {
			clearing.Open = append(clearing.Open, item)
			openTokens += s.Rates.Of(item.Message.Line).Amount(s.Conversation.Release.Size(item.Sent())).Tokens
		}
	}
	slices.Reverse(clearing.Open)
	// A bill is for what the server left, so it may be below the trigger that the messages alone pass.
	prompt := s.Ledger.SystemTokens + ShareOf(made.AfterChars, made.Before.Chars)*made.Before.Tokens
	if made.Prompt != nil {
		prompt = max(prompt, made.Prompt.After)
	}
	clearing.Expected = prompt > float64(clearing.TriggerTokens) && openTokens >= float64(clearing.ClearAtLeastTokens)
	return clearing
}
