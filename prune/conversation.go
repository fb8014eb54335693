package prune

import (
	"slices"
	"strings"
)

// Conversation is a branch as one release reads it.
type Conversation struct {
	Release  *Release
	Texts    Texts
	Branch   Branch
	Requests []Request
	// Pending is what follows the last request, as a request with no reply yet.
	Pending Request
	// Model is that of the branch's last request or model change.
	Model Model
	// Models are those that were asked, in order of first use.
	Models []Model
	// Tracked means that OpenClaw had pruning on for some of the session.
	Tracked bool
	// MarksLine is the line of the marks in force at the end, or 0.
	MarksLine int

	messages []*Message // all that the branch gives, compacted or not
	cuts     []cut
}

// Request is one call to a model.
type Request struct {
	Reply      *Message
	Start, End int64 // Unix milliseconds
	// Added are the messages between the previous reply and this one.
	Added []*Message
	// NewTurn: this is a turn's first request, or the model changed.
	NewTurn bool
	// Marked: the record has new marks from this request.
	Marked bool
	// ModelIndex is the model's place in Models.
	ModelIndex int
	// LastUse is the end of the previous request to that model, or 0.
	LastUse int64
	// Epoch counts the compactions and resets before the request.
	Epoch int

	seen int // how many of the conversation's messages came before it
}

// Model is the model that was asked.
func (r *Request) Model() *Model { return r.Reply.Reply.Model }

// A cut is a compaction or reset. The context is its summary, then messages from firstKept on.
type cut struct {
	summary   *Message
	firstKept int
	// firstNew is the first message after it.
	firstNew int
}

// NewConversation lists the messages and requests of a branch.
func NewConversation(branch Branch, release *Release, texts Texts) *Conversation {
	c := &Conversation{Release: release, Texts: texts, Branch: branch}
	c.messages = make([]*Message, 0, len(branch.Entries))
	c.Requests = make([]Request, 0, countRequests(branch))
	messagesBefore := make([]int32, len(branch.Entries))
	var turnModel *Model
	addedFrom, strength, marked := 0, 0, false
	for i, e := range branch.Entries {
		messagesBefore[i] = int32(len(c.messages))
		switch e.Kind {
		case CompactionEntry, ResetEntry:
			c.addCut(branch.Entries[:i+1], messagesBefore)
		case ModelChangeEntry:
			if !c.Model.Is(*e.Model) {
				c.Model = *e.Model
			}
		case ClockEntry:
			c.Tracked = true
		case MarksEntry:
			c.Tracked, c.MarksLine = true, int(e.Line)
			marked, strength = marked || e.Strength > strength, e.Strength
		case MessageEntry:
			m, seen := e.Message, len(c.messages)
			if !e.Excluded || !release.honoursExclusions {
				c.messages = append(c.messages, m)
			}
			if m.Role == RoleUser {
				turnModel = nil
			}
			if !isRequest(m) {
				continue
			}
			c.Model = *m.Reply.Model
			if i > 0 {
				request := Request{
					Reply: m, Start: m.Time, End: e.Time, Added: c.messages[addedFrom:seen],
					NewTurn: turnModel == nil || !turnModel.Is(c.Model), Marked: marked, Epoch: len(c.cuts), seen: seen,
				}
				if request.Start == 0 {
					request.Start = e.Time
				}
				c.Requests = append(c.Requests, request)
				turnModel, addedFrom, marked = m.Reply.Model, len(c.messages), false
			}
		}
	}
	c.Pending = Request{Added: c.messages[addedFrom:], NewTurn: true, Epoch: len(c.cuts), seen: len(c.messages)}
	c.indexModels()
	return c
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
				c.Models, lastUse = append(c.Models, *r.Model()), append(lastUse, 0)
			}
			r.ModelIndex = indexes[name]
		}
		r.LastUse, lastUse[r.ModelIndex] = lastUse[r.ModelIndex], r.End
	}
}

// CallOf returns the nearest earlier call with a result's id, or nil.
func (c *Conversation) CallOf(result *Message) *Block {
	const furthestBack = 1000
	end, _ := slices.BinarySearchFunc(c.messages, result.Line, func(m *Message, line int) int { return m.Line - line })
	for _, m := range slices.Backward(c.messages[max(0, end-furthestBack):end]) {
		for i := range m.Blocks {
			if b := &m.Blocks[i]; b.Call != nil && b.Call.ID == result.CallID {
				return b
			}
		}
	}
	return nil
}

// Messages returns all that the branch gives, compacted or not.
func (c *Conversation) Messages() []*Message { return c.messages }

// addCut records the compaction or reset that ends entries.
func (c *Conversation) addCut(entries []*Entry, messagesBefore []int32) {
	e := entries[len(entries)-1]
	if e.Kind == ResetEntry {
		if !c.Release.honoursResets {
			return
		}
		c.MarksLine = 0
	}
	made := cut{summary: e.Message, firstKept: len(c.messages), firstNew: len(c.messages)}
	if e.Target != "" {
		for i, kept := range slices.Backward(entries) {
			if kept.ID == e.Target {
				made.firstKept = int(messagesBefore[i])
				break
			}
		}
	}
	c.cuts = append(c.cuts, made)
}

// Compacted returns the messages that a compaction or reset had removed by the time of a request.
func (c *Conversation) Compacted(r *Request) []*Message {
	if r.Epoch == 0 {
		return nil
	}
	return c.messages[:c.cuts[r.Epoch-1].firstKept]
}

func countRequests(branch Branch) (count int) {
	for _, e := range branch.Entries {
		if e.Kind == MessageEntry && e.Message.Role == RoleAssistant {
			count++
		}
	}
	return count
}

func isRequest(m *Message) bool {
	return m.Role == RoleAssistant && m.Reply.Model.ID != "" && !isMirrorModel(m.Reply.Model.ID)
}

func isMirrorModel(id string) bool { return id == "delivery-mirror" || id == "gateway-injected" }

func isMirror(m *Message) bool {
	return m.Role == RoleAssistant && m.Reply.Model.Provider == "openclaw" && isMirrorModel(m.Reply.Model.ID)
}
