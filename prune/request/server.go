package request

// ServerClearing is what OpenClaw asks of Anthropic's server in place of pruning.
type ServerClearing struct {
	TriggerTokens      int `json:"triggerTokens"`
	KeepToolUses       int `json:"keepToolUses"`
	ClearAtLeastTokens int `json:"clearAtLeastTokens"`
}

// ServerClearingFor returns the request that goes with a window.
func ServerClearingFor(windowTokens int) ServerClearing {
	return ServerClearing{
		TriggerTokens:      max(50_000, windowTokens*30/100),
		KeepToolUses:       3,
		ClearAtLeastTokens: max(12_500, windowTokens*5/100),
	}
}
