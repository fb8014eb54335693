package prune

import "hash/maphash"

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
	// resultsHash is equal in contexts that have the same results so far, whatever else they hold.
	resultsHash uint64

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
	nodes   Slab[node]
}

var hashSeed = maphash.MakeSeed()

type resultIdentity struct {
	earlier             uint64
	callID              string
	line, blocks, chars int
	afterUser, renamed  bool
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
	n := mk.nodes.Keep(*previous)
	n.message, n.previous, n.next, n.thinkingChars, n.cleaning = m, previous, nil, 0, 0
	if shorter := previous.next; shorter != nil && m.extends(shorter.message) {
		// While replies fail, user messages merge without end. Only the new part is measured.
		n.total, n.cleanup, n.cleaning = shorter.total, shorter.cleanup, shorter.cleaning
		mk.measure(n, m.withBlocks(m.Blocks[len(shorter.message.Blocks):]))
	} else {
		mk.measure(n, m)
	}
	previous.next = n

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
		n.resultTotal = n.resultTotal.plus(n.size())
		n.resultsHash = maphash.Comparable(hashSeed, resultIdentity{n.resultsHash, m.CallID, m.Line, len(m.Blocks), n.size().Chars, n.afterUser, m.renamed})
		if n.turn.before == nil {
			n.startTurn()
		}
	}
	return n
}

// extends reports whether m is a user message that was made by merging more into another.
func (m *Message) extends(other *Message) bool {
	return m.Role == RoleUser && len(other.Blocks) > 0 && len(m.Blocks) > len(other.Blocks) && &m.Blocks[0] == &other.Blocks[0]
}

// measure adds a message to a node's totals.
func (mk *nodeMaker) measure(n *node, m *Message) {
	size := mk.release.Size(m)
	if m.Role == RoleAssistant && n.dropsThinking {
		kept := mk.release.Size(withoutThinking(m))
		n.thinkingChars, size = int32(size.Chars-kept.Chars), kept
	}
	own := Amount{size.Chars, mk.meter(m.Line, size)}
	n.total = n.total.plus(own)
	if cleaned, actions := cleanImages(m, mk.texts); actions != 0 && mk.release.cleansImages {
		size = mk.release.Size(cleaned)
		saved := own.minus(Amount{size.Chars, mk.meter(m.Line, size)})
		n.cleaning, n.cleanup = n.cleaning|actions, &cleanupTotals{n.cleanup.all.plus(saved), n.cleanup.results}
		if m.Role == RoleToolResult {
			n.cleanup.results = n.cleanup.results.plus(saved)
		}
	}
}
