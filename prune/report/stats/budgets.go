package stats

import (
	"cmp"
	"fmt"
	"slices"

	"prunectl/prune/phrase"
	"prunectl/prune/report"
)

// Status is how a budget turned out.
type Status string

// The statuses. A budget is Unchecked when no session could be held to it.
const (
	Pass      Status = "PASS"
	Fail      Status = "FAIL"
	Unchecked Status = "ERROR"
)

// Budget is one rule, checked.
type Budget struct {
	Rule    string  `json:"rule"`
	Limit   float64 `json:"limit"`
	Measure string  `json:"measure"`
	Status  Status  `json:"status"`
	// Checked counts the sessions that were held to it, and Sessions are those at fault, worst first.
	Checked  int     `json:"checked"`
	Sessions []Fault `json:"sessions"`

	LimitText string `json:"-"`

	isOver map[*Session]bool
}

// The rules.
const (
	maxRatio        = "max-ratio"
	maxResultChars  = "max-result-chars"
	maxPromptTokens = "max-prompt-tokens"
	maxGrowth       = "max-growth"
)

// Fault is a session over a budget.
type Fault struct {
	ID    string  `json:"id"`
	Key   string  `json:"key"`
	Path  string  `json:"path"`
	Value float64 `json:"value"`
	// Command shows why.
	Command string `json:"command"`

	Name      string `json:"-"`
	ValueText string `json:"-"`
}

// Outcome says in words how a budget turned out.
func (b *Budget) Outcome() string {
	switch b.Status {
	case Unchecked:
		return "no session could be checked"
	case Fail:
		return fmt.Sprintf("%s of %s over", phrase.Int(len(b.Sessions)), phrase.Count(b.Checked, "session"))
	}
	return phrase.Count(b.Checked, "session") + " within"
}

// A rule reads one figure of each session.
type rule struct {
	name      string
	limit     float64
	limitText string
	// read returns nil for a session that it does not apply to.
	read func(*Session) *reading
}

// reading is a session's value under a rule, and where it was read.
type reading struct {
	value float64
	text  string
	at    moment
}

// flags make simulate show a moment.
func (m moment) flags() []string {
	switch {
	case m.line == 0:
		return nil
	case m.isMessage:
		return []string{fmt.Sprintf("--line=%d", m.line)}
	}
	return []string{fmt.Sprintf("--at=%d", m.line)}
}

// when ends a sentence on a peak that no request held.
func (m moment) when() string {
	if m.cutAt > 0 {
		return fmt.Sprintf(", before it was cut on line %d", m.cutAt)
	}
	return ""
}

// rules returns those that have a budget. earlier has what the baseline says of each session.
func (g *Gate) rules(earlier map[*Session]*baselineSession) (rules []rule) {
	b := &g.budgets
	if b.MaxRatio.IsSet() {
		rules = append(rules, rule{maxRatio, b.MaxRatio.Value, phrase.Threshold(b.MaxRatio.Value), g.readRatio})
	}
	if b.MaxResultChars.IsSet() {
		rules = append(rules, rule{maxResultChars, float64(b.MaxResultChars.Value), phrase.Int(b.MaxResultChars.Value), g.readResult})
	}
	if b.MaxPromptTokens.IsSet() {
		rules = append(rules, rule{maxPromptTokens, float64(b.MaxPromptTokens.Value), phrase.Int(b.MaxPromptTokens.Value), readPrompt})
	}
	if b.MaxGrowth.IsSet() {
		rules = append(rules, rule{maxGrowth, b.MaxGrowth.Value, phrase.Threshold(b.MaxGrowth.Value), func(s *Session) *reading {
			return g.readGrowth(s, earlier[s])
		}})
	}
	return rules
}

func (g *Gate) readRatio(s *Session) *reading {
	if g.budgets.MeasureAfter.Value {
		return &reading{s.After.Ratio, phrase.Percent(s.After.Ratio) + " of its window", moment{}}
	}
	return &reading{s.Peak.Ratio, phrase.Percent(s.Peak.Ratio) + " of its window at its peak" + s.Peak.ratioAt.when(), s.Peak.ratioAt}
}

func (g *Gate) readResult(s *Session) *reading {
	largest := s.storedResult
	if g.budgets.MeasureAfter.Value {
		largest = s.sentResult
	}
	return &reading{float64(largest.chars), fmt.Sprintf("%s chars on line %d", phrase.Int(largest.chars), largest.line), moment{line: largest.line, isMessage: true}}
}

func readPrompt(s *Session) *reading {
	switch {
	case !s.wasAsked:
		return &reading{}
	case s.Peak.PromptTokens == nil:
		return nil
	}
	tokens := *s.Peak.PromptTokens
	return &reading{float64(tokens), fmt.Sprintf("billed for %s tokens on line %d", phrase.Int(tokens), s.Peak.promptAt.line), s.Peak.promptAt}
}

// readGrowth takes the larger of the growth in chars and in tokens. A baseline that has no peak compares the next request.
func (g *Gate) readGrowth(s *Session, old *baselineSession) *reading {
	if old == nil {
		return nil
	}
	was, now, charsAt, promptAt := old.Before, s.Before, moment{}, moment{}
	switch {
	case g.budgets.MeasureAfter.Value:
		was, now = old.After, s.After
	case old.Peak != nil:
		was, now, charsAt, promptAt = old.Peak.baselineSize, report.Size{Chars: s.Peak.Chars, PromptTokens: s.Peak.PromptTokens}, s.Peak.charsAt, s.Peak.promptAt
		if old.Peak.Unbilled == nil {
			now.Chars, charsAt = s.peakOfRequests.Chars, s.peakOfRequests.charsAt
		}
	}
	grown := growth(*was.Chars, now.Chars, "chars", charsAt)
	if was.PromptTokens != nil && now.PromptTokens != nil {
		if billed := growth(*was.PromptTokens, *now.PromptTokens, "prompt tokens", promptAt); billed.value > grown.value {
			return billed
		}
	}
	return grown
}

func growth(was float64, now int, unit string, at moment) *reading {
	share := (float64(now) - was) / max(was, 1)
	return &reading{share, fmt.Sprintf("grew %s, from %s to %s %s", phrase.Percent(share), phrase.Int(int(was)), phrase.Int(now), unit) + at.when(), at}
}

func (g *Gate) apply(r rule, sessions []*Session, commands report.Commands) Budget {
	budget := Budget{Rule: r.name, Limit: r.limit, LimitText: r.limitText, Status: Unchecked, Measure: "before", Sessions: []Fault{}, isOver: map[*Session]bool{}}
	if g.budgets.MeasureAfter.Value {
		budget.Measure = "after"
	}
	for _, s := range sessions {
		got := r.read(s)
		if got == nil {
			continue
		}
		budget.Checked++
		if got.value > budget.Limit {
			command := commands.On("simulate", s.found, slices.Concat(s.pinnedFlags, got.at.flags())...)
			budget.Sessions, budget.isOver[s] = append(budget.Sessions, Fault{s.ID, s.Key, s.Path, got.value, command, s.Name, got.text}), true
		}
	}
	if len(budget.Sessions) > 0 {
		budget.Status = Fail
	} else if budget.Checked > 0 {
		budget.Status = Pass
	}
	slices.SortStableFunc(budget.Sessions, func(a, b Fault) int { return cmp.Compare(b.Value, a.Value) })
	return budget
}
