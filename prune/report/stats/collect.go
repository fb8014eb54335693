package stats

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"prunectl/prune"
	"prunectl/prune/phrase"
	"prunectl/prune/report"
	"prunectl/prune/session"
)

// Order is how sessions are listed, largest or latest first.
type Order string

// The orders.
const (
	ByRatio   Order = "ratio"
	ByPeak    Order = "peak"
	ByUpdated Order = "updated"
	ByBytes   Order = "bytes"
)

// Options say what to measure, and how much of it to list.
type Options struct {
	session.Many
	Gate     *Gate
	Commands report.Commands
	Order    Order
	Top      int
	// OnlyOne: --session picked one session, so those that a baseline has beside it are not missing.
	OnlyOne bool
}

// Run measures every session. One that cannot be read is listed as skipped; a mistake in the settings ends the run.
func Run(ctx context.Context, options Options) (*Report, error) {
	selection := session.Selection{ByLastUpdate: true, StatedWindows: options.Gate.budgets.IsSet()}
	all, err := session.Collect(ctx, options.Many, selection, measure)
	if err != nil {
		return nil, err
	}
	r := &Report{Sessions: append([]*Session{}, all.Results...), Skipped: all.Skipped, Warnings: all.Warnings, Order: options.Order}
	r.total()
	r.Listed = sorted(r.Sessions, options.Order)[:min(options.Top, len(r.Sessions))]
	r.Summary = r.summary(len(all.Filtered))
	options.Gate.check(r, all, &options)
	return r, nil
}

func sorted(sessions []*Session, order Order) []*Session {
	key := func(s *Session) float64 {
		switch {
		case order == ByPeak:
			return s.Peak.Ratio
		case order == ByBytes:
			return float64(s.Bytes)
		case order != ByUpdated:
			return s.Before.Ratio
		case s.Updated != nil:
			return float64(s.Updated.UnixMilli())
		}
		return 0
	}
	return slices.SortedStableFunc(slices.Values(sessions), func(a, b *Session) int { return cmp.Compare(key(b), key(a)) })
}

func (r *Report) total() {
	tools, verdicts := map[string]*Tool{}, map[prune.Verdict]int{}
	var messages []Message
	for _, row := range r.Sessions {
		r.Totals.Sessions++
		r.Totals.BeforeChars += row.Before.Chars
		r.Totals.AfterChars += row.After.Chars
		if row.IsHypothetical() {
			r.Totals.Hypothetical++
		}
		verdicts[row.Verdict]++
		r.Composition.Add(row.composition)
		messages = append(messages, row.largest...)
		for _, tool := range row.tools {
			if tools[tool.Name] == nil {
				tools[tool.Name] = &Tool{Name: tool.Name}
			}
			tools[tool.Name].add(tool)
		}
	}
	if len(r.Sessions) > 0 {
		r.Release = sorted(r.Sessions, ByUpdated)[0].Release
	}
	for _, skip := range r.Skipped {
		if skip.Unreadable {
			r.Totals.Unreadable++
		}
	}

	r.Largest, r.Tools, r.Verdicts = []Message{}, []Tool{}, []VerdictCount{}
	for _, m := range report.Largest(messages, largestKept, func(m *Message) int { return m.Chars }) {
		r.Largest = append(r.Largest, *m)
	}
	for _, verdict := range prune.Verdicts {
		if verdicts[verdict] > 0 {
			r.Verdicts = append(r.Verdicts, VerdictCount{verdict, verdicts[verdict]})
		}
	}
	for _, tool := range tools {
		tool.PrunedChars = max(0, tool.PrunedChars)
		tool.PrunedShare = report.ShareOf(tool.PrunedChars, tool.Chars)
		r.Tools = append(r.Tools, *tool)
	}
	slices.SortFunc(r.Tools, func(a, b Tool) int { return cmp.Or(b.Chars-a.Chars, cmp.Compare(a.Name, b.Name)) })
}

func (r *Report) summary(filtered int) string {
	shares := r.Composition.Shares()
	switch {
	case len(r.Sessions) == 0 && filtered > 0:
		return "No session is within these filters, which leave out " + phrase.Int(filtered) + "."
	case len(shares) == 0:
		return ""
	}
	summary := fmt.Sprintf("The largest part of the messages is %s, at %s", shares[0].Name, phrase.Share(shares[0].Share))
	if shares[0].Chars == r.Composition.ToolResults && len(r.Tools) > 0 {
		summary += ", most of all from " + r.Tools[0].Name
	}
	overflowed := 0
	for _, s := range r.Sessions {
		overflowed += min(1, s.Overflows)
	}
	if overflowed > 0 {
		return summary + ". " + phrase.Count(overflowed, "session") + " overflowed, marked !; prunectl replay ID tells why."
	}
	return summary + "."
}
