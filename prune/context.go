package prune

// Context is what a request holds before pruning and image cleanup.
type Context struct {
	// Before is the size of it all.
	Before Amount
	// Cleanup is what image cleanup takes away when nothing is pruned.
	Cleanup Amount
	// Results is the size of the tool results after that cleanup.
	Results Amount

	end *node
	// cleanedEnd is the last message that image cleanup reaches, or the root.
	cleanedEnd *node
	// historyResults counts the results that precede the current turn.
	historyResults int
	// turn differs whenever history was cleaned up anew.
	turn int
}

// IsEmpty reports whether the context has no message.
func (c *Context) IsEmpty() bool { return c.end.message == nil }

// Assistants counts the assistant messages.
func (c *Context) Assistants() int { return int(c.end.assistants) }

// ResultCount counts the tool results.
func (c *Context) ResultCount() int { return int(c.end.results) }

// MissingResults counts the results that history cleanup had to make up.
func (c *Context) MissingResults() (count int) {
	for n := c.end.lastResult; n != nil; n = n.previous.lastResult {
		if n.message.Line == 0 {
			count++
		}
	}
	return count
}

func newContext(end, historyEnd *node, lastTurnCanComplete bool) Context {
	c := Context{Before: end.total, end: end, historyResults: int(historyEnd.results)}
	if last := end.lastAssistant; last != nil {
		c.Before.Chars += int(last.thinkingChars)
	}
	c.cleanedEnd = imageCleanupEnd(end, lastTurnCanComplete)
	c.Cleanup = c.cleanedEnd.cleanup.all
	c.Results = end.resultTotal.minus(c.cleanedEnd.cleanup.results)
	return c
}

// prunableResults counts the results before the keep-th assistant message from the end.
func (c *Context) prunableResults(keep int) int {
	at := c.end
	for range keep {
		if at.lastAssistant == nil {
			return 0
		}
		at = at.lastAssistant.previous
	}
	return int(at.results)
}
