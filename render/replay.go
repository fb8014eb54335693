package render

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/phrase"
	"prunectl/prune/replay"
)

// Replay writes the text view of every request.
func (p *Page) Replay(r *replay.Report) {
	p.header(&r.Header, phrase.Count(r.Totals.Requests, "request"))
	p.Line()
	p.Paragraph(bold(r.Summary), indent)
	if len(r.Requests) == 0 {
		return
	}
	p.costs(r)
	if r.Marks != nil {
		p.Paragraph(plain(r.Marks.String()), indent)
	}
	if len(r.Diagnosis) > 0 {
		p.Line()
	}
	for _, finding := range r.Diagnosis {
		p.Paragraph(plain(finding.Problem+" "+finding.Advice), indent, Span{Warn, "! "})
	}
	p.chart(r)
	p.misses(r)
	p.rounds(r)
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
	recordedKind := "recorded"
	if t.CostUnit != billing.Dollars {
		recordedKind = "recorded; no usable prices"
	}
	p.Line()
	p.table([]column{{}, {align: right}, {align: text}}, [][]Span{
		{plain("as billed"), plain(t.CostUnit.Format(*t.RecordedCost)), dim(recordedKind)},
		{plain("pruning off"), plain(estimated(t.CostUnit.Format(*t.OffCost), r.RecordedPrunes > 0)), dim(offKind)},
		{plain("these settings"), bold(estimated(t.CostUnit.Format(*t.Cost), *t.Cost != *t.RecordedCost)), dim(kind)},
		{plain("cache life"), plain(r.CacheLife.String()), dim(r.CacheLifeSource)},
	})
}

func estimated(figure string, isEstimate bool) string {
	if isEstimate {
		return "~" + figure
	}
	return figure
}

var missCauses = map[billing.CacheState]string{
	billing.Pruned:      "a round changed the prompt",
	billing.Restored:    "full text came back after a prune",
	billing.ModelSwitch: "another model has another cache",
	billing.Compaction:  "history was rewritten",
	billing.Expired:     "idle for longer than the cache lives",
	billing.Images:      "image cleanup moved on",
	billing.Unexplained: "perhaps the system prompt changed",
}

func (p *Page) misses(r *replay.Report) {
	if len(r.Misses) == 0 {
		return
	}
	p.heading("Cache misses", "estimated cost beyond a cache hit")
	var rows [][]Span
	for _, m := range r.Misses {
		rows = append(rows, []Span{
			plain(string(m.Cause)), plain(phrase.Int(m.Requests)), bold("~" + r.Totals.CostUnit.Format(m.Cost)), dim(missCauses[m.Cause]),
		})
	}
	p.table([]column{{}, {align: right}, {align: right}, {align: text}}, rows)
}

func clockTime(t time.Time) string { return t.Format("Jan 2 15:04") }

func (p *Page) rounds(r *replay.Report) {
	var rounds []*replay.Request
	for i := range r.Requests {
		if r.Requests[i].Pruned {
			rounds = append(rounds, &r.Requests[i])
		}
	}
	if len(rounds) == 0 {
		return
	}
	p.heading("Rounds", "prunectl simulate --at LINE shows one")
	slices.SortStableFunc(rounds, func(a, b *replay.Request) int { return (b.BeforeChars - b.AfterChars) - (a.BeforeChars - a.AfterChars) })
	shown := top(rounds, rowsShown)
	slices.SortFunc(shown, func(a, b *replay.Request) int { return a.Line - b.Line })
	var rows [][]Span
	for _, q := range shown {
		rows = append(rows, []Span{
			bold(strconv.Itoa(q.Line)), dim(clockTime(q.Time)), plain(prune.FormatGap(q.Idle)), plain(string(q.Verdict)),
			plain(fmt.Sprintf("%s → %s", phrase.Int(q.BeforeChars), phrase.Int(q.AfterChars))), plain(string(q.Cache)),
		})
	}
	p.table([]column{{"line", right}, {"time (UTC)", left}, {"idle", right}, {"did", left}, {"chars", right}, {"cache", text}}, rows)
	p.more(len(rounds)-len(shown), "round", " that took less; --format csv lists them all")
}
