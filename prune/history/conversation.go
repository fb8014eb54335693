package history

import (
	"slices"

	"prunectl/prune"
)

// Source is what the rules need of a transcript beyond its entries.
type Source struct {
	Texts prune.Texts
	// Records reads the data of a RecordEntry.
	Records     func(*prune.Entry) prune.RecordUpdate
	HeaderBytes int
}

// Conversation is a branch as one release reads it.
type Conversation struct {
	Source
	Release *prune.Release
	Branch  Branch
	// Messages are all that the branch gives, compacted or not.
	Messages []*prune.Message
	Requests []Request
	// Pending is what follows the last request, as a request with no reply yet.
	Pending Request
	// Lines is the length of a list by line that has room for all of the branch. Results counts its tool results.
	Lines, Results int
	// Model is that of the branch's last request or model change.
	Model prune.Model
	// Models are those that were asked, in order of first use.
	Models []prune.Model
	// PruningWasOn means that OpenClaw had pruning on for some of the session.
	PruningWasOn bool
	// HasRecord means that the release which wrote it stored its memory of tool results in the transcript.
	HasRecord bool

	// before has the running totals ahead of each entry, and after the last.
	before     []running
	boundaries []boundary
	// promptUpdates are the indexes of the messages that a later boundary or restart of the system prompt makes void.
	promptUpdates []int
	// recordedFrom is the entry that starts the turn of the first record with a sent result.
	recordedFrom int
}

// running counts the messages that entries give, and the entries and bytes that the load limit sees.
type running struct {
	messages, entries int32
	bytes             int64
}

// A boundary is a compaction or reset. The context is its summary, then messages from firstKept on.
type boundary struct {
	entry int
	// summary is nil for a reset.
	summary   *prune.Message
	firstKept int
	// firstNew is the first message after it.
	firstNew int
	// ahead is all that precedes it, as a request with no reply.
	ahead Request
}

// NewConversation lists the messages and requests of a branch.
func NewConversation(branch Branch, release *prune.Release, source Source) *Conversation {
	c := &Conversation{Source: source, Release: release, Branch: branch, Lines: 1}
	c.listMessages()
	c.listRequests()
	c.indexModels()
	return c
}

func (c *Conversation) listMessages() {
	entries := c.Branch.Entries
	c.Messages = make([]*prune.Message, 0, len(entries))
	c.before = make([]running, len(entries)+1)
	// The result of a background job waits here until a placement entry says where it goes.
	unplaced := map[string]*prune.Message{}
	finder := entryIndex{entries: entries}
	for i, e := range entries {
		total := c.before[i]
		switch {
		case e.Kind == prune.CompactionEntry, e.Kind == prune.ResetEntry && c.Release.HonoursResets:
			firstKept := int(c.before[finder.upTo(i, e.Target)].messages)
			c.boundaries = append(c.boundaries, boundary{
				entry: i, summary: e.Message, firstKept: firstKept, firstNew: len(c.Messages),
			})
		case e.Kind == prune.PlacementEntry:
			for _, id := range e.Placed {
				if m := unplaced[id]; m != nil {
					c.Messages = append(c.Messages, m)
					delete(unplaced, id)
				}
			}
		case e.Kind != prune.MessageEntry:
		case e.Excluded && isAutomationResult(e.Message):
			unplaced[e.ID] = e.Message
		case e.Excluded && (c.Release.HonoursExclusions || e.Message.Role == prune.RoleCustom):
		default:
			if e.PromptUpdate {
				c.promptUpdates = append(c.promptUpdates, len(c.Messages))
			}
			c.Messages = append(c.Messages, e.Message)
		}
		c.Lines = max(c.Lines, int(e.Line)+1)
		if e.Message != nil && e.Message.Role == prune.RoleToolResult {
			c.Results++
		}
		if !e.Excluded {
			total.entries++
			total.bytes += int64(e.Bytes)
		}
		total.messages = int32(len(c.Messages))
		c.before[i+1] = total
	}
}

// entryIndex finds entries by id. A compaction nearly always keeps from close by, so the map is seldom made.
type entryIndex struct {
	entries []*prune.Entry
	byID    map[string]int
}

// upTo returns the place of an id among the entries before end, or else end.
func (x *entryIndex) upTo(end int, id string) int {
	const closeBy = 1000
	if id == "" {
		return end
	}
	for i := end - 1; i >= max(0, end-closeBy); i-- {
		if x.entries[i].ID == id {
			return i
		}
	}
	if x.byID == nil {
		x.byID = make(map[string]int, len(x.entries))
		for i, e := range x.entries {
			x.byID[e.ID] = i
		}
	}
	if i, found := x.byID[id]; found {
		return min(i, end)
	}
	return end
}

// Calls returns, by line, the call that each tool result answers: the nearest earlier one with its id, or nil.
func (c *Conversation) Calls() []*prune.Block {
	latest := make(map[string]*prune.Block, c.Results)
	answered := make([]*prune.Block, c.Lines)
	for _, m := range c.Messages {
		for i := range m.Blocks {
			if b := &m.Blocks[i]; b.Call != nil {
				latest[b.Call.ID] = b
			}
		}
		if m.Role == prune.RoleToolResult {
			answered[m.Line] = latest[m.CallID]
		}
	}
	return answered
}

// LostAtBoundaries returns, by line, the compaction or reset that took each message out before a request.
func (c *Conversation) LostAtBoundaries(r *Request) map[int]*prune.Entry {
	boundaries := c.boundaries[:r.Epoch]
	takenBy := map[int]*prune.Entry{}
	// A later boundary may keep what an earlier one did not, so they are taken last first.
	lostAt := make([]*prune.Entry, len(c.Messages))
	end := len(c.Messages)
	for i, boundary := range slices.Backward(boundaries) {
		entry := c.Branch.Entries[boundary.entry]
		from := 0
		end = min(end, boundary.firstKept)
		if i > 0 {
			from = min(end, boundaries[i-1].firstKept)
			if earlier := boundaries[i-1].summary; earlier != nil {
				takenBy[earlier.Line] = entry
			}
		}
		for m := from; m < end; m++ {
			lostAt[m] = entry
		}
	}
	for m, entry := range lostAt {
		if entry != nil {
			takenBy[c.Messages[m].Line] = entry
		}
	}
	return takenBy
}
