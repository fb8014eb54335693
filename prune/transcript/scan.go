package transcript

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"prunectl/prune"
)

// chunkBytes is small enough to stay in a core's cache between reading and parsing.
const chunkBytes = 256 << 10

// The first chunks are smaller, so that a small source is shared out evenly and touches little fresh memory.
const smallChunks, smallChunkBytes = 32, 64 << 10

// roomyBytes holds nearly any line. A buffer of that size seldom has to grow, and costs only the part that is used.
const roomyBytes = 1 << 20

// A chunk is what was found in a run of whole lines.
type chunk struct {
	offset    int64
	firstLine int32
	lines     int

	entries     []*prune.Entry
	spans       []prune.Span
	headers     []header
	keptIndexes []keptIndex
	// damaged lines are skipped, and misshapen ones read as far as they go.
	damaged, misshapen []int32
	// tornBytes is the length of the last damaged line, if that has no line break after it.
	tornBytes int
	err       error
}

type header struct {
	line    int32
	id      string
	version int
	bytes   int
	time    int64
}

// keptIndex is how the oldest format names a compaction's first kept entry.
type keptIndex struct {
	compaction *prune.Entry
	index      int
}

// A chunker hands out the source to goroutines, in order.
type chunker struct {
	source  Source
	options Options
	lock    *largeLock
	// scanned counts the bytes that have been parsed.
	scanned atomic.Int64
	group   sync.WaitGroup

	mutex   sync.Mutex
	chunks  []*chunk
	offset  int64
	lines   int32
	helpers int
	stopped bool
}

type worker struct {
	*parser
	buffer []byte
}

// workers spares a run over many sessions from setting up for each.
var workers = sync.Pool{New: func() any { return newWorker() }}

func newWorker() *worker {
	w := &worker{newParser(), make([]byte, roomyBytes)}
	w.scratch = make([]byte, roomyBytes)
	return w
}

func scan(source Source, options Options, lock *largeLock) ([]*chunk, error) {
	c := &chunker{source: source, options: options, lock: lock}
	c.work()
	c.group.Wait()
	for _, chunk := range c.chunks {
		if chunk.err != nil {
			return nil, chunk.err
		}
	}
	return c.chunks, nil
}

func (c *chunker) work() {
	w := workers.Get().(*worker)
	defer workers.Put(w)
	w.shortcut = c.options.Shortcut
	for failed := false; ; {
		next, text := c.next(&w.buffer, failed)
		if next == nil {
			return
		}
		lines, err := text()
		switch {
		case err != nil:
			next.err = err
		case c.options.Skim != nil:
			c.options.Skim(unescape(&w.scratch, lines))
		default:
			w.parseChunk(next, lines)
		}
		c.scanned.Add(int64(len(lines)))
		failed = next.err != nil
	}
}

// next takes the next run, and starts another goroutine for the one after it.
func (c *chunker) next(buffer *[]byte, stop bool) (next *chunk, text func() ([]byte, error)) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.stopped = c.stopped || stop
	if c.stopped {
		return nil, nil
	}
	workers := c.options.Workers
	c.lock.takeIfLarge(c.scanned.Load())
	if c.lock.isHeld {
		workers = runtime.GOMAXPROCS(0) // The others are waiting for it.
	}
	if c.helpers+1 < workers {
		c.helpers++
		c.group.Go(c.work)
	}
	usualBytes := int64(chunkBytes)
	if workers > 1 && len(c.chunks) < smallChunks {
		usualBytes = smallChunkBytes
	}
	taken, err := c.source.take(c.offset, usualBytes, buffer)
	if err == nil && int(c.lines)+taken.lineBreaks > maxLines {
		err = errTooManyLines
	}
	c.stopped = err != nil
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	next = &chunk{offset: c.offset, firstLine: c.lines + 1, lines: taken.lineBreaks, err: err}
	c.chunks = append(c.chunks, next)
	if err != nil {
		if errors.Is(err, errLineTooLong) {
			next.err = fmt.Errorf("line %d %w", next.firstLine, err)
		}
		return nil, nil
	}
	c.offset = taken.nextOffset
	c.lines += int32(taken.lineBreaks)
	return next, taken.text
}
