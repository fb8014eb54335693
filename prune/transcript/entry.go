package transcript

import (
	"github.com/go-faster/jx"

	"prunectl/prune"
	"prunectl/prune/internal/jstext"
	"prunectl/prune/marker"
)

// entryFields gathers an entry's keys, which may come in any order.
type entryFields struct {
	prune.Entry
	data                       entryData
	tokensBefore               int
	isPromptUpdate, isExcluded bool
	kind, customType           string
	hasParent                  bool
	provider, modelID          string
	targetID, firstKeptID      string
	version                    int
	firstKeptIndex             int
	hasFirstKeptIndex          bool
	summaryChars               int
	summaryFailed              bool
	thinkingLevel              string
}

func (p *parser) readEntry(f *entryFields) {
	for key := range p.Object() {
		switch string(key) {
		case "type":
			f.kind = p.kind()
		case "id":
			f.ID = p.id()
		case "parentId":
			p.Expect(jx.String)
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
			p.readData(&f.data)
		case "details":
			for range p.Within("kind") {
				f.isPromptUpdate = p.text() == "prompt-update"
			}
		case "excludeFromContext":
			f.isExcluded = p.IsTrue()
		case "tokensBefore":
			f.tokensBefore = int(plausible(p.Number()))
		case "provider":
			f.provider = p.name()
		case "modelId":
			f.modelID = p.name()
		case "targetId":
			f.targetID = p.id()
		case "firstKeptEntryId":
			f.firstKeptID = p.id()
		case "firstKeptEntryIndex":
			f.hasFirstKeptIndex = p.Next() == jx.Number
			f.firstKeptIndex = int(p.Number())
		case "summary":
			summary := p.text()
			f.summaryChars, f.summaryFailed = int(jstext.Measure(summary).Length), marker.SummaryFailed(summary)
		case "thinkingLevel":
			f.thinkingLevel = p.name()
		case "version":
			f.version = int(p.Number())
		default:
			p.Skip()
		}
	}
}

// entryData is what the data of a custom entry holds, of the fields that the rules need.
type entryData struct {
	record                               prune.Control
	listsResults, hasTimestamp, restarts bool
}

func (p *parser) readData(d *entryData) {
	for key := range p.Object() {
		switch string(key) {
		case "timestamp":
			d.hasTimestamp = p.Next() == jx.Number
			p.Skip()
		case "restart":
			d.restarts = p.IsTrue()
		case "resultEntryIds":
			for range p.Array() {
				d.record.Placed = append(d.record.Placed, p.id())
			}
		case deltaKey, marksKey, frozenKey, ambiguousKey:
			d.listsResults, d.record.IsDelta = true, d.record.IsDelta || string(key) == deltaKey
			countItems(&d.record, p.Raw())
		default:
			p.Skip()
		}
	}
}

func (p *parser) addEntry(c *chunk, f *entryFields, line []byte) {
	if f.kind == "session" {
		c.headers = append(c.headers, header{p.line, f.ID, f.version, int(f.Bytes), f.Time})
		return
	}
	if p.IsMisshapen || f.kind == "" || (f.kind == "message") != (f.Message != nil) {
		c.misshapen = append(c.misshapen, p.line)
	}
	e := p.entries.Keep(f.Entry)
	e.Line, e.Adrift, e.Message = p.line, !f.hasParent, nil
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
		e.Excluded, e.PromptUpdate = f.isExcluded, f.isPromptUpdate && f.customType == "openclaw.system-update"
	case "branch_summary":
		if f.summaryChars > 0 {
			gives(prune.MessageEntry, prune.RoleBranchSummary)
		}
	case "compaction":
		gives(prune.CompactionEntry, prune.RoleCompaction)
		e.Control = &prune.Control{
			Target: f.firstKeptID, TokensBefore: f.tokensBefore,
			SummaryChars: f.summaryChars, SummaryFailed: f.summaryFailed,
		}
		if f.hasFirstKeptIndex {
			c.keptIndexes = append(c.keptIndexes, keptIndex{e, f.firstKeptIndex})
		}
	case "reset":
		e.Kind, e.Control = prune.ResetEntry, &prune.Control{Target: f.firstKeptID}
	case "leaf":
		e.Kind, e.Control = prune.LeafEntry, &prune.Control{Target: f.targetID}
	case "model_change":
		e.Kind, e.Control = prune.ModelChangeEntry, &prune.Control{Model: &prune.Model{Provider: f.provider, ID: f.modelID}}
	case "thinking_level_change":
		e.Kind, e.Control = prune.ThinkingLevelEntry, &prune.Control{ThinkingLevel: f.thinkingLevel}
	case "custom":
		describeCustom(e, f.customType, &f.data)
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

func describeCustom(e *prune.Entry, customType string, data *entryData) {
	switch customType {
	case "openclaw.cache-ttl", "clawdbot.cache-ttl":
		e.Kind, e.SetsClock = prune.ClockEntry, data.hasTimestamp
		if data.listsResults {
			e.Kind, e.Control = prune.RecordEntry, new(data.record)
		}
	case "openclaw.system-prompt":
		if data.restarts {
			e.Kind = prune.PromptRestartEntry
		}
	case "openclaw.background-result-placement":
		e.Kind, e.Control = prune.PlacementEntry, new(data.record)
	}
}
