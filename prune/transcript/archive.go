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

// largestWindow is the most that the zstd program itself unpacks unasked.
const largestWindow = 128 << 20

var (
	gzipMagic = []byte{0x1F, 0x8B}
	zstdMagic = []byte{0x28, 0xB5, 0x2F, 0xFD}
)

// isPlain reports whether bytes begin neither an archive nor a byte order mark.
func isPlain(start []byte) bool {
	const lowestMarkByte = 0xEF
	return len(start) == 0 || start[0] < lowestMarkByte && !bytes.HasPrefix(start, gzipMagic) && !isZstd(start)
}

// isZstd also knows a skippable frame, with which some tools begin an archive.
func isZstd(start []byte) bool {
	isSkippable := len(start) >= 4 && start[0]&0xF0 == 0x50 && string(start[1:4]) == "\x2A\x4D\x18"
	return isSkippable || bytes.HasPrefix(start, zstdMagic)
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
	case isZstd(magic):
		var frame zstd.Header
		err := frame.Decode(magic)
		if err == nil && frame.HasFCS && frame.FrameContentSize > MaxMemoryBytes {
			return nil, nil, ErrTooLarge
		}
		decoder, err := zstd.NewReader(buffered,
			zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxWindow(largestWindow))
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
	return fmt.Errorf("the archive is damaged or cut short (%s); "+
		"copy it again, or unpack what is left with gzip -dc or zstd -dc", err.Error())
}
