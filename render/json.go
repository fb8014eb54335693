package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"prunectl/prune/config"
	"prunectl/prune/report/simulate"
)

// SchemaVersion is the version of every JSON report.
const SchemaVersion = 1

func marshal[T any](value T) (compact []byte, err error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(value)
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n")), err
}

// JSON writes a report with a line for each field, and for each row of a list or table.
func JSON[Report any](p *Page, report Report) error {
	return JSONWithRows[Report, struct{}](p, report, "", nil)
}

// JSONWithRows ends a report with a list that may be long, which it encodes a little at a time.
func JSONWithRows[Report, Row any](p *Page, report Report, key string, rows []Row) error {
	compact, err := marshal(report)
	if err != nil {
		return err
	}
	p.layOut(bytes.TrimSuffix(compact, []byte("}")))
	if key != "" {
		p.write(",\n  \"" + key + "\": [")
		if err := writeRows(p, rows); err != nil {
			return err
		}
		if len(rows) > 0 {
			p.write("\n  ")
		}
		p.write("]")
	}
	p.write("\n}\n")
	return nil
}

// writeRows puts each row on a line.
func writeRows[Row any](p *Page, rows []Row) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	separator := "\n    "
	for i := range rows {
		line.Reset()
		if err := encoder.Encode(&rows[i]); err != nil {
			return err
		}
		p.write(separator)
		p.writeJSON(line.Bytes()[:line.Len()-1])
		separator = ",\n    "
	}
	return nil
}

// layOut breaks a compact object into lines at its first two levels.
func (p *Page) layOut(compact []byte) {
	const levels = 2
	p.write(fmt.Sprintf("{\n  \"schemaVersion\": %d,\n  ", SchemaVersion))
	depth, start := 1, len("{")
	insert := func(at int, text string) {
		p.writeJSON(compact[start:at])
		p.write(text)
		start = at
	}
	breakAt := func(at int) { insert(at, "\n    "[:1+2*depth]) }
	for i := start; i < len(compact); i++ {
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
	p.writeJSON(compact[start:])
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
	for _, line := range r.Sent {
		p.writeJSON(line)
		p.write("\n")
	}
}

// Fragment writes a piece of openclaw.json.
func (p *Page) Fragment(patch config.Patch) error {
	var text bytes.Buffer
	err := json.Indent(&text, patch.Config, "", "  ")
	p.writeJSON(append(text.Bytes(), '\n'))
	return err
}
