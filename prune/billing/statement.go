package billing

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"prunectl/prune"
	"prunectl/prune/history"
)

// Statement is every bill of a session, with what led to it.
type Statement struct {
	Agent string
	// Began is when the session did, in Unix milliseconds.
	Began        int64
	SystemTokens float64
	// Requests are the billed ones of the active branch, in order. Abandoned are those off it, which were paid for too.
	Requests, Abandoned []Request

	turns []turn
}

// Request is a billed request.
type Request struct {
	Bill
	// Index is its place among the conversation's requests.
	Index   int
	Trigger Trigger
	Epoch   int
	// WasPruned: its bill shows a round.
	WasPruned bool
	// IsRepeat is set by MarkRepeats: it was billed once, and elsewhere.
	IsRepeat bool

	identity identity
	turn     int
	// opensTurn: no earlier request of its turn was billed.
	opensTurn bool
	// followsWorkspaceEdit: an earlier turn has changed the system prompt since the request before.
	followsWorkspaceEdit bool
	// tokensBefore estimates the branch's messages before the reply, and tokensAfter them with it.
	tokensBefore, tokensAfter float64
}

// identity is equal for the copies of one reply that forks, checkpoints and rewritten branches hold.
type identity uint64

// A turn runs from a user message to the next. The first is what comes before any.
type turn struct {
	trigger Trigger
	// tokensBefore estimates the branch's messages before it.
	tokensBefore float64
	// didMore: it is a heartbeat that did not end in a bare acknowledgement.
	didMore bool
}

// Session is what a statement needs to know beyond the ledger.
type Session struct {
	Key, Agent string
	Began      int64
	// Entries are all of the transcript's, on the active branch or not.
	Entries []*prune.Entry
	// PathOf returns the file that a call names, or "".
	PathOf func(call *prune.Block) string
}

// NewStatement reads what led to each bill.
func NewStatement(l *Ledger, session Session) *Statement {
	c := l.conversation
	s := &Statement{
		Agent: session.Agent, Began: session.Began, SystemTokens: l.SystemTokens,
		Requests: make([]Request, 0, l.Billed), turns: []turn{{trigger: sessionTrigger(session.Key, User)}},
	}
	w := walk{Statement: s, ledger: l, session: session, usual: s.turns[0].trigger}
	taken := 0
	for i := range c.Requests {
		asked := &c.Requests[i]
		w.take(c.Messages[taken:asked.Place()])
		if l.rows[i].isBilled() {
			w.addRequest(i)
		}
		taken = asked.Place()
	}
	w.take(c.Messages[taken:])
	w.endTurn()
	s.Abandoned = l.abandoned(session.Entries)
	return s
}

// A walk goes along a branch's messages.
type walk struct {
	*Statement
	ledger  *Ledger
	session Session
	// usual is the trigger of turns that have no sign of their own.
	usual     Trigger
	tokens    float64
	lastReply *prune.Message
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
			w.lastReply, w.editedThisTurn = m, w.editedThisTurn || m.Holds(w.editsWorkspace)
		}
		w.tokens += w.ledger.rates.tokens(m)
	}
}

func (w *walk) textOf(m *prune.Message) string {
	var texts []string
	for i := range m.Blocks {
		if m.Blocks[i].Kind == prune.Text {
			texts = append(texts, w.ledger.conversation.Texts.Of(&m.Blocks[i]))
		}
	}
	return strings.Join(texts, "\n")
}

func (w *walk) startTurn(prompt *prune.Message) {
	trigger := triggerOf(w.textOf(prompt), *cmp.Or(prompt.Origin, &prune.Origin{}))
	if len(w.turns) == 1 {
		w.usual = sessionTrigger(w.session.Key, trigger)
	}
	if trigger == User {
		trigger = w.usual
	}
	w.turns = append(w.turns, turn{trigger: trigger, tokensBefore: w.tokens})
}

func (w *walk) endTurn() {
	if t := &w.turns[len(w.turns)-1]; t.trigger == Heartbeat && w.lastReply != nil {
		text := w.textOf(w.lastReply)
		notifies := w.lastReply.Holds(func(b *prune.Block) bool { return b.Has(prune.Notifies) })
		t.didMore = notifies || !history.IsAcknowledgement(text) && !history.IsSilence(text)
	}
	w.lastReply, w.editedThisTurn, w.editedEarlier = nil, false, w.editedEarlier || w.editedThisTurn
}

var workspaceFiles = []string{"AGENTS.md", "SOUL.md", "TOOLS.md", "IDENTITY.md", "USER.md", "HEARTBEAT.md", "BOOTSTRAP.md", "MEMORY.md"}

func (w *walk) editsWorkspace(b *prune.Block) bool {
	if !b.Has(prune.NamesMarkdown) || !strings.EqualFold(b.Call.Tool, "write") && !strings.EqualFold(b.Call.Tool, "edit") {
		return false
	}
	path := w.session.PathOf(b)
	return slices.Contains(workspaceFiles, path[strings.LastIndexAny(path, `/\`)+1:])
}

func (w *walk) addRequest(i int) {
	row, asked, turn := &w.ledger.rows[i], &w.ledger.conversation.Requests[i], len(w.turns)-1
	w.Requests = append(w.Requests, Request{
		Bill: row.Bill, Index: i, Trigger: w.turns[turn].trigger, Epoch: asked.Epoch, WasPruned: row.pruned,
		identity: identify(&row.Bill), turn: turn, opensTurn: len(w.Requests) == 0 || w.Requests[len(w.Requests)-1].turn != turn,
		followsWorkspaceEdit: w.editedEarlier, tokensBefore: w.tokens, tokensAfter: w.tokens + w.ledger.rates.tokens(asked.Reply),
	})
	w.editedEarlier = false
}

var identitySeed = maphash.MakeSeed()

func identify(b *Bill) identity {
	type reply struct {
		start  int64
		model  string
		tokens prune.Usage
	}
	return identity(maphash.Comparable(identitySeed, reply{b.Start, b.Model.ID, b.Usage}))
}

// abandoned prices the billed replies that are not requests of the active branch.
func (l *Ledger) abandoned(entries []*prune.Entry) (requests []Request) {
	if len(entries) == len(l.conversation.Branch.Entries) && (len(entries) == 0 || entries[0].Message == nil || entries[0].Message.Reply == nil) {
		return nil
	}
	onBranch := make(map[*prune.Message]bool, len(l.rows))
	for i := range l.rows {
		onBranch[l.conversation.Requests[i].Reply] = true
	}
	for _, e := range entries {
		if m := e.Message; m != nil && history.IsRequest(m) && m.Reply.Tokens.Prompt() > 0 && !onBranch[m] {
			bill := newBill(m, e.Time, l.modelOf(m.Reply))
			bill.price(m.Reply)
			requests = append(requests, Request{Bill: bill, identity: identify(&bill)})
		}
	}
	return requests
}

func (l *Ledger) modelOf(reply *prune.Reply) *Model {
	var model *Model
	switch i := slices.IndexFunc(l.Models, func(m Model) bool { return m.Is(*reply.Model) }); {
	case i < 0:
		model = new(newModel(*reply.Model))
	case l.Models[i].tokens.Prompt() > 0:
		return &l.Models[i]
	default:
		model = new(l.Models[i]) // It has no prices to lend, but knows the cache.
	}
	model.observe(reply)
	model.settleLife(l.known.Life, l.known.Retention(*reply.Model))
	return model
}

// MarkRepeats marks each request that is a copy of one in an older session, or earlier in its own.
func MarkRepeats(statements []*Statement) {
	count := 0
	for _, s := range statements {
		count += len(s.Requests) + len(s.Abandoned)
	}
	seen := make(map[identity]struct{}, count)
	for _, s := range slices.SortedStableFunc(slices.Values(statements), func(a, b *Statement) int {
		return cmp.Or(cmp.Compare(a.Began, b.Began), cmp.Compare(len(a.Requests), len(b.Requests)))
	}) {
		for r := range s.All {
			known := len(seen)
			seen[r.identity] = struct{}{}
			r.IsRepeat = len(seen) == known && r.Start != 0
		}
	}
}

// Inherited reports whether a request is from before its session began, beyond what two clocks may differ by.
func (s *Statement) Inherited(r *Request) bool {
	return r.End != 0 && r.End < s.Began-time.Second.Milliseconds()
}

// All yields the requests of the active branch, then the abandoned ones.
func (s *Statement) All(yield func(*Request) bool) {
	for _, requests := range [...][]Request{s.Requests, s.Abandoned} {
		for i := range requests {
			if !yield(&requests[i]) {
				return
			}
		}
	}
}

// system is the system prompt within a request's prompt.
func (s *Statement) system(r *Request) float64 { return min(s.SystemTokens, r.Usage.Prompt()) }

// turnSoFar estimates the messages of a request's turn that came before it.
func (s *Statement) turnSoFar(r *Request) float64 {
	return r.tokensBefore - s.turns[r.turn].tokensBefore
}
