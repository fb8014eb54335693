package transcript

import (
	"slices"

	"prunectl/prune"
	"prunectl/prune/internal/jstext"
)

// unsentKeys are the keys that place an entry in the transcript, and a result's details.
var unsentKeys = []string{
	"role", "type", "id", "parentId", "appendMode", "firstKeptEntryId", "firstKeptEntryIndex", "details",
}

// AppendJSON appends a message as one JSON object. What no rule changed is copied as it is stored.
func (t *Transcript) AppendJSON(dst []byte, m *prune.Message) []byte {
	start := len(dst)
	dst = jstext.AppendQuoted(append(dst, `{"role":`...), string(m.Role))
	lines := lineCache{t: t}
	stored := lines.message(m.Line)
	if m.Line == 0 && m.Role == prune.RoleToolResult {
		dst = jstext.AppendQuoted(append(dst, `,"toolCallId":`...), m.CallID)
		dst = jstext.AppendQuoted(append(dst, `,"toolName":`...), m.Tool)
		dst = append(dst, `,"isError":true`...)
	}
	for _, f := range stored.fields {
		if !slices.Contains(unsentKeys, f.key) {
			dst = append(append(jstext.AppendQuoted(append(dst, ','), f.key), ':'), f.value...)
		}
	}
	if m.Role.HasContent() {
		dst = appendBlocks(append(dst, `,"content":`...), m.Blocks, &lines)
	} else if stored.content != nil {
		dst = append(append(dst, `,"content":`...), stored.content...)
	}
	return append(append(dst[:start], validUTF8(dst[start:])...), '}')
}

func appendBlocks(dst []byte, blocks []prune.Block, lines *lineCache) []byte {
	dst = append(dst, '[')
	for i := range blocks {
		if i > 0 {
			dst = append(dst, ',')
		}
		if b := &blocks[i]; b.IsStored() {
			dst = append(dst, lines.block(b)...)
		} else {
			dst = append(jstext.AppendQuoted(append(dst, textBlockStart...), prune.Texts(lines.t.Text).Of(b)), '}')
		}
	}
	return append(dst, ']')
}
