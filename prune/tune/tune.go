// Package tune searches for the settings that suit some sessions.
//
// [Run] first surveys the sessions, to learn which can serve as evidence and
// which tools get fetched again. It then replays every one of those under every
// candidate, and picks a recommendation from the totals.
package tune

import (
	"context"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/config"
	"prunectl/prune/session"
	"prunectl/prune/store"
)

// DefaultMaxLoss bounds the recommendation unless the user says otherwise.
const DefaultMaxLoss = 0.25

// Options say what to search over.
type Options struct {
	Listing *store.Listing
	Configs *config.Loader
	MaxLoss float64
	// Progress is called as the search advances.
	Progress func(done, total int)
}

// Advice is the kind of recommendation.
type Advice string

// The kinds of recommendation.
const (
	Change    Advice = "change"
	Keep      Advice = "keep"
	SwitchOff Advice = "off"
)

// Report is the result of a search.
type Report struct {
	Engine     string       `json:"engine"`
	Sessions   int          `json:"sessions"`
	Requests   int          `json:"requests"`
	Candidates int          `json:"candidates"`
	CostUnit   billing.Unit `json:"costUnit"`
	MaxLoss    float64      `json:"maxLoss"`
	Advice     Advice       `json:"advice"`
	// Summary is the answer in words, and Notes what qualifies it.
	Summary     string   `json:"summary"`
	Notes       []string `json:"notes"`
	Off         Point    `json:"off"`
	Current     Point    `json:"current"`
	Recommended Point    `json:"recommended"`
	// TTLs are the current settings, switched on, with each of the usual ttls.
	TTLs     []Point      `json:"ttls"`
	Frontier []Point      `json:"frontier"`
	Skipped  []store.Skip `json:"skipped"`
	Warnings []string     `json:"warnings"`

	// Fragment is what to merge into openclaw.json, and Changes the same in words.
	Fragment config.Section `json:"-"`
	Changes  []string       `json:"-"`
}

// Point is one candidate and what it did over all sessions.
type Point struct {
	ContextPruning config.Section `json:"contextPruning"`
	// Cost is nil when there is no usage on record.
	Cost     *float64 `json:"cost"`
	Loss     float64  `json:"loss"`
	PeakLoss float64  `json:"peakLoss"`
	Rounds   int      `json:"rounds"`
	// Saves and Costs count the sessions that are cheaper and dearer than under the current settings.
	Saves int `json:"saves"`
	Costs int `json:"costs"`
	// Overflows: a request that fits the window under the current settings does not under these.
	Overflows bool `json:"overflows"`
}

// Run searches. The result does not depend on the number of cores.
func Run(ctx context.Context, options Options) (*Report, error) {
	evidence, err := survey(ctx, options)
	if err != nil {
		return nil, err
	}
	s := newSearch(evidence.settings, evidence.refetched)
	for i, found := range evidence.sessions {
		loaded, err := session.Load(found, options.Configs, session.EveryRequest)
		if err != nil {
			return nil, err
		}
		const steps = 1000
		err = s.add(ctx, loaded, func(share float64) { options.Progress(i*steps+int(share*steps), len(evidence.sessions)*steps) })
		loaded.Close()
		if err != nil {
			return nil, err
		}
	}
	return s.report(evidence, options.MaxLoss), nil
}

func (s *search) point(c *candidate, e *evidence) Point {
	p := Point{
		ContextPruning: config.SectionOf(s.release, c.settings),
		Loss:           c.Loss(), PeakLoss: c.PeakLoss, Rounds: c.Rounds, Saves: c.saves, Costs: c.costs, Overflows: c.overflows,
	}
	if e.billed > 0 {
		p.Cost = new(c.Cost.In(e.unit))
	}
	return p
}

func (s *search) report(e *evidence, maxLoss float64) *Report {
	r := &Report{
		Engine: s.release.Name, Sessions: len(e.sessions), Requests: e.requests, Candidates: len(s.candidates),
		CostUnit: e.unit, MaxLoss: maxLoss, Skipped: e.skipped, Warnings: e.warnings,
		Off: s.point(s.off, e), Current: s.point(s.current, e), TTLs: []Point{}, Notes: []string{},
	}
	for _, c := range s.usualTTLs {
		r.TTLs = append(r.TTLs, s.point(c, e))
	}
	for _, c := range s.frontier(e.unit) {
		r.Frontier = append(r.Frontier, s.point(c, e))
	}
	chosen := s.recommend(r, e)
	r.Recommended, r.Fragment = s.point(chosen, e), config.Fragment(s.release, s.current.settings, chosen.settings)
	for _, setting := range prune.AllSettings {
		if setting.Differs(&s.current.settings, &chosen.settings) {
			r.Changes = append(r.Changes, describeChange(setting, &s.current.settings, &chosen.settings))
		}
	}
	return r
}

func describeChange(setting prune.Setting, from, to *prune.Settings) string {
	was := setting.In(from).String()
	if was == "" {
		was = "none"
	}
	return setting.Key + " " + was + " → " + setting.In(to).String()
}
