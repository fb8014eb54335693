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
	text := p.text()
	for _, usual := range [...]string{"message", "text", "assistant", "toolCall", "toolResult", "thinking", "user"} {
		if text == usual {
			return usual
		}
	}
	return p.intern(text)
}

func (p *parser) intern(text string) string {
	name, known := p.names[text]
	if !known {
		name = strings.Clone(text)
		p.names[name] = name
	}
	return name
}

// id returns a string of which a transcript has many.
func (p *parser) id() string { return strings.Clone(p.text()) }
