package transcript

import (
	"bytes"
	"errors"
	"io"
	"os"
)

// Source is a transcript's UTF-8 bytes. The scan takes them in order, and text is then fetched from anywhere.
type Source interface {
	// load readies the source for a scan. It calls grows as it takes up memory.
	load(grows func(bytes int64)) error
	// start returns enough of the beginning to tell what kind of file this is.
	start() ([]byte, error)
	// take reserves the run at an offset, or returns io.EOF. It is called by one goroutine at a time.
	take(offset, usualBytes int64, buffer *[]byte) (run, error)
	readAt(p []byte, offset int64) error
	// Close releases the file, if there is one.
	Close()
}

// A run is some whole lines.
type run struct {
	lineBreaks int
	nextOffset int64
	// text may be slow, and is called while other runs are taken.
	text func() ([]byte, error)
}

func wholeLines(lines []byte, offset int64) run {
	return run{
		lineBreaks: bytes.Count(lines, []byte{'\n'}),
		nextOffset: offset + int64(len(lines)),
		text:       func() ([]byte, error) { return lines, nil },
	}
}

// startBytes is enough of a file to tell its kind.
const startBytes = 4 << 10

// Open opens a file. One that is compressed, has a byte order mark or cannot seek is read into memory.
// Any other is read up to its present size, even if it grows.
func Open(path string) (Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	source := &jsonl{reader: file, file: file}
	info, err := file.Stat()
	if err != nil {
		source.Close()
		return nil, err
	}
	source.size = info.Size()
	if info.Mode().IsRegular() && source.size > 0 && source.size <= roomyBytes {
		small, err := readSmall(source)
		if err == nil && isPlain(small.lines) {
			source.Close()
			return small, nil
		}
		small.Close()
	} else if info.Mode().IsRegular() {
		if start, err := source.start(); err == nil && len(start) > 0 && isPlain(start) {
			return source, nil
		}
	}
	return &stream{from: file, file: file}, nil
}

// jsonl is a Source with a line break after each entry: an open file, or bytes in memory.
type jsonl struct {
	reader    io.ReaderAt
	size      int64
	file      *os.File
	beginning []byte
}

func (s *jsonl) load(func(int64)) error { return nil }

func (s *jsonl) Close() {
	if s.file != nil {
		_ = s.file.Close() // Nothing was written.
	}
}

func (s *jsonl) readAt(p []byte, offset int64) error {
	n, err := s.reader.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return ErrChanged
	}
	return err
}

func (s *jsonl) start() ([]byte, error) {
	if s.beginning != nil {
		return s.beginning, nil
	}
	s.beginning = make([]byte, min(s.size, startBytes))
	return s.beginning, s.readAt(s.beginning, 0)
}

func (s *jsonl) take(offset, usualBytes int64, buffer *[]byte) (run, error) {
	if offset == s.size {
		return run{}, io.EOF
	}
	lines, err := s.readLines(offset, usualBytes, buffer)
	return wholeLines(lines, offset), err
}

// readLines reads the whole lines of about one stride into buffer, which it grows for a long line.
func (s *jsonl) readLines(offset, stride int64, buffer *[]byte) ([]byte, error) {
	// Read on until a line ends. While it fits, what was read stays in place.
	remaining := s.size - offset
	for length := int64(0); ; {
		step := min(stride, remaining-length)
		fits := length+step <= int64(len(*buffer))
		piece := (*buffer)[:step]
		if fits {
			piece = (*buffer)[length : length+step]
		}
		if err := s.readAt(piece, offset+length); err != nil {
			return nil, err
		}
		first := bytes.IndexByte(piece, '\n')
		if first < 0 {
			first = len(piece)
		}
		if length+int64(first) > MaxLineBytes {
			return nil, errLineTooLong
		}
		length += step
		if length < remaining {
			if first == len(piece) {
				continue
			}
			length -= step - int64(bytes.LastIndexByte(piece, '\n')+1)
		}
		if fits {
			return (*buffer)[:length], nil
		}
		*buffer = make([]byte, length+length/8+chunkBytes)
		return (*buffer)[:length], s.readAt((*buffer)[:length], offset)
	}
}
