package stats

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"prunectl/prune/config"
	"prunectl/prune/phrase"
	"prunectl/prune/session"
	"prunectl/prune/store"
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
		return nil, errors.New("--max-growth has nothing to compare with; add --baseline FILE, saved from prunectl stats --format json")
	case budgets.Baseline.IsSet():
		gate.baseline, err = readBaseline(budgets.Baseline)
	}
	return gate, err
}

func (g *Gate) check(r *Report, all *session.Collected[*Session], options *Options) {
	r.Budgets, r.Problems = []Budget{}, []string{}
	if !g.budgets.IsSet() {
		r.addProblem(all.Problem())
		return
	}
	earlier, missing := matchBaseline(g.baseline, append(slices.Clip(r.Sessions), unmeasured(all.Filtered)...))
	for _, rule := range g.rules(earlier) {
		r.Budgets = append(r.Budgets, g.apply(rule, r.Sessions, options.Commands))
	}

	r.addProblem(store.Unreadable(r.Skipped))
	for _, flaw := range all.Flaws {
		r.Problems = append(r.Problems, "not measured whole: "+flaw)
	}
	r.Warnings = slices.DeleteFunc(r.Warnings, func(warning string) bool { return slices.Contains(all.Flaws, warning) })
	if len(r.Sessions) == 0 {
		r.Problems = append(r.Problems, "no sessions were found, so nothing was checked; give a .jsonl transcript or a folder that holds some, and check any filter")
		return
	}
	g.checkUsage(r, earlier)
	g.checkPeaksAreBilled(r, earlier)
	g.checkPeaksAreOnBranch(r, earlier)
	g.checkAssumptions(r)
	if g.budgets.MaxGrowth.IsSet() {
		checkBaseline(r, earlier, missing, options)
	}
}

// unmeasured stands in for the sessions that a filter left out, so that the baseline does not miss them.
func unmeasured(filtered []*store.Session) (rows []*Session) {
	for _, s := range filtered {
		rows = append(rows, &Session{ID: s.ID, Key: store.PrivateKey(s.Key), Path: s.Path, RelativePath: s.RelativePath})
	}
	return rows
}

// checkUsage finds the sessions whose tokens a budget needs, and which record none.
func (g *Gate) checkUsage(r *Report, earlier map[*Session]*baselineSession) {
	isLimited := g.budgets.MaxPromptTokens.IsSet()
	noneHasTokens := !slices.ContainsFunc(r.Sessions, func(s *Session) bool { return s.Peak.PromptTokens != nil })
	var names []string
	for _, s := range r.Sessions {
		// A request that fails is billed nothing, so it is no gap, unless the whole run has nothing else.
		hasGap := s.Peak.Unbilled > 0 || noneHasTokens
		if s.wasAsked && s.Peak.PromptTokens == nil && (isLimited && hasGap || earlier[s].hasTokens()) {
			names = append(names, s.Name)
		}
	}
	if names != nil {
		r.Problems = append(r.Problems, "tokens cannot be checked where no usage is on record: "+some(names)+"; use --max-ratio for such sessions")
	}
}

// checkPeaksAreBilled finds the sessions that are within a budget on tokens only as far as their bills go.
func (g *Gate) checkPeaksAreBilled(r *Report, earlier map[*Session]*baselineSession) {
	var names []string
	for _, s := range r.Sessions {
		isLimited := r.holds(s, maxPromptTokens) || g.hidesGrowth(r, s, earlier[s]) && earlier[s].hasTokens()
		if isLimited && s.Peak.Unbilled > 0 && s.Peak.PromptTokens != nil {
			names = append(names, fmt.Sprintf("%s (line %d)", s.Name, s.unbilledAt))
		}
	}
	if names != nil {
		r.Problems = append(r.Problems, "tokens cannot be checked where the largest request may be one that overflowed or has no usage on record: "+
			some(names)+"; use --max-ratio for such sessions")
	}
}

// checkPeaksAreOnBranch finds the sessions that are within a budget on chars only because OpenClaw rewrote their branch.
func (g *Gate) checkPeaksAreOnBranch(r *Report, earlier map[*Session]*baselineSession) {
	var names []string
	for _, s := range r.Sessions {
		isLimited := r.holds(s, maxRatio) && !g.budgets.MeasureAfter.Value || g.hidesGrowth(r, s, earlier[s])
		if isLimited && s.abandonedOverflowAt > 0 {
			names = append(names, fmt.Sprintf("%s (line %d)", s.Name, s.abandonedOverflowAt))
		}
	}
	if names != nil {
		r.Problems = append(r.Problems, "the peak cannot be measured where a request overflowed on a branch that was then abandoned: "+
			some(names)+"; --max-result-chars sees every branch")
	}
}

// hidesGrowth reports whether a session's peak is within the growth allowed, but has gaps that the baseline's had not.
func (g *Gate) hidesGrowth(r *Report, s *Session, old *baselineSession) bool {
	switch {
	case old == nil || old.Peak == nil || g.budgets.MeasureAfter.Value || !r.holds(s, maxGrowth):
		return false
	case old.Peak.Unbilled == nil:
		return s.Overflows > old.Overflows
	}
	return s.Peak.Unbilled > *old.Peak.Unbilled
}

// holds reports whether a budget is set, and a session is not over it.
func (r *Report) holds(s *Session, rule string) bool {
	return slices.ContainsFunc(r.Budgets, func(b Budget) bool { return b.Rule == rule && !b.isOver[s] })
}

// checkAssumptions finds the figures that rest on a guess. A prune that never happens would pass a budget that the real request fails.
func (g *Gate) checkAssumptions(r *Report) {
	var previewed, windowless []string
	for _, s := range r.Sessions {
		if g.budgets.MeasureAfter.Value && s.IsHypothetical() {
			previewed = append(previewed, s.Name)
		}
		if g.budgets.MaxRatio.IsSet() && s.Window.Source == config.SourceAssumed {
			windowless = append(windowless, s.Name)
		}
	}
	if previewed != nil {
		r.Problems = append(r.Problems, "--measure after would count a prune that OpenClaw never makes for the provider of "+some(previewed)+
			"; add --mode off, or measure before")
	}
	if windowless != nil {
		r.Warnings = append(r.Warnings, "the window is assumed for "+some(windowless)+", and so is the ratio; give the real one with --window")
	}
}

func checkBaseline(r *Report, earlier map[*Session]*baselineSession, missing []*baselineSession, options *Options) {
	unmatched := 0
	for _, s := range r.Sessions {
		if earlier[s] == nil {
			unmatched++
		}
	}
	var names []string
	for _, old := range missing {
		if !options.OnlyOne && options.Listing.Filter.HoldsAgent(old.Agent) {
			names = append(names, old.name())
		}
	}
	switch {
	case unmatched == len(r.Sessions):
		r.Problems = append(r.Problems, "the baseline matches none of these sessions by key or relative path; give the same folder as when it was made, or make it again")
		return
	case names != nil:
		r.Problems = append(r.Problems, fmt.Sprintf("the baseline has %s that this run lacks: %s; if that is meant, make the baseline again",
			phrase.Count(len(names), "session"), some(names)))
	}
	if unmatched > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s %s not in the baseline, so growth was not checked there",
			phrase.Count(unmatched, "session"), phrase.Agree(unmatched, "is", "are")))
	}
}

func some(names []string) string {
	const mostNamed = 3
	if len(names) > mostNamed {
		names = append(names[:mostNamed:mostNamed], phrase.Int(len(names)-mostNamed)+" more")
	}
	return phrase.List(names)
}

func (r *Report) addProblem(err error) {
	if err != nil {
		r.Problems = append(r.Problems, strings.Split(err.Error(), "\n")...)
	}
}

// Failed reports whether a budget failed.
func (r *Report) Failed() bool {
	return slices.ContainsFunc(r.Budgets, func(b Budget) bool { return b.Status == Fail })
}
