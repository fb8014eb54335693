// Package transcript turns the bytes of an OpenClaw transcript into entries.
//
// [Open], [FromReader] or [FromRows] gives a [Source]. [Read] scans it once, in
// parallel, and keeps only where each message lies and the facts that the rules need.
// The [Transcript] then fetches text from the source on demand, so keep it open
// until the report is written, and ask [Transcript.Err] before trusting that report.
package transcript

import (
	"fmt"
	"strconv"
	"sync/atomic"

	"prunectl/prune"
	"prunectl/prune/phrase"
)

// Transcript is a scanned transcript.
type Transcript struct {
	// ID and Version are from the header.
	ID      string
	Version int
	Entries []*prune.Entry
	// HasMarks reports whether any entry lists pruned results.
	HasMarks bool
	// Warnings name lines, and never quote them.
	Warnings []string

	source   Source
	spans    []prune.Span // of each entry's line
	fetchErr atomic.Pointer[error]
}

// Options say how to scan.
type Options struct {
	// Workers is the most goroutines to use.
	Workers int
	// Costs reads the dollars on record, which only a replay needs.
	Costs bool
}

// Read scans a source. The transcript owns the source, even on failure.
func Read(source Source, options Options) (*Transcript, error) {
	t := &Transcript{source: source}
	if err := t.read(options); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Close releases the source.
func (t *Transcript) Close() { t.source.Close() }

func (t *Transcript) read(options Options) error {
	start, err := t.source.start()
	if err != nil {
		return err
	}
	if err := refuseByStart(start); err != nil {
		return err
	}
	chunks, err := scan(t.source, options)
	if err != nil {
		return err
	}

	count := 0
	for _, c := range chunks {
		count += len(c.entries)
	}
	t.Entries, t.spans = make([]*prune.Entry, 0, count), make([]prune.Span, 0, count)
	var damaged, headers []int32
	var keptIndexes []keptIndex
	hasMessages := false
	for _, c := range chunks {
		for _, h := range c.headers {
			if headers = append(headers, h.line); len(headers) == 1 {
				t.ID, t.Version = h.id, h.version
			}
		}
		for _, e := range c.entries {
			hasMessages = hasMessages || e.Kind == prune.MessageEntry
			t.HasMarks = t.HasMarks || e.Kind == prune.MarksEntry
		}
		t.Entries, t.spans = append(t.Entries, c.entries...), append(t.spans, c.spans...)
		damaged, keptIndexes = append(damaged, c.damaged...), append(keptIndexes, c.keptIndexes...)
	}
	if len(headers) == 0 && !hasMessages {
		return notATranscript(start, count)
	}
	if t.Version <= 1 {
		t.chain(keptIndexes, min(len(headers), 1))
	}
	t.warn(damaged, headers)
	return nil
}

// chain links the entries in file order, as the oldest format means them.
func (t *Transcript) chain(keptIndexes []keptIndex, headers int) {
	for _, e := range t.Entries {
		e.ID, e.Adrift, e.Side = "", true, false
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

func (t *Transcript) warn(damaged, headers []int32) {
	switch {
	case len(headers) == 0:
		t.Warnings = append(t.Warnings, "there is no session header, so the entries are read as one chain in file order")
	case len(headers) > 1:
		t.Warnings = append(t.Warnings, fmt.Sprintf(
			"line %d starts another session; if files were joined, give each on its own", headers[1]))
	}
	const mostNamed = 5
	named := make([]string, min(len(damaged), mostNamed))
	for i := range named {
		named[i] = strconv.Itoa(int(damaged[i]))
	}
	if len(damaged) > mostNamed {
		named = append(named, phrase.Int(len(damaged)-mostNamed)+" more")
	}
	list := phrase.List(named)
	switch {
	case len(damaged) == 1:
		t.Warnings = append(t.Warnings, "line "+list+" is torn or damaged; it was skipped, as OpenClaw skips it")
	case len(damaged) > 1:
		t.Warnings = append(t.Warnings, "lines "+list+" are torn or damaged; they were skipped, as OpenClaw skips them")
	}
}
