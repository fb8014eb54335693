package render

import (
	"strconv"
	"strings"
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/phrase"
	"prunectl/prune/report/replay"
)

// Replay writes what happened to a session's context, and then what pruning does to its bill.
func (p *Page) Replay(r *replay.Report) {
	p.header(&r.Header, phrase.Count(r.Totals.Requests, "request"))
	p.Line()
	if len(r.Requests) == 0 {
		p.Paragraph(bold(r.Summary), indent)
		return
	}
	p.story(r.Story)
	p.Line()
	p.Paragraph(bold(r.Summary), indent)
	p.costs(r)
	if r.Marks != nil && r.Marks.Recorded+r.Marks.Extra > 0 {
		p.Paragraph(plain(r.Marks.String()), indent)
	}
	if len(r.Diagnosis) > 0 {
		p.Line()
	}
	for _, finding := range r.Diagnosis {
		p.Paragraph(plain(strings.TrimSpace(finding.Problem+" "+finding.Advice)), indent, Span{Warn, "! "})
	}
	p.chart(r)
	p.misses(r)
	p.rounds(r)
}

var eventSigns = map[replay.Kind]Span{
	replay.Overflow: {Bad, "!"}, replay.Compaction: {Accent, "◆"}, replay.Reset: {Accent, "◇"}, replay.Unloading: {Warn, "«"},
	replay.Loop: {Warn, "∞"}, replay.StoredCut: {Warn, "/"}, replay.RecordedPrune: {Warn, "▼"}, replay.ModelChange: {Plain, "≠"},
}

func (p *Page) story(story replay.Story) {
	p.Paragraph(bold(story.Gist), indent)
	for _, e := range story.Events {
		when := ""
		if e.Time != nil {
			when = ", " + clockTime(*e.Time)
		}
		p.Paragraph(plain(string(e.Kind)+" ("+lineName(e.Line)+when+"): "+e.Detail), indent, eventSigns[e.Kind], plain(" "))
	}
	p.more(story.Left, "event", "; --format json lists them all")
}

func (p *Page) costs(r *replay.Report) {
	t := r.Totals
	if t.Cost == nil {
		return
	}
	offKind, kind := "as recorded: the bills show no prune", "the same as with pruning off"
	if r.RecordedPrunes > 0 {
		offKind = "estimate, with " + phrase.Count(r.RecordedPrunes, "recorded prune") + " undone"
	}
	if *t.Cost != *t.OffCost {
		kind = "estimate, at a ttl of " + prune.FormatDuration(r.Settings.TTL)
	}
	lifeSource := r.CacheLifeSource
	if r.CacheLifeOf != "" {
		lifeSource += ", for " + r.CacheLifeOf
	}
	recordedKind := "recorded"
	if t.CostUnit != billing.Dollars {
		recordedKind = "from the recorded tokens"
	}
	p.Line()
	p.table([]column{{}, {align: right}, {align: text}}, [][]Span{
		{plain("as billed"), plain(t.CostUnit.Format(*t.RecordedCost)), dim(recordedKind)},
		{plain("pruning off"), plain(estimated(t.CostUnit.Format(*t.OffCost), r.RecordedPrunes > 0)), dim(offKind)},
		{plain("these settings"), bold(estimated(t.CostUnit.Format(*t.Cost), *t.Cost != *t.RecordedCost)), dim(kind)},
		{plain("cache life"), plain(r.CacheLife.String()), dim(lifeSource)},
	})
	p.notes(Dim, r.Notes)
}

func estimated(figure string, isEstimate bool) string {
	if isEstimate {
		return "~" + figure
	}
	return figure
}

func (p *Page) misses(r *replay.Report) {
	if len(r.Misses) == 0 {
		return
	}
	p.heading("Cache misses", "under these settings; estimated cost beyond a hit")
	var rows [][]Span
	for _, m := range r.Misses {
		rows = append(rows, []Span{
			plain(string(m.Cause)), plain(phrase.Int(m.Requests)), bold("~" + r.Totals.CostUnit.Format(m.Cost)), dim(m.Cause.Cause()),
		})
	}
	p.table([]column{{}, {align: right}, {align: right}, {align: text}}, rows)
}

// clockTime writes a moment in the local zone, as --at reads one.
func clockTime(t time.Time) string { return phrase.Time(t.UnixMilli()) }

func (p *Page) rounds(r *replay.Report) {
	if len(r.LargestRounds) == 0 {
		return
	}
	p.heading("Rounds", "")
	var rows [][]Span
	for _, q := range r.LargestRounds {
		rows = append(rows, []Span{
			bold(strconv.Itoa(q.Line)), dim(clockTime(q.Time)), plain(prune.FormatGap(q.Idle)), plain(string(q.Verdict)),
			plain(phrase.Int(q.BeforeChars) + " → " + phrase.Int(q.AfterChars)), plain(string(q.Cache)),
		})
	}
	p.table([]column{{"line", right}, {"time", left}, {"idle", right}, {"did", left}, {"chars", right}, {"cache", text}}, rows)
	p.more(r.Totals.Rounds-len(rows), "round", " that took less; --format csv lists them all")
	p.command(r.Command)
}
