package history

import (
	"cmp"
	"slices"
	"strings"

	"prunectl/prune"
)

// Request is one call to a model.
type Request struct {
	Reply      *prune.Message
	Start, End int64 // Unix milliseconds
	// Added are the messages between the previous reply and this one.
	Added []*prune.Message
	// Prompt is the user message of its turn, or nil.
	Prompt *prune.Message
	// OpensTurn says that it is the first request after that message.
	OpensTurn bool
	// SetsClock says that it opens a turn, or that the model changed.
	SetsClock bool
	// Marked says that the record has new marks from this request.
	Marked bool
	// ModelIndex is the model's place in Models.
	ModelIndex int
	// LastUse is the end of the previous request to that model, or 0.
	LastUse int64
	// Epoch counts the compactions and resets before the request.
	Epoch int

	// loadsBefore is the entry from which the load limit goes back.
	loadsBefore int32
	// These count messages: those before the request, before its turn, and before the last boundary or restart.
	seen, turnStart, voidsBefore int32
	// cleanedAt is the request, this one or an earlier, for which its history was cleaned up.
	cleanedAt int32
}

// Model is the model that was asked.
func (r *Request) Model() *prune.Model { return r.Reply.Reply.Model }

// Place counts the conversation's messages before the reply.
func (r *Request) Place() int { return int(r.seen) }

func (c *Conversation) listRequests() {
	entries := c.Branch.Entries
	c.Requests = make([]Request, 0, countRequests(entries))
	c.recordedFrom = len(entries)
	next := Request{turnStart: -1}
	var marks markCounter
	addedFrom := int32(0)
	for i, e := range entries {
		next.seen = c.before[i].messages
		switch {
		case next.Epoch < len(c.boundaries) && c.boundaries[next.Epoch].entry == i:
			c.boundaries[next.Epoch].ahead = c.pendingAt(i, addedFrom, &next)
			next.Epoch++
			next.voidsBefore = next.seen
		case e.Kind == prune.PromptRestartEntry:
			next.voidsBefore = next.seen
		case e.Kind == prune.ModelChangeEntry:
			c.Model = *e.Model
		case e.Kind == prune.ClockEntry:
			c.PruningWasOn = c.PruningWasOn || e.SetsClock
		case e.Kind == prune.RecordEntry:
			c.HasRecord = true
			c.PruningWasOn = c.PruningWasOn || e.SetsClock || e.Soft+e.Hard > 0
			rose := marks.take(e.Control)
			next.Marked = next.Marked || rose
			if e.Sent > 0 {
				c.recordedFrom = min(c.recordedFrom, int(next.loadsBefore))
			}
		case e.Kind != prune.MessageEntry:
		case e.Message.Role == prune.RoleUser:
			next.Prompt = e.Message
			next.OpensTurn = true
			next.loadsBefore = int32(i)
			if c.before[i+1].messages > next.seen {
				next.turnStart = next.seen
			}
		case IsRequest(e.Message):
			c.Model = *e.Message.Reply.Model
			if i > 0 {
				next.Added = c.Messages[addedFrom:next.seen]
				c.addRequest(next, i)
				addedFrom = c.before[i+1].messages
				next.OpensTurn = false
				next.Marked = false
			}
		}
	}
	c.Pending = c.pendingAt(len(entries), addedFrom, &next)
	c.Model.API = cmp.Or(c.Model.API, c.lastAPI(c.Model.Provider))
}

// pendingAt returns the request that a new user message would bring, if the branch ended before an entry.
func (c *Conversation) pendingAt(entry int, addedFrom int32, next *Request) Request {
	all := c.before[entry].messages
	return Request{
		Added: c.Messages[addedFrom:all], Epoch: next.Epoch,
		loadsBefore: int32(entry), seen: all, turnStart: all, voidsBefore: next.voidsBefore,
	}
}

// UnsentAt returns the messages between the last reply and the boundary that ends an epoch.
// No request had held them by then.
func (c *Conversation) UnsentAt(epoch int) []*prune.Message { return c.boundaries[epoch].ahead.Added }

func (c *Conversation) addRequest(r Request, entry int) {
	e := c.Branch.Entries[entry]
	r.Reply = e.Message
	r.Start, r.End = cmp.Or(e.Message.Time, e.Time), e.Time
	r.SetsClock = true
	r.cleanedAt = int32(len(c.Requests))
	if !r.OpensTurn {
		r.loadsBefore = int32(entry)
	}
	if last := len(c.Requests) - 1; last >= 0 && !r.OpensTurn && c.Requests[last].Model().Is(*r.Model()) {
		r.SetsClock = false
		if c.Requests[last].Epoch == r.Epoch {
			r.cleanedAt = c.Requests[last].cleanedAt
		}
	}
	c.Requests = append(c.Requests, r)
}

// A markCounter counts hard marks twice, so that its count rises with every round.
type markCounter int

// take counts the marks of the next record, and reports whether they are more than before.
func (count *markCounter) take(record *prune.Control) (rose bool) {
	was := *count
	listed := markCounter(record.Soft + 2*record.Hard)
	if record.IsDelta {
		listed += was
	}
	*count = listed
	return listed > was
}

func (c *Conversation) lastAPI(provider string) string {
	for i := range slices.Backward(c.Requests) {
		if model := c.Requests[i].Model(); model.Provider == provider {
			return model.API
		}
	}
	return ""
}

func (c *Conversation) indexModels() {
	indexes := map[string]int{}
	var lastUse []int64
	for i := range c.Requests {
		r := &c.Requests[i]
		if i > 0 && c.Requests[i-1].Model() == r.Model() {
			r.ModelIndex = c.Requests[i-1].ModelIndex
		} else {
			name := strings.ToLower(r.Model().String())
			if _, known := indexes[name]; !known {
				indexes[name] = len(c.Models)
				c.Models = append(c.Models, *r.Model())
				lastUse = append(lastUse, 0)
			}
			r.ModelIndex = indexes[name]
		}
		r.LastUse = lastUse[r.ModelIndex]
		lastUse[r.ModelIndex] = r.End
	}
}

func countRequests(entries []*prune.Entry) (count int) {
	for _, e := range entries {
		if e.Kind == prune.MessageEntry && e.Message.Role == prune.RoleAssistant {
			count++
		}
	}
	return count
}

// IsRequest reports whether a message is a model's reply, and not one that OpenClaw wrote in its place.
func IsRequest(m *prune.Message) bool {
	if m.Role != prune.RoleAssistant {
		return false
	}
	return m.Reply.Model.ID != "" && !isMirrorModel(m.Reply.Model.ID) && !isAutomationResult(m)
}

func isMirrorModel(id string) bool { return id == "delivery-mirror" || id == "gateway-injected" }

func isFromOpenClaw(m *prune.Message) bool {
	return m.Role == prune.RoleAssistant && m.Reply.Model.Provider == "openclaw"
}

// isMirror reports whether a message is the copy that OpenClaw stores of one that it delivered.
func isMirror(m *prune.Message) bool { return isFromOpenClaw(m) && isMirrorModel(m.Reply.Model.ID) }

func isAutomationResult(m *prune.Message) bool {
	return isFromOpenClaw(m) && m.Reply.Model.ID == "automation-result"
}
