package render

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"prunectl/prune/config"
	"prunectl/prune/report/simulate"
	"prunectl/render/doc"
)

// SchemaVersion is the version of every JSON report.
const SchemaVersion = 1

// jsonWriter escapes what JSON allows raw but a terminal would obey. The first write error is reported by Flush.
type jsonWriter struct {
	*bufio.Writer
	encoded bytes.Buffer
}

func newJSONWriter(w io.Writer) *jsonWriter {
	return &jsonWriter{Writer: bufio.NewWriterSize(w, 32<<10)}
}

// encode returns compact JSON, which lasts until the next call.
func (w *jsonWriter) encode(value any) ([]byte, error) {
	w.encoded.Reset()
	encoder := json.NewEncoder(&w.encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(w.encoded.Bytes(), []byte("\n")), err
}

// JSON writes a report with a line for each field, and for each row of a list or table.
func JSON[Report any](out io.Writer, report Report) error {
	return JSONWithRows[Report, struct{}](out, report, "", nil)
}

// JSONWithRows ends a report with a list that may be long, which it encodes a little at a time.
func JSONWithRows[Report, Row any](out io.Writer, report Report, key string, rows []Row) error {
	w := newJSONWriter(out)
	compact, err := w.encode(report)
	if err != nil {
		return err
	}
	w.put(fmt.Sprintf("{\n  \"schemaVersion\": %d", SchemaVersion), nil)
	if err := jx.DecodeBytes(compact).Obj(w.field); err != nil {
		return err
	}
	if key != "" {
		list := w.openList(",\n  \"" + key + "\": [")
		for i := range rows {
			row, err := w.encode(&rows[i])
			if err != nil {
				return err
			}
			list.add(row)
		}
		list.close("]")
	}
	w.put("\n}\n", nil)
	return w.Flush()
}

// field writes a field of a report, with a line for each of its members.
func (w *jsonWriter) field(d *jx.Decoder, name string) error {
	start := ",\n  \"" + name + "\": "
	switch d.Next() {
	case jx.Array:
		list := w.openList(start + "[")
		defer list.close("]")
		return d.Arr(func(d *jx.Decoder) error {
			row, err := d.Raw()
			list.add(row)
			return err
		})
	case jx.Object:
		list := w.openList(start + "{")
		defer list.close("}")
		return d.Obj(func(d *jx.Decoder, name string) error {
			var quoted jx.Writer
			quoted.Str(name)
			value, err := d.Raw()
			list.add(fmt.Appendf(quoted.Buf, ": %s", []byte(value)))
			return err
		})
	}
	value, err := d.Raw()
	w.put(start, value)
	return err
}

// jsonList is an array or object that is being written, a member on each line.
type jsonList struct {
	w *jsonWriter
	// next goes before the next member, and end after the last.
	next, end string
}

func (w *jsonWriter) openList(start string) *jsonList {
	w.put(start, nil)
	return &jsonList{w: w, next: "\n    "}
}

func (l *jsonList) add(member []byte) {
	l.w.put(l.next, member)
	l.next, l.end = ",\n    ", "\n  "
}

func (l *jsonList) close(bracket string) { l.w.put(l.end+bracket, nil) }

// put writes punctuation, and then JSON that may hold anything.
func (w *jsonWriter) put(punctuation string, text []byte) {
	_, _ = w.WriteString(punctuation)
	start := 0
	for i := 0; i < len(text); i++ {
		if !mayBeActive[text[i]] {
			continue
		}
		if r, size := utf8.DecodeRune(text[i:]); doc.IsActive(r) {
			_, _ = w.Write(text[start:i])
			start = i + size
			if r != '\r' { // A raw one can only be spacing.
				_, _ = fmt.Fprintf(w, `\u%04x`, r)
			}
		}
	}
	_, _ = w.Write(text[start:])
}

// mayBeActive marks the bytes that such a character can start with.
var mayBeActive = [256]bool{'\r': true, 0x7F: true, 0xC2: true, 0xE2: true}

// Context writes the messages as sent, one JSON object a line.
func Context(out io.Writer, r *simulate.Report) error {
	w := newJSONWriter(out)
	for _, line := range r.Sent {
		w.put("", line)
		w.put("\n", nil)
	}
	return w.Flush()
}

// Fragment writes a piece of openclaw.json.
func Fragment(out io.Writer, patch config.Patch) error {
	var text bytes.Buffer
	if err := json.Indent(&text, patch.Config, "", "  "); err != nil {
		return err
	}
	w := newJSONWriter(out)
	w.put("", append(text.Bytes(), '\n'))
	return w.Flush()
}
