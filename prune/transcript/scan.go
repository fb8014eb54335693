package transcript

import (
	"bytes"
	"fmt"
	"sync"

	"prunectl/prune"
)

// chunkBytes is small enough to stay in a core's cache between reading and parsing.
const chunkBytes = 256 << 10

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
	damaged     []int32
	err         error
}

type header struct {
	line    int32
	id      string
	version int
}

// keptIndex is how the oldest format names a compaction's first kept entry.
type keptIndex struct {
	compaction *prune.Entry
	index      int
}

// A chunker hands out the source to goroutines, in order.
type chunker struct {
	source *Source
	costs  bool

	mutex   sync.Mutex
	chunks  []*chunk
	offset  int64
	lines   int32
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

func scan(source *Source, options Options) ([]*chunk, error) {
	c := &chunker{source: source, costs: options.Costs}
	var group sync.WaitGroup
	for range min(int64(options.Workers-1), source.size/chunkBytes) {
		group.Go(c.work)
	}
	c.work()
	group.Wait()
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
	w.costs = c.costs
	for failed := false; ; {
		next, lines := c.next(&w.buffer, failed)
		if next == nil {
			return
		}
		w.parseChunk(next, lines)
		failed = next.err != nil
	}
}

// next reads the next run of whole lines into buffer, which it grows for a long line.
func (c *chunker) next(buffer *[]byte, stop bool) (*chunk, []byte) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.stopped = c.stopped || stop; c.stopped || c.offset == c.source.size {
		return nil, nil
	}
	next := &chunk{offset: c.offset, firstLine: c.lines + 1}
	c.chunks = append(c.chunks, next)
	lines, err := c.readLines(buffer)
	if next.lines = bytes.Count(lines, []byte{'\n'}); err == nil && int(c.lines)+next.lines > maxLines {
		err = errTooManyLines
	}
	if err != nil {
		next.err, c.stopped = err, true
		return nil, nil
	}
	c.offset += int64(len(lines))
	c.lines += int32(next.lines)
	return next, lines
}

func (c *chunker) readLines(buffer *[]byte) ([]byte, error) {
	// Read on until a line ends. While it fits, what was read stays in place.
	remaining := c.source.size - c.offset
	for length := int64(0); ; {
		step := min(chunkBytes, remaining-length)
		fits := length+step <= int64(len(*buffer))
		piece := (*buffer)[:step]
		if fits {
			piece = (*buffer)[length : length+step]
		}
		if err := c.source.readAt(piece, c.offset+length); err != nil {
			return nil, err
		}
		first := bytes.IndexByte(piece, '\n')
		if first < 0 {
			first = len(piece)
		}
		if length+int64(first) > MaxLineBytes {
			return nil, fmt.Errorf("line %d %w", c.lines+1, errLineTooLong)
		}
		if length += step; length < remaining {
			if first == len(piece) {
				continue
			}
			length -= step - int64(lastLineBreak(piece, first)+1)
		}
		if fits {
			return (*buffer)[:length], nil
		}
		*buffer = make([]byte, length+length/8+chunkBytes)
		return (*buffer)[:length], c.source.readAt((*buffer)[:length], c.offset)
	}
}

// lastLineBreak searches forwards through ever earlier stretches, as that is many times faster than searching backwards.
func lastLineBreak(piece []byte, first int) int {
	const stretch = 1 << 10
	end := len(piece)
	for end-stretch > first && bytes.IndexByte(piece[end-stretch:end], '\n') < 0 {
		end -= stretch
	}
	return bytes.LastIndexByte(piece[:end], '\n')
}
