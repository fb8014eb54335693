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
	g.checkPeaksAreBilled(r)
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
	var names []string
	for _, s := range r.Sessions {
		if hadTokens := earlier[s] != nil && earlier[s].Before.PromptTokens != nil; s.isUnbilled && (hadTokens || g.budgets.MaxPromptTokens.IsSet()) {
			names = append(names, s.Name)
		}
	}
	if names != nil {
		r.Problems = append(r.Problems, "tokens cannot be checked where no usage is on record: "+some(names)+"; use --max-ratio for such sessions")
	}
}

// checkPeaksAreBilled finds the sessions that are within the limit on tokens only as far as their bills go.
func (g *Gate) checkPeaksAreBilled(r *Report) {
	limit := g.budgets.MaxPromptTokens
	var names []string
	for _, s := range r.Sessions {
		if isOver := s.Peak.PromptTokens != nil && *s.Peak.PromptTokens > limit.Value; limit.IsSet() && s.unbilledAt > 0 && !s.isUnbilled && !isOver {
			names = append(names, fmt.Sprintf("%s (line %d)", s.Name, s.unbilledAt))
		}
	}
	if names != nil {
		r.Problems = append(r.Problems, "tokens cannot be checked where the largest request may be one that overflowed or has no usage on record: "+
			some(names)+"; use --max-ratio for such sessions")
	}
}

// unbilledPeak returns the line of a request that has no usage on record and may be larger than all that have, or 0.
// A context grows until it is cut, so that is an overflow, or the last request before a cut or the end.
func unbilledPeak(s *session.Session, overflows []session.Overflow) int {
	if len(overflows) > 0 {
		return overflows[0].First.Reply.Line
	}
	coveredEpoch := -1
	for i := range slices.Backward(s.Conversation.Requests) {
		switch asked := &s.Conversation.Requests[i]; {
		case asked.Reply.Reply.PromptTokens() > 0:
			coveredEpoch = asked.Epoch
		case asked.Epoch != coveredEpoch && !asked.Reply.Reply.Stop.Failed():
			return asked.Reply.Line
		}
	}
	return 0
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
