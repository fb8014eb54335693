package prune

import "strings"

// Role says who a message is from. Transcripts may hold roles not listed here.
type Role string

// The roles that the rules name.
const (
	RoleUser          Role = "user"
	RoleAssistant     Role = "assistant"
	RoleToolResult    Role = "toolResult"
	RoleCustom        Role = "custom"
	RoleCompaction    Role = "compactionSummary"
	RoleBranchSummary Role = "branchSummary"
)

// HasContent reports whether the rules look inside messages of this role.
func (r Role) HasContent() bool { return r == RoleUser || r == RoleAssistant || r == RoleToolResult }

// Message holds the facts that the rules need about one message, without its text.
// It is never changed once made: a rule that edits one returns a copy.
type Message struct {
	Role   Role
	Line   int   // 0 for a message that OpenClaw makes up
	Time   int64 // Unix milliseconds; 0 when not stored
	Blocks []Block
	CallID string  // of a tool result
	Tool   string  // of a tool result
	Failed bool    // a tool result has isError
	Reply  *Reply  // set on every assistant message
	Origin *Origin // set on a message that has a provenance
	// Sum, if set, spares going through the Blocks. A message that was merged from thousands has one.
	Sum *BlockSum
}

// BlockSum is what the blocks of a message come to, in the release that merged them.
type BlockSum struct {
	Size
	MayHoldMedia bool
}

// MayHoldMedia reports whether image cleanup may change any block.
func (m *Message) MayHoldMedia() bool {
	if m.Sum != nil {
		return m.Sum.MayHoldMedia
	}
	return m.Holds((*Block).MayHoldMedia)
}

// Reply is what an assistant message says about the request that produced it.
type Reply struct {
	Model *Model
	Stop  StopReason
	// Error is why it failed, in the provider's words. No report may quote it.
	Error string
	// Unbilled means that usage is stored and all of it is zero.
	Unbilled bool
	Tokens   Usage
	Charge   Charge
	// TotalTokens is usage.totalTokens, and ContextTokens the prompt by usage.contextUsage. Either may be 0.
	TotalTokens, ContextTokens float64
}

// Charge is what a reply says about its cost.
type Charge struct {
	// Dollars are the parts. Total is read only where it tells more than they do.
	Dollars Usage
	Total   float64
	// LongWrites are the tokens written to the one-hour cache. StatesLongWrites means that the usage says so,
	// even of none.
	LongWrites       float64
	StatesLongWrites bool
	// IsProviderBilled says that Total is what the provider itself charged.
	IsProviderBilled bool
}

// PromptTokens is the size of the prompt. Some replies sum the usage of a whole turn, or of a compaction on the
// server, and only their other fields tell it.
func (r *Reply) PromptTokens() float64 {
	sum := r.Tokens.Prompt()
	if r.ContextTokens > 0 {
		return min(r.ContextTokens, sum)
	}
	if own := r.TotalTokens - r.Tokens.Output; own > 0 && own < sum/2 {
		return own
	}
	return sum
}

// IsSameReply reports whether two messages are rows of one reply, which was paid for once.
func (m *Message) IsSameReply(other *Message) bool {
	return m.Time != 0 && m.Time == other.Time && m.Reply.Tokens == other.Reply.Tokens &&
		m.Reply.Model.Is(*other.Reply.Model)
}

// Origin is a message's provenance. Any part may be blank.
type Origin struct{ Kind, Session, Channel, Tool string }

// StopReason is why a reply ended.
type StopReason uint8

// The stop reasons that the rules tell apart.
const (
	StopOther StopReason = iota
	StopDone
	StopToolUse
	StopLength
	StopError
	StopAborted
)

// Failed reports whether the reply ended in an error or was aborted.
func (s StopReason) Failed() bool { return s == StopError || s == StopAborted }

// Model names a model and the route to it.
type Model struct{ Provider, ID, API string }

func (m Model) String() string {
	if m.Provider == "" {
		return m.ID
	}
	return m.Provider + "/" + m.ID
}

// Is reports whether both name the same provider and model, in any case.
func (m Model) Is(other Model) bool {
	return m == other || strings.EqualFold(m.Provider, other.Provider) && strings.EqualFold(m.ID, other.ID)
}

// WithBlocks returns a copy of m that has other content.
func (m *Message) WithBlocks(blocks []Block) *Message {
	edited := *m
	edited.Blocks = blocks
	edited.Sum = nil
	return &edited
}

// WithText returns a copy of m whose content is one text.
func (m *Message) WithText(text string) *Message { return m.WithBlocks([]Block{Written(text)}) }

// Without returns m less the blocks that match, or m itself when none does.
func (m *Message) Without(match func(*Block) bool) *Message {
	if !m.Holds(match) {
		return m
	}
	kept := make([]Block, 0, len(m.Blocks)-1)
	for i := range m.Blocks {
		if !match(&m.Blocks[i]) {
			kept = append(kept, m.Blocks[i])
		}
	}
	return m.WithBlocks(kept)
}

// Holds reports whether any block matches.
func (m *Message) Holds(match func(*Block) bool) bool {
	for i := range m.Blocks {
		if match(&m.Blocks[i]) {
			return true
		}
	}
	return false
}
