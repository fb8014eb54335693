package replay

import (
	"slices"
	"time"

	"prunectl/prune/billing"
	"prunectl/prune/session"
	"prunectl/prune/settings"
)

// Remedy is a setting under which the session was replayed, and a prompt that overflowed came out small enough.
type Remedy struct {
	// TTL is that of pruning, which is switched on.
	TTL time.Duration
	// PromptTokens estimates the prompt under it.
	PromptTokens float64
}

// tryRemedies gives each overflow the gentlest setting that would have prevented it.
func (r *run) tryRemedies() {
	if len(r.overflows) == 0 || r.Rough {
		return
	}
	// Where a prune lasts one request, the next would overflow instead.
	if r.session.Conversation.Release.RemembersPrunes {
		r.tryPruning()
	}
}

// fittingTokens returns the size up to which the prompt of an overflow would have been taken, or 0 if nothing tells.
func (r *run) fittingTokens(e *Event, largestAccepted []float64) float64 {
	// The reply needs room too.
	const usableShare = 0.9
	if stated := e.Prompt.WindowTokens; stated > 0 {
		return usableShare * float64(stated)
	}
	accepted := largestAccepted[r.session.Conversation.Requests[e.Request].ModelIndex]
	return usableShare * min(accepted, e.Prompt.Tokens)
}

// tryPruning replays with pruning on, at a ttl after which the cache is gone anyway.
func (r *run) tryPruning() {
	s, pruning := r.session, r.Settings
	pruning.Mode, pruning.TTL = settings.ModeCacheTTL, max(time.Duration(r.CacheLife), billing.ShortLife)
	largestAccepted, left := r.prompts.largestAccepted(), r.overflows
	// A preview prunes for any model, and a remedy must not rest on that.
	player := session.NewPlayer(s)
	player.Routes = slices.Clone(s.Routes)
	for i, model := range s.Conversation.Models {
		player.Routes[i].Eligible = s.Routes[i].Eligible && s.Config.Eligible(model)
	}
	player.Play(s.Contexts(), pruning, func(step *session.Step) bool {
		for ; len(left) > 0 && left[0].Request == step.Index; left = left[1:] {
			prompt := left[0].Prompt
			if prompt.IsRewound || step.Withheld.Chars <= 0 {
				continue
			}
			parts, _ := r.promptParts(step, true)
			tokens := prompt.Tokens * sumOf(parts) / prompt.sentTokens
			if tokens <= r.fittingTokens(&left[0], largestAccepted) {
				prompt.Remedy = &Remedy{TTL: pruning.TTL, PromptTokens: tokens}
			}
		}
		return len(left) > 0
	})
}
