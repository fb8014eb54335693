package prune

import (
	"strings"

	"prunectl/prune/internal/jstext"
)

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

// The traits.
const (
	Unsigned      Traits = 1 << iota // thinking with no signature
	NoArguments                      // a call with neither arguments nor input
	PartialCall                      // a call that carries partialJson
	Notifies                         // a call whose notify argument is true
	NamesMarkdown                    // a call with an argument that ends in .md
	SignedText                       // text with a textSignature, which no plain copy of it equals
	Blank                            // text that is only white space
	HasPairs                         // text with surrogate pairs
	MayHoldMedia                     // text with something that starts like a media reference
)

// Span is a range of bytes in a transcript's source.
type Span struct {
	Offset int64
	Bytes  int32
}

// Block is one piece of a message's content. It holds the facts about its text, and not the text.
type Block struct {
	Kind   BlockKind
	Traits Traits
	jstext.Extent
	// Line and Index give the block's place in the transcript.
	Line, Index int32
	// opening is the first bytes of a text, past spaces and punctuation.
	opening [openingBytes]byte
	// Stored is where the text of a Text block lies, unless a rule made it.
	Stored Span
	made   func() string
	Call   *Call
}

// Has reports whether the block has any of some traits.
func (b *Block) Has(t Traits) bool { return b.Traits&t != 0 }

// MayHoldMedia reports whether image cleanup may change the block.
func (b *Block) MayHoldMedia() bool { return b.Kind == Image || b.Has(MayHoldMedia) }

// IsStored reports whether the block is as the transcript has it.
func (b *Block) IsStored() bool { return b.made == nil }

// Call identifies a tool call.
type Call struct {
	ID, Tool string
	// Arguments is equal for equal arguments, within one process.
	Arguments uint64
}

// ValidToolName reports whether history cleanup keeps a call to a tool of that name.
func ValidToolName(name string) bool {
	name = jstext.Trim(name)
	return name != "" && len(name) <= 64 && !strings.ContainsFunc(name, func(r rune) bool {
		return !jstext.IsWordChar(r) && !strings.ContainsRune(":.-", r)
	})
}
