package stats

import (
	"cmp"
	"fmt"
	"slices"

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

// Rule names a budget as its flag does.
type Rule string

// The rules.
const (
	MaxRatio        Rule = "max-ratio"
	MaxResultChars  Rule = "max-result-chars"
	MaxPromptTokens Rule = "max-prompt-tokens"
	MaxGrowth       Rule = "max-growth"
)

// Budget is one rule, checked.
type Budget struct {
	Rule    Rule    `json:"rule"`
	Limit   float64 `json:"limit"`
	Measure string  `json:"measure"`
	Status  Status  `json:"status"`
	// Checked counts the sessions that were held to it, and Sessions are those at fault, worst first.
	Checked  int     `json:"checked"`
	Sessions []Fault `json:"sessions"`
	// Readings are those of all the sessions that were checked, highest first.
	Readings []Reading `json:"-"`
}

// Reading is a session's value under a rule, and how it came about.
type Reading struct {
	Session *Session `json:"-"`
	Value   float64  `json:"value"`
	// Line is where it was read, or 0 for the next request.
	Line int `json:"line,omitempty"`
	// CutAt is the line of the compaction or reset that took the context before any request held all of it, or 0.
	CutAt int `json:"cutAt,omitempty"`
	// Overflowed: the value is what an overflow shows.
	Overflowed bool `json:"overflowed,omitempty"`
	// Billed is set where a ratio is well above what the bills show.
	Billed *Billed `json:"billed,omitempty"`
	Growth *Growth `json:"growth,omitempty"`

	isMessage bool
}

// Billed is the prompt that filled the most of its window, by the bills.
type Billed struct {
	PromptTokens int     `json:"promptTokens"`
	Ratio        float64 `json:"ratio"`
}

// Growth is a size in the baseline and in this run, in prompt tokens or else in chars.
type Growth struct {
	From     int  `json:"from"`
	To       int  `json:"to"`
	InTokens bool `json:"inTokens"`
}

// Fault is a session over a budget.
type Fault struct {
	ID   string `json:"id"`
	Key  string `json:"key"`
	Path string `json:"path"`
	Reading
	// Command shows why.
	Command string `json:"command"`
}

// A rule reads one figure of each session.
type rule struct {
	name  Rule
	limit float64
	// read returns nil for a session that it does not apply to.
	read func(*Session) *Reading
}

// rules returns those that have a budget.
func (g *Gate) rules() (rules []rule) {
	b := &g.budgets
	if b.MaxRatio.IsSet() {
		rules = append(rules, rule{MaxRatio, b.MaxRatio.Value, g.readRatio})
	}
	if b.MaxResultChars.IsSet() {
		rules = append(rules, rule{MaxResultChars, float64(b.MaxResultChars.Value), g.readResult})
	}
	if b.MaxPromptTokens.IsSet() {
		rules = append(rules, rule{MaxPromptTokens, float64(b.MaxPromptTokens.Value), readPrompt})
	}
	if b.MaxGrowth.IsSet() {
		rules = append(rules, rule{MaxGrowth, b.MaxGrowth.Value, g.readGrowth})
	}
	return rules
}

func readingAt(at moment, value float64) *Reading {
	return &Reading{Value: value, Line: at.line, CutAt: at.cutAt, Overflowed: at.isOverflow, isMessage: at.isMessage}
}

// overflowRatio is what an overflow counts as. The provider said that the window was full, whatever the chars say.
const overflowRatio = 1.001

func (g *Gate) readRatio(s *Session) *Reading {
	got := readingAt(s.Peak.ratioAt, s.Peak.Ratio)
	if g.budgets.MeasureAfter.Value {
		got = readingAt(moment{}, s.After.Ratio)
	}
	// A bill also holds the system prompt, so one that is this much lower shows that the chars overstate.
	const wellBelow = 0.8
	switch billed := s.Peak.fullestBill; {
	case s.HasOverflowed():
		return readingAt(moment{line: s.overflowAt, isOverflow: true}, max(got.Value, overflowRatio))
	case billed.PromptTokens > 0 && billed.Ratio < wellBelow*got.Value:
		got.Billed = &billed
	}
	return got
}

func (g *Gate) readResult(s *Session) *Reading {
	largest := s.storedResult
	if g.budgets.MeasureAfter.Value {
		largest = s.sentResult
	}
	return readingAt(moment{line: largest.line, isMessage: true}, float64(largest.chars))
}

func readPrompt(s *Session) *Reading {
	tokens, at := s.Peak.largestPrompt()
	if tokens == 0 && s.unsizedAt > 0 {
		return nil
	}
	return readingAt(at, float64(tokens))
}

// readGrowth takes the larger of the growth in chars and in tokens.
func (g *Gate) readGrowth(s *Session) *Reading {
	switch old := s.earlier; {
	case old == nil:
		return nil
	case g.budgets.MeasureAfter.Value:
		return growthOfNext(old.After, s.After)
	case old.Peak == nil:
		return growthOfNext(old.Before, s.Before)
	default:
		return growthOfPeak(old.Peak, s)
	}
}

func growthOfNext(was baselineSize, now report.Size) *Reading {
	chars := Growth{From: int(*was.Chars), To: now.Chars}
	tokens := Growth{From: was.tokens(), InTokens: true}
	if now.PromptTokens != nil {
		tokens.To = *now.PromptTokens
	}
	return largerGrowth(chars, moment{}, tokens, moment{})
}

// growthOfPeak counts only what the release that wrote the baseline counted, or an unchanged run would seem to grow.
func growthOfPeak(was *baselinePeak, s *Session) *Reading {
	ofChars, ofTokens := s.Peak, s.Peak
	if was.Unbilled == nil {
		ofChars = s.peakOfRequests
	}
	tokens := Growth{From: was.tokens(), InTokens: true}
	if was.OverflowTokens != nil {
		tokens.From = max(tokens.From, *was.OverflowTokens)
	} else if was.Unbilled == nil || *was.Unbilled > 0 {
		ofTokens.OverflowTokens = 0
	}
	var tokensAt moment
	tokens.To, tokensAt = ofTokens.largestPrompt()
	return largerGrowth(Growth{From: int(*was.Chars), To: ofChars.Chars}, ofChars.charsAt, tokens, tokensAt)
}

func largerGrowth(chars Growth, charsAt moment, tokens Growth, tokensAt moment) *Reading {
	larger, at := chars, charsAt
	if tokens.From > 0 && tokens.To > 0 && tokens.share() > chars.share() {
		larger, at = tokens, tokensAt
	}
	got := readingAt(at, larger.share())
	got.Growth = &larger
	return got
}

func (g Growth) share() float64 { return float64(g.To-g.From) / float64(max(g.From, 1)) }

func (g *Gate) apply(r rule, sessions []*Session, commands report.Commands) Budget {
	budget := Budget{Rule: r.name, Limit: r.limit, Status: Unchecked, Measure: "before", Sessions: []Fault{}}
	if g.budgets.MeasureAfter.Value {
		budget.Measure = "after"
	}
	for _, s := range sessions {
		if got := r.read(s); got != nil {
			got.Session = s
			budget.Readings = append(budget.Readings, *got)
		}
	}
	slices.SortStableFunc(budget.Readings, func(a, b Reading) int { return cmp.Compare(b.Value, a.Value) })
	for _, got := range budget.Readings {
		if s := got.Session; got.Value > budget.Limit {
			s.Over = append(s.Over, r.name)
			budget.Sessions = append(budget.Sessions, Fault{s.ID, s.Key, s.Path, got, got.command(commands)})
		}
	}
	budget.Checked = len(budget.Readings)
	if len(budget.Sessions) > 0 {
		budget.Status = Fail
	} else if budget.Checked > 0 {
		budget.Status = Pass
	}
	return budget
}

// command shows what was read, on the same window.
func (r *Reading) command(commands report.Commands) string {
	verb, flags := "simulate", slices.Clip(r.Session.pinnedFlags)
	switch {
	case r.Overflowed:
		verb = "replay"
	case r.Line > 0 && r.isMessage:
		flags = append(flags, fmt.Sprintf("--line=%d", r.Line))
	case r.Line > 0:
		flags = append(flags, fmt.Sprintf("--at=%d", r.Line))
	}
	return commands.On(verb, r.Session.found, flags...)
}
