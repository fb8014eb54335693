package session

import (
	"iter"
	"slices"

	"prunectl/prune"
	"prunectl/prune/config"
	"prunectl/prune/history"
	"prunectl/prune/store"
	"prunectl/prune/transcript"
)

// releaseOf picks the release that reads a session.
func releaseOf(c *config.Config, found *store.Session, t *transcript.Transcript) config.Sourced[*prune.Release] {
	return c.Release(config.Evidence{
		Database: found.Place == store.InDatabase, Written: found.Written,
		HeaderVersion: t.Version, Marks: t.HasMarks,
	})
}

// resolve gives the config what the session's record and transcript can settle.
func resolve(
	c *config.Config, release config.Sourced[*prune.Release],
	found *store.Session, t *transcript.Transcript, conversation *history.Conversation,
) (*config.Resolved, error) {
	return c.Resolve(release, config.Session{
		Agent: found.Agent, Key: found.Key,
		Recorded:       prune.Model{Provider: found.Provider, ID: found.Model},
		RecordedWindow: found.ContextTokens, Harness: found.Harness,
		Last: conversation.Model, Uses: modelUses(conversation),
		Turns: completedTurns(conversation), Tools: resultTools(conversation),
		OverflowWindows: overflowWindows(t.Entries),
	})
}

// modelUses lists the models that were asked, the latest last.
func modelUses(conversation *history.Conversation) (uses []config.Use) {
	places, at := map[prune.Model]int{}, 0
	for i := range slices.Backward(conversation.Requests) {
		reply := conversation.Requests[i].Reply.Reply
		if uses == nil || uses[at].Model != *reply.Model {
			if _, seen := places[*reply.Model]; !seen {
				places[*reply.Model] = len(uses)
				uses = append(uses, config.Use{Model: *reply.Model})
			}
			at = places[*reply.Model]
		}
		uses[at].LargestPromptTokens = max(uses[at].LargestPromptTokens, int(reply.PromptTokens()))
	}
	slices.Reverse(uses)
	return uses
}

// completedTurns yields the turns that ended in an answer, newest first.
func completedTurns(conversation *history.Conversation) iter.Seq[config.Turn] {
	return func(yield func(config.Turn) bool) {
		requests := conversation.Requests
		var lastReply *prune.Reply
		setsClock := false
		for _, e := range slices.Backward(conversation.Branch.Entries) {
			switch {
			case e.SetsClock:
				setsClock = true
			case e.Message == nil:
			case len(requests) > 0 && e.Message == requests[len(requests)-1].Reply:
				requests = requests[:len(requests)-1]
				if lastReply == nil {
					lastReply = e.Message.Reply
				}
			case e.Message.Role == prune.RoleUser:
				completed := lastReply != nil && lastReply.Stop != prune.StopToolUse && !lastReply.Stop.Failed()
				if completed && !yield(config.Turn{Model: *lastReply.Model, SetsClock: setsClock}) {
					return
				}
				lastReply, setsClock = nil, false
			}
		}
	}
}

func resultTools(conversation *history.Conversation) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, e := range conversation.Branch.Entries {
			if e.Message != nil && e.Message.Role == prune.RoleToolResult && !yield(e.Message.Tool) {
				return
			}
		}
	}
}
