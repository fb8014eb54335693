package transcript

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/zstd"
)

// Row is one line of a transcript as a database keeps it.
type Row struct {
	Stored string
	// Packed says that Stored is a zstd frame.
	Packed bool
}

// DamagedRow keeps the place of a row that cannot be read, so that the scan warns of it by its line.
var DamagedRow = Row{Stored: "damaged"}

// FromRows returns a source for one scan, which reads rows as it needs them. They stay packed in memory.
func FromRows(rows iter.Seq2[Row, error]) Source {
	s := &rowSource{}
	s.next, s.stop = iter.Pull2(rows)
	return s
}

// A rowSource has a batch of rows for each run. How long a run is shows only once
// it is unpacked, so an offset is the batch's number and then a place within it.
type rowSource struct {
	next          func() (Row, error, bool)
	stop          func()
	batches       [][]keptRow
	storedBytes   int64
	unpackedBytes atomic.Int64
}

const (
	placeBits    = 32
	longRowBytes = 32 << 10
)

type keptRow struct {
	Row
	// start is the row's place in its run.
	start int32
	// long is a long row once it has been fetched, as it may be asked for each of many blocks in turn.
	long atomic.Pointer[[]byte]
}

func (s *rowSource) Close() { s.stop() }

func (s *rowSource) load(func(int64)) error { return nil }

// start is empty, as a database holds no other kind of log.
func (s *rowSource) start() ([]byte, error) { return nil, nil }

func (s *rowSource) take(offset, usualBytes int64, buffer *[]byte) (run, error) {
	const mostRows = 127
	batch := make([]keptRow, 0, mostRows)
	for size := 0; len(batch) < mostRows && size < int(usualBytes); {
		row, err, ok := s.next()
		if err != nil {
			return run{}, err
		} else if !ok {
			break
		}
		if s.storedBytes += int64(len(row.Stored)); s.storedBytes > MaxMemoryBytes {
			return run{}, ErrTooLarge
		}
		batch = append(batch, keptRow{Row: row})
		size += row.likelyBytes()
	}
	if len(batch) == 0 {
		return run{}, io.EOF
	}
	s.batches = append(s.batches, batch)
	return run{len(batch), offset + 1<<placeBits, func() ([]byte, error) { return s.join(batch, buffer) }}, nil
}

// join makes a line of each row.
func (s *rowSource) join(batch []keptRow, buffer *[]byte) (lines []byte, err error) {
	lines = (*buffer)[:0]
	for i := range batch {
		start := len(lines)
		if lines, err = batch[i].appendTo(lines); err != nil {
			return nil, err
		}
		batch[i].start = int32(start)
		lines = append(lines, '\n')
		if s.unpackedBytes.Add(int64(len(lines)-start)) > MaxMemoryBytes {
			return nil, ErrTooLarge
		}
	}
	*buffer = lines[:cap(lines)]
	return lines, nil
}

func (s *rowSource) readAt(p []byte, offset int64) error {
	if len(p) == 0 {
		return nil
	}
	batch, place := s.batches[offset>>placeBits], int32(offset)
	row := &batch[sort.Search(len(batch), func(i int) bool { return batch[i].start > place })-1]
	line := row.long.Load()
	if line == nil {
		line = textBuffers.Get().(*[]byte)
		defer textBuffers.Put(line)
		var err error
		if *line, err = row.appendTo((*line)[:0]); err != nil {
			return err
		}
		if len(*line) > longRowBytes {
			row.long.Store(new(bytes.Clone(*line)))
		}
	}
	copy(p, (*line)[place-row.start:])
	return nil
}

var rowDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(MaxLineBytes))
})

func (r Row) likelyBytes() int {
	if frame := (zstd.Header{}); r.Packed && frame.Decode(bytesOf(r.Stored)) == nil && frame.HasFCS {
		return int(min(frame.FrameContentSize, MaxLineBytes))
	}
	return len(r.Stored)
}

// appendTo appends the row, unpacked and on one line.
func (r Row) appendTo(lines []byte) ([]byte, error) {
	start := len(lines)
	if !r.Packed {
		lines = append(lines, r.Stored...)
	} else if decoder, err := rowDecoder(); err != nil {
		return nil, err
	} else if unpacked, err := decoder.DecodeAll(bytesOf(r.Stored), lines); err == nil && r.Stored != "" {
		lines = unpacked
	} else if errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return nil, errRowTooLong
	} else {
		return DamagedRow.appendTo(lines)
	}
	// In JSON a raw line break can only be spacing.
	line := lines[start:]
	for i := bytes.IndexByte(line, '\n'); i >= 0; i = bytes.IndexByte(line, '\n') {
		line[i] = ' '
		line = line[i+1:]
	}
	return lines, nil
}
