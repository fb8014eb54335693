package tune

import (
	"cmp"
	"math"
	"slices"

	"prunectl/prune/billing"
	"prunectl/prune/config"
	"prunectl/prune/report"
	"prunectl/prune/settings"
)

// Advice is the kind of recommendation for pruning.
type Advice string

// The kinds of recommendation.
const (
	Change    Advice = "change"
	Keep      Advice = "keep"
	SwitchOff Advice = "off"
)

// KeepReason is why the search found nothing better.
type KeepReason uint8

// The reasons.
const (
	NothingSavesEnough KeepReason = iota
	// NothingToTry: a flag has switched pruning off.
	NothingToTry
	NeverFires
	DoesNotFireNow
	// LosesTooMuch: the current settings pass the limit on loss, but none within it would safely save.
	LosesTooMuch
)

// PruningReport is the search for pruning settings. Its Sessions and Requests are those that it used.
type PruningReport struct {
	Sessions    int     `json:"sessions"`
	Requests    int     `json:"requests"`
	Candidates  int     `json:"candidates"`
	MaxLoss     float64 `json:"maxLoss"`
	Advice      Advice  `json:"advice"`
	Off         Point   `json:"off"`
	Current     Point   `json:"current"`
	Recommended Point   `json:"recommended"`
	// TTLs are the current settings, switched on, with each of the usual ttls.
	TTLs     []Point `json:"ttls"`
	Frontier []Point `json:"frontier"`

	Findings `json:"-"`
}

// Findings qualify the advice on pruning.
type Findings struct {
	Obstacle   Obstacle
	LeftOut    []LeftOut
	KeepReason KeepReason
	// Settings are the recommended ones, Changes how they differ from the current ones, and Saving what they take
	// off the bill.
	Settings settings.Pruning
	Changes  []SettingChange
	Saving   float64
	// Fires: other settings were tried, and the current, the recommended or one of TTLs prune something.
	Fires bool
	// BilledCost is what the sessions were billed. IsFarFromBill: the current settings replay at quite another cost.
	BilledCost    float64
	IsFarFromBill bool
	// FewSessions counts those in which pruning fires, where they are too few to change more than mode and ttl.
	FewSessions int
	// Forgone is the further saving that MaxLoss holds back, and ForgoneLoss what that would withhold.
	Forgone, ForgoneLoss float64
	// OffOverflows: pruning off would be cheaper, but would let a request outgrow the window.
	OffOverflows bool
	// IsAssumed: no config was found, so the current settings are the defaults with pruning on.
	IsAssumed bool
	// IsWorthSwitchingOn: those assumed settings are safe and would save, and the transcripts show that it was off.
	IsWorthSwitchingOn bool
}

// SettingChange is one pruning setting with another value.
type SettingChange struct{ Key, From, To string }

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

// report picks a candidate, and says why. maxLoss is nil for the default.
func (s *search) report(maxLoss *float64) PruningReport {
	r := PruningReport{
		Sessions: len(s.used), Candidates: len(s.list), MaxLoss: *cmp.Or(maxLoss, new(DefaultMaxLoss)),
		Advice: Keep, TTLs: []Point{}, Frontier: []Point{},
	}
	r.Obstacle, r.LeftOut = s.obstacle, s.leftOut
	for _, one := range s.used {
		r.Requests += one.Requests
		r.BilledCost += billing.Total(one.account.CountedOnBranch, s.book.Unit).Cost
	}
	chosen := s.current
	if !s.obstacle.Exists() {
		chosen = s.choose(r.MaxLoss, maxLoss != nil)
		s.qualify(&r, chosen)
	}
	if chosen == s.off && chosen != s.current {
		r.Advice = SwitchOff
	} else if chosen != s.current {
		r.Advice = Change
	}
	r.Off, r.Current, r.Recommended = s.point(s.off), s.point(s.current), s.point(chosen)
	r.Settings, r.Changes = chosen.settings, s.settingChanges(chosen.settings)
	for _, c := range s.usualTTLs {
		r.TTLs = append(r.TTLs, s.point(c))
	}
	for _, c := range s.frontier() {
		r.Frontier = append(r.Frontier, s.point(c))
	}
	return r
}

func fires(c *candidate) bool { return c.Rounds > 0 }

func (s *search) qualify(r *PruningReport, chosen *candidate) {
	switch {
	case len(s.list) == 1:
		r.KeepReason = NothingToTry
	case !slices.ContainsFunc(s.list, fires):
		r.KeepReason = NeverFires
	case s.current.Loss() > r.MaxLoss:
		r.KeepReason = LosesTooMuch
	case !fires(s.current):
		r.KeepReason = DoesNotFireNow
	}
	r.Fires = fires(s.current) || fires(chosen) || slices.ContainsFunc(s.usualTTLs, fires)
	r.IsFarFromBill = report.IsFarFromBill(s.current.Cost, r.BilledCost)
	if count := len(s.withRounds(chosen)); count < fewestSessions {
		r.FewSessions = count
	}
	unbounded := s.choose(math.Inf(1), false)
	if unbounded.Loss() > r.MaxLoss && isCheaper(unbounded.Cost, chosen.Cost) {
		r.Forgone, r.ForgoneLoss = chosen.Cost-unbounded.Cost, unbounded.Loss()
	}
	r.OffOverflows = s.off.Overflows && isCheaper(s.off.Cost, chosen.Cost)
	r.IsAssumed = !s.settings.Known && s.settings.ModeAssumed
	wasPruning := slices.ContainsFunc(s.used, func(one *surveyed) bool { return one.WasPruning })
	isSafe := chosen.Loss() <= r.MaxLoss && chosen.PeakLoss <= mostPeakLoss
	r.IsWorthSwitchingOn = r.IsAssumed && !wasPruning && chosen == s.current && isSafe &&
		chosen.Cost <= (1-leastSaving)*s.off.Cost
}

func (s *search) point(c *candidate) Point {
	p := Point{
		ContextPruning: s.settings.Section(c.settings), Loss: c.Loss(), PeakLoss: c.PeakLoss, Rounds: c.Rounds,
		Refetches: c.Refetches, Saves: c.saves, Costs: c.costs, Overflows: c.Overflows,
		AgainstOff: report.ShareOf(c.Cost-s.off.Cost, s.off.Cost),
	}
	if len(s.used) > 0 {
		p.Cost = new(c.Cost)
	}
	return p
}

// settingChanges lists how some pruning settings differ from the current ones.
func (s *Study) settingChanges(to settings.Pruning) (changes []SettingChange) {
	from, chosen := s.settings.Section(s.settings.Settings).Settings, s.settings.Section(to).Settings
	for _, setting := range settings.All {
		if setting.Differs(&from, &chosen) {
			was, is := setting.In(&from).String(), setting.In(&chosen).String()
			changes = append(changes, SettingChange{setting.Key, was, is})
		}
	}
	return changes
}
