package transcript

import "prunectl/prune"

// Most of a transcript is long strings of which only the size is needed. These
// are measured as they are written, less one for each escape, without unescaping.

// measureText gives the block for the inside of a JSON string.
func (p *parser) measureText(escaped []byte) prune.Block {
	const openingBytes = 48
	if len(escaped) > 2*openingBytes && p.validUTF8 {
		if escapes, respelled := countEscapes(escaped); !respelled && prune.OpensOrdinarily(unescape(&p.scratch, escaped[:openingBytes])) {
			b := prune.MeasureOrdinaryText(view(escaped))
			b.Length -= escapes
			return b
		}
	}
	return prune.MeasureText(p.decode(escaped))
}

func (p *parser) measure(escaped []byte) prune.Extent {
	escapes, respelled := countEscapes(escaped)
	if respelled || !p.validUTF8 {
		return prune.Measure(p.decode(escaped))
	}
	extent := prune.Measure(view(escaped))
	extent.Length -= escapes
	return extent
}
