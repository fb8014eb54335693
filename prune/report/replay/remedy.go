package replay

import (
	"math"
	"time"

	"prunectl/prune/billing"
	"prunectl/prune/session"
	"prunectl/prune/settings"
	"prunectl/prune/whatif"
)

// Remedy is a setting under which the session was replayed, and a prompt that overflowed came out small enough.
type Remedy struct {
	// Either pruning is switched on with a TTL, or OpenClaw is told of a smaller window, so that it compacts sooner.
	TTL          time.Duration
	WindowTokens int
	// PromptTokens estimates that prompt under pruning, or the largest of all under the window.
	PromptTokens float64
}

// usableShare is how much of a limit a prompt may fill, since the reply needs room too.
const usableShare = 0.9

// tryRemedies gives each overflow the gentlest setting that would have prevented it.
func (r *run) tryRemedies() {
	if len(r.overflows) == 0 || r.Rough {
		return
	}
	largestAccepted := r.prompts.largestAccepted()
	for _, e := range r.overflows {
		accepted := largestAccepted[r.session.Conversation.Requests[e.Request].ModelIndex]
		e.Prompt.limit = min(accepted, e.Prompt.Tokens)
		if stated := e.Prompt.WindowTokens; stated > 0 {
			e.Prompt.limit = float64(stated)
		}
	}
	// Where a prune lasts one request, the next would overflow instead.
	if r.session.Conversation.Release.RemembersPrunes {
		r.tryPruning()
	}
	r.tryWindow()
}

// tryPruning replays with pruning on, at a ttl after which the cache is gone anyway.
func (r *run) tryPruning() {
	s, pruning, left := r.session, r.Settings, r.overflows
	pruning.Mode, pruning.TTL = settings.ModeCacheTTL, max(time.Duration(r.CacheLife), billing.ShortLife)
	player := session.NewPlayer(s)
	player.Routes = whatif.RoutesOf(s)
	player.Play(s.Contexts(), pruning, func(step *session.Step) bool {
		for ; len(left) > 0 && left[0].Request == step.Index; left = left[1:] {
			prompt := left[0].Prompt
			if prompt.IsRewound || step.Withheld.Chars <= 0 {
				continue
			}
			parts, _ := r.promptParts(step, true)
			if tokens := prompt.Tokens * sumOf(parts) / prompt.sentTokens; tokens <= usableShare*prompt.limit {
				prompt.Remedy = &Remedy{TTL: pruning.TTL, PromptTokens: tokens}
			}
		}
		return len(left) > 0
	})
}

// tryWindow tries one window for the overflows that built up over several turns. OpenClaw compacts between turns, so
// the window must leave room for all that the last of them added.
func (r *run) tryWindow() {
	const leastWindowTokens, mostShareOfOneTurn = 16_000, 0.25
	var gradual []*RefusedPrompt
	room := math.Inf(1)
	for _, e := range r.overflows {
		prompt, added := e.Prompt, e.Prompt.Tokens-r.prompts.beforeTurnOf(e.Request)
		isOpen := prompt.Remedy == nil && !prompt.IsRewound && e.Cause != SystemCause
		if isOpen && added <= mostShareOfOneTurn*prompt.limit {
			gradual = append(gradual, prompt)
			room = min(room, usableShare*prompt.limit, prompt.limit-added)
		}
	}
	if gradual == nil || room < leastWindowTokens {
		return
	}
	window := int(room/1000) * 1000
	largest := whatif.ForSession(r.session, r.book).Try(whatif.Changes{WindowTokens: window}).LargestPromptTokens
	if largest <= 0 || largest > room {
		return
	}
	for _, prompt := range gradual {
		prompt.Remedy = &Remedy{WindowTokens: window, PromptTokens: largest}
	}
}
