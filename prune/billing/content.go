package billing

// Splitter splits the cost of prompts by what they held. It follows the contexts of one outline.
type Splitter struct {
	cursor *Cursor
	// tokens sums the pieces by part, and total sums them all.
	tokens []float64
	total  float64
}

// Content is a cost by what the prompts held.
type Content struct {
	System float64
	// ByPart has a place for each part of the outline.
	ByPart []float64
}

// NewSplitter returns a splitter that stands before the first request, and a sum for it to add to.
func NewSplitter(outline *Outline) (*Splitter, *Content) {
	parts := int(FirstToolPart) + len(outline.Tools)
	splitter := &Splitter{cursor: outline.NewCursor(), tokens: make([]float64, parts)}
	return splitter, &Content{ByPart: make([]float64, parts)}
}

// Next moves on to the context of the next request.
func (s *Splitter) Next() Edit {
	change := s.cursor.Peek()
	s.count(change.DroppedHead, -1)
	s.count(change.DroppedTail, -1)
	s.count(change.AddedHead, +1)
	s.count(change.AddedTail, +1)
	s.cursor.Apply(&change)
	return change.Edit
}

func (s *Splitter) count(pieces []Piece, sign float64) {
	for _, p := range pieces {
		s.tokens[p.Part] += sign * float64(p.Tokens)
		s.total += sign * float64(p.Tokens)
	}
}

// Add lays a prompt out as the system prompt and then the context, scaled to fill the rest, and adds its cost to a sum.
// What was read from the cache costs the read price, and the remainder the mean price of input and writes.
func (s *Splitter) Add(sum *Content, b *Bill, systemTokens float64) {
	prompt, read := b.Usage.Prompt(), b.Usage.CacheRead
	system := min(systemTokens, prompt)
	if s.total < 1 {
		system = prompt
	}
	kinds := b.ByKind()
	readPrice := b.Prices.CacheRead * b.Prompts
	freshPrice := readPrice
	if fresh := b.Usage.Input + b.Usage.CacheWrite; fresh > 0 {
		freshPrice = (kinds.Input + kinds.CacheWrite) / fresh
	}
	sum.System += readPrice*min(read, system) + freshPrice*max(0, system-read)
	if system == prompt {
		return
	}

	// The context is priced as all read or all fresh, and then corrected from its end, where the fresh part lies.
	scale, basePrice := (prompt-system)/s.total, readPrice
	if read <= system {
		basePrice = freshPrice
	}
	for part, tokens := range s.tokens {
		sum.ByPart[part] += basePrice * max(0, tokens) * scale
	}
	pieces := s.cursor.Pieces()
	fresh := s.total - (read-system)/scale
	for i := len(pieces) - 1; read > system && fresh > 0 && i >= 0; i-- {
		tokens := min(fresh, float64(pieces[i].Tokens))
		sum.ByPart[pieces[i].Part] += (freshPrice - readPrice) * scale * tokens
		fresh -= tokens
	}
}
