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
	Time   int64 // Unix milliseconds; 0 when not recorded
	Blocks []Block
	CallID string // of a tool result
	Tool   string // of a tool result
	Failed bool   // a tool result has isError
	// renamed: history cleanup gave this result a new id, because an earlier call had the same.
	renamed bool
	Reply   *Reply  // set on every assistant message
	Origin  *Origin // set on a message that another session sent
}

// Reply is what an assistant message records about the request that produced it.
type Reply struct {
	Model *Model
	Stop  StopReason
	// Unbilled means that usage is on record and all of it is zero.
	Unbilled bool
	Tokens   Usage
	Dollars  Usage
}

// Usage splits tokens, or what they cost, by how they are billed.
type Usage struct{ Input, CacheRead, CacheWrite, Output float64 }

// Prompt is the part that was sent to the model.
func (u Usage) Prompt() float64 { return u.Input + u.CacheRead + u.CacheWrite }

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

// BlockKind is the type of a content block.
type BlockKind uint8

// The kinds of block. A MalformedText block has a text that is not a string.
const (
	OtherBlock BlockKind = iota
	Text
	MalformedText
	Image
	Thinking
	ToolCall
)

// Traits are yes-or-no facts about a block.
type Traits uint16

// Traits that a reader sets, then those that [MeasureText] finds in text.
const (
	Unsigned    Traits = 1 << iota // thinking with no signature
	InvalidCall                    // a call that lacks an id, arguments or a valid name
	PartialCall                    // a call that carries partialJson
	Notifies                       // a call whose notify argument is true
	SignedText                     // text with a textSignature, which no plain copy of it equals

	blank
	silent
	surrogatePairs
	mayHoldMedia
	mayBeHeartbeat
	// These spare fetching the text of the commonest turn.
	julyHeartbeat
	septemberHeartbeat
	isBareAck
	isFailureNotice
)

// Span is a range of bytes in a transcript's source.
type Span struct {
	Offset int64
	Bytes  int32
}

// Block is one piece of a message's content.
type Block struct {
	Kind   BlockKind
	Traits Traits
	Extent
	// Line and Index give the block's place in the transcript.
	Line, Index int32
	// Stored is where the text of a Text block lies. It is empty when a rule wrote the text.
	Stored  Span
	written *string
	Call    *Call
}

// Call identifies a tool call.
type Call struct {
	ID, Tool string
	// Arguments is equal for equal arguments, within one process.
	Arguments uint64
}

// Written returns the text that a rule put in this block, if one did.
func (b *Block) Written() (text string, ok bool) {
	if b.written == nil {
		return "", false
	}
	return *b.written, true
}

func (b *Block) has(t Traits) bool { return b.Traits&t != 0 }

// Texts lends a stored block to use: the text of a Text block, or the JSON of
// any other. The text is valid only during that call. When ends is above 0, all
// but that many units at each end may be missing.
type Texts func(b *Block, ends int, use func(text string))

// Of returns a block's text, stored or written.
func (lend Texts) Of(b *Block) (text string) {
	if text, ok := b.Written(); ok {
		return text
	}
	lend(b, 0, func(lent string) { text = strings.Clone(lent) })
	return text
}

func writtenBlock(text string) Block {
	b := MeasureText(text)
	b.written = &text
	return b
}

func (m *Message) withBlocks(blocks []Block) *Message {
	edited := *m
	edited.Blocks = blocks
	return &edited
}

func (m *Message) withText(text string) *Message { return m.withBlocks([]Block{writtenBlock(text)}) }

// without returns m less the blocks that match, or m itself when none does.
func (m *Message) without(match func(*Block) bool) *Message {
	if !m.holds(match) {
		return m
	}
	kept := make([]Block, 0, len(m.Blocks)-1)
	for i := range m.Blocks {
		if !match(&m.Blocks[i]) {
			kept = append(kept, m.Blocks[i])
		}
	}
	return m.withBlocks(kept)
}

func (m *Message) holds(match func(*Block) bool) bool {
	for i := range m.Blocks {
		if match(&m.Blocks[i]) {
			return true
		}
	}
	return false
}

func (m *Message) isOnly(t Traits) bool { return len(m.Blocks) == 1 && m.Blocks[0].has(t) }

func isThinking(b *Block) bool { return b.Kind == Thinking }
func isToolCall(b *Block) bool { return b.Kind == ToolCall }
