package billing

import (
	"cmp"
	"slices"
	"strings"

	"prunectl/prune"
	"prunectl/prune/history"
	"prunectl/prune/incident"
	"prunectl/prune/marker"
)

// Session is what a statement needs to know beyond the ledger.
type Session struct {
	// Key, Label and Channel are those of its record, where it has one.
	Key, Label, Channel string
	Agent               string
	Began               int64
	// Entries are all of the transcript's, on the active branch or not.
	Entries []*prune.Entry
	TermsOf func(prune.Model) Terms
	// PathOf returns the file that a call names, or "".
	PathOf func(call *prune.Block) string
}

// NewStatement reads what led to each request.
func NewStatement(l *Ledger, session Session) *Statement {
	c := l.conversation
	s := &Statement{
		Agent: session.Agent, Began: session.Began, SystemTokens: l.SystemTokens, RemembersPrunes: c.HasRecord,
		Requests: make([]Request, 0, l.Billed),
	}
	for _, model := range c.Models {
		s.Terms = append(s.Terms, session.TermsOf(model))
	}
	w := walk{Statement: s, ledger: l, session: session, thinkingChanges: thinkingChanges(c.Branch.Entries)}
	w.kind = w.kindBy(marker.StartOf("", "", ""))
	s.Turns = []Turn{{Start: w.kind}}
	taken := 0
	for i := range c.Requests {
		asked := &c.Requests[i]
		w.take(c.Messages[taken:asked.Place()])
		if reply := asked.Reply.Reply; l.rows[i].isBilled() {
			w.addRequest(i)
		} else if reply.Tokens.Prompt() == 0 && !reply.Stop.Failed() {
			s.Unbilled = append(s.Unbilled, Unbilled{asked.Start, asked.ModelIndex})
		}
		taken = asked.Place()
	}
	w.take(c.Messages[taken:])
	w.endTurn()
	s.Incidents = incident.Find(c, w.kind)
	w.addCompactions()
	w.addAbandoned()
	w.addFailures()
	return s
}

// A walk goes along a branch's messages, and fills in its statement.
type walk struct {
	*Statement
	ledger  *Ledger
	session Session
	// kind passes to the turns that have no sign of their own.
	kind marker.Start
	// thinkingChanges are the lines that change the level of thinking, from the last request on.
	thinkingChanges []int
	lastReply       *prune.Message
	// editedThisTurn and editedEarlier say that a file of the system prompt was written.
	editedThisTurn, editedEarlier bool
}

func (w *walk) take(messages []*prune.Message) {
	for _, m := range messages {
		switch {
		case m.Role == prune.RoleUser:
			w.endTurn()
			w.startTurn(m)
		case history.IsRequest(m):
			w.lastReply = m
			w.editedThisTurn = w.editedThisTurn || m.Holds(w.editsWorkspace)
		}
	}
}

func (w *walk) kindBy(firstTurn marker.Start) marker.Start {
	return marker.SessionKind(w.session.Key, w.session.Label, w.session.Channel, firstTurn)
}

func (w *walk) startTurn(prompt *prune.Message) {
	start := w.ledger.conversation.Texts.StartOf(prompt)
	if len(w.Turns) == 1 {
		w.kind = w.kindBy(start)
	}
	w.Turns = append(w.Turns, Turn{Start: start.In(w.kind), Line: prompt.Line})
}

func (w *walk) endTurn() {
	if t := &w.Turns[len(w.Turns)-1]; t.Trigger == marker.Heartbeat && w.lastReply != nil {
		text := w.ledger.conversation.Texts.OfMessage(w.lastReply)
		notifies := w.lastReply.Holds(func(b *prune.Block) bool { return b.Has(prune.Notifies) })
		t.FoundWork = notifies || !marker.IsAcknowledgement(text) && !marker.IsSilence(text)
	}
	w.lastReply = nil
	w.editedEarlier = w.editedEarlier || w.editedThisTurn
	w.editedThisTurn = false
}

func (w *walk) editsWorkspace(b *prune.Block) bool {
	if !b.Has(prune.NamesMarkdown) {
		return false
	}
	writes := strings.EqualFold(b.Call.Tool, "write") || strings.EqualFold(b.Call.Tool, "edit")
	return writes && marker.IsWorkspaceFile(w.session.PathOf(b))
}

// newRequest reads the usage on a reply.
func newRequest(m *prune.Message, end int64, termsIndex int) Request {
	usage := m.Reply.Tokens
	prompts := usage.Prompt() / m.Reply.PromptTokens()
	usage.Input /= prompts
	usage.CacheRead /= prompts
	usage.CacheWrite /= prompts
	return Request{
		Line: m.Line, Start: cmp.Or(m.Time, end), End: end,
		Recorded: usage, Prompts: prompts, Charge: m.Reply.Charge, TermsIndex: termsIndex,
	}
}

func (w *walk) addRequest(i int) {
	row, asked := &w.ledger.rows[i], &w.ledger.conversation.Requests[i]
	if w.hearsFromChild(asked) {
		w.endTurn()
		start := marker.StartOf("", marker.InterSession, marker.SubagentTool)
		w.Turns = append(w.Turns, Turn{Start: start, Line: asked.Reply.Line})
	}
	r := newRequest(asked.Reply, asked.End, asked.ModelIndex)
	r.Index, r.TurnIndex, r.Epoch = i, len(w.Turns)-1, asked.Epoch
	r.WasPruned, r.WithheldTokens = row.pruned, row.withheld
	r.OpensTurn = len(w.Requests) == 0 || w.Requests[len(w.Requests)-1].TurnIndex != r.TurnIndex
	r.FollowsWorkspaceEdit = w.editedEarlier
	for len(w.thinkingChanges) > 0 && w.thinkingChanges[0] < r.Line {
		r.FollowsThinkingChange = true
		w.thinkingChanges = w.thinkingChanges[1:]
	}
	w.Requests = append(w.Requests, r)
	w.editedEarlier = false
}

// hearsFromChild finds a parent's turn after its sub-agent, for which later releases store no user message.
// It shows as a reply straight after a finished one.
func (w *walk) hearsFromChild(asked *history.Request) bool {
	return w.ledger.conversation.Release.RemembersPrunes && len(asked.Added) == 0 &&
		w.lastReply != nil && w.lastReply.Reply.Stop == prune.StopDone && len(w.lastReply.Blocks) > 0
}

// thinkingChanges returns the lines that set another level of thinking than was in force.
func thinkingChanges(entries []*prune.Entry) (lines []int) {
	level := "off"
	for _, e := range entries {
		if e.Kind == prune.ThinkingLevelEntry && e.ThinkingLevel != level {
			level = e.ThinkingLevel
			lines = append(lines, int(e.Line))
		}
	}
	return lines
}

// addAbandoned adds the billed replies that are not requests of the active branch.
func (w *walk) addAbandoned() {
	c, entries := w.ledger.conversation, w.session.Entries
	// A reply that is the very first entry is on the branch, but is no request of it.
	opensWithReply := len(entries) > 0 && entries[0].Message != nil && entries[0].Message.Reply != nil
	if len(entries) == len(c.Branch.Entries) && !opensWithReply {
		return
	}
	onBranch := make(map[*prune.Message]bool, len(c.Requests))
	for i := range c.Requests {
		onBranch[c.Requests[i].Reply] = true
	}
	// A reply is written after its own user message, whichever branch that is on.
	turn := Turn{Start: w.kind}
	var prompt *prune.Message
	for _, e := range entries {
		switch m := e.Message; {
		case m == nil:
		case m.Role == prune.RoleUser:
			prompt = m
		case history.IsRequest(m) && m.Reply.Tokens.Prompt() > 0 && !onBranch[m]:
			if prompt != nil && prompt.Line != turn.Line {
				turn = Turn{Start: c.Texts.StartOf(prompt).In(w.kind), Line: prompt.Line}
			}
			w.Abandoned = append(w.Abandoned, newRequest(m, e.Time, w.termsIndex(*m.Reply.Model)))
			w.AbandonedTurns = append(w.AbandonedTurns, turn)
		}
	}
}

func (w *walk) addFailures() {
	for _, e := range w.session.Entries {
		m := e.Message
		if m == nil || m.Reply == nil || !m.Reply.Stop.Failed() || !history.IsRequest(m) {
			continue
		}
		if kind := m.Reply.Failure().Kind; kind != "" {
			w.Failures = append(w.Failures, Failure{kind, m.Line, cmp.Or(m.Time, e.Time), w.termsIndex(*m.Reply.Model)})
		}
	}
}

func (w *walk) termsIndex(model prune.Model) int {
	i := slices.IndexFunc(w.Terms, func(t Terms) bool { return t.Model.Is(model) })
	if i < 0 {
		i = len(w.Terms)
		w.Terms = append(w.Terms, w.session.TermsOf(model))
	}
	return i
}
