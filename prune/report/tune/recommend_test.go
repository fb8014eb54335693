package tune

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"prunectl/prune/billing"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/settings"
)

// An entrant is some settings, and what they did in each session, oldest first.
type entrant struct {
	name   string
	change func(*settings.Pruning)
	costs  []int
	// quiet counts the first sessions, in which it has no round.
	quiet          int
	loss, peakLoss float64
	overflows      bool
}

func ttl(d time.Duration) func(*settings.Pruning) { return func(p *settings.Pruning) { p.TTL = d } }

func trimsMore(p *settings.Pruning) { p.MaxChars = 2000 }

func each(sessions, cost int) []int { return slices.Repeat([]int{cost}, sessions) }

// contest returns the name of the one that is chosen.
func contest(t *testing.T, maxLoss *float64, current, off entrant, others ...entrant) string {
	t.Helper()
	s, names := enter(t, current, off, others...)
	return names[s.choose(*cmp.Or(maxLoss, new(DefaultMaxLoss)), maxLoss != nil)]
}

// enter makes a search whose replays came out as the entrants say.
func enter(t *testing.T, current, off entrant, others ...entrant) (*search, map[*candidate]string) {
	t.Helper()
	base := settings.Defaults()
	base.Mode = settings.ModeCacheTTL
	cs := newCandidates(base)
	current.name, off.name, off.quiet = "current", "off", len(off.costs)
	entrants, listed := append([]entrant{current, off}, others...), []*candidate{cs.current, cs.off}
	for _, e := range others {
		changed := base
		e.change(&changed)
		listed = append(listed, cs.add(changed))
	}
	s := &search{Study: &Study{book: &billing.Book{}}, candidates: cs}
	for at := range current.costs {
		tried := trial{ReplayOf: make([]int32, len(cs.list))}
		for i, e := range entrants {
			o := outcome{Overflows: e.overflows}
			o.WithheldChars, o.ResultChars, o.PeakLoss = int(e.loss*1000), 1000, e.peakLoss
			if at >= e.quiet {
				o.Rounds = 1
			}
			o.Cost = float64(e.costs[at])
			tried.Replays, tried.ReplayOf[listed[i].index] = append(tried.Replays, o), int32(i)
		}
		s.trials = append(s.trials, tried)
		s.add(&tried)
	}
	names := map[*candidate]string{}
	for i, c := range listed {
		names[c] = entrants[i].name
	}
	return s, names
}

func TestWhatANewSettingMustShow(t *testing.T) {
	keepsFewer := func(p *settings.Pruning) { p.KeepLastAssistants = 2 }
	keepsMore := func(p *settings.Pruning) { p.KeepLastAssistants = 5 }
	for name, c := range map[string]struct {
		entrant
		isChosen bool
	}{
		"2% in each half":             {entrant{costs: each(4, 980)}, true},
		"1.9%":                        {entrant{costs: each(4, 981)}, false},
		"much, in alternate sessions": {entrant{costs: []int{500, 1000, 500, 1000}}, false},
		"or in the other ones":        {entrant{costs: []int{1000, 500, 1000, 500}}, false},
		"much, in the oldest two":     {entrant{costs: []int{500, 500, 1000, 1000}}, true},
		"a peak loss of 75%":          {entrant{costs: each(4, 500), peakLoss: 0.75}, true},
		"a peak loss of 76%":          {entrant{costs: each(4, 500), peakLoss: 0.76}, false},
		"a loss of 25%":               {entrant{costs: each(4, 500), loss: 0.25}, true},
		"a loss of 26%":               {entrant{costs: each(4, 500), loss: 0.26}, false},
		"an overflow":                 {entrant{costs: each(4, 500), overflows: true}, false},
		"fewer last assistants":       {entrant{costs: each(4, 500), change: keepsFewer}, false},
		"more last assistants":        {entrant{costs: each(4, 500), change: keepsMore}, true},
	} {
		if c.name = "new"; c.change == nil {
			c.change = trimsMore
		}
		winner := contest(t, nil, entrant{costs: each(4, 1000)}, entrant{costs: each(4, 1100)}, c.entrant)
		check.Same(t, name, winner == "new", c.isChosen)
	}
}

func TestThePeakLossMayStayAsHighAsItIs(t *testing.T) {
	current, off := entrant{costs: each(4, 1000), peakLoss: 0.9}, entrant{costs: each(4, 1100)}
	check.Same(t, "as high", contest(t, nil, current, off,
		entrant{name: "new", change: trimsMore, costs: each(4, 500), peakLoss: 0.9}), "new")
	check.Same(t, "higher", contest(t, nil, current, off,
		entrant{name: "new", change: trimsMore, costs: each(4, 500), peakLoss: 0.91}), "current")
}

func TestOffNeedsOnlyToSaveAndOthersMustBeatIt(t *testing.T) {
	current := entrant{costs: each(4, 1000)}
	check.Same(t, "0.1%", contest(t, nil, current, entrant{costs: each(4, 999)}), "off")
	check.Same(t, "nothing", contest(t, nil, current, entrant{costs: each(4, 1000)}), "current")
	// 890 is 11% under the current settings, but only 1.1% under off.
	check.Same(t, "beaten narrowly", contest(t, nil, current, entrant{costs: each(4, 900)},
		entrant{name: "new", change: trimsMore, costs: each(4, 890)}), "off")
}

func TestWithFewerThanFourSessionsOnlyTheTTLChanges(t *testing.T) {
	// Of five sessions, two have no round.
	current, off := entrant{costs: each(5, 1000), quiet: 2}, entrant{costs: each(5, 1100)}
	trim := entrant{name: "trim", change: trimsMore, costs: each(5, 500), quiet: 2}
	// The saving is then over all: 100 of 5,000.
	for last, want := range map[int]string{900: "ttl", 901: "current"} {
		longer := entrant{name: "ttl", change: ttl(time.Hour), costs: []int{1000, 1000, 1000, 1000, last}, quiet: 2}
		check.Same(t, fmt.Sprint(last), contest(t, nil, current, off, trim, longer), want)
	}
}

func TestOfNearlyEqualSettingsTheLeastChangeWins(t *testing.T) {
	current, off := entrant{costs: each(4, 2000)}, entrant{costs: each(4, 2100)}
	two := entrant{
		name: "two changes", change: func(p *settings.Pruning) { p.TTL, p.MaxChars = time.Hour, 2000 },
		costs: each(4, 1000),
	}
	for cost, want := range map[int]string{1004: "one change", 1006: "two changes"} {
		check.Same(t, fmt.Sprint(cost), contest(t, nil, current, off, two,
			entrant{name: "one change", change: ttl(time.Hour), costs: each(4, cost)}), want)
	}
}

func TestOnlyALimitThatIsGivenMayCostMoney(t *testing.T) {
	current, off := entrant{costs: each(4, 1000), loss: 0.5}, entrant{costs: each(4, 1200)}
	gentler := entrant{name: "gentler", change: ttl(time.Hour), costs: each(4, 1100), loss: 0.2}
	check.Same(t, "by default", contest(t, nil, current, off, gentler), "current")
	check.Same(t, "25%", contest(t, new(0.25), current, off, gentler), "gentler")
	check.Same(t, "10%", contest(t, new(0.1), current, off, gentler), "off")
}

func TestOffWinsWhereItIsNearlyAsCheap(t *testing.T) {
	current := entrant{costs: each(4, 1000), loss: 0.5}
	gentler := entrant{name: "gentler", change: ttl(6 * time.Minute), costs: each(4, 1100), loss: 0.2}
	check.Same(t, "chosen", contest(t, new(0.25), current, entrant{costs: each(4, 1104)}, gentler), "off")
}

func TestTheFrontierHasWhatNothingBeatsOnBothCostAndLoss(t *testing.T) {
	s, named := enter(t, entrant{costs: each(1, 950), loss: 0.3}, entrant{costs: each(1, 1000)},
		entrant{name: "gentle", change: ttl(time.Hour), costs: each(1, 900), loss: 0.1},
		entrant{name: "harsh", change: trimsMore, costs: each(1, 800), loss: 0.5})
	var names []string
	for _, c := range s.frontier() {
		names = append(names, named[c])
	}
	check.Same(t, "frontier", names, []string{"off", "gentle", "harsh"})
}
