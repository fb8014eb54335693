// Package transcript turns the bytes of an OpenClaw transcript into entries.
//
// [Open], [FromReader] or [FromRows] gives a [Source]. [Read] scans it once, in
// parallel, and keeps only where each message lies and the facts that the rules need.
// The [Transcript] then fetches text from the source on demand, so keep it open
// until the report is written, and ask [Transcript.Err] before trusting that report.
package transcript

import (
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"

	"prunectl/prune"
)

// Transcript is a scanned transcript.
type Transcript struct {
	// These are of the header. Began is in Unix milliseconds.
	Began       int64
	ID          string
	Version     int
	Entries     []*prune.Entry
	HeaderBytes int
	// HasMarks reports whether any entry is a record of pruned or sent results.
	HasMarks bool
	// Warnings name lines, and never quote them.
	// Flaws are those of them which mean that part of the session is missing.
	Warnings []string
	Flaws    []prune.Flaw
	// TornBytes is the length of a last line that may still be being written, or 0.
	TornBytes int

	source Source
	lock   largeLock
	// spans has where the line of each entry lies.
	spans    []prune.Span
	fetchErr atomic.Pointer[error]
}

// Options say how to scan.
type Options struct {
	// Workers is the most goroutines to use.
	Workers int
	// Large, if set, is held from when a transcript proves large until it is closed.
	// Sessions that are read side by side so take little more memory than the largest does.
	Large *sync.Mutex
	// IsFinished says that nothing writes to the source any more, so a torn last line is damage.
	IsFinished bool
	Shortcut   Shortcut
	// Skim, if set, is shown the whole source a run of lines at a time, with its strings
	// unescaped, and by several goroutines. Nothing is parsed, and the transcript stays empty.
	Skim func(lines string)
}

// A Shortcut spares the work on something that a report does not need.
type Shortcut uint8

// The shortcuts.
const (
	// RoughResults sizes the long texts of tool results by their stored bytes. That is close enough to split a bill.
	RoughResults Shortcut = iota + 1
	// NoCharges leaves out the dollars that replies record, for a report that prices nothing.
	NoCharges
)

// Read scans a source. The transcript owns the source, even on failure.
func Read(source Source, options Options) (*Transcript, error) {
	t := &Transcript{source: source, lock: largeLock{mutex: options.Large}}
	if err := t.read(options); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Close releases the source.
func (t *Transcript) Close() {
	t.source.Close()
	t.lock.release()
}

// A largeLock is a transcript's claim to be the one large transcript in memory.
type largeLock struct {
	// mutex is shared by the transcripts that are read side by side. It is nil for one that is read alone.
	mutex  *sync.Mutex
	isHeld bool
}

// takeIfLarge waits for the lock once the transcript has more bytes than its share.
func (l *largeLock) takeIfLarge(bytes int64) {
	const sharedByAllCores = 256 << 20
	if l.mutex != nil && !l.isHeld && bytes > sharedByAllCores/int64(runtime.GOMAXPROCS(0)) {
		l.mutex.Lock()
		l.isHeld = true
		runtime.GC() // Left to itself, the collector would let several large transcripts pile up.
	}
}

func (l *largeLock) release() {
	if l.isHeld {
		l.isHeld = false
		l.mutex.Unlock()
	}
}

func (t *Transcript) read(options Options) error {
	if err := t.source.load(t.lock.takeIfLarge); err != nil {
		return err
	}
	start, err := t.source.start()
	if err != nil {
		return err
	}
	if err := refuseByStart(start); err != nil {
		return err
	}
	chunks, err := scan(t.source, options, &t.lock)
	if err != nil || options.Skim != nil {
		return err
	}

	count := 0
	for _, c := range chunks {
		count += len(c.entries)
	}
	t.Entries = make([]*prune.Entry, 0, count)
	t.spans = make([]prune.Span, 0, count)
	var damaged, misshapen, headers []int32
	var keptIndexes []keptIndex
	hasMessages := false
	for _, c := range chunks {
		for _, h := range c.headers {
			headers = append(headers, h.line)
			if len(headers) == 1 {
				t.ID = h.id
				t.Version = h.version
				t.HeaderBytes = h.bytes
				t.Began = h.time
			}
		}
		for _, e := range c.entries {
			hasMessages = hasMessages || e.Kind == prune.MessageEntry
			t.HasMarks = t.HasMarks || e.Kind == prune.RecordEntry
		}
		t.Entries = append(t.Entries, c.entries...)
		t.spans = append(t.spans, c.spans...)
		damaged = append(damaged, c.damaged...)
		misshapen = append(misshapen, c.misshapen...)
		keptIndexes = append(keptIndexes, c.keptIndexes...)
	}
	if len(headers) == 0 && !hasMessages {
		return notATranscript(start, count)
	}
	if t.Version <= 1 {
		t.chain(keptIndexes, min(len(headers), 1))
	}
	t.checkHeaders(headers)
	if len(chunks) > 0 && !options.IsFinished {
		t.TornBytes = chunks[len(chunks)-1].tornBytes
	}
	t.checkLines(damaged, misshapen)
	return nil
}

// chain links the entries in file order, as the oldest format means them.
func (t *Transcript) chain(keptIndexes []keptIndex, headers int) {
	for _, e := range t.Entries {
		e.ID = ""
		e.HasNoParentID = true
		e.Side = false
		if e.Kind == prune.LeafEntry {
			e.Kind = prune.OtherEntry
		}
	}
	for _, kept := range keptIndexes {
		if i := kept.index - headers; i >= 0 && i < len(t.Entries) {
			t.Entries[i].ID = "#" + strconv.Itoa(i)
			kept.compaction.Target = t.Entries[i].ID
		}
	}
}
