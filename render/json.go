package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"prunectl/prune"
	"prunectl/prune/config"
	"prunectl/prune/simulate"
)

// SchemaVersion is the version of every JSON report.
const SchemaVersion = 1

// JSON writes a report with a line for each field, and for each row of a list or table.
func (p *Page) JSON(report any) error {
	var compact bytes.Buffer
	encoder := json.NewEncoder(&compact)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(report); err != nil {
		return err
	}
	p.write(fmt.Sprintf("{\n  \"schemaVersion\": %d,\n  ", SchemaVersion))
	p.writeJSON(layOut(compact.Bytes()[len("{"):]))
	return nil
}

// layOut breaks compact JSON, less its opening brace, into lines at the first two levels.
func layOut(compact []byte) []byte {
	const levels = 2
	out := make([]byte, 0, len(compact)+len(compact)/8)
	depth, start := 1, 0
	insert := func(at int, text string) {
		out, start = append(append(out, compact[start:at]...), text...), at
	}
	breakAt := func(at int) { insert(at, "\n    "[:1+2*depth]) }
	for i := 0; i < len(compact); i++ {
		switch compact[i] {
		case '"':
			for i++; compact[i] != '"'; i++ {
				if compact[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			if next := compact[i+1]; next == '}' || next == ']' {
				i++
			} else if depth++; depth <= levels {
				breakAt(i + 1)
			}
		case '}', ']':
			if depth--; depth < levels {
				breakAt(i)
			}
		case ',':
			if depth <= levels {
				breakAt(i + 1)
			}
		case ':':
			if depth <= levels {
				insert(i+1, " ")
			}
		}
	}
	return append(out, compact[start:]...)
}

// writeJSON escapes what JSON allows raw but a terminal would obey.
func (p *Page) writeJSON(text []byte) {
	start := 0
	for i := 0; i < len(text); i++ {
		if !mayBeActive[text[i]] {
			continue
		}
		if r, size := utf8.DecodeRune(text[i:]); isActive(r) {
			_, _ = p.out.Write(text[start:i]) // Flush reports errors.
			if start = i + size; r != '\r' {  // A raw one can only be spacing.
				p.write(fmt.Sprintf(`\u%04x`, r))
			}
		}
	}
	_, _ = p.out.Write(text[start:])
}

// mayBeActive marks the bytes that such a character can start with.
var mayBeActive = [256]bool{'\r': true, 0x7F: true, 0xC2: true, 0xE2: true}

// Context writes the messages as sent, one JSON object a line.
func (p *Page) Context(r *simulate.Report) {
	for line := range inOrder(r.Items, func(item prune.Item) []byte { return r.AppendSent(nil, &item) }) {
		p.writeJSON(line)
		p.write("\n")
	}
}

// Fragment writes settings as a piece of openclaw.json.
func (p *Page) Fragment(section config.Section) error {
	var fragment struct {
		Agents struct {
			Defaults struct {
				ContextPruning config.Section `json:"contextPruning"`
			} `json:"defaults"`
		} `json:"agents"`
	}
	fragment.Agents.Defaults.ContextPruning = section
	text, err := json.MarshalIndent(fragment, "", "  ")
	p.writeJSON(append(text, '\n'))
	return err
}
