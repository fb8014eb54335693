package stats

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"prunectl/prune"
	"prunectl/prune/config"
	"prunectl/prune/session"
	"prunectl/prune/simulate"
	"prunectl/prune/store"
)

// Options say what to measure.
type Options struct {
	Listing *store.Listing
	Configs *config.Loader
	Gate    *Gate
	// Progress is called as each session is done.
	Progress func(done, total int)
}

// A collector gathers sessions in any order, into a report whose order is fixed.
type collector struct {
	mutex  sync.Mutex
	report *Report
	tools  map[string]*Tool
	// These three have a place for each session of the listing.
	sessions []*Session
	errors   []error
	warnings [][]string
	done     int
}

// Run measures every session. One that cannot be read is listed as skipped; a mistake in the settings ends the run.
func Run(ctx context.Context, options Options) (*Report, error) {
	found := options.Listing.Sessions
	c := &collector{
		report:   &Report{Largest: []Message{}, Tools: []Tool{}, Verdicts: []VerdictCount{}, Sessions: []*Session{}},
		tools:    map[string]*Tool{},
		sessions: make([]*Session, len(found)), errors: make([]error, len(found)), warnings: make([][]string, len(found)),
	}
	err := session.Each(ctx, found, options.Configs, session.NextRequest, func(i int, s *session.Session, err error) {
		var figures *simulate.Report
		if err == nil {
			figures, err = simulate.Figures(s, simulate.Options{Settings: s.Config.Settings})
			err = cmp.Or(err, s.Err())
		}
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if c.errors[i] = err; err == nil {
			c.add(i, s, figures)
		}
		c.done++
		options.Progress(c.done, len(found))
	})
	if err != nil {
		return nil, err
	}
	if err := c.finish(options.Listing); err != nil {
		return nil, err
	}
	options.Gate.check(c.report)
	return c.report, nil
}

func (c *collector) add(i int, s *session.Session, figures *simulate.Report) {
	row := &Session{
		ID: figures.Session.ID, Key: s.Found.Key, Agent: s.Found.Agent, Path: s.Found.Path, RelativePath: s.Found.RelativePath,
		Engine: figures.Engine, Window: figures.Window, Preview: figures.Preview, ProviderEligible: figures.ProviderEligible,
		Verdict: figures.Verdict, Before: figures.Before, After: figures.After, Name: figures.Session.Name,
		SoftTrimRatio: figures.Settings.SoftTrimRatio, HardClearRatio: figures.Settings.HardClearRatio, found: s.Found,
	}
	if updated := s.Updated(); updated != 0 {
		row.Updated = new(time.UnixMilli(updated).UTC())
	}
	c.sessions[i], c.warnings[i] = row, figures.Warnings
	c.report.Composition.Add(figures.Composition)

	for j := range figures.Items {
		item := &figures.Items[j]
		if item.Message.Role != prune.RoleToolResult {
			continue
		}
		tool := c.tools[item.Message.Tool]
		if tool == nil {
			tool = &Tool{Name: item.Message.Tool}
			c.tools[tool.Name] = tool
		}
		tool.Results++
		tool.Chars += item.BeforeChars
		tool.PrunedChars += item.BeforeChars - item.AfterChars
		for when, chars := range [...]int{item.BeforeChars, item.AfterChars} {
			if largest := &row.largestResult[when]; chars > largest.chars {
				largest.line, largest.chars = item.Message.Line, chars
			}
		}
	}

	largest := c.report.Largest
	for _, m := range figures.Largest(largestKept) {
		largest = append(largest, Message{row.Path, row.ID, m.Line, m.Role, m.Tool, m.BeforeChars, row.Name, i})
	}
	slices.SortStableFunc(largest, func(a, b Message) int { return cmp.Or(b.Chars-a.Chars, a.order-b.order) })
	c.report.Largest = largest[:min(len(largest), largestKept)]
}

func (c *collector) finish(listing *store.Listing) error {
	r := c.report
	r.Skipped = append([]store.Skip{}, listing.Skipped...)
	verdicts := map[prune.Verdict]int{}
	for i, row := range c.sessions {
		if row == nil {
			failure, ok := errors.AsType[*session.Error](c.errors[i])
			if !ok {
				return c.errors[i]
			}
			r.Skipped = append(r.Skipped, failure.Skip())
			continue
		}
		r.Sessions = append(r.Sessions, row)
		r.Totals.Sessions++
		r.Totals.BeforeChars += row.Before.Chars
		r.Totals.AfterChars += row.After.Chars
		if row.IsHypothetical() {
			r.Totals.Hypothetical++
		}
		verdicts[row.Verdict]++
	}
	for _, skip := range r.Skipped {
		if skip.Unreadable {
			r.Totals.Unreadable++
		}
	}
	for _, verdict := range prune.Verdicts {
		if verdicts[verdict] > 0 {
			r.Verdicts = append(r.Verdicts, VerdictCount{verdict, verdicts[verdict]})
		}
	}
	for _, tool := range c.tools {
		tool.PrunedChars = max(0, tool.PrunedChars)
		r.Tools = append(r.Tools, *tool)
	}
	slices.SortFunc(r.Tools, func(a, b Tool) int { return cmp.Or(b.Chars-a.Chars, cmp.Compare(a.Name, b.Name)) })
	r.Warnings = session.Distinct(c.warnings...)
	return nil
}
