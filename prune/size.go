package prune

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

func (a Amount) plus(b Amount) Amount  { return Amount{a.Chars + b.Chars, a.Tokens + b.Tokens} }
func (a Amount) minus(b Amount) Amount { return Amount{a.Chars - b.Chars, a.Tokens - b.Tokens} }

// Meter estimates the tokens billed for the message on a line, at a given size.
type Meter func(line int, size Size) float64

// Size measures a message.
func (r *Release) Size(m *Message) Size {
	if !m.Role.HasContent() {
		return Size{Chars: otherRoleChars}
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
		return b.chars(r.scale)
	case b.Kind == ToolCall && assistant:
		return int(b.Length)
	case b.Kind == Image && (!assistant || r.countsAssistantImages):
		return ImageChars
	}
	return 0
}

// TextChars measures a piece of text.
func (r *Release) TextChars(text string) int { return Measure(text).chars(r.scale) }

// TextLength is the unweighted length of a message's text.
func (m *Message) TextLength() int { return int(join(m).Length) }

// ResultCaps returns the limits of OpenClaw's separate trimmer, for one result and
// for all. That trimmer is not modelled; the limits tell when it would matter.
func ResultCaps(windowTokens int) (each, total int) {
	switch {
	case windowTokens >= 200_000:
		each = 64_000
	case windowTokens >= 100_000:
		each = 32_000
	default:
		each = 16_000
	}
	return each, max(4*each, windowTokens*CharsPerToken/2)
}
