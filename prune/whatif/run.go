package whatif

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/internal/parallel"
	"prunectl/prune/marker"
)

// Run is the sessions of a book, ready to be replayed under any changes. It may be used by several goroutines.
type Run struct {
	book     *billing.Book
	subjects []*subject
	// timeline has the requests of all sessions by their start, each once.
	timeline []moment
	chances  map[string]*chances
	// summaryTokens is the size of a summary that is not on record.
	summaryTokens float64
	// filler stands in for the text of every result.
	filler string

	trying sync.Mutex
}

// A subject is one session of a run.
type subject struct {
	*billing.Account
	Setup
	run     *Run
	release *prune.Release
	// turnAt has the turn of each line.
	turnAt []int32
	// followsMain says for each model whether a new main model takes its place.
	followsMain []bool
	extremes

	// recordedWindows has the window that each route had in this session. That is today's, unless the bills deny it.
	recordedWindows []int
	// recorded is the replay with no change, and anchors tie each of its requests to its bill.
	recorded *course
	anchors  []anchor
	courses  map[courseKey]*course
	// trial is the one that is being tried.
	trial trial
}

// extremes say which changes can make any difference to a session's contexts.
type extremes struct {
	heartbeats int
	// longestAbsence is the longest time from one message of the owner to the next, in milliseconds.
	longestAbsence int64
	// largestPromptTo has the largest prompt to each model.
	largestPromptTo []float64
	largestResult   int
}

// A moment is one request of one subject.
type moment struct {
	subject *subject
	bill    int
}

// NewRun replays the sessions as they were. setups has one for each of the book's accounts.
func NewRun(book *billing.Book, setups []Setup) *Run {
	r := &Run{book: book, subjects: make([]*subject, len(setups))}
	parallel.Each(len(setups), func(i int) { r.subjects[i] = r.newSubject(book.Accounts[i], setups[i]) })
	r.findMainModels()
	largestResult := 0
	for _, s := range r.subjects {
		largestResult = max(largestResult, s.largestResult)
		for i := range s.Bills {
			if b := &s.Bills[i]; !b.IsRepeat {
				r.timeline = append(r.timeline, moment{s, i})
			}
		}
	}
	slices.SortStableFunc(r.timeline, func(a, b moment) int {
		return cmp.Compare(a.subject.Requests[a.bill].Start, b.subject.Requests[b.bill].Start)
	})
	r.filler, r.summaryTokens = strings.Repeat("x", largestResult), usualSummaryTokens(book)

	parallel.Each(len(r.subjects), func(i int) { r.subjects[i].replayRecord() })
	r.prepare(func(int) Changes { return Changes{} })
	parallel.Each(len(r.subjects), func(i int) { r.subjects[i].anchorReads() })
	r.learnChances()
	return r
}

func (r *Run) newSubject(account *billing.Account, setup Setup) *subject {
	s := &subject{
		Account: account, Setup: setup, run: r, release: prune.ReleaseOf(setup.Version),
		courses: map[courseKey]*course{},
	}
	lastLine := 0
	for _, p := range s.Outline.Pieces {
		lastLine = max(lastLine, int(p.Line))
		if p.Part != billing.AssistantPart {
			s.largestResult = max(s.largestResult, int(p.Chars))
		}
	}
	s.turnAt = make([]int32, lastLine+1)
	turn := 0
	for line := range s.turnAt {
		for turn+1 < len(s.Turns) && s.Turns[turn+1].Line <= line {
			turn++
		}
		s.turnAt[line] = int32(turn)
	}
	var visits visits
	s.largestPromptTo = make([]float64, len(s.Terms)+1)
	for i := range s.Bills {
		b := &s.Bills[i]
		s.largestPromptTo[b.TermsIndex] = max(s.largestPromptTo[b.TermsIndex], b.Usage.Prompt())
		s.longestAbsence = max(s.longestAbsence, visits.absenceBefore(b))
		if b.OpensTurn && b.Turn.Trigger == marker.Heartbeat {
			s.heartbeats++
		}
	}
	return s
}

// findMainModels takes an agent's main models to be its primary and those that the owner's turns ran on. A job on any
// other has a model of its own. Where none is known, every model is taken for a main one.
func (r *Run) findMainModels() {
	mains := map[string][]prune.Model{}
	for _, s := range r.subjects {
		add := func(model prune.Model) {
			if model.ID != "" && !slices.ContainsFunc(mains[s.Owner], model.Is) {
				mains[s.Owner] = append(mains[s.Owner], model)
			}
		}
		add(s.Primary)
		for i := range s.Bills {
			if b := &s.Bills[i]; b.OpensTurn && b.Turn.Trigger == marker.User {
				add(b.Model.Model)
			}
		}
	}
	for _, s := range r.subjects {
		own := mains[s.Owner]
		for i := range s.Models {
			s.followsMain = append(s.followsMain, own == nil || slices.ContainsFunc(own, s.Models[i].Is))
		}
	}
}

// Try prices some changes on every session.
func (r *Run) Try(changes Changes) Outcome { return r.TryEach(func(int) Changes { return changes }) }

// TryEach is Try for changes that differ between sessions, as their agents' configs do.
func (r *Run) TryEach(changesTo func(session int) Changes) Outcome {
	r.trying.Lock()
	defer r.trying.Unlock()
	r.prepare(changesTo)
	differences := make([]difference, len(r.subjects))
	parallel.Each(len(r.subjects), func(i int) { differences[i] = r.subjects[i].difference() })

	// The sums are taken in order, so that they are the same on any machine.
	outcome := Outcome{Cost: r.book.Cost, BySession: make([]float64, len(differences))}
	var below, above float64
	for i := range differences {
		d := &differences[i]
		outcome.Cost += d.cost
		outcome.BySession[i] = d.cost
		outcome.add(&d.Effects)
		below += d.below
		above += d.above
	}
	outcome.Cost = max(0, outcome.Cost)
	outcome.Low, outcome.High = max(0, outcome.Cost-below), outcome.Cost+above
	return outcome
}

// prepare gives every subject its trial: all but the reads, which depend on the other sessions through warmUp alone.
func (r *Run) prepare(changesTo func(session int) Changes) {
	for i, s := range r.subjects {
		s.trial.Changes = changesTo(i)
		s.settleFates()
	}
	r.thinHeartbeats()
	parallel.Each(len(r.subjects), func(i int) {
		s := r.subjects[i]
		s.trial.course = s.courseOfTrial()
		s.routeRequests()
	})
	r.warmUp()
}
