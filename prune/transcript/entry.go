package transcript

import (
	"strings"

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
			f.ParentID = p.id()
			f.hasParent = true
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
	control                              prune.Control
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
				d.control.Placed = append(d.control.Placed, p.id())
			}
		case deltaKey, marksKey, frozenKey, ambiguousKey:
			d.listsResults = true
			d.control.IsDelta = d.control.IsDelta || string(key) == deltaKey
			countItems(&d.control, p.Raw())
		default:
			p.Skip()
		}
	}
}

func (p *parser) addEntry(c *chunk, f *entryFields, line []byte) {
	if f.kind == "session" {
		c.headers = append(c.headers, header{p.line, strings.Clone(f.ID), f.version, int(f.Bytes), f.Time})
		return
	}
	if p.IsMisshapen || f.kind == "" || (f.kind == "message") != (f.Message != nil) {
		c.misshapen = append(c.misshapen, p.line)
	}
	e := p.entries.Keep(f.Entry)
	e.Line = p.line
	e.HasNoParentID = !f.hasParent
	e.Message = nil
	standsFor := func(kind prune.EntryKind, role prune.Role) {
		e.Kind = kind
		e.Message = p.messages.Keep(prune.Message{Role: role, Line: int(p.line), Time: e.Time})
	}
	switch f.kind {
	case "message":
		if f.Message != nil {
			e.Kind = prune.MessageEntry
			e.Message = f.Message
			measureMalformed(e.Message, line)
		}
	case "custom_message":
		standsFor(prune.MessageEntry, prune.RoleCustom)
		e.Excluded = f.isExcluded
		e.PromptUpdate = f.isPromptUpdate && f.customType == "openclaw.system-update"
	case "branch_summary":
		if f.summaryChars > 0 {
			standsFor(prune.MessageEntry, prune.RoleBranchSummary)
		}
	case "compaction":
		standsFor(prune.CompactionEntry, prune.RoleCompaction)
		e.Control = &prune.Control{
			Target: f.firstKeptID, TokensBefore: f.tokensBefore,
			SummaryChars: f.summaryChars, SummaryFailed: f.summaryFailed,
		}
		if f.hasFirstKeptIndex {
			c.keptIndexes = append(c.keptIndexes, keptIndex{e, f.firstKeptIndex})
		}
	case "reset":
		e.Kind = prune.ResetEntry
		e.Control = &prune.Control{Target: f.firstKeptID}
	case "leaf":
		e.Kind = prune.LeafEntry
		e.Control = &prune.Control{Target: f.targetID}
	case "model_change":
		e.Kind = prune.ModelChangeEntry
		e.Control = &prune.Control{Model: &prune.Model{Provider: f.provider, ID: f.modelID}}
	case "thinking_level_change":
		e.Kind = prune.ThinkingLevelEntry
		e.Control = &prune.Control{ThinkingLevel: f.thinkingLevel}
	case "custom":
		describeCustom(e, f.customType, &f.data)
	}
	c.entries = append(c.entries, e)
	c.spans = append(c.spans, p.spanOf(line))
}

func (p *parser) internModel(model prune.Model) *prune.Model {
	if *p.model != model {
		p.model = p.models[model]
		if p.model == nil {
			p.model = new(model)
			p.models[model] = p.model
		}
	}
	return p.model
}

func describeCustom(e *prune.Entry, customType string, data *entryData) {
	switch customType {
	case "openclaw.cache-ttl", "clawdbot.cache-ttl":
		e.Kind = prune.ClockEntry
		e.SetsClock = data.hasTimestamp
		if data.listsResults {
			e.Kind = prune.RecordEntry
			e.Control = new(data.control)
		}
	case "openclaw.system-prompt":
		if data.restarts {
			e.Kind = prune.PromptRestartEntry
		}
	case "openclaw.background-result-placement":
		e.Kind = prune.PlacementEntry
		e.Control = new(data.control)
	}
}
