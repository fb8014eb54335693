package transcript

import (
	"bufio"
	"errors"
	"io"
	"os"
	"sort"
	"sync"
)

// FromReader returns a source that is read into memory when it is first scanned, unpacking
// gzip and zstd. It can be scanned more than once.
func FromReader(r io.Reader) (Source, error) { return &stream{from: r}, nil }

type stream struct {
	jsonl
	from io.Reader
	file *os.File
	once sync.Once
	err  error
}

func (s *stream) Close() {
	if s.file != nil {
		_ = s.file.Close() // Nothing was written.
	}
}

func (s *stream) load(grows func(int64)) error {
	s.once.Do(func() { s.err = s.readAll(grows) })
	return s.err
}

func (s *stream) readAll(grows func(int64)) error {
	unpacked, done, err := Unpack(s.from)
	if err != nil {
		return err
	}
	defer done()
	buffered := bufio.NewReader(unpacked)
	first, err := buffered.Peek(1)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	// The transformer copies every byte, so text that cannot have a mark goes around it.
	var text io.Reader = buffered
	if !isPlain(first) {
		text = AsUTF8(buffered)
	}
	m := &memory{}
	if err := m.fill(text, grows); err != nil {
		return err
	}
	s.reader, s.size = m, m.size
	_, err = s.start()
	return err
}

// memory holds up to MaxMemoryBytes. It grows in pieces, so it never copies or holds twice its size.
type memory struct {
	pieces [][]byte
	ends   []int64
	size   int64
}

func (m *memory) fill(r io.Reader, grows func(int64)) error {
	const smallest, largest = 64 << 10, 4 << 20
	for {
		piece := make([]byte, min(max(m.size/2, smallest), largest))
		n, err := io.ReadFull(r, piece)
		m.size += int64(n)
		if m.size > MaxMemoryBytes {
			return ErrTooLarge
		}
		grows(m.size)
		m.pieces = append(m.pieces, piece[:n])
		m.ends = append(m.ends, m.size)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (m *memory) ReadAt(p []byte, offset int64) (n int, err error) {
	i := sort.Search(len(m.ends), func(i int) bool { return m.ends[i] > offset })
	for ; n < len(p) && i < len(m.pieces); i++ {
		piece := m.pieces[i]
		n += copy(p[n:], piece[len(piece)-int(m.ends[i]-offset-int64(n)):])
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}
