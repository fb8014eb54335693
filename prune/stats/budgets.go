package stats

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"prunectl/prune/config"
	"prunectl/prune/phrase"
	"prunectl/prune/store"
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
}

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

// Gate holds sessions to budgets.
type Gate struct {
	budgets  config.Budgets
	baseline []baselineSession
	// flags are the settings that a simulate command needs to give the same figures.
	flags []string
}

// NewGate checks that the budgets can be applied, and reads the baseline.
func NewGate(budgets config.Budgets, simulateFlags []string) (gate *Gate, err error) {
	gate = &Gate{budgets: budgets, flags: simulateFlags}
	switch {
	case budgets.Baseline.IsSet() && !budgets.MaxGrowth.IsSet():
		return nil, errors.New("--baseline checks nothing by itself; add a limit, such as --max-growth 10%")
	case budgets.MaxGrowth.IsSet() && !budgets.Baseline.IsSet():
		return nil, errors.New("--max-growth has nothing to compare with; add --baseline FILE, saved from prunectl stats --format json")
	case budgets.Baseline.IsSet():
		gate.baseline, err = readBaseline(budgets.Baseline.Value)
	}
	return gate, err
}

// reading is a session's value under a rule. line is the message to show, if one is to blame.
type reading struct {
	value float64
	text  string
	line  int
}

func (g *Gate) check(r *Report) {
	r.Budgets = []Budget{}
	b, when := &g.budgets, 0
	if b.MeasureAfter.Value {
		when = 1
	}
	if b.MaxRatio.IsSet() {
		g.apply(r, Budget{Rule: "max-ratio", Limit: b.MaxRatio.Value, LimitText: phrase.Threshold(b.MaxRatio.Value)},
			func(s *Session) *reading {
				ratio := [...]float64{s.Before.Ratio, s.After.Ratio}[when]
				return &reading{value: ratio, text: phrase.Percent(ratio) + " of its window"}
			})
	}
	if limit := b.MaxResultChars; limit.IsSet() {
		g.apply(r, Budget{Rule: "max-result-chars", Limit: float64(limit.Value), LimitText: phrase.Int(limit.Value)},
			func(s *Session) *reading {
				largest := s.largestResult[when]
				return &reading{float64(largest.chars), fmt.Sprintf("%s chars on line %d", phrase.Int(largest.chars), largest.line), largest.line}
			})
	}
	if b.MaxGrowth.IsSet() {
		earlier := matchBaseline(g.baseline, r.Sessions)
		g.apply(r, Budget{Rule: "max-growth", Limit: b.MaxGrowth.Value, LimitText: phrase.Threshold(b.MaxGrowth.Value)},
			func(s *Session) *reading {
				old := earlier[s]
				if old == nil {
					return nil
				}
				was, now := [...]int{int(*old.Before.Chars), int(*old.After.Chars)}[when], [...]int{s.Before.Chars, s.After.Chars}[when]
				growth := float64(now-was) / float64(max(was, 1))
				return &reading{value: growth, text: fmt.Sprintf("grew %s, from %s to %s chars", phrase.Percent(growth), phrase.Int(was), phrase.Int(now))}
			})
		if unmatched := len(r.Sessions) - len(earlier); unmatched > 0 && len(earlier) > 0 {
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s %s not in the baseline, so growth was not checked there",
				phrase.Count(unmatched, "session"), phrase.Agree(unmatched, "is", "are")))
		}
	}
}

func (g *Gate) apply(r *Report, budget Budget, read func(*Session) *reading) {
	budget.Status, budget.Measure, budget.Sessions = Unchecked, "before", []Fault{}
	if g.budgets.MeasureAfter.Value {
		budget.Measure = "after"
	}
	for _, s := range r.Sessions {
		got := read(s)
		if got == nil {
			continue
		}
		if budget.Checked++; got.value > budget.Limit {
			budget.Sessions = append(budget.Sessions, Fault{s.ID, s.Key, s.Path, got.value, g.command(s, got.line), s.Name, got.text})
		}
	}
	if len(budget.Sessions) > 0 {
		budget.Status = Fail
	} else if budget.Checked > 0 {
		budget.Status = Pass
	}
	slices.SortStableFunc(budget.Sessions, func(a, b Fault) int { return cmp.Compare(b.Value, a.Value) })
	r.Budgets = append(r.Budgets, budget)
}

func (g *Gate) command(s *Session, line int) string {
	words := slices.Concat([]string{"prunectl", "simulate"}, s.found.Arguments(), g.flags)
	if line > 0 {
		words = append(words, fmt.Sprintf("--line=%d", line))
	}
	for i, word := range words {
		words[i] = phrase.ShellWord(word)
	}
	return strings.Join(words, " ")
}

// Failed reports whether a budget failed.
func (r *Report) Failed() bool {
	return slices.ContainsFunc(r.Budgets, func(b Budget) bool { return b.Status == Fail })
}

// Incomplete says why the report cannot be trusted as a gate, or returns nil.
func (r *Report) Incomplete() error {
	problems := []error{store.Unreadable(r.Skipped)}
	if len(r.Sessions) == 0 {
		problems = append(problems, errors.New("no sessions were found, so nothing was checked; give a .jsonl transcript or a folder that holds some"))
	} else if slices.ContainsFunc(r.Budgets, func(b Budget) bool { return b.Status == Unchecked }) {
		problems = append(problems, errors.New("the baseline matches none of these sessions by key or relative path; "+
			"give the same folder as when it was made, or make it again"))
	}
	return errors.Join(problems...)
}
