package history

import (
	"crypto/sha256"
	"encoding/base64"
	"maps"

	"prunectl/prune"
	"prunectl/prune/internal/jstext"
)

// Record returns OpenClaw's memory of tool results as the branch leaves it, and the line of its last change, or 0.
func (c *Conversation) Record() (record prune.Record, line int) {
	var f recordFollower
	f.advance(c, len(c.Branch.Entries))
	return f.record, f.line
}

// A recordFollower reads the record along a branch.
type recordFollower struct {
	record prune.Record
	line   int
	// read counts the entries taken in. isOpen says that a delta may follow them.
	read   int
	isOpen bool
	hashes map[hashed]string
	// listed has, by line, the results that were found on the record, until their key is touched again.
	// A record of deltas changes little from turn to turn, and this spares looking up every result each time.
	listed      []*prune.Message
	listedLines map[prune.Key]int
}

// advance takes in the entries up to end. It parses only the last whole record among them, and the deltas after it.
func (f *recordFollower) advance(c *Conversation, end int) {
	entries := c.Branch.Entries
	from := end
	for ; from > f.read; from-- {
		startedOver := f.startOver(c, entries[from-1])
		if startedOver {
			break
		}
	}
	for _, e := range entries[from:end] {
		switch {
		case e.Kind == prune.RecordEntry && f.isOpen:
			f.apply(c.Records(e), int(e.Line))
		case e.Kind == prune.ClockEntry && !e.SetsClock:
			f.isOpen = false
		}
	}
	f.read = end
}

// startOver takes an entry that makes all before it irrelevant: a reset, or a whole record.
func (f *recordFollower) startOver(c *Conversation, e *prune.Entry) bool {
	if e.Kind == prune.ResetEntry {
		f.replace(prune.Record{}, 0)
		f.isOpen = false
		return true
	}
	if e.Kind != prune.RecordEntry || e.IsDelta {
		return false
	}
	whole := c.Records(e)
	if !whole.Damaged {
		f.replace(whole.Record, int(e.Line))
		f.isOpen = true
	}
	return !whole.Damaged
}

func (f *recordFollower) replace(record prune.Record, line int) {
	f.record = record
	f.line = line
	for key := range f.listedLines {
		f.touch(key)
	}
}

func (f *recordFollower) touch(key prune.Key) {
	if line, found := f.listedLines[key]; found {
		f.listed[line] = nil
		delete(f.listedLines, key)
	}
}

func (f *recordFollower) apply(delta prune.RecordUpdate, line int) {
	if delta.Damaged {
		f.isOpen = false
		return
	}
	for _, key := range delta.RemovedMarks {
		delete(f.record.Marks, key)
		f.touch(key)
	}
	for _, key := range delta.RemovedFrozen {
		delete(f.record.Frozen, key)
		f.touch(key)
	}
	maps.Copy(f.record.Marks, delta.Marks)
	for key, frozen := range delta.Frozen {
		f.record.Frozen[key] = frozen
		f.touch(key)
	}
	f.line = line
}

// followsRecord reports whether a request opens a turn for which the record says what had been sent.
func (c *Conversation) followsRecord(r *Request) bool {
	return c.Release.RemembersPrunes && r.OpensTurn && int(r.loadsBefore) >= c.recordedFrom
}

// unlisted says which messages of a history are results that the record before an entry does not list.
func (f *recordFollower) unlisted(c *Conversation, history []*prune.Message, entry int) (places []int) {
	if f.listed == nil {
		f.listed = make([]*prune.Message, c.Lines)
		f.listedLines = map[prune.Key]int{}
	}
	f.advance(c, entry)
	for i, m := range history {
		if m.Role != prune.RoleToolResult || f.listed[m.Line] == m {
			continue
		}
		if !f.lists(c.Texts, m) {
			places = append(places, i)
			continue
		}
		key := prune.KeyOf(m)
		f.touch(key)
		f.listed[m.Line] = m
		f.listedLines[key] = m.Line
	}
	return places
}

// lists reports whether the record has a result, and with the hash of its present texts if it gives one.
func (f *recordFollower) lists(texts prune.Texts, result *prune.Message) bool {
	key := prune.KeyOf(result)
	if frozen, isFrozen := f.record.Frozen[key]; isFrozen {
		return frozen.SourceHash == "" || frozen.SourceHash == f.hash(texts, result)
	}
	_, isMarked := f.record.Marks[key]
	return isMarked
}

// hashed tells apart what cleanup can make of the result on a line.
type hashed struct{ line, blocks int }

func (f *recordFollower) hash(texts prune.Texts, result *prune.Message) string {
	key := hashed{result.Line, len(result.Blocks)}
	if f.hashes == nil {
		f.hashes = map[hashed]string{}
	}
	if f.hashes[key] == "" {
		f.hashes[key] = SourceHash(texts, result.Blocks)
	}
	return f.hashes[key]
}

// SourceHash is how the record knows a result's content: by a hash of the texts of its text blocks, as a JSON array.
func SourceHash(texts prune.Texts, blocks []prune.Block) string {
	array := []byte{'['}
	for i := range blocks {
		if blocks[i].Kind != prune.Text {
			continue
		}
		if len(array) > 1 {
			array = append(array, ',')
		}
		texts.Lend(&blocks[i], func(text string) { array = jstext.AppendQuoted(array, text) })
	}
	sum := sha256.Sum256(append(array, ']'))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}
