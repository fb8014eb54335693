package store

import (
	"bytes"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/errgroup"

	"prunectl/prune/transcript"
)

// A lineWriter joins rows into JSONL. It unpacks them in batches on other cores while more are read.
type lineWriter struct {
	rows    int
	batches []*batch
	open    *batch
	workers errgroup.Group
	bytes   atomic.Int64
}

type batch struct {
	stored []byte
	rows   []storedRow
	// bytes is the expected size of lines.
	bytes int
	lines []byte
}

type storedRow struct {
	end    int
	packed bool
}

const batchBytes = 512 << 10

var rowDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(transcript.MaxLineBytes))
})

func newLineWriter() *lineWriter {
	w := &lineWriter{open: &batch{}}
	w.workers.SetLimit(2 * runtime.GOMAXPROCS(0))
	return w
}

func (w *lineWriter) add(row []byte, packed bool) error {
	b := w.open
	b.stored = append(b.stored, row...)
	b.rows = append(b.rows, storedRow{len(b.stored), packed})
	size := len(row)
	if frame := (zstd.Header{}); packed && frame.Decode(row) == nil && frame.HasFCS {
		size = int(min(frame.FrameContentSize, transcript.MaxLineBytes))
	}
	w.rows++
	if b.bytes += size + 1; b.bytes >= batchBytes {
		w.flush()
	}
	if w.bytes.Load() > transcript.MaxMemoryBytes {
		return transcript.ErrTooLarge
	}
	return nil
}

func (w *lineWriter) flush() {
	b := w.open
	w.batches, w.open = append(w.batches, b), &batch{stored: make([]byte, 0, min(len(b.stored), batchBytes)*5/4)}
	w.workers.Go(func() error { return w.unpack(b) })
}

func (w *lineWriter) unpack(b *batch) error {
	decoder, err := rowDecoder()
	if err != nil {
		return err
	}
	b.lines = make([]byte, 0, b.bytes+64)
	start := 0
	for _, row := range b.rows {
		stored, lineStart := b.stored[start:row.end], len(b.lines)
		start = row.end
		if !row.packed {
			b.lines = append(b.lines, stored...)
		} else if lines, err := decoder.DecodeAll(stored, b.lines); err == nil && len(stored) > 0 {
			b.lines = lines
		} else if errors.Is(err, zstd.ErrDecoderSizeExceeded) {
			return errors.New("a row is longer than the limit of 256 MiB for a line")
		} else {
			b.lines = append(b.lines, damagedLine...)
		}
		// In JSON a raw line break can only be spacing.
		line := b.lines[lineStart:]
		for i := bytes.IndexByte(line, '\n'); i >= 0; i = bytes.IndexByte(line, '\n') {
			line[i], line = ' ', line[i+1:]
		}
		b.lines = append(b.lines, '\n')
		if w.bytes.Add(int64(len(b.lines)-lineStart)) > transcript.MaxMemoryBytes {
			return transcript.ErrTooLarge
		}
	}
	b.stored, b.rows = nil, nil
	return nil
}

func (w *lineWriter) finish() (*transcript.Source, error) {
	last := w.open
	if err := errors.Join(w.unpack(last), w.workers.Wait()); errors.Is(err, transcript.ErrTooLarge) {
		return nil, transcript.ErrTooLarge
	} else if err != nil {
		return nil, err
	}
	var buffer transcript.Buffer
	for _, b := range append(w.batches, last) {
		if err := buffer.Add(b.lines); err != nil {
			return nil, err
		}
	}
	return buffer.Source(), nil
}
