package transcript

import (
	"bytes"
	"strings"
	"time"

	"github.com/go-faster/jx"

	"prunectl/prune"
)

// entryFields gathers an entry's keys, which may come in any order.
type entryFields struct {
	prune.Entry
	strength                int
	kind, customType        string
	hasParent               bool
	provider, modelID       string
	targetID, firstKeptID   string
	version                 int
	firstKeptIndex          int
	hasFirstKeptIndex       bool
	hasSummary, listsPrunes bool
}

func (p *parser) readEntry(f *entryFields) {
	for key := range p.object() {
		switch string(key) {
		case "type":
			f.kind = p.name("message")
		case "id":
			f.ID = p.id()
		case "parentId":
			f.ParentID, f.hasParent = p.id(), true
		case "timestamp":
			f.Time = p.time()
		case "message":
			f.Message, f.Excluded = p.readMessage()
		case "appendMode":
			f.Side = p.text() == "side"
		case "customType":
			f.customType = p.name()
		case "data":
			for key := range p.object() {
				if string(key) == "timestamp" {
					f.SetsClock = p.next() == jx.Number
				}
				if value := p.raw(); string(key) == marksKey && bytes.HasPrefix(value, []byte("[")) {
					f.listsPrunes = true
					f.strength = bytes.Count(value, []byte(`"mode"`)) + bytes.Count(value, []byte(`"hard"`))
				}
			}
		case "provider":
			f.provider = p.name()
		case "modelId":
			f.modelID = p.name()
		case "targetId":
			f.targetID = p.id()
		case "firstKeptEntryId":
			f.firstKeptID = p.id()
		case "firstKeptEntryIndex":
			f.hasFirstKeptIndex = p.next() == jx.Number
			f.firstKeptIndex = int(p.number())
		case "summary":
			summary, _ := p.escaped()
			f.hasSummary = len(summary) > 0
		case "version":
			f.version = int(p.number())
		default:
			p.skip()
		}
	}
}

const marksKey = "prunedToolResults"

// time reads Unix milliseconds or an ISO time. It returns 0 for anything else.
func (p *parser) time() int64 {
	if p.next() == jx.Number {
		return plausibleTime(p.number())
	}
	t, _ := time.Parse(time.RFC3339, p.text()) // The zero time is not plausible.
	return plausibleTime(float64(t.UnixMilli()))
}

func plausibleTime(millis float64) int64 {
	const latestMillis = 9e12 // in 2255; differences up to it fit a time.Duration
	if millis < 0 || millis > latestMillis {
		return 0
	}
	return int64(millis)
}

func (p *parser) addEntry(c *chunk, f *entryFields, line []byte) {
	if f.kind == "session" {
		c.headers = append(c.headers, header{p.line, strings.Clone(f.ID), f.version})
		return
	}
	e := p.entries.Keep(f.Entry)
	e.Line, e.Adrift, e.Message = p.line, !f.hasParent, nil
	e.SetsClock = e.SetsClock && f.kind == "custom" && strings.HasSuffix(f.customType, ".cache-ttl")
	p.lastID = e.ID
	gives := func(kind prune.EntryKind, role prune.Role) {
		e.Kind, e.Message = kind, p.messages.Keep(prune.Message{Role: role, Line: int(p.line), Time: e.Time})
	}
	switch f.kind {
	case "message":
		if f.Message != nil {
			e.Kind, e.Message = prune.MessageEntry, f.Message
			measureMalformed(e.Message, line)
		}
	case "custom_message":
		gives(prune.MessageEntry, prune.RoleCustom)
	case "branch_summary":
		if f.hasSummary {
			gives(prune.MessageEntry, prune.RoleBranchSummary)
		}
	case "compaction":
		gives(prune.CompactionEntry, prune.RoleCompaction)
		e.Control = &prune.Control{Target: f.firstKeptID}
		if f.hasFirstKeptIndex {
			c.keptIndexes = append(c.keptIndexes, keptIndex{e, f.firstKeptIndex})
		}
	case "reset":
		e.Kind, e.Control = prune.ResetEntry, &prune.Control{Target: f.firstKeptID}
	case "leaf":
		e.Kind, e.Control = prune.LeafEntry, &prune.Control{Target: f.targetID}
	case "model_change":
		e.Kind, e.Control = prune.ModelChangeEntry, &prune.Control{Model: &prune.Model{Provider: f.provider, ID: f.modelID}}
	case "custom":
		switch {
		case f.customType == "openclaw.cache-ttl" && f.listsPrunes:
			e.Kind, e.Control = prune.MarksEntry, &prune.Control{Strength: f.strength}
		case f.customType == "openclaw.cache-ttl", f.customType == "clawdbot.cache-ttl":
			e.Kind = prune.ClockEntry
		}
	}
	c.entries, c.spans = append(c.entries, e), append(c.spans, p.spanOf(line))
}

func (p *parser) internModel(model prune.Model) *prune.Model {
	if *p.model != model {
		if p.model = p.models[model]; p.model == nil {
			p.model = new(model)
			p.models[model] = p.model
		}
	}
	return p.model
}
