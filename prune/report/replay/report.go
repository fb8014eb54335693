// Package replay reports on every request of a session: what happened to its context, and what pruning cost or saved.
package replay

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/report"
	"prunectl/prune/session"
	"prunectl/prune/settings"
	"prunectl/prune/whatif"
)

// Report is a replay of every request. Tokens and costs are nil where there is no usage on record.
type Report struct {
	report.Header
	Totals Totals `json:"totals"`
	// CacheLife is that of the last model asked.
	CacheLife       settings.Duration `json:"cacheLife"`
	CacheLifeSource string            `json:"cacheLifeSource"`
	// Rough: the stored results are more than the bills can have held.
	Rough       bool               `json:"rough"`
	Corrections billing.Correction `json:"corrections"`
	Events      []Event            `json:"events"`
	Misses      []Miss             `json:"misses"`
	Refetched   []report.ToolCount `json:"refetched"`
	Diagnosis   []Finding          `json:"diagnosis"`
	Marks       *MarkCheck         `json:"marks,omitempty"`
	Warnings    []string           `json:"warnings"`
	Requests    []Request          `json:"-"` // written as rows, under "requests"

	Settings settings.Pruning `json:"-"`
	// Story is what happened to the context, and Summary what pruning does to the bill.
	Story   Story  `json:"-"`
	Summary string `json:"-"`
	// Notes qualify the costs.
	Notes []string `json:"-"`
	// RecordedPrunes counts the prunes that the bills show. With any, the cost with pruning off is an estimate.
	RecordedPrunes int `json:"-"`
	// LargestRounds are the rounds that took the most, in order.
	LargestRounds []*Request `json:"-"`
	// Command shows the largest of them, and is "" without one.
	Command string `json:"-"`
	// CacheLifeOf names the last model, if others were asked too.
	CacheLifeOf string `json:"-"`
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

	Idle                    time.Duration `json:"-"`
	BeforeRatio, AfterRatio float64       `json:"-"`
}

// Miss is the cache misses of one cause, and what reading the cache would have saved on them.
type Miss struct {
	Cause    billing.CacheState `json:"cause"`
	Requests int                `json:"requests"`
	Cost     float64            `json:"cost"`
}

// A run is a replay on its way to a report.
type run struct {
	*Report
	session  *session.Session
	commands report.Commands
	book     *billing.Book
	account  *billing.Account
	// billed adds up the bills of the active branch.
	billed billing.Totals
	pruner *whatif.Pruner
	tally  whatif.Tally

	labeller billing.Labeller
	// caveatModel is the next request's, unless a round falls on one that is never pruned.
	caveatModel prune.Model
	// unloadsFrom is the first request that a limit on history left something out of, or nil.
	unloadsFrom *Event
}

// Run replays a session under its settings.
func Run(s *session.Session, commands report.Commands) (*Report, error) {
	c, book := s.Conversation, s.Book()
	account := book.Accounts[0]
	r := &run{
		Report: &Report{
			Header: report.HeaderOf(s, s.Config.Model), Settings: s.Config.Settings, RecordedPrunes: s.Ledger.RecordedPrunes,
			Requests: make([]Request, len(c.Requests)), Misses: []Miss{}, Warnings: slices.Clone(s.Warnings),
		},
		session: s, commands: commands, book: book, account: account,
		billed: billing.Total(account.CountedOnBranch, book.Unit), pruner: whatif.Unprune(s, account).NewPruner(),
		labeller: billing.Labeller{PrunesLast: c.Release.RemembersPrunes}, caveatModel: s.Config.Model,
	}
	names := make([]string, len(c.Models))
	for i, model := range c.Models {
		names[i] = model.String()
	}
	record, recordLine := c.Record()
	r.tally = r.pruner.Play(s.Contexts(), r.Settings, func(step *session.Step, bill *billing.Bill) {
		r.addRequest(step, bill, names[c.Requests[step.Index].ModelIndex])
		if writtenAfter(c, step.Index, recordLine) {
			r.Marks = checkMarks(record, recordLine, step.Engine.Marks())
		}
	})
	r.Rough, r.Refetched = r.pruner.IsRough(), report.Rank(r.pruner.Refetched())
	r.total()
	r.Events = r.events()
	r.Story, r.Summary = tell(r.Events), r.summary(report.Caveat(s, r.caveatModel, r.tally.Rounds > 0))
	r.Diagnosis = r.diagnose()
	r.warn()
	return r.Report, s.Err()
}

func (r *run) addRequest(step *session.Step, bill *billing.Bill, model string) {
	s := r.session
	asked, row, window := &s.Conversation.Requests[step.Index], &r.Requests[step.Index], s.RouteOf(step.Index).WindowTokens
	*row = Request{
		Line: asked.Reply.Line, Time: time.UnixMilli(asked.Start).UTC(), Model: model,
		BeforeChars: step.Before.Chars, AfterChars: step.AfterChars, Pruned: step.Verdict.Pruned(), Verdict: step.Verdict, Cache: billing.NoCaching,
		Idle: step.Idle, BeforeRatio: prune.Ratio(step.Before.Chars, window), AfterRatio: prune.Ratio(step.AfterChars, window),
	}
	if bill != nil {
		var missed float64
		row.Cache, missed = r.labeller.Label(billing.CacheObservation{Bill: *bill, HadRound: row.Pruned, CleanupChars: step.ImageCleanup.Chars})
		r.addMiss(row.Cache, missed)
		row.PromptTokens, row.Cost = new(int(math.Round(bill.Usage.Prompt()))), new(bill.Cost())
	} else if s.Ledger.Billed > 0 {
		row.PromptTokens, row.Cost = new(0), new(0.0)
	}
	if row.Pruned && r.Preview && !s.Config.Eligible(*asked.Model()) {
		r.caveatModel = *asked.Model()
	}
	r.noteUnloading(step, asked)
}

func (r *run) addMiss(cause billing.CacheState, cost float64) {
	if !cause.IsMiss() {
		return
	}
	i := slices.IndexFunc(r.Misses, func(m Miss) bool { return m.Cause == cause })
	if i < 0 {
		i, r.Misses = len(r.Misses), append(r.Misses, Miss{Cause: cause})
	}
	r.Misses[i].Requests++
	r.Misses[i].Cost += cost
}

var lifeSources = [...]string{
	billing.LifeAssumed: "assumed", billing.LifeFromConfig: "cacheRetention in the config",
	billing.LifeFromBills: "read from the bills", billing.LifeFromFlag: "flag",
}

func (r *run) total() {
	const roundsShown = 10
	tally := &r.tally
	slices.SortStableFunc(r.Misses, func(a, b Miss) int { return cmp.Compare(b.Cost, a.Cost) })
	r.Totals = Totals{Requests: len(r.Requests), Rounds: tally.Rounds, CostUnit: r.book.Unit, Loss: tally.Loss(), PeakLoss: tally.PeakLoss, Refetches: tally.Refetches}
	if r.billed.Requests > 0 {
		r.Totals.RecordedCost, r.Totals.OffCost, r.Totals.Cost = new(r.billed.Cost), new(r.pruner.OffCost), new(tally.Cost)
		r.billed.KnownDollars = r.book.KnownDollars
		r.Corrections, r.Notes = r.billed.Corrections, append(report.PricingNotes(&r.billed), r.costNotes()...)
	}
	if last := len(r.Requests) - 1; last >= 0 {
		model := &r.account.Models[r.session.Conversation.Requests[last].ModelIndex]
		life, source := r.account.LatestLife(model)
		r.CacheLife, r.CacheLifeSource = settings.Duration(life), lifeSources[source]
		if len(r.session.Conversation.Models) > 1 {
			r.CacheLifeOf = model.Name
		}
	}
	r.LargestRounds = report.Largest(r.Requests, min(roundsShown, tally.Rounds), func(q *Request) int {
		if !q.Pruned {
			return math.MinInt
		}
		return q.BeforeChars - q.AfterChars
	})
	if len(r.LargestRounds) > 0 {
		r.Command = r.commands.On("simulate", r.session.Found, "--at="+strconv.Itoa(r.LargestRounds[0].Line))
	}
	slices.SortFunc(r.LargestRounds, func(a, b *Request) int { return a.Line - b.Line })
}

func (r *run) warn() {
	if r.Rough {
		r.Warnings = append(r.Warnings, r.session.Warning(
			"the stored tool results are more than the bills can have held, so something else cut them first; tokens and costs are rough"))
	}
	if len(r.Requests) == 0 {
		r.Warnings = append(r.Warnings, r.session.Warning("the active branch has no request to a model, so there is nothing to replay"))
	}
}
