package transcript

import (
	"bytes"
	"io"
	"os"
	"sync"
)

// A smallFile is read with one call and kept, since fetching its texts one by one would take longer.
type smallFile struct {
	lines  []byte
	buffer *[roomyBytes]byte
}

var fileBuffers = sync.Pool{New: func() any { return new([roomyBytes]byte) }}

func readSmall(file *jsonl) (*smallFile, error) {
	s := &smallFile{buffer: fileBuffers.Get().(*[roomyBytes]byte)}
	s.lines = s.buffer[:file.size]
	return s, file.readAt(s.lines, 0)
}

func (s *smallFile) load(func(int64)) error { return nil }

func (s *smallFile) start() ([]byte, error) { return s.lines[:min(len(s.lines), startBytes)], nil }

func (s *smallFile) take(offset, usualBytes int64, _ *[]byte) (run, error) {
	lines := s.lines[offset:]
	if len(lines) == 0 {
		return run{}, io.EOF
	}
	rest := lines[min(int(usualBytes), len(lines)):]
	if i := bytes.IndexByte(rest, '\n'); i >= 0 {
		lines = lines[:len(lines)-len(rest)+i+1]
	}
	return wholeLines(lines, offset), nil
}

func (s *smallFile) readAt(p []byte, offset int64) error {
	if s.buffer == nil {
		return os.ErrClosed
	}
	copy(p, s.lines[offset:])
	return nil
}

func (s *smallFile) Close() {
	if s.buffer != nil {
		fileBuffers.Put(s.buffer)
		*s = smallFile{}
	}
}
