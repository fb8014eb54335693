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
	if known, isKnown := s.targets[model]; isKnown || model.ID == "" {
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
		target = &whatif.Target{Model: priced, WindowTokens: window.Value, SparedCronJobs: s.jobsSparedBy(priced)}
	}
	s.targets[model] = target
	return target
}

// modelsOf returns the models that some choices move requests to.
func (s *Study) modelsOf(choices []Choice) (models []prune.Model) {
	for _, c := range choices {
		if target := s.target(c.Model); target != nil {
			models = append(models, target.Model.Model)
		}
	}
	return models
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
	// largestPrompt is in tokens.
	largestPrompt float64
	requests      int
	cost          float64
	// first and last are the starts of its first and last request.
	first, last int64
	// isOwners: some of the owner's turns ran on it.
	isOwners bool
}

// usesOf lists the models of the bills that count, most requests first.
func usesOf(book *billing.Book) (uses []*use) {
	byName := map[string]*use{}
	for b := range book.Counted {
		u := byName[b.Model.Name]
		if u == nil {
			u = &use{model: b.Model, first: b.Start}
			byName[b.Model.Name] = u
			uses = append(uses, u)
		}
		u.requests++
		u.cost += b.Cost()
		u.first, u.last = min(u.first, b.Start), max(u.last, b.Start)
		u.largestPrompt = max(u.largestPrompt, b.Usage.Prompt())
		u.isOwners = u.isOwners || b.OpensTurn && b.Turn.Trigger == marker.User
	}
	slices.SortStableFunc(uses, func(a, b *use) int { return b.requests - a.requests })
	return uses
}

// successorsOf returns the models on which the work of one goes on: itself, unless its provider has been given up, and
// each primary that has taken over from it.
func (s *Study) successorsOf(u *use) (models []prune.Model) {
	// A job may have its own provider, which is then used beside those of the agents.
	isStillUsed := slices.ContainsFunc(s.uses, func(other *use) bool {
		return s.isInUse(other.model.Model) && other.first <= u.last
	})
	if isStillUsed {
		models = append(models, u.model.Model)
	}
	for _, one := range s.sessions {
		primary := one.Setup.Primary
		tookOver := u.isOwners && slices.ContainsFunc(one.Models, u.model.Is) &&
			s.predatesModel(MainModel.kind(), one) && s.target(primary) != nil
		if tookOver && !slices.Contains(models, primary) {
			models = append(models, primary)
		}
	}
	return models
}

func (s *Study) isOwners(model prune.Model) bool {
	return slices.ContainsFunc(s.uses, func(u *use) bool { return u.isOwners && u.model.Is(model) })
}

// cheaperFor returns a cheaper model for the dearest job of an option that has one.
func (s *Study) cheaperFor(k *kind) (prune.Model, bool) {
	for _, j := range s.jobsOf(k.job) {
		if cheaper, exists := s.cheaperThan(s.modelToday(k, j)); exists {
			return cheaper, true
		}
	}
	return prune.Model{}, false
}

// modelToday is the model of a job's next turn, or nil if that has no known price. The config outranks the bills.
func (s *Study) modelToday(k *kind, j *job) *billing.Model {
	model := j.latest.Model
	today, isStated := k.statedIn(&j.session.Stated)
	if !isStated && s.isOwners(model.Model) {
		today, isStated = MainModel.kind().statedIn(&j.session.Stated)
		isStated = isStated && s.predatesModel(MainModel.kind(), j.session)
	}
	if !isStated || model.Is(today.Model) {
		return model
	}
	if target := s.target(today.Model); target != nil {
		return target.Model
	}
	return nil
}

// cheaperThan returns a model that costs at most half as much. It is of the same provider, so that no new key is
// needed: one that has worked here, else the catalogue's small one.
func (s *Study) cheaperThan(model *billing.Model) (prune.Model, bool) {
	if model == nil {
		return prune.Model{}, false
	}
	var candidates []prune.Model
	for _, u := range s.uses {
		if strings.EqualFold(u.model.Provider, model.Provider) {
			candidates = append(candidates, prune.Model{Provider: u.model.Provider, ID: u.model.ID})
		}
	}
	if small, isListed := catalog.Small(model.Model); isListed {
		candidates = append(candidates, prune.Model{Provider: small.Provider, ID: small.ID})
	}
	dear := model.ListPrices()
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
