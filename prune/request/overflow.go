package request

import "prunectl/prune"

// CompactsFirst estimates whether a release that does not cut the total would compact rather than send
// the latest request. OpenClaw's own tests count a little more, so they may fire sooner.
func (e *Engine) CompactsFirst(opensTurn bool, systemTokens float64) bool {
	if e.release.CutsTotal || e.route.OtherRuntime {
		return false
	}
	const reserveTokens, leastBudgetTokens = 20_000, 8000
	window := float64(e.route.WindowTokens)
	caps := CapsFor(e.route)
	var capped, sent, talk float64
	for _, it := range e.items.All() {
		if it.isResult {
			capped += float64(min(int(it.whole.length), caps.Each))
			sent += float64(e.final(&it).beforeCuts().length)
		}
	}
	for _, m := range e.context.Messages {
		for i := range m.Blocks {
			if m.Role != prune.RoleToolResult && m.Blocks[i].Kind == prune.Text {
				talk += float64(m.Blocks[i].Length)
			}
		}
	}
	budget := max(window-reserveTokens, min(leastBudgetTokens, window/2))
	beforeTurn := 0.6*capped + 0.3*(talk+systemTokens*prune.CharsPerToken)
	return opensTurn && beforeTurn > budget || 2*sent+talk > 3.6*window
}

// beforeCuts returns a version as the guard left it.
func (v *version) beforeCuts() *version {
	for v.madeBy == cutting || v.madeBy == standingIn {
		v = v.parent
	}
	return v
}
