package tune

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"prunectl/prune/billing"
	"prunectl/prune/config"
	"prunectl/prune/phrase"
	"prunectl/prune/report"
	"prunectl/prune/store"
)

// Option is what one choice would have done to the bill of all the sessions.
type Option struct {
	Name   string  `json:"name"`
	Value  string  `json:"value"`
	Cost   float64 `json:"cost"`
	Saving float64 `json:"saving"`
	// Low and High bound the cost, where there is a range.
	Low  *float64 `json:"low"`
	High *float64 `json:"high"`
	// GivesUp is the price of the saving, and Certainty how sure the estimate is.
	GivesUp   string `json:"givesUp"`
	Certainty string `json:"certainty"`
	// Session is the id of the one session that gives most of the saving, if there is one among several.
	Session string `json:"session,omitempty"`
	// Config is to be merged into openclaw.json, and Commands make the changes that a merge cannot.
	Config   json.RawMessage `json:"config"`
	Commands []string        `json:"commands"`
	Notes    []string        `json:"notes"`

	// Label is the choice as --option takes it, and Share the saving as a share of the bill.
	Label string  `json:"-"`
	Share float64 `json:"-"`
	// isUnpromised: the saving rests on a replay that is far from the bill.
	isUnpromised, changesAnything bool
}

// options tries the usual choices and those asked for. It lists the usual ones only where they change anything.
func (s *Study) options(asked []Choice) []Option {
	options, tried := []Option{}, []Choice{}
	for _, choice := range slices.Concat(asked, usualChoices()) {
		if slices.Contains(tried, choice) || !s.isBilled {
			continue
		}
		tried = append(tried, choice)
		if option := s.Try(choice); option.changesAnything || slices.Contains(asked, choice) {
			options = append(options, option)
		}
	}
	slices.SortStableFunc(options, bySaving)
	return options
}

func bySaving(a, b Option) int { return cmp.Compare(b.Saving, a.Saving) }

// Try prices one choice on every session.
func (s *Study) Try(choice Choice) Option {
	var edits config.Edits
	choice.kind.edit(&edits, choice)
	patch, unit := s.settings.Patch(edits), s.Unit()
	effect, mainly := s.effectOf(choice.kind.whatIf(s, choice), choice)
	o := Option{
		Name: choice.kind.name, Value: choice.Value(), Label: choice.String(), Cost: max(0, s.BaseCost()+effect.Change),
		GivesUp: choice.kind.givesUp(effect, choice), Certainty: choice.kind.certainty, Session: mainly,
		Config: patch.Config, Commands: patch.Commands, Notes: patch.Notes, changesAnything: effect.Affected > 0,
	}
	o.Saving = s.BaseCost() - o.Cost
	o.Share = report.ShareOf(o.Saving, s.BaseCost())
	switch {
	case !o.changesAnything:
		o.GivesUp = "nothing, as it would have changed nothing in these sessions"
	case choice.isLongRetention():
		_, allRead, noneRead := s.retention.ToLong()
		low, _ := s.effectOf(allRead, choice)
		high, _ := s.effectOf(noneRead, choice)
		o.Low, o.High = new(s.BaseCost()+low.Change), new(s.BaseCost()+high.Change)
		o.Certainty = "close estimate"
		if low, high := unit.Format(*o.Low), unit.Format(*o.High); low != high {
			o.Certainty = "the bill would be " + low + " to " + high
		}
	}
	return o
}

// effectOf sums a what-if over the sessions, and names the one that gives most of a saving.
func (s *Study) effectOf(whatIf billing.Option, choice Choice) (effect billing.Effect, mainly string) {
	var largest, savings float64
	for _, one := range s.all.Results {
		if isInForce := choice.kind.isInForce; isInForce != nil && isInForce(one.settings, choice) {
			continue
		}
		own := whatIf.On(one.account)
		saving := -own.Change
		effect, savings = effect.Plus(own), savings+max(0, saving)
		if saving > largest {
			largest, mainly = saving, one.id
		}
	}
	if len(s.all.Results) == 1 || largest <= savings/2 || effect.Change >= 0 {
		mainly = ""
	}
	return effect, mainly
}

// rank puts the advice on pruning among the options, and names the largest saving.
func (r *Report) rank(pruningSaves float64, isFarFromBill bool) {
	r.Ranked = slices.Clone(r.Options)
	if r.Advice != Keep && pruningSaves != 0 {
		r.Ranked = append(r.Ranked, r.pruningOption(pruningSaves, isFarFromBill))
		slices.SortStableFunc(r.Ranked, bySaving)
	}
	const worthNaming = 0.005
	best := slices.IndexFunc(r.Ranked, func(o Option) bool { return o.Share >= worthNaming && !o.isUnpromised })
	switch {
	case r.BaseCost == nil:
		r.Headline = "There is no usage on record, so no saving can be estimated."
	case best < 0 && len(r.Ranked) > 0 && r.Ranked[0].Share >= worthNaming:
		o := &r.Ranked[0]
		r.Headline = fmt.Sprintf("Of a bill of %s, only %s may have saved anything: perhaps %s (%s).",
			r.CostUnit.Format(*r.BaseCost), o.Label, r.CostUnit.Format(o.Saving), phrase.Share(o.Share))
	case best < 0:
		r.Headline = "Nothing that was tried would have lowered the bill of " + r.CostUnit.Format(*r.BaseCost) + " by " + phrase.Threshold(worthNaming) + " or more."
	default:
		o := &r.Ranked[best]
		r.Headline = fmt.Sprintf("Of a bill of %s, %s would have saved the most: about %s (%s). Savings overlap, so do not add them.",
			r.CostUnit.Format(*r.BaseCost), o.Label, r.CostUnit.Format(o.Saving), phrase.Share(o.Share))
	}
	for i := range r.Ranked {
		if o := &r.Ranked[i]; o.Session != "" {
			o.Certainty += "; mostly in session " + store.ShortID(o.Session)
		}
	}
}

func (r *Report) pruningOption(saving float64, isFarFromBill bool) Option {
	chosen := &r.Recommended
	o := Option{Label: "pruning off", Saving: saving, GivesUp: "nothing: the model sees more", Certainty: "replayed", isUnpromised: isFarFromBill}
	o.Share = report.ShareOf(o.Saving, *r.BaseCost)
	if isFarFromBill {
		o.Certainty = "unsure: the replay is far from your bill"
	}
	if r.Advice == Change {
		o.Label = "other pruning"
		o.GivesUp = fmt.Sprintf("%s of tool output, %s on the worst request; %s fetched again (%s)",
			phrase.Share(chosen.Loss), phrase.Share(chosen.PeakLoss), phrase.Int(chosen.Refetches), strings.Join(r.Changes, ", "))
	}
	return o
}
