package transcript

import (
	"errors"
	"io"
	"strings"
)

// This file serves a caller that rewrites a transcript, and so must read its values as the scan does.

// EachRun lends the lines that were scanned, whole and in order, a run at a time. It stops at the first error.
func (t *Transcript) EachRun(use func(lines []byte) error) error {
	if rows, isRows := t.source.(*rowSource); isRows {
		return rows.eachRow(use)
	}
	pooled := fileBuffers.Get().(*[roomyBytes]byte)
	defer fileBuffers.Put(pooled)
	buffer := pooled[:]
	for offset := int64(0); ; {
		taken, err := t.source.take(offset, chunkBytes, &buffer)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		lines, err := taken.text()
		if err != nil {
			return err
		}
		if err := use(lines); err != nil {
			return err
		}
		offset = taken.nextOffset
	}
}

// eachRow goes over the rows that the scan kept, as the database gives them only once.
func (s *rowSource) eachRow(use func(line []byte) error) (err error) {
	var line []byte
	for _, batch := range s.batches {
		for i := range batch {
			line, err = batch[i].appendTo(line[:0])
			if err != nil {
				return err
			}
			line = append(line, '\n')
			if err := use(line); err != nil {
				return err
			}
		}
	}
	return nil
}

// Unquote returns the text of a valid JSON string, in WTF-8.
func Unquote(quoted []byte) string {
	var scratch []byte
	text := unescape(&scratch, validUTF8(quoted[1:len(quoted)-1]))
	if scratch == nil {
		return strings.Clone(text)
	}
	return text
}

// IsTime reports whether a valid JSON value reads as a time.
func IsTime(value []byte) bool {
	var p parser
	p.Reset(value)
	return p.time() != 0
}

// JavaScriptNumber rewrites a number as JavaScript prints it.
func JavaScriptNumber(written []byte) []byte { return javaScriptNumber(written) }

// HashOf is equal for two valid JSON values if the rules take them as equal, within one process.
func HashOf(value []byte) uint64 {
	var p parser
	p.Reset(value)
	return p.stringify().hash
}
