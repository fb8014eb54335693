package transcript

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sort"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Source is a transcript's UTF-8 bytes: an open file, or bytes in memory.
// Its size is fixed when it is made, so a file that grows is read as it then stood.
type Source struct {
	reader io.ReaderAt
	size   int64
	file   *os.File
}

// Open opens a file. One that is compressed, has a byte order mark or cannot seek is read into memory.
func Open(path string) (*Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	source := &Source{reader: file, file: file}
	info, err := file.Stat()
	if err != nil {
		source.Close()
		return nil, err
	}
	var first [1]byte
	if _, err := file.ReadAt(first[:], 0); err == nil && info.Mode().IsRegular() && isPlainStart(first[0]) {
		source.size = info.Size()
		return source, nil
	}
	defer source.Close()
	return FromReader(file)
}

var (
	gzipMagic = []byte{0x1F, 0x8B}
	zstdMagic = []byte{0x28, 0xB5, 0x2F, 0xFD}
)

func isPlainStart(first byte) bool {
	const lowestMarkByte = 0xEF
	return first != gzipMagic[0] && first != zstdMagic[0] && first < lowestMarkByte
}

// FromReader reads a stream into memory, unpacking gzip and zstd.
func FromReader(r io.Reader) (*Source, error) {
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
	var buffer Buffer
	if _, err := buffer.ReadFrom(text); err != nil {
		return nil, err
	}
	return buffer.Source(), nil
}

// AsUTF8 drops a byte order mark, and decodes UTF-16 that has one.
func AsUTF8(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// Unpack returns the contents of a gzip or zstd stream, and any other stream as it is. Call done afterwards.
func Unpack(r io.Reader) (contents io.Reader, done func(), err error) {
	buffered := bufio.NewReaderSize(r, 64<<10)
	magic, _ := buffered.Peek(zstd.HeaderMaxSize)
	switch {
	case bytes.HasPrefix(magic, gzipMagic):
		unzipped, err := gzip.NewReader(buffered)
		return archiveReader{unzipped}, func() {}, damagedArchive(err)
	case bytes.HasPrefix(magic, zstdMagic):
		if frame := (zstd.Header{}); frame.Decode(magic) == nil && frame.HasFCS && frame.FrameContentSize > MaxMemoryBytes {
			return nil, nil, ErrTooLarge
		}
		decoder, err := zstd.NewReader(buffered, zstd.WithDecoderLowmem(false))
		if err != nil {
			return nil, nil, damagedArchive(err)
		}
		return archiveReader{decoder}, decoder.Close, nil
	}
	return buffered, func() {}, nil
}

// archiveReader says in its errors what went wrong for the user.
type archiveReader struct{ io.Reader }

func (r archiveReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	return n, damagedArchive(err)
}

func damagedArchive(err error) error {
	if err == nil || err == io.EOF { //nolint:errorlint // Readers return io.EOF bare.
		return err
	}
	return fmt.Errorf("the archive is damaged or cut short (%s); copy it again, or unpack what is left with gzip -dc or zstd -dc", err.Error())
}

// Close releases the file, if there is one.
func (s *Source) Close() {
	if s.file != nil {
		_ = s.file.Close() // Nothing was written.
	}
}

func (s *Source) readAt(p []byte, offset int64) error {
	n, err := s.reader.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return ErrChanged
	}
	return err
}

// start returns enough of the beginning to tell what kind of file this is.
func (s *Source) start() ([]byte, error) {
	start := make([]byte, min(s.size, 4<<10))
	return start, s.readAt(start, 0)
}

// Buffer collects up to MaxMemoryBytes. It grows in pieces, so it never copies or holds twice its size.
type Buffer struct {
	pieces [][]byte
	ends   []int64
	size   int64
}

// Add appends a piece, which the buffer keeps.
func (b *Buffer) Add(piece []byte) error {
	if b.size += int64(len(piece)); b.size > MaxMemoryBytes {
		return ErrTooLarge
	}
	b.pieces, b.ends = append(b.pieces, piece), append(b.ends, b.size)
	return nil
}

// ReadFrom appends all that r has.
func (b *Buffer) ReadFrom(r io.Reader) (int64, error) {
	const smallest, largest = 64 << 10, 4 << 20
	for from := b.size; ; {
		piece := make([]byte, min(max(b.size/2, smallest), largest))
		n, err := io.ReadFull(r, piece)
		if full := b.Add(piece[:n]); full != nil {
			return b.size - from, full
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return b.size - from, nil
		} else if err != nil {
			return b.size - from, err
		}
	}
}

// ReadAt implements io.ReaderAt.
func (b *Buffer) ReadAt(p []byte, offset int64) (n int, err error) {
	i := sort.Search(len(b.ends), func(i int) bool { return b.ends[i] > offset })
	for ; n < len(p) && i < len(b.pieces); i++ {
		piece := b.pieces[i]
		n += copy(p[n:], piece[len(piece)-int(b.ends[i]-offset-int64(n)):])
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// Source returns what has been collected.
func (b *Buffer) Source() *Source { return &Source{reader: b, size: b.size} }
