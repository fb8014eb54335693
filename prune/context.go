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

// A node is one message of a context, with running totals up to and including
// it. Contexts that begin alike share nodes. The root has no message.
type node struct {
	message  *Message
	previous *node
	// next is the child made last: most of a turn is the same once it is history.
	next                      *node
	lastAssistant, lastResult *node
	turn                      *turn

	total, resultTotal Amount
	// cleanup is shared until a message adds to it.
	cleanup             *cleanupTotals
	assistants, results int32

	// thinkingChars is what the message has beyond its share of total while it is the last reply.
	thinkingChars int32
	// cleaning is what image cleanup would do to the message.
	cleaning      Actions
	afterUser     bool
	turnAnswered  bool
	dropsThinking bool
}

// cleanupTotals is what image cleanup would take from all messages, and from the results alone.
type cleanupTotals struct{ all, results Amount }

// size is the message's own size, and cleanedSize its size after image cleanup.
func (n *node) size() Amount { return n.total.minus(n.previous.total) }

func (n *node) cleanedSize() Amount {
	if n.cleaning == 0 {
		return n.size()
	}
	return n.size().minus(n.cleanup.all.minus(n.previous.cleanup.all))
}

type nodeMaker struct {
	release *Release
	texts   Texts
	meter   Meter
	spare   []node
}

func newRoot(dropsThinking bool) *node {
	root := &node{dropsThinking: dropsThinking, cleanup: &cleanupTotals{}}
	root.turn = &turn{root: root}
	return root
}

// push returns the context that is previous followed by m.
func (mk *nodeMaker) push(previous *node, m *Message) *node {
	if previous.next != nil && previous.next.message == m {
		return previous.next
	}
	if len(mk.spare) == 0 {
		mk.spare = make([]node, 64)
	}
	n := &mk.spare[0]
	mk.spare = mk.spare[1:]
	*n = *previous
	n.message, n.previous, n.next, n.thinkingChars, n.cleaning = m, previous, nil, 0, 0
	previous.next = n

	size := mk.release.Size(m)
	if m.Role == RoleAssistant && n.dropsThinking {
		kept := mk.release.Size(withoutThinking(m))
		n.thinkingChars, size = int32(size.Chars-kept.Chars), kept
	}
	own := Amount{size.Chars, mk.meter(m.Line, size)}
	if cleaned, actions := cleanImages(m, mk.texts); actions != 0 {
		size = mk.release.Size(cleaned)
		saved := own.minus(Amount{size.Chars, mk.meter(m.Line, size)})
		n.cleaning, n.cleanup = actions, &cleanupTotals{n.cleanup.all.plus(saved), n.cleanup.results}
		if m.Role == RoleToolResult {
			n.cleanup.results = n.cleanup.results.plus(saved)
		}
	}
	n.total = n.total.plus(own)

	switch m.Role {
	case RoleUser:
		n.afterUser = true
		n.startTurn()
	case RoleAssistant:
		n.assistants++
		n.lastAssistant, n.turnAnswered = n, n.turn.before != nil
	case RoleToolResult:
		n.results++
		n.lastResult = n
		n.resultTotal = n.resultTotal.plus(own)
		if n.turn.before == nil {
			n.startTurn()
		}
	}
	return n
}
