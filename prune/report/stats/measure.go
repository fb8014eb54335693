package stats

import (
	"slices"
	"strconv"

	"prunectl/prune"
	"prunectl/prune/config"
	"prunectl/prune/history"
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
	row := &Session{
		ID: s.ID(), Key: store.PrivateKey(s.Found.Key), KeyPattern: keyPattern(s.Found.Key), Agent: s.Found.Agent,
		Name: report.PrivateName(s.Found), Model: made.Model.String(), Updated: report.Time(s.Updated()),
		Path: s.Found.PrivatePath(), RelativePath: s.Found.RelativePath, Bytes: s.Found.Bytes(),
		Release: header.Release, Window: header.Window, Preview: header.Preview,
		ProviderEligible: header.ProviderEligible, Verdict: made.Verdict, Unfinished: endingOf(s),
		SoftTrimRatio: made.Settings.SoftTrimRatio, HardClearRatio: made.Settings.HardClearRatio,
		ShrunkBy: shrunkBy(items), composition: report.CompositionOf(s.Conversation.Release, items),
		flaws: s.Flaws, tornBytes: s.Transcript.TornBytes, windowlessModel: windowlessModel(s),
	}
	if row.Window.Tokens != s.Config.Window(made.Model).Value {
		row.pinnedFlags = []string{"--window=" + strconv.Itoa(row.Window.Tokens)}
	}
	row.Before, row.After = report.SizesOf(made)
	sent.add(row.Before, moment{})
	row.Peak, row.peakOfRequests = sent.with(unsent), sent
	row.addItems(items)
	row.addEntries(s)
	row.addUnbilled(s)
	return row
}

// windowlessModel returns a model whose window is only assumed: the next request's, or one that has answered.
// A fallback that only ever failed does not count, and nor does a session that has no message or names no model yet.
func windowlessModel(s *session.Session) string {
	requests := s.Conversation.Requests
	hasBegun := len(requests) > 0 || len(s.Conversation.Messages) > 0 && s.Config.Model.ID != ""
	if hasBegun && s.Window(s.Config.Model).Source == config.SourceAssumed {
		return s.Config.Model.String()
	}
	for i, model := range s.Conversation.Models {
		isAnswer := func(r history.Request) bool { return r.ModelIndex == i && r.Reply.Reply.Stop != prune.StopError }
		if s.Window(model).Source == config.SourceAssumed && slices.ContainsFunc(requests, isAnswer) {
			return model.String()
		}
	}
	return ""
}

func shrunkBy(items []request.Item) Shrinkage {
	var taken [ByImageCleanup + 1]int
	for i := range items {
		switch item := &items[i]; {
		case item.Actions.Prunes():
			taken[ByPruning] += item.BeforeChars - item.AfterChars
		case item.Actions&prune.Cap != 0:
			taken[ByCaps] += item.BeforeChars - item.AfterChars
		case item.Actions != 0:
			taken[ByImageCleanup] += item.BeforeChars - item.AfterChars
		}
	}
	return Shrinkage(slices.Index(taken[:], slices.Max(taken[:])))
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
		m := item.Message
		row.largest = append(row.largest, Message{row.Path, row.ID, m.Line, m.Role, m.Tool, item.BeforeChars, nil})
	}
}

func (t *Tool) add(other Tool) {
	t.Results += other.Results
	t.Chars += other.Chars
	t.PrunedChars += other.PrunedChars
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
}
