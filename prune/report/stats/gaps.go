package stats

import (
	"slices"

	"prunectl/prune"
	"prunectl/prune/config"
	"prunectl/prune/store"
)

// Gap is something that could not be measured, or only by a guess.
type Gap struct {
	Kind GapKind
	// Places are the sessions that it concerns.
	Places []Place
	// Errors are what reading gave, for the kinds Unreadable and Damaged.
	Errors []string
}

// Place is a session, and a line in it or 0.
type Place struct {
	Name string
	Line int
	// Ending is set for the kind Unfinished, and Model for AssumedWindow.
	Ending Ending
	Model  string
}

// GapKind says what is missing.
type GapKind uint8

// The kinds of gap.
const (
	Unreadable GapKind = iota
	// Damaged sessions were read, but have a flaw that could hide something from a budget.
	Damaged
	NoSessions
	Unfinished
	// TornEnd is a last line that is cut short, and long enough to break a budget.
	TornEnd
	// UnknownTokens is a request that may be the largest, and has no size on record.
	UnknownTokens
	// AbandonedOverflow is an overflow whose context is on no active branch, and so in no figure.
	AbandonedOverflow
	// ImpossiblePrune is a size after a prune that OpenClaw never makes on that provider.
	ImpossiblePrune
	AssumedWindow
	BaselineMatchesNone
	// MissingFromRun are sessions of the baseline, and NewToBaseline sessions of this run.
	MissingFromRun
	NewToBaseline
)

// places lists the sessions for which find returns a place.
func (r *Report) places(find func(*Session) *Place) (places []Place) {
	for _, s := range r.Sessions {
		if place := find(s); place != nil {
			place.Name = s.Name
			places = append(places, *place)
		}
	}
	return places
}

func (r *Report) addProblem(kind GapKind, places []Place) {
	if len(places) > 0 {
		r.Problems = append(r.Problems, Gap{Kind: kind, Places: places})
	}
}

func (r *Report) addDoubt(kind GapKind, places []Place) {
	if len(places) > 0 {
		r.Doubts = append(r.Doubts, Gap{Kind: kind, Places: places})
	}
}

// checkReading finds the paths that gave no session. Empty files are left to checkEndings.
func (r *Report) checkReading() {
	var errs []string
	for _, skip := range r.Skipped {
		if skip.Unreadable && !skip.IsEmpty {
			errs = append(errs, store.Unreadable([]store.Skip{skip}).Error())
		}
	}
	if errs != nil {
		r.Problems = append(r.Problems, Gap{Kind: Unreadable, Errors: errs})
	}
}

// checkFlaws turns the warning of each flaw that could hide something from a budget into a problem.
func (g *Gate) checkFlaws(r *Report) {
	var errs []string
	isListed := map[string]bool{}
	for _, s := range r.Sessions {
		for _, flaw := range s.flaws {
			if !isListed[flaw.Warning] && g.couldHide(flaw.Kind, s) {
				isListed[flaw.Warning] = true
				errs = append(errs, flaw.Warning)
			}
		}
	}
	if errs != nil {
		r.Problems = append(r.Problems, Gap{Kind: Damaged, Errors: errs})
		r.Warnings = slices.DeleteFunc(r.Warnings, func(warning string) bool { return isListed[warning] })
	}
}

func (g *Gate) couldHide(kind prune.FlawKind, s *Session) bool {
	b := &g.budgets
	// What is sent depends on the history and on every setting.
	if g.limitsWhatIsSent() {
		return true
	}
	switch kind {
	case prune.LostCap:
		return false
	case prune.BrokenHistory:
		// Stored results are measured on every branch.
		return b.MaxRatio.IsSet() || b.MaxPromptTokens.IsSet() || b.MaxGrowth.IsSet()
	case prune.LostSettings:
		// Stored results and bills are what they are. A ratio needs the window, and growth the key.
		return b.MaxRatio.IsSet() && s.Window.Source != config.SourceFlag || b.MaxGrowth.IsSet()
	}
	return true
}

// limitsWhatIsSent reports whether any budget is measured after pruning.
func (g *Gate) limitsWhatIsSent() bool {
	b := &g.budgets
	return b.MeasureAfter.Value && (b.MaxRatio.IsSet() || b.MaxResultChars.IsSet() || b.MaxGrowth.IsSet())
}

// checkEndings finds the runs that stopped early, and so stayed smaller than they would have become.
func (g *Gate) checkEndings(r *Report) {
	if g.budgets.AllowUnfinished.Value {
		return
	}
	places := r.places(func(s *Session) *Place {
		if s.Unfinished == "" {
			return nil
		}
		return &Place{Ending: s.Unfinished}
	})
	for _, skip := range r.Skipped {
		if skip.IsEmpty {
			places = append(places, Place{Name: skip.Path, Ending: EmptyFile})
		}
	}
	r.addProblem(Unfinished, places)
}

// checkTornEnds finds the sessions that are within a budget only without their torn last line.
func (r *Report) checkTornEnds(rules []rule) {
	r.addProblem(TornEnd, r.places(func(s *Session) *Place {
		if s.tornBytes == 0 {
			return nil
		}
		whole := s.withTornEnd()
		for _, rule := range rules {
			if got := rule.read(whole); got != nil && got.Value > rule.limit && r.holds(s, rule.name) {
				return &Place{}
			}
		}
		return nil
	}))
}

// withTornEnd returns a session's figures as if its torn last line were a tool result, with a char for each byte.
func (s *Session) withTornEnd() *Session {
	whole := *s
	whole.storedResult.chars = max(s.storedResult.chars, s.tornBytes)
	whole.sentResult.chars = max(s.sentResult.chars, s.tornBytes)
	whole.Before, whole.After = s.plus(s.Before, s.tornBytes), s.plus(s.After, s.tornBytes)
	whole.Peak.add(whole.Before, moment{})
	whole.peakOfRequests.add(whole.Before, moment{})
	if next := whole.Before.PromptTokens; next != nil && s.Peak.PromptTokens != nil {
		// The next prompt is an estimate, so only the line's own part of it may count against the largest bill.
		tokens := min(*next, *s.Peak.PromptTokens+s.tornBytes/prune.CharsPerToken)
		whole.Peak.PromptTokens = new(max(tokens, *s.Peak.PromptTokens))
	}
	return &whole
}

// checkTokens finds the sessions that are within a budget on tokens only as far as their bills go.
func (g *Gate) checkTokens(r *Report) {
	r.addProblem(UnknownTokens, r.places(func(s *Session) *Place {
		lostUsage := s.Peak.PromptTokens == nil && s.Peak.OverflowTokens == 0
		hidesGrowth := s.earlier.hasTokens() && (lostUsage || g.hidesGrowth(r, s))
		if s.unsizedAt == 0 || !r.holds(s, MaxPromptTokens) && !hidesGrowth {
			return nil
		}
		return &Place{Line: s.unsizedAt}
	}))
}

// checkAbandonedOverflows finds the sessions that are within a budget on chars only on their rewritten branch.
func (g *Gate) checkAbandonedOverflows(r *Report) {
	r.addProblem(AbandonedOverflow, r.places(func(s *Session) *Place {
		isLimited := r.holds(s, MaxRatio) && !g.budgets.MeasureAfter.Value || g.hidesGrowth(r, s)
		if !isLimited || s.AbandonedOverflows == 0 {
			return nil
		}
		return &Place{Line: s.abandonedOverflowAt}
	}))
}

// hidesGrowth reports whether a session's peak is within the growth allowed, but has gaps that the baseline's had not.
func (g *Gate) hidesGrowth(r *Report, s *Session) bool {
	switch old := s.earlier; {
	case old == nil || old.Peak == nil || g.budgets.MeasureAfter.Value || !r.holds(s, MaxGrowth):
		return false
	case old.Peak.Unbilled == nil:
		return s.Overflows > old.Overflows
	default:
		return s.Peak.Unbilled > *old.Peak.Unbilled
	}
}

// checkPreviews finds the prunes that never happen, which would pass a budget that the real request fails.
func (g *Gate) checkPreviews(r *Report) {
	if !g.limitsWhatIsSent() {
		return
	}
	r.addProblem(ImpossiblePrune, r.places(func(s *Session) *Place {
		if !s.IsHypothetical() {
			return nil
		}
		return &Place{}
	}))
}

// checkWindows finds the ratios that rest on an assumed window. Such a ratio may fail a session, but passes none.
func (g *Gate) checkWindows(r *Report) {
	if !g.budgets.MaxRatio.IsSet() {
		return
	}
	assumed := func(isWithin bool) []Place {
		return r.places(func(s *Session) *Place {
			isNextKnown := g.budgets.MeasureAfter.Value && s.Window.Source != config.SourceAssumed
			if s.windowlessModel == "" || isNextKnown || s.HasOverflowed() || r.holds(s, MaxRatio) != isWithin {
				return nil
			}
			return &Place{Model: s.windowlessModel}
		})
	}
	r.addProblem(AssumedWindow, assumed(true))
	r.addDoubt(AssumedWindow, assumed(false))
}

// checkBaseline finds the sessions that only one of the baseline and this run has.
func (r *Report) checkBaseline(missing []*baselineSession, options *Options) {
	added := r.places(func(s *Session) *Place {
		if s.earlier != nil {
			return nil
		}
		return &Place{}
	})
	if len(added) == len(r.Sessions) {
		r.Problems = append(r.Problems, Gap{Kind: BaselineMatchesNone})
		return
	}
	var gone []Place
	for _, old := range missing {
		if !options.OnlyOne && options.Listing.Filter.HoldsAgent(old.Agent) {
			gone = append(gone, Place{Name: old.name()})
		}
	}
	r.addProblem(MissingFromRun, gone)
	r.addDoubt(NewToBaseline, added)
}
