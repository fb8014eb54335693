package prune

import (
	"math"
	"slices"
)

// history cleans up messages as they arrive. A new message can change earlier
// ones: it answers a call, merges, or ends a heartbeat. So history tracks the
// first group that changed, and rebuilds the context only from that turn on.
type history struct {
	nodes         *nodeMaker
	dropsThinking bool
	compactedAt   int64

	// previous is the last message that was not silence.
	previous *Message
	// failures are empty failures, held back because they end the history so far.
	failures []*Message
	groups   []group
	// unanswered holds, for each call id, the calls that wait for a result, nearest last.
	unanswered map[string][]callPlace
	lastCaller *Message
	// thinker is the last reply, which keeps its thinking on any model.
	thinker      *Message
	thinkerGroup int

	changedFrom int
	// base is the context ahead of all groups, and last the context that they made most recently.
	base, last *node
}

// A group is neighbouring messages of one role, merged, and the results of their calls.
type group struct {
	merged *Message
	// grown: merged has its own list of blocks, which a further merge may extend.
	grown bool
	// shared counts the blocks of that list which a context refers to, and which must stay as they are.
	shared  int32
	results []*Message // one for each call; nil while it is missing
	// before is the context ahead of a group that starts a turn.
	before *node
}

type callPlace struct {
	line, group, call int32
	repeated          bool
}

const (
	// nowhere stands for the group of a reply that was dropped.
	nowhere   = -1
	unchanged = math.MaxInt
)

func newHistory(nodes *nodeMaker, summary *Message, dropsThinking bool, messages int) *history {
	h := &history{
		nodes: nodes, dropsThinking: dropsThinking,
		groups: make([]group, 0, messages*3/4), unanswered: make(map[string][]callPlace, messages/3), base: newRoot(dropsThinking), thinkerGroup: nowhere,
	}
	if summary != nil {
		h.compactedAt, h.base = summary.Time, nodes.push(h.base, summary)
	}
	return h
}

func (h *history) add(m *Message) {
	release := h.nodes.release
	switch {
	case isMirror(m):
		return
	case isEmptyFailure(m):
		if !release.dropsEmptyFailures {
			h.failures = append(h.failures, m.withText(failureNotice))
		}
		return
	}
	if m = release.withoutSilence(release.withOrigin(m, h.nodes.texts)); m == nil || release.dropsRepeatedReply && repeats(m, h.previous, h.nodes.texts) {
		return
	}
	for _, failure := range h.failures {
		h.addReply(failure)
	}
	h.failures, h.previous = h.failures[:0], m

	switch m.Role {
	case RoleAssistant:
		if m = release.withoutDebris(m); len(m.Blocks) > 0 {
			h.addReply(withoutStaleThinking(m, h.compactedAt))
		}
	case RoleToolResult:
		h.addResult(withoutBlankOutput(m))
	default:
		h.addGroup(m)
	}
}

func (h *history) addReply(reply *Message) {
	if h.dropsThinking {
		h.dropLastThinking()
	}
	m := h.nodes.release.withoutBrokenCalls(reply)
	place := callPlace{line: int32(m.Line), group: nowhere}
	if dropped := len(m.Blocks) == 0 || m.Reply.Stop.Failed() && m.holds(isToolCall); !dropped {
		h.addGroup(m)
		place.group = int32(len(h.groups) - 1)
	}
	h.thinker, h.thinkerGroup = reply, int(place.group)
	for i := range m.Blocks {
		if call := m.Blocks[i].Call; call != nil {
			waiting, seen := h.unanswered[call.ID]
			place.repeated, h.lastCaller = seen, m
			h.unanswered[call.ID] = append(waiting, place)
			place.call++
		}
	}
	if place.group != nowhere && place.call > 0 {
		h.groups[place.group].results = make([]*Message, place.call)
	}
}

// dropLastThinking takes the thinking from the last reply, now that another follows it.
func (h *history) dropLastThinking() {
	if h.thinkerGroup == nowhere || !h.thinker.holds(isThinking) {
		return
	}
	release, g := h.nodes.release, &h.groups[h.thinkerGroup]
	others := g.merged.Blocks[:len(g.merged.Blocks)-len(release.withoutBrokenCalls(h.thinker).Blocks)]
	if !g.grown || len(others) < int(g.shared) {
		others = slices.Clip(others)
	}
	g.merged = g.merged.withBlocks(append(others, release.withoutBrokenCalls(withoutThinking(h.thinker)).Blocks...))
	h.changed(h.thinkerGroup)
	if len(g.merged.Blocks) > 0 {
		return
	}
	// It held only thinking and broken calls. Without it, its neighbours may merge.
	later := slices.Clone(h.groups[h.thinkerGroup+1:])
	h.groups = h.groups[:h.thinkerGroup]
	h.changed(max(0, h.thinkerGroup-1))
	for _, g := range later {
		h.addGroup(g.merged)
	}
}

// addResult gives a result to a call that waits for it.
func (h *history) addResult(m *Message) {
	waiting := h.unanswered[m.CallID]
	if len(waiting) == 0 {
		return
	}
	place := waiting[0]
	if h.nodes.release.answersNearestCall {
		nearest := waiting[len(waiting)-1].line
		isItsCall := func(b *Block) bool { return b.Call != nil && b.Call.ID == m.CallID }
		if int(nearest) != h.lastCaller.Line && h.lastCaller.holds(isItsCall) {
			return // a second answer to the latest call
		}
		i := len(waiting) - 1
		for i > 0 && waiting[i-1].line == nearest {
			i--
		}
		place = waiting[i]
		h.unanswered[m.CallID] = slices.Delete(waiting, i, i+1)
	} else {
		h.unanswered[m.CallID] = waiting[1:]
	}
	if place.repeated {
		m = m.withBlocks(m.Blocks)
		m.renamed = true
	}
	if place.group != nowhere {
		h.groups[place.group].results[place.call] = m
		h.changed(int(place.group))
	}
}

// addGroup appends m, or merges it into a neighbour of the same role.
func (h *history) addGroup(m *Message) {
	if last := len(h.groups) - 1; last >= 0 && (m.Role == RoleUser || m.Role == RoleAssistant) {
		if g := &h.groups[last]; g.merged.Role == m.Role && g.results == nil {
			blocks := g.merged.Blocks
			if !g.grown {
				blocks = slices.Clip(blocks)
			}
			g.grown, g.merged = true, g.merged.withBlocks(append(blocks, m.Blocks...))
			h.changed(last)
			return
		}
	}
	h.groups = append(h.groups, group{merged: m})
	h.changed(len(h.groups) - 1)
}

func (h *history) changed(group int) { h.changedFrom = min(h.changedFrom, group) }

// end returns the context that the history makes.
func (h *history) end() *node {
	if h.changedFrom == unchanged {
		return h.last
	}
	start := h.changedFrom
	for start > 0 && h.groups[start].merged.Role != RoleUser {
		start--
	}
	if start == 0 {
		h.last = h.base
	} else if before := h.groups[start].before; before != nil {
		h.last = before
	}
	for rest := h.groups[start:]; len(rest) > 0; {
		length := 1
		for length < len(rest) && rest[length].merged.Role != RoleUser {
			length++
		}
		rest[0].before = h.last
		if turn := rest[:length]; !h.nodes.release.isIdleHeartbeat(turn, h.nodes.texts) {
			h.pushTurn(turn)
		}
		rest = rest[length:]
	}
	h.changedFrom = unchanged
	return h.last
}

func (h *history) pushTurn(turn []group) {
	for i := range turn {
		g := &turn[i]
		g.shared = int32(len(g.merged.Blocks))
		h.last = h.nodes.push(h.last, g.merged)
		for call, result := range g.calls {
			if result == nil {
				made := Message{Role: RoleToolResult, CallID: call.Call.ID, Tool: call.Call.Tool, Failed: true}
				result = made.withText(missingResult)
			}
			h.last = h.nodes.push(h.last, result)
		}
	}
}

// calls yields each call with its result.
func (g *group) calls(yield func(call *Block, result *Message) bool) {
	for i, results := 0, g.results; len(results) > 0; i++ {
		if b := &g.merged.Blocks[i]; b.Call != nil {
			if !yield(b, results[0]) {
				return
			}
			results = results[1:]
		}
	}
}
