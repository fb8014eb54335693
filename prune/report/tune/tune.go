// Package tune says what to change: each option that moves the bill, and the pruning settings that suit some sessions.
//
// [Open] surveys the sessions and keeps their bills. [Study.Report] then tries the options on those bills,
// replays the sessions under every candidate for the pruning settings, and recommends one only if it holds up.
package tune

import (
	"context"
	"slices"

	"prunectl/prune/billing"
	"prunectl/prune/config"
	"prunectl/prune/report"
	"prunectl/prune/settings"
	"prunectl/prune/store"
)

// DefaultMaxLoss bounds the recommendation unless the user says otherwise.
const DefaultMaxLoss = 0.25

// Options say what to try, and what the recommendation may lose.
type Options struct {
	// MaxLoss is nil for the default, which never makes the advice cost more than the current settings.
	MaxLoss *float64
	// Asked are options to try beside the usual ones, and to put in the patch.
	Asked []Choice
}

// Advice is the kind of recommendation for pruning.
type Advice string

// The kinds of recommendation.
const (
	Change    Advice = "change"
	Keep      Advice = "keep"
	SwitchOff Advice = "off"
)

// Report is what to change.
type Report struct {
	report.Release
	CostUnit billing.Unit `json:"costUnit"`
	// BaseCost is the bill of all the sessions, from which each option's saving is taken. It is nil without usage on record.
	BaseCost *float64 `json:"baseCost"`
	Options  []Option `json:"options"`

	// The rest is about pruning. Sessions and Requests are those that its search used.
	Sessions   int     `json:"sessions"`
	Requests   int     `json:"requests"`
	Candidates int     `json:"candidates"`
	MaxLoss    float64 `json:"maxLoss"`
	Advice     Advice  `json:"advice"`
	// Summary is that advice in words, and Notes what qualifies it.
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

	// AllSessions counts the sessions that were read, and Headline is the answer over all of them.
	AllSessions int    `json:"-"`
	Headline    string `json:"-"`
	// WasSearched: other pruning settings were tried. Fires: of those, the current, the recommended or one of TTLs prune something.
	WasSearched bool `json:"-"`
	Fires       bool `json:"-"`
	// Ranked is the options and the pruning advice together, largest saving first. PricingNotes qualify their costs.
	Ranked       []Option `json:"-"`
	PricingNotes []string `json:"-"`
	// Settings are the recommended ones, and Changes how they differ from the current ones, in words.
	Settings settings.Pruning `json:"-"`
	Changes  []string         `json:"-"`
	// Patch makes the recommendation and the options that were asked for.
	Patch config.Patch `json:"-"`
	// Problem says what could not be read, if anything.
	Problem error `json:"-"`
}

// Point is one candidate and what it did over the sessions of the search.
type Point struct {
	ContextPruning config.Section `json:"contextPruning"`
	// Cost is nil when there is no usage on record.
	Cost      *float64 `json:"cost"`
	Loss      float64  `json:"loss"`
	PeakLoss  float64  `json:"peakLoss"`
	Rounds    int      `json:"rounds"`
	Refetches int      `json:"refetches"`
	// Saves and Costs count the sessions that are cheaper and dearer than under the current settings.
	Saves int `json:"saves"`
	Costs int `json:"costs"`
	// Overflows: a request that fits the window under the current settings does not under these.
	Overflows bool `json:"overflows"`
	// AgainstOff is the share by which it costs more than pruning off.
	AgainstOff float64 `json:"-"`
}

// Report searches. The result does not depend on the number of cores.
func (s *Study) Report(ctx context.Context, options Options) (*Report, error) {
	search, err := s.search(ctx, candidatesFor(s))
	if err != nil {
		return nil, err
	}
	r := &Report{
		Release: report.ReleaseOf(s.settings), CostUnit: s.Unit(), Options: s.options(options.Asked),
		Sessions: len(s.used), Candidates: len(search.candidates), MaxLoss: DefaultMaxLoss, TTLs: []Point{}, Frontier: []Point{},
		Skipped: slices.Concat(s.all.Skipped, s.leftOut), Warnings: s.all.Warnings, AllSessions: len(s.all.Results), Problem: s.Problem(),
	}
	r.Skipped = append([]store.Skip{}, r.Skipped...)
	if s.isBilled {
		r.BaseCost, r.PricingNotes = new(s.BaseCost()), report.PricingNotes(&s.book.Totals)
	}
	if options.MaxLoss != nil {
		r.MaxLoss = *options.MaxLoss
	}
	for _, used := range s.used {
		r.Requests += used.requests
	}

	chosen := search.recommend(r, options.MaxLoss != nil)
	r.Off, r.Current, r.Recommended, r.Settings = search.point(search.off), search.point(search.current), search.point(chosen), chosen.settings
	r.WasSearched, r.Fires = s.obstacle == "", search.current.Rounds+chosen.Rounds > 0
	for _, c := range search.usualTTLs {
		r.TTLs, r.Fires = append(r.TTLs, search.point(c)), r.Fires || c.Rounds > 0
	}
	r.Fires = r.Fires && r.WasSearched
	for _, c := range search.frontier() {
		r.Frontier = append(r.Frontier, search.point(c))
	}
	r.Changes, r.Patch = s.changes(chosen.settings), s.Patch(chosen.settings, options.Asked)
	r.rank(search.saving(chosen), search.isFarFromBill())
	return r, nil
}

func (s *search) point(c *candidate) Point {
	p := Point{
		ContextPruning: s.settings.Section(c.settings), Loss: c.Loss(), PeakLoss: c.PeakLoss, Rounds: c.Rounds, Refetches: c.Refetches,
		Saves: c.saves, Costs: c.costs, Overflows: c.overflows, AgainstOff: report.ShareOf(s.cost(c)-s.cost(s.off), s.cost(s.off)),
	}
	if len(s.used) > 0 {
		p.Cost = new(s.cost(c))
	}
	return p
}

func (s *Study) changes(to settings.Pruning) (changes []string) {
	from, chosen := s.settings.Section(s.settings.Settings).Settings, s.settings.Section(to).Settings
	for _, setting := range settings.All {
		if !setting.Differs(&from, &chosen) {
			continue
		}
		was := setting.In(&from).String()
		if was == "" {
			was = "none"
		}
		changes = append(changes, setting.Key+" "+was+" → "+setting.In(&chosen).String())
	}
	return changes
}

// Patch says how to get some pruning settings and options. Settings that are only assumed are not written unless they change.
func (s *Study) Patch(pruning settings.Pruning, choices []Choice) config.Patch {
	var edits config.Edits
	isFlagged := slices.ContainsFunc(settings.All, func(setting settings.Setting) bool { return s.settings.IsFlag(setting.Key) })
	if !s.settings.ModeAssumed || isFlagged || len(s.changes(pruning)) > 0 {
		edits.Pruning = &pruning
	}
	for _, choice := range choices {
		choice.kind.edit(&edits, choice)
	}
	return s.settings.Patch(edits)
}
