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

// A run is a replay on its way to a report.
type run struct {
	*Report
	session  *session.Session
	book     *billing.Book
	account  *billing.Account
	pruner   *whatif.Pruner
	tally    whatif.Tally
	labeller billing.Labeller
	prompts  prompts

	// overflows are in the order of their requests, and measured counts those that the replay has passed.
	overflows []Event
	measured  int
	// firstMeasurable is the first request whose prompt has a size apart from what its error states.
	firstMeasurable int
	// unloading is the first request that a limit on history left something out of, or nil.
	unloading *Event
	// billed counts the bills so far, and copies the rows whose reply was already stored on an earlier one.
	billed, copies int
}

// Run replays a session under its settings.
func Run(s *session.Session, commands report.Commands) (*Report, error) {
	book := s.Book()
	r := &run{
		Report: &Report{
			Header: report.HeaderOf(s, s.Config.Model), Settings: s.Config.Settings, ObstacleModel: s.Config.Model,
			SystemPrompt: report.SystemPromptOf(s), Billed: book.Totals, RecordedPrunes: s.Ledger.RecordedPrunes,
			Requests: make([]Request, len(s.Conversation.Requests)), Misses: []Miss{},
			Warnings: slices.Clone(s.Warnings),
		},
		session: s, book: book, account: book.Accounts[0], pruner: whatif.Unprune(s, book.Accounts[0]).NewPruner(),
		labeller: billing.Labeller{PrunesLast: s.Conversation.Release.RemembersPrunes},
		prompts:  newPrompts(s), overflows: overflows(s), firstMeasurable: firstMeasurable(s),
	}
	r.play()
	r.total()
	r.LikelyWindow = r.likelyWindow()
	r.tryRemedies()
	r.Events = r.events()
	r.Diagnosis = r.diagnose()
	r.suggest(commands)
	r.warn()
	return r.Report, s.Err()
}

func (r *run) play() {
	s, c := r.session, r.session.Conversation
	names := make([]string, len(c.Models))
	for i, model := range c.Models {
		names[i] = model.String()
	}
	record, recordLine := c.Record()
	r.tally = r.pruner.Play(s.Contexts(), r.Settings, func(step *session.Step, bill *billing.Bill) {
		r.addRequest(step, bill, names[c.Requests[step.Index].ModelIndex])
		r.prompts.add(step)
		r.measureOverflows(step)
		r.noteUnloading(step)
		if writtenAfter(c, step.Index, recordLine) {
			r.Marks = checkMarks(record, recordLine, step.Engine.Marks())
		}
	})
	r.Rough = r.pruner.IsRough()
	r.Refetched = report.Rank(r.pruner.Refetched())
	r.Obstacle = report.ObstacleOf(s, r.ObstacleModel, r.tally.Rounds > 0)
}

func (r *run) addRequest(step *session.Step, bill *billing.Bill, model string) {
	s := r.session
	asked, row := &s.Conversation.Requests[step.Index], &r.Requests[step.Index]
	window := s.RouteOf(step.Index).WindowTokens
	*row = Request{
		Line: asked.Reply.Line, Time: time.UnixMilli(asked.Start).UTC(), Model: model,
		BeforeChars: step.Before.Chars, AfterChars: step.AfterChars,
		BeforeRatio: prune.Ratio(step.Before.Chars, window), AfterRatio: prune.Ratio(step.AfterChars, window),
		Pruned: step.Verdict.Pruned(), Verdict: step.Verdict, Cache: billing.NoCaching, Idle: step.Idle,
	}
	switch {
	case bill != nil && bill.Counts:
		seen := billing.CacheObservation{Bill: *bill, HadRound: row.Pruned, CleanupChars: step.ImageCleanup.Chars}
		state, missed := r.labeller.Label(seen)
		r.addMiss(state, missed)
		row.Cache = state
		row.BilledCost = r.account.Bills[r.billed].Cost()
		row.PromptTokens, row.Cost = new(int(math.Round(bill.Usage.Prompt()))), new(bill.Cost())
	case s.Ledger.Billed > 0:
		row.PromptTokens, row.Cost = new(0), new(0.0)
		// A row that has usage and no bill of its own is a copy.
		if asked.Reply.Reply.Tokens.Prompt() > 0 {
			r.copies++
		}
	}
	if bill != nil {
		r.billed++
	}
	if row.Pruned && r.Preview && !s.Config.Eligible(*asked.Model()) {
		r.ObstacleModel = *asked.Model()
	}
}

func (r *run) addMiss(cause billing.CacheState, cost float64) {
	if !cause.IsMiss() {
		return
	}
	i := slices.IndexFunc(r.Misses, func(m Miss) bool { return m.Cause == cause })
	if i < 0 {
		i = len(r.Misses)
		r.Misses = append(r.Misses, Miss{Cause: cause})
	}
	r.Misses[i].Requests++
	r.Misses[i].Cost += cost
}

var lifeSources = [...]string{
	billing.LifeAssumed: "assumed", billing.LifeFromConfig: "cacheRetention in the config",
	billing.LifeFromBills: "read from the bills", billing.LifeFromFlag: "flag",
}

func (r *run) total() {
	c, tally := r.session.Conversation, &r.tally
	slices.SortStableFunc(r.Misses, func(a, b Miss) int { return cmp.Compare(b.Cost, a.Cost) })
	r.Totals = Totals{
		Requests: len(r.Requests) - r.copies, Rounds: tally.Rounds, CostUnit: r.book.Unit,
		Loss: tally.Loss(), PeakLoss: tally.PeakLoss, Refetches: tally.Refetches,
	}
	if t := &r.Totals; r.Billed.Requests > 0 {
		for i := range r.account.AbandonedBills {
			if bill := &r.account.AbandonedBills[i]; bill.Counts {
				t.AbandonedCost += bill.Cost()
			}
		}
		// Each is the bill and a difference from it, so that a replay which changes nothing gives the very same figure.
		onBranch := billing.Total(r.account.CountedOnBranch, r.book.Unit).Cost
		t.RecordedCost = new(r.Billed.Cost)
		t.OffCost = new(r.Billed.Cost + (r.pruner.OffCost - onBranch))
		t.Cost = new(r.Billed.Cost + (tally.Cost - onBranch))
		r.Corrections = r.Billed.Corrections
	}
	if last := len(r.Requests) - 1; last >= 0 {
		model := &r.account.Models[c.Requests[last].ModelIndex]
		life, source := r.account.LatestLife(model)
		r.CacheLife, r.CacheLifeSource = settings.Duration(life), lifeSources[source]
		if len(c.Models) > 1 {
			r.CacheLifeOf = model.Name
		}
	}
}

func (r *run) suggest(commands report.Commands) {
	const prunesShown = 10
	found := r.session.Found
	simulateAt := func(q *Request) string { return commands.On("simulate", found, "--at="+strconv.Itoa(q.Line)) }
	if r.Totals.Cost != nil {
		r.Commands.Tune, r.Commands.Cost = commands.On("tune", found), commands.On("cost", found)
	}
	if last := len(r.overflows) - 1; last >= 0 {
		r.Commands.Overflow = simulateAt(&r.Requests[r.overflows[last].Request])
		if remedy := r.overflows[last].Prompt.Remedy; remedy != nil && remedy.WindowTokens > 0 {
			option := "--option=window=" + strconv.Itoa(remedy.WindowTokens)
			r.Commands.SetWindow = commands.On("tune", found, option, "--format=config")
		}
	}
	if r.LikelyWindow != nil {
		r.Commands.LikelyWindow = commands.On("replay", found, "--window="+strconv.Itoa(r.LikelyWindow.Tokens))
	}
	r.LargestPrunes = report.Largest(r.Requests, min(prunesShown, r.tally.Rounds), func(q *Request) int {
		if !q.Pruned {
			return math.MinInt
		}
		return q.BeforeChars - q.AfterChars
	})
	if len(r.LargestPrunes) > 0 {
		r.Commands.LargestPrune = simulateAt(r.LargestPrunes[0])
	}
	slices.SortFunc(r.LargestPrunes, func(a, b *Request) int { return a.Line - b.Line })
}

func (r *run) warn() {
	warn := func(text string) { r.Warnings = append(r.Warnings, r.session.Warning("%s", text)) }
	if r.Rough {
		warn("the stored tool results are more than the bills can have held, so something else cut them first; " +
			"tokens and costs are rough")
	}
	if len(r.Requests) == 0 {
		warn("the active branch has no request to a model, so there is nothing to replay")
	}
}
