package transcript

import (
	"bufio"
	"errors"
	"io"
	"sort"
)

// FromReader reads a stream into memory, unpacking gzip and zstd. The source can be scanned more than once.
func FromReader(r io.Reader) (Source, error) {
	unpacked, done, err := Unpack(r)
	if err != nil {
		return nil, err
	}
	defer done()
	buffered := bufio.NewReader(unpacked)
	var text io.Reader = buffered
	// The transformer copies every byte, so text that cannot have a mark goes around it.
	if first, err := buffered.Peek(1); err == nil && !isPlainStart(first[0]) {
		text = AsUTF8(buffered)
	} else if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	m := &memory{}
	if err := m.fill(text); err != nil {
		return nil, err
	}
	return &jsonl{reader: m, size: m.size}, nil
}

// memory holds up to MaxMemoryBytes. It grows in pieces, so it never copies or holds twice its size.
type memory struct {
	pieces [][]byte
	ends   []int64
	size   int64
}

func (m *memory) fill(r io.Reader) error {
	const smallest, largest = 64 << 10, 4 << 20
	for {
		piece := make([]byte, min(max(m.size/2, smallest), largest))
		n, err := io.ReadFull(r, piece)
		if m.size += int64(n); m.size > MaxMemoryBytes {
			return ErrTooLarge
		}
		m.pieces, m.ends = append(m.pieces, piece[:n]), append(m.ends, m.size)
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
