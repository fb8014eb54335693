package tune

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/catalog"
	"prunectl/prune/config"
	"prunectl/prune/marker"
	"prunectl/prune/session"
	"prunectl/prune/whatif"
)

// target returns a model as requests can be moved to it, or nil if it has no known price.
func (s *Study) target(model prune.Model) *whatif.Target {
	if known, isKnown := s.targets[model]; isKnown {
		return known
	}
	routed := model
	for _, a := range s.book.Accounts {
		for _, m := range a.Models {
			if strings.EqualFold(m.Provider, model.Provider) {
				routed.API = m.API
			}
		}
	}
	var target *whatif.Target
	if priced := s.book.OtherModel(session.TermsOf(s.settings, routed)); priced != nil {
		window := s.settings.Window(routed)
		if entry, isListed := catalog.Lookup(routed); window.Source == config.SourceAssumed && isListed {
			window.Value = cmp.Or(entry.WindowTokens, window.Value)
		}
		target = &whatif.Target{Model: priced, WindowTokens: window.Value}
	}
	s.targets[model] = target
	return target
}

// CheckPriced refuses a choice of a model whose cost cannot be told.
func (s *Study) CheckPriced(choices []Choice) error {
	s.pricing.Lock()
	defer s.pricing.Unlock()
	for _, c := range choices {
		if err := s.checkPriced(c); err != nil {
			return err
		}
	}
	return nil
}

func (s *Study) checkPriced(c Choice) error {
	switch {
	case c.Model.ID == "" || s.book.Requests == 0 || s.target(c.Model) != nil:
		return nil
	case s.book.Unit != billing.Dollars:
		return fmt.Errorf("--option %s needs a bill in dollars; give its models a price with --price", c.Name)
	}
	return fmt.Errorf("--option %s: no price is known for that model; check its name, or add --price %s=INPUT,OUTPUT",
		c.Name, c.Model)
}

// A use is what the bills show of one model.
type use struct {
	model *billing.Model
	// largestPrompt is in tokens. latest has, for each trigger, the start of its latest turn on the model.
	largestPrompt float64
	requests      int
	latest        map[marker.Trigger]int64
	// first is the start of its first request.
	first int64
}

// usesOf lists the models of the bills that count, most requests first.
func usesOf(book *billing.Book) (uses []*use) {
	byName := map[string]*use{}
	for b := range book.Counted {
		u := byName[b.Model.Name]
		if u == nil {
			u = &use{model: b.Model, latest: map[marker.Trigger]int64{}, first: b.Start}
			byName[b.Model.Name] = u
			uses = append(uses, u)
		}
		u.requests++
		u.first, u.largestPrompt = min(u.first, b.Start), max(u.largestPrompt, b.Usage.Prompt())
		if b.Turn != nil && b.OpensTurn && b.Source.HasDollars() {
			u.latest[b.Turn.Trigger] = max(u.latest[b.Turn.Trigger], b.Start, 1)
		}
	}
	slices.SortStableFunc(uses, func(a, b *use) int { return b.requests - a.requests })
	return uses
}

// cheaperFor returns a model for the turns of some trigger that costs at most half of what their latest does.
// It is of the same provider, so that no new key is needed: one that has worked here, else the catalogue's small one.
func (s *Study) cheaperFor(trigger marker.Trigger) (prune.Model, bool) {
	var now *use
	for _, u := range s.uses {
		if u.latest[trigger] > 0 && (now == nil || u.latest[trigger] > now.latest[trigger]) {
			now = u
		}
	}
	if now == nil {
		return prune.Model{}, false
	}
	var candidates []prune.Model
	for _, u := range s.uses {
		if strings.EqualFold(u.model.Provider, now.model.Provider) {
			candidates = append(candidates, prune.Model{Provider: u.model.Provider, ID: u.model.ID})
		}
	}
	if small, isListed := catalog.Small(now.model.Model); isListed {
		candidates = append(candidates, prune.Model{Provider: small.Provider, ID: small.ID})
	}
	dear := now.model.ListPrices()
	for _, candidate := range candidates {
		if target := s.target(candidate); target != nil {
			cheap := target.ListPrices()
			if cheap.Input > 0 && isAtMostHalf(cheap.Input, dear.Input) && isAtMostHalf(cheap.Output, dear.Output) {
				return candidate, true
			}
		}
	}
	return prune.Model{}, false
}

// isAtMostHalf allows for the rounding in a price that was worked out from a bill.
func isAtMostHalf(price, of float64) bool { return price <= of/2*(1+1e-6) }

// cronJobs lists the ids of the cron jobs that have run on another model than some.
func (s *Study) cronJobs(model prune.Model) (ids []string) {
	for b := range s.book.Counted {
		if b.Turn != nil && b.Turn.CronID != "" && b.OpensTurn && !b.Model.Is(model) && b.Source.HasDollars() {
			ids = append(ids, b.Turn.CronID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
