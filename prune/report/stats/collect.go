package stats

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"prunectl/prune"
	"prunectl/prune/report"
	"prunectl/prune/session"
	"prunectl/prune/store"
	"prunectl/prune/transcript"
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
	// ListIsAskedFor: the user chose the order or the length of the list, so even a short view shows all of it.
	ListIsAskedFor bool
	// OnlyOne: --session picked one session, so those that a baseline has beside it are not missing.
	OnlyOne bool
}

// Run measures every session. One that cannot be read is listed as skipped; a mistake in the settings ends the run.
func Run(ctx context.Context, options Options) (*Report, error) {
	if options.Gate.budgets.IsSet() {
		options.Index = nil // A verdict rests on the sessions alone.
	}
	selection := session.Selection{
		ByLastUpdate: true, StatedWindows: options.Gate.budgets.IsSet(),
		Shortcut: transcript.NoCharges, IndexAs: "stats",
	}
	all, err := session.Collect(ctx, options.Many, selection, measure)
	if err != nil {
		return nil, err
	}
	for i, row := range all.Results {
		row.link(all.Found[i])
	}
	r := &Report{
		Sessions: append([]*Session{}, all.Results...), Skipped: all.Skipped, Warnings: all.Warnings,
		Order: options.Order, ListIsAskedFor: options.ListIsAskedFor,
	}
	r.nameJobs()
	r.Listed = sorted(r.Sessions, options.Order)[:min(options.Top, len(r.Sessions))]
	r.Totals.Excluded, r.Totals.Filtered = all.Excluded, len(all.Filtered)
	options.Gate.check(r, all, &options)
	latestFirst := sorted(r.Sessions, ByUpdated)
	r.total(latestFirst)
	r.pointFurther(latestFirst, options.Commands)
	return r, nil
}

// link sets the pointers that a row from the index lacks.
func (row *Session) link(found *store.Session) {
	row.found = found
	for i := range row.largest {
		row.largest[i].Session = row
	}
}

// nameJobs gives each cron run the label of its job, which only the latest run's record may have.
// Other labels are left out, as they may be a person's name or taken from what was said.
func (r *Report) nameJobs() {
	jobOf := func(s *Session) string {
		_, rest, _ := strings.Cut(s.Key, ":cron:")
		id, _, _ := strings.Cut(rest, ":")
		return id
	}
	labels := map[string]string{}
	for _, s := range r.Sessions {
		if job := jobOf(s); job != "" && s.found.Label != "" {
			labels[job] = s.found.Label
		}
	}
	for _, s := range r.Sessions {
		s.Job = labels[jobOf(s)]
	}
}

// pointFurther picks the sessions that are most worth a closer look.
func (r *Report) pointFurther(latestFirst []*Session, commands report.Commands) {
	if len(r.Sessions) == 0 {
		return
	}
	r.Fullest = sorted(r.Sessions, ByRatio)[0]
	r.FullestCommand = (&Reading{Session: r.Fullest}).command(commands)
	r.Release = latestFirst[0].Release
	if i := slices.IndexFunc(latestFirst, (*Session).HasOverflowed); i >= 0 {
		r.OverflowCommand = (&Reading{Session: latestFirst[i], Overflowed: true}).command(commands)
	}
}

func sorted(sessions []*Session, order Order) []*Session {
	key := func(s *Session) float64 {
		switch {
		case order == ByPeak:
			return s.PeakRatio()
		case order == ByBytes:
			return float64(s.Bytes)
		case order != ByUpdated:
			return s.Before.Ratio
		case s.Updated != nil:
			return float64(s.Updated.UnixMilli())
		}
		return 0
	}
	largestFirst := func(a, b *Session) int { return cmp.Compare(key(b), key(a)) }
	return slices.SortedStableFunc(slices.Values(sessions), largestFirst)
}

// total sums up the sessions. Of messages that are as large it lists the latest sessions', whatever those are called.
func (r *Report) total(latestFirst []*Session) {
	tools, verdicts := map[string]*Tool{}, map[prune.Verdict]int{}
	var messages []Message
	for _, row := range latestFirst {
		r.Totals.Sessions++
		r.Totals.BeforeChars += row.Before.Chars
		r.Totals.AfterChars += row.After.Chars
		if row.IsHypothetical() {
			r.Totals.Hypothetical++
		}
		if len(row.Over) > 0 {
			r.Totals.Over++
		}
		if row.HasOverflowed() {
			r.Totals.Overflowed++
		}
		if row.Unfinished != "" {
			r.Totals.Unfinished++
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
		r.Tools = append(r.Tools, *tool)
	}
	slices.SortFunc(r.Tools, func(a, b Tool) int { return cmp.Or(b.Chars-a.Chars, cmp.Compare(a.Name, b.Name)) })
}
