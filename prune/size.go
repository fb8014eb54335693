package prune

import "prunectl/prune/internal/jstext"

const (
	// CharsPerToken is the rate at which OpenClaw decides. It is no use for money.
	CharsPerToken = 4
	// ImageChars is what OpenClaw counts for any image.
	ImageChars = 8000

	otherRoleChars = 256
)

// Ratio is the share of a window that chars fill.
func Ratio(chars, windowTokens int) float64 {
	return float64(chars) / (float64(windowTokens) * CharsPerToken)
}

// Size is a message's size. Chars includes the Images.
type Size struct{ Chars, Images int }

// Amount is OpenClaw's count of chars beside an estimate of the tokens billed for them.
type Amount struct {
	Chars  int
	Tokens float64
}

// Plus adds two amounts.
func (a Amount) Plus(b Amount) Amount { return Amount{a.Chars + b.Chars, a.Tokens + b.Tokens} }

// Minus takes b from a.
func (a Amount) Minus(b Amount) Amount { return Amount{a.Chars - b.Chars, a.Tokens - b.Tokens} }

// Rate is the tokens billed for a char of some message.
type Rate float64

// Amount estimates the tokens billed for a size.
func (r Rate) Amount(size Size) Amount {
	const imageTokens = 1600
	return Amount{size.Chars, float64(size.Chars-size.Images*ImageChars)*float64(r) + float64(size.Images*imageTokens)}
}

// Size measures a message.
func (r *Release) Size(m *Message) Size {
	if !m.Role.HasContent() {
		return Size{Chars: otherRoleChars}
	}
	if m.Sum != nil {
		return m.Sum.Size
	}
	var size Size
	for i := range m.Blocks {
		chars := r.BlockChars(m.Role, &m.Blocks[i])
		size.Chars += chars
		if m.Blocks[i].Kind == Image && chars > 0 {
			size.Images++
		}
	}
	return size
}

// BlockChars measures one block of a user message, assistant message or tool result.
func (r *Release) BlockChars(role Role, b *Block) int {
	assistant := role == RoleAssistant
	switch {
	case b.Kind == Text, b.Kind == MalformedText && !assistant, b.Kind == Thinking && assistant:
		return b.Chars(r.Scale)
	case b.Kind == ToolCall && assistant:
		return int(b.Length)
	case b.Kind == Image && (!assistant || r.countsAssistantImages):
		return ImageChars
	}
	return 0
}

// TextChars measures a piece of text.
func (r *Release) TextChars(text string) int { return jstext.Measure(text).Chars(r.Scale) }
