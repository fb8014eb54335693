package transcript

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	gzipMagic = []byte{0x1F, 0x8B}
	zstdMagic = []byte{0x28, 0xB5, 0x2F, 0xFD}
)

func isPlainStart(first byte) bool {
	const lowestMarkByte = 0xEF
	return first != gzipMagic[0] && first != zstdMagic[0] && first < lowestMarkByte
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
