package transcript

import (
	"bytes"

	"prunectl/prune"
	"prunectl/prune/internal/escapes"
	"prunectl/prune/internal/jstext"
	"prunectl/prune/marker"
)

// Most of a transcript is long strings of which only the size is needed. These
// are measured as they are written, less one for each escape, without unescaping.

// measureText gives the block for the inside of a JSON string.
func (p *parser) measureText(escaped []byte) prune.Block {
	const openingBytes, longBytes = 48, 1000
	if p.isRough && len(escaped) > longBytes && !marker.MayHaveReference(view(escaped)) {
		length := len(escaped) - bytes.Count(escaped, []byte{'\\'})
		return prune.Block{Kind: prune.Text, Extent: jstext.Extent{Length: int32(length)}}
	}
	if len(escaped) > 2*openingBytes && p.validUTF8 {
		if count, respelled := escapes.Count(escaped); !respelled {
			if b, enough := prune.MeasureTextFrom(unescape(&p.scratch, escaped[:openingBytes]), view(escaped)); enough {
				b.Length -= count
				return b
			}
		}
	}
	return prune.MeasureText(p.decode(escaped))
}

func (p *parser) measure(escaped []byte) jstext.Extent {
	count, respelled := escapes.Count(escaped)
	if respelled || !p.validUTF8 {
		return jstext.Measure(p.decode(escaped))
	}
	extent := jstext.Measure(view(escaped))
	extent.Length -= count
	return extent
}
