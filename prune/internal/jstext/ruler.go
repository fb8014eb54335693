package jstext

import "unicode/utf8"

// A Ruler sizes text: a code point of the scale at its weight, and any other at so much a unit.
type Ruler struct {
	Scale   Scale
	PerUnit int
}

// leading returns the size and the bytes of the code point that starts text.
func (r Ruler) leading(text string) (size, bytes int) {
	if text[0] < utf8.RuneSelf {
		return r.PerUnit, 1
	}
	if _, isHalf := LeadingSurrogate(text); isHalf {
		return r.PerUnit, 3
	}
	c, bytes := utf8.DecodeRuneInString(text)
	length := units(text[0])
	if surplus := r.Scale.surplus(c, int32(length)); surplus != 0 {
		return length + int(surplus), bytes
	}
	return length * r.PerUnit, bytes
}

// Size measures text.
func (r Ruler) Size(text string) (size int) {
	if extent := Measure(text); r.PerUnit == 1 || !extent.IsWeighted() {
		return extent.Chars(r.Scale) * r.PerUnit
	}
	for text != "" {
		next, bytes := r.leading(text)
		size += next
		text = text[bytes:]
	}
	return size
}

// First returns the longest start of text that is within a size and splits no surrogate pair.
func (r Ruler) First(text string, limit int) string {
	for i := 0; i < len(text); {
		size, bytes := r.leading(text[i:])
		if limit -= size; limit < 0 {
			return text[:i]
		}
		i += bytes
	}
	return text
}

// Last is First for the end of text.
func (r Ruler) Last(text string, limit int) string {
	end := len(text)
	for i := end - 1; i >= 0; i-- {
		if !utf8.RuneStart(text[i]) {
			continue
		}
		size, _ := r.leading(text[i:])
		if limit -= size; limit < 0 {
			break
		}
		end = i
	}
	return text[end:]
}
