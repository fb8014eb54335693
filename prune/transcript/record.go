package transcript

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/go-faster/jx"

	"prunectl/prune"
)

// The keys of a record's data.
const (
	deltaKey     = "cacheTtlDelta"
	marksKey     = "prunedToolResults"
	frozenKey    = "frozenToolResults"
	ambiguousKey = "ambiguousToolResultBaseKeys"
)

// countItems counts what a list or a delta holds without parsing it. Within a text these quotes would be escaped.
func countItems(record *prune.Control, list []byte) {
	record.Soft += bytes.Count(list, []byte(`"soft"`))
	record.Hard += bytes.Count(list, []byte(`"hard"`))
	record.Sent += bytes.Count(list, []byte(`"sourceHash"`))
}

// Record reads the data of a RecordEntry.
func (t *Transcript) Record(e *prune.Entry) prune.RecordUpdate {
	r := recordReader{parser: new(parser)}
	r.Marks = map[prune.Key]prune.Mark{}
	r.Frozen = map[prune.Key]prune.Frozen{}
	r.Reset(t.fetchLine(int(e.Line)))
	if e.IsDelta {
		r.readDelta()
	} else {
		r.readWhole()
	}
	return r.RecordUpdate
}

type recordReader struct {
	*parser
	prune.RecordUpdate
}

func (r *recordReader) require(holds bool) { r.Damaged = r.Damaged || !holds }

func (r *recordReader) readWhole() {
	hasMarks := false
	for range r.Within("data") {
		for key := range r.Object() {
			hasMarks = hasMarks || string(key) == marksKey
			r.readList(string(key))
		}
	}
	r.require(hasMarks)
}

func (r *recordReader) readDelta() {
	const lists, partsOfEach = 3, 2
	parts := 0
	for range r.Within("data", deltaKey) {
		for key := range r.Object() {
			list := string(key)
			if list != marksKey && list != frozenKey && list != ambiguousKey {
				r.Skip()
				continue
			}
			for part := range r.Object() {
				switch string(part) {
				case "set":
					r.readList(list)
					parts++
				case "remove":
					r.readRemoved(list)
					parts++
				default:
					r.Skip()
				}
			}
		}
	}
	r.require(parts == lists*partsOfEach)
}

func (r *recordReader) items(read func()) {
	r.require(r.Next() == jx.Array)
	for range r.Array() {
		read()
	}
}

func (r *recordReader) readList(list string) {
	switch list {
	case marksKey:
		r.items(r.readMark)
	case frozenKey:
		r.items(r.readFrozen)
	case ambiguousKey:
		r.items(func() { r.requiredText() })
	default:
		r.Skip()
	}
}

func (r *recordReader) readRemoved(list string) {
	r.items(func() {
		switch key := parseKey(r.requiredText()); list {
		case marksKey:
			r.RemovedMarks = append(r.RemovedMarks, key)
		case frozenKey:
			r.RemovedFrozen = append(r.RemovedFrozen, key)
		}
	})
}

func (r *recordReader) requiredText() string {
	r.require(r.Next() == jx.String)
	return r.id()
}

func (r *recordReader) readMark() {
	var key, mode string
	var placeholder *string
	for field := range r.Object() {
		switch string(field) {
		case "key":
			key = r.requiredText()
		case "mode":
			mode = r.requiredText()
		case "placeholder":
			placeholder = new(r.requiredText())
		default:
			r.Skip()
		}
	}
	switch {
	case key != "" && mode == "soft":
		r.Marks[parseKey(key)] = prune.Mark{Action: prune.SoftTrim}
	case key != "" && mode == "hard" && placeholder != nil:
		r.Marks[parseKey(key)] = prune.Mark{Action: prune.HardClear, Placeholder: *placeholder}
	default:
		r.Damaged = true
	}
}

func (r *recordReader) readFrozen() {
	var key string
	var frozen prune.Frozen
	for field := range r.Object() {
		switch string(field) {
		case "key":
			key = r.requiredText()
		case "sourceHash":
			frozen.SourceHash = r.requiredText()
		case "texts":
			frozen.Texts = []string{}
			r.items(func() { frozen.Texts = append(frozen.Texts, r.requiredText()) })
		default:
			r.Skip()
		}
	}
	r.require(key != "" && frozen.SourceHash != "")
	r.Frozen[parseKey(key)] = frozen
}

// parseKey reads tool:<id>:<timestamp>. Any other key gets a time that no result has.
func parseKey(text string) prune.Key {
	rest, isTool := strings.CutPrefix(text, "tool:")
	if i := strings.LastIndexByte(rest, ':'); isTool && i >= 0 {
		if time, err := strconv.ParseInt(rest[i+1:], 10, 64); err == nil {
			return prune.Key{CallID: rest[:i], Time: int64(inMillis(float64(time)))}
		}
	}
	return prune.Key{CallID: text, Time: -1}
}
