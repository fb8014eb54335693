package transcript

import "strings"

// text returns a string that is valid until the next one is read.
func (p *parser) text() string {
	escaped, _ := p.Escaped()
	return p.decode(escaped)
}

// name returns a string of which a transcript has few, such as a role or a tool.
func (p *parser) name() string { return p.intern(p.text()) }

// kind is name for a type or a role, which is nearly always one of a few.
func (p *parser) kind() string {
	escaped, _ := p.Escaped()
	for _, usual := range [...]string{"message", "text", "assistant", "toolCall", "toolResult", "thinking", "user"} {
		if string(escaped) == usual {
			return usual
		}
	}
	return p.intern(p.decode(escaped))
}

func (p *parser) intern(text string) string {
	name, known := p.names[text]
	if !known {
		name = strings.Clone(text)
		p.names[name] = name
	}
	return name
}

// id returns a string of which a transcript has many. It keeps others in memory, so a summary must not hold it.
func (p *parser) id() string {
	text := p.text()
	kept := p.ids.Take(len(text))
	copy(kept, text)
	return view(kept)
}
