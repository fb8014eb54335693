package replay

import (
	"cmp"
	"math"
	"slices"
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/session"
)

// Report is a replay of every request. Tokens and costs are nil where there is no usage on record.
type Report struct {
	session.Header
	Totals Totals `json:"totals"`
	// CacheLife is that of the last model asked.
	CacheLife       prune.Duration `json:"cacheLife"`
	CacheLifeSource string         `json:"cacheLifeSource"`
	// Rough: the stored results are more than the bills can have held.
	Rough     bool        `json:"rough"`
	Misses    []Miss      `json:"misses"`
	Refetched []ToolCount `json:"refetched"`
	Diagnosis []Finding   `json:"diagnosis"`
	Marks     *MarkCheck  `json:"marks,omitempty"`
	Requests  []Request   `json:"-"` // written as rows, under "requests"
	Warnings  []string    `json:"warnings"`

	Settings prune.Settings `json:"-"`
	Summary  string         `json:"-"`
	// RecordedPrunes counts the prunes that the bills show. With any, the cost with pruning off is an estimate.
	RecordedPrunes int `json:"-"`
}

// Totals sum up the requests.
type Totals struct {
	Requests     int          `json:"requests"`
	Rounds       int          `json:"rounds"`
	RecordedCost *float64     `json:"recordedCost"`
	OffCost      *float64     `json:"offCost"`
	Cost         *float64     `json:"cost"`
	CostUnit     billing.Unit `json:"costUnit"`
	Loss         float64      `json:"loss"`
	PeakLoss     float64      `json:"peakLoss"`
	Refetches    int          `json:"refetches"`
}

// Request is one request as it would have been sent.
type Request struct {
	Line         int                `json:"line"`
	Time         time.Time          `json:"time"`
	Model        string             `json:"model"`
	BeforeChars  int                `json:"beforeChars"`
	AfterChars   int                `json:"afterChars"`
	Pruned       bool               `json:"pruned"`
	Verdict      prune.Verdict      `json:"verdict"`
	Cache        billing.CacheState `json:"cache"`
	PromptTokens *int               `json:"promptTokens"`
	Cost         *float64           `json:"cost"`

	Idle         time.Duration `json:"-"`
	WindowTokens int           `json:"-"`
	// Compacted: a compaction or reset came just before it.
	Compacted bool `json:"-"`
}

// Miss is the cache misses of one cause, and what reading the cache would have saved on them.
type Miss struct {
	Cause    billing.CacheState `json:"cause"`
	Requests int                `json:"requests"`
	Cost     float64            `json:"cost"`
}

// Run replays a session under its settings.
func Run(s *session.Session) *Report {
	t, ledger := s.Timeline, s.Ledger
	r := &Report{
		Header: s.Header(t.Model), Settings: s.Config.Settings,
		Rough: ledger.Rough, RecordedPrunes: ledger.RecordedPrunes,
		Requests: make([]Request, len(t.Requests)), Misses: []Miss{}, Warnings: s.AllWarnings(),
	}
	names := make([]string, len(t.Models))
	for i, model := range t.Models {
		names[i] = model.String()
	}
	player, refetches := NewPlayer(s), NewRefetches(t)
	// The caveat is about the last model, unless a round falls on one that is never pruned.
	caveatModel := t.Model
	tally := player.Play(r.Settings, func(step *Step) bool {
		asked, row := &t.Requests[step.Index], &r.Requests[step.Index]
		*row = Request{
			Line: asked.Reply.Line, Time: time.UnixMilli(asked.Start).UTC(), Model: names[asked.ModelIndex],
			BeforeChars: t.Past[step.Index].Before.Chars, AfterChars: step.AfterChars,
			Pruned: step.Verdict.Pruned(), Verdict: step.Verdict, Idle: step.Idle,
			WindowTokens: s.Routes[asked.ModelIndex].WindowTokens,
			Compacted:    step.Index > 0 && asked.Epoch != t.Requests[step.Index-1].Epoch,
		}
		var missCost billing.Cost
		if row.Cache, missCost = player.whatIf.Explain(); row.Cache.IsMiss() {
			r.addMiss(row.Cache, missCost.In(ledger.Unit))
		}
		if ledger.Billed > 0 {
			row.PromptTokens, row.Cost = new(int(math.Round(step.PromptTokens))), new(step.Cost.In(ledger.Unit))
		}
		if row.Pruned && !s.Config.Eligible(*asked.Model()) {
			caveatModel = *asked.Model()
		}
		refetches.Observe(player.Pruner, step)
		if writtenAfter(t, step.Index, t.MarksLine) {
			r.Marks = checkMarks(s, player.Pruner)
		}
		return true
	})
	r.Refetched = refetches.ByTool()
	r.total(s, &tally)
	r.Summary, r.Diagnosis = r.summary(s.Caveat(caveatModel, tally.Rounds > 0)), diagnose(s, r)
	r.warn(s)
	return r
}

func (r *Report) addMiss(cause billing.CacheState, cost float64) {
	i := slices.IndexFunc(r.Misses, func(m Miss) bool { return m.Cause == cause })
	if i < 0 {
		i, r.Misses = len(r.Misses), append(r.Misses, Miss{Cause: cause})
	}
	r.Misses[i].Requests++
	r.Misses[i].Cost += cost
}

func (r *Report) total(s *session.Session, tally *Tally) {
	ledger := s.Ledger
	slices.SortStableFunc(r.Misses, func(a, b Miss) int { return cmp.Compare(b.Cost, a.Cost) })
	r.Totals = Totals{Requests: len(r.Requests), Rounds: tally.Rounds, CostUnit: ledger.Unit, Loss: tally.Loss(), PeakLoss: tally.PeakLoss}
	for _, tool := range r.Refetched {
		r.Totals.Refetches += tool.Count
	}
	if ledger.Billed > 0 {
		r.Totals.RecordedCost, r.Totals.OffCost = new(ledger.Recorded.In(ledger.Unit)), new(ledger.Off.In(ledger.Unit))
		r.Totals.Cost = new(tally.Cost.In(ledger.Unit))
	}
	if last := len(r.Requests) - 1; last >= 0 {
		model := &ledger.Models[s.Timeline.Requests[last].ModelIndex]
		r.CacheLife, r.CacheLifeSource = prune.Duration(model.Life), model.LifeSource
	}
}

func (r *Report) warn(s *session.Session) {
	if r.Rough {
		r.Warnings = append(r.Warnings, s.Warning(
			"the stored tool results are more than the bills can have held, so something else cut them first; tokens and costs are rough"))
	}
	if len(r.Requests) == 0 {
		r.Warnings = append(r.Warnings, s.Warning("the active branch has no request to a model, so there is nothing to replay"))
	}
	if r.Totals.Rounds > 0 && s.Timeline.Release.RemembersPrunes && s.Timeline.Next.MissingResults() > 0 {
		r.Warnings = append(r.Warnings, s.Warning(
			"some calls have no result; once cleared, the text that OpenClaw makes up for each returns every turn, which is not modelled"))
	}
}
