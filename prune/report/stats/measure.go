package stats

import (
	"cmp"
	"slices"
	"strconv"

	"prunectl/prune"
	"prunectl/prune/report"
	"prunectl/prune/request"
	"prunectl/prune/session"
	"prunectl/prune/store"
)

// largestKept is how many of the largest messages a report lists.
const largestKept = 10

// measure gives a session's row. Its next request is the one that simulate shows.
func measure(s *session.Session) *Session {
	walk := s.NewWalk(s.Config.Settings)
	sent, unsent := pastPeaks(s, walk)
	made := walk.Next(nil)
	header, items := report.HeaderOf(s, made.Model), made.Engine.Items()
	overflows := s.Overflows()
	row := &Session{
		ID: s.ID(), Key: store.PrivateKey(s.Found.Key), Agent: s.Found.Agent, Model: made.Model.String(), Updated: report.Time(s.Updated()),
		Path: s.Found.Path, RelativePath: s.Found.RelativePath, Bytes: s.Found.Bytes(),
		Release: header.Release, Window: header.Window, Preview: header.Preview, ProviderEligible: header.ProviderEligible,
		Verdict: made.Verdict, Overflows: len(overflows),
		Name: report.PrivateName(s.Found), SoftTrimRatio: made.Settings.SoftTrimRatio, HardClearRatio: made.Settings.HardClearRatio,
		found: s.Found, composition: report.CompositionOf(s.Conversation.Release, items),
	}
	if row.Window.Tokens != s.Config.Window(made.Model).Value {
		row.pinnedFlags = []string{"--window=" + strconv.Itoa(row.Window.Tokens)}
	}
	row.Before, row.After = report.SizesOf(made)
	row.addItems(items)
	row.ShrunkBy = shrunkBy(items)
	row.addEntries(s)
	abandoned := s.AbandonedOverflows()
	unbilled := append(unbilledPeaks(s, overflows), abandoned...)
	row.abandonedOverflowAt, row.unbilledAt = cmp.Or(abandoned...), cmp.Or(unbilled...)
	sent.add(row.Before, moment{})
	sent.Unbilled = len(unbilled)
	row.Peak, row.peakOfRequests = sent.with(unsent), sent
	return row
}

func shrunkBy(items []request.Item) string {
	taken := map[string]int{}
	for i := range items {
		switch item := &items[i]; {
		case item.Actions.Prunes():
			taken["pruned-earlier"] += item.BeforeChars - item.AfterChars
		case item.Actions&prune.Cap != 0:
			taken["capped"] += item.BeforeChars - item.AfterChars
		case item.Actions != 0:
			taken["images-replaced"] += item.BeforeChars - item.AfterChars
		}
	}
	if stages := report.Rank(taken); len(stages) > 0 && stages[0].Count > 0 {
		return stages[0].Tool
	}
	return ""
}

func (row *Session) addItems(items []request.Item) {
	for i := range items {
		item := &items[i]
		if item.Message.Role != prune.RoleToolResult {
			continue
		}
		at := slices.IndexFunc(row.tools, func(t Tool) bool { return t.Name == item.Message.Tool })
		if at < 0 {
			at, row.tools = len(row.tools), append(row.tools, Tool{Name: item.Message.Tool})
		}
		row.tools[at].add(Tool{Results: 1, Chars: item.BeforeChars, PrunedChars: item.BeforeChars - item.AfterChars})
		if item.AfterChars > row.sentResult.chars {
			row.sentResult = result{item.Message.Line, item.AfterChars}
		}
	}
	for _, item := range report.Largest(items, largestKept, func(item *request.Item) int { return item.BeforeChars }) {
		row.largest = append(row.largest, Message{row.Path, row.ID, item.Message.Line, item.Message.Role, item.Message.Tool, item.BeforeChars, row.Name})
	}
}

func (t *Tool) add(other Tool) {
	t.Results, t.Chars, t.PrunedChars = t.Results+other.Results, t.Chars+other.Chars, t.PrunedChars+other.PrunedChars
}

func (row *Session) addEntries(s *session.Session) {
	c := s.Conversation
	for _, e := range s.Transcript.Entries {
		if m := e.Message; m != nil && m.Role == prune.RoleToolResult {
			if chars := c.Release.Size(m).Chars; chars > row.storedResult.chars {
				row.storedResult = result{m.Line, chars}
			}
		}
	}
	for _, e := range c.Branch.Entries {
		if e.Kind == prune.CompactionEntry {
			row.Compactions++
		}
	}
	row.wasAsked = len(c.Requests) > 0
}
