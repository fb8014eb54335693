package transcript

import (
	"prunectl/prune"
	"prunectl/prune/internal/jstext"
	"prunectl/prune/internal/lenient"
	"prunectl/prune/marker"
)

// Most of a transcript is long strings of which only the size is needed. These
// are measured as they are written, less one for each escape, without unescaping.

// measureText gives the block for the inside of a JSON string.
func (p *parser) measureText(text lenient.String) prune.Block {
	const openingBytes, longBytes = 48, 1000
	escaped := text.Escaped()
	if p.isRough && len(escaped) > longBytes && !marker.MayHaveReference(view(escaped)) {
		return prune.Block{Kind: prune.Text, Extent: jstext.Extent{Length: int32(len(escaped)) - text.Escapes}}
	}
	if len(escaped) > 2*openingBytes && p.validUTF8 && !text.IsRespelled {
		if b, enough := prune.MeasureTextFrom(unescape(&p.scratch, escaped[:openingBytes]), view(escaped)); enough {
			b.Length -= text.Escapes
			return b
		}
	}
	return prune.MeasureText(p.decode(escaped))
}

func (p *parser) measure(text lenient.String) jstext.Extent {
	if text.IsRespelled || !p.validUTF8 {
		return jstext.Measure(p.decode(text.Escaped()))
	}
	extent := jstext.Measure(view(text.Escaped()))
	extent.Length -= text.Escapes
	return extent
}
