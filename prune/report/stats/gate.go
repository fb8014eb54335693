package stats

import (
	"errors"
	"slices"
	"strings"

	"prunectl/prune/config"
	"prunectl/prune/session"
)

// Gate holds sessions to budgets. While one is set, it passes only if everything was measured and everything held.
type Gate struct {
	budgets  config.Budgets
	baseline []baselineSession
}

// NewGate checks that the budgets can be applied, and reads the baseline.
func NewGate(budgets config.Budgets) (gate *Gate, err error) {
	gate = &Gate{budgets: budgets}
	switch {
	case budgets.Baseline.IsSet() && !budgets.MaxGrowth.IsSet():
		return nil, errors.New("--baseline checks nothing by itself; add a limit, such as --max-growth 10%")
	case budgets.MaxGrowth.IsSet() && !budgets.Baseline.IsSet():
		return nil, errors.New("--max-growth has nothing to compare with; " +
			"add --baseline FILE, saved from prunectl stats --format json")
	case budgets.Baseline.IsSet():
		gate.baseline, err = readBaseline(budgets.Baseline)
	}
	return gate, err
}

// check applies the budgets, and then looks for all that could have hidden something from them.
func (g *Gate) check(r *Report, all *session.Collected[*Session], options *Options) {
	r.Budgets = []Budget{}
	if !g.budgets.IsSet() {
		if err := all.Problem(); err != nil {
			r.Problems = []Gap{{Kind: Unreadable, Errors: strings.Split(err.Error(), "\n")}}
		}
		return
	}
	leftOut := slices.Concat(all.Filtered, options.Listing.Excluded)
	missing := matchBaseline(g.baseline, r.Sessions, leftOut, options.Listing.Filter.Exclude)
	rules := g.rules()
	for _, rule := range rules {
		r.Budgets = append(r.Budgets, g.apply(rule, r.Sessions, options.Commands))
	}

	r.checkReading()
	g.checkFlaws(r)
	g.checkEndings(r)
	if len(r.Sessions) == 0 {
		r.Problems = append(r.Problems, Gap{Kind: NoSessions})
		return
	}
	r.checkTornEnds(rules)
	g.checkTokens(r)
	g.checkAbandonedOverflows(r)
	g.checkPreviews(r)
	g.checkWindows(r)
	if g.budgets.MaxGrowth.IsSet() {
		r.checkBaseline(missing, options)
	}
}

// holds reports whether a budget is set, and a session is not over it.
func (r *Report) holds(s *Session, rule Rule) bool {
	return !slices.Contains(s.Over, rule) && r.Budget(rule) != nil
}

// Budget returns that of a rule, or nil if it is not set.
func (r *Report) Budget(rule Rule) *Budget {
	for i := range r.Budgets {
		if r.Budgets[i].Rule == rule {
			return &r.Budgets[i]
		}
	}
	return nil
}

// Failed reports whether a budget failed.
func (r *Report) Failed() bool {
	return slices.ContainsFunc(r.Budgets, func(b Budget) bool { return b.Status == Fail })
}
