package history

import (
	"prunectl/prune"
)

// A cleaner cleans up history, a stretch at a time.
type cleaner struct {
	release *prune.Release
	texts   prune.Texts
	rules   cleanupRules
	// compactedAt is the time of the compaction whose summary is in the context, or 0.
	compactedAt int64

	// uses counts the calls with each id, and counted lists the results that the latest stretch added.
	uses    map[string]int
	counted []*prune.Message

	// History is cleaned again and again, so what takes text to work out is kept.
	fetched map[prune.Span]string
	headed  map[*prune.Message]*prune.Message
}

func newCleaner(release *prune.Release, texts prune.Texts, rules cleanupRules) *cleaner {
	return &cleaner{
		release: release, texts: texts, rules: rules,
		uses: map[string]int{}, fetched: map[prune.Span]string{}, headed: map[*prune.Message]*prune.Message{},
	}
}

// A stretch is some whole turns of history.
type stretch struct {
	messages []*prune.Message
	// runs are user messages that are merged already. messages has only the first member of each.
	runs []*prune.Message
	// endsHistory says that no other stretch follows it.
	endsHistory bool
}

// cleaned is a stretch after cleanup, and what later messages could still change in it.
type cleaned struct {
	messages []*prune.Message
	callTies
	// mergesWithNext says that a user message which came next would be merged into it.
	mergesWithNext bool
}

// callTies are what ties the calls of one stretch to those of others.
type callTies struct {
	// counted are the results as step 8 found them.
	counted []*prune.Message
	// unanswered are the ids of the calls whose result step 7 made up.
	unanswered []string
}

// clean is history cleanup. The steps, and their numbers, are those of docs/rules.md.
// Each may overwrite the list that it is given, but changes no message.
func (c *cleaner) clean(s stretch) cleaned {
	messages := c.dropMirrorsAndAddHeadings(s.messages)       // 1
	messages = c.handleEmptyFailures(messages, s.endsHistory) // 2
	messages = c.dropRepeatedReplies(messages)                // 3
	messages = c.removeEmptyContent(messages)                 // 4
	messages = c.removeThinking(messages, s.endsHistory)      // 5
	messages = c.removeBrokenCalls(messages)                  // 6
	messages, unanswered := c.pairCallsAndResults(messages)   // 7
	messages = c.renameCalls(messages)                        // 8
	messages = c.mergeNeighbours(messages, s.runs)            // 9
	mergesWithNext := len(messages) > 0 && c.mergesInto(messages[len(messages)-1])
	messages = c.dropIdleHeartbeats(messages) // 10
	return cleaned{messages, callTies{c.counted, unanswered}, mergesWithNext}
}

// rewrite replaces each message with what change returns, and drops it for nil.
func rewrite(messages []*prune.Message, change func(*prune.Message) *prune.Message) []*prune.Message {
	kept := messages[:0]
	for _, m := range messages {
		if changed := change(m); changed != nil {
			kept = append(kept, changed)
		}
	}
	return kept
}

func (c *cleaner) text(b *prune.Block) string {
	if !b.IsStored() {
		return c.texts.Of(b)
	}
	text, known := c.fetched[b.Stored]
	if !known {
		text = c.texts.Of(b)
		c.fetched[b.Stored] = text
	}
	return text
}

func isBlank(b *prune.Block) bool    { return b.Has(prune.Blank) }
func isThinking(b *prune.Block) bool { return b.Kind == prune.Thinking }
func isCall(b *prune.Block) bool     { return b.Kind == prune.ToolCall }

func hasCalls(m *prune.Message) bool { return m.Role == prune.RoleAssistant && m.Holds(isCall) }

// calls yields the tool calls of a reply.
func calls(m *prune.Message) func(yield func(*prune.Block) bool) {
	return func(yield func(*prune.Block) bool) {
		for i := range m.Blocks {
			if m.Role == prune.RoleAssistant && isCall(&m.Blocks[i]) && !yield(&m.Blocks[i]) {
				return
			}
		}
	}
}

// nilIfEmpty drops a message that has no content left.
func nilIfEmpty(m *prune.Message) *prune.Message {
	if len(m.Blocks) == 0 {
		return nil
	}
	return m
}
