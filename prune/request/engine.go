package request

import (
	"prunectl/prune"
	"prunectl/prune/history"
	"prunectl/prune/settings"
)

// Engine makes the requests of one conversation, in order. It is for one goroutine.
type Engine struct {
	editor
	layout
	memories memories

	settings    settings.Pruning
	tools       settings.ToolFilter
	placeholder *version
	route       prune.Route
	latest      latest
}

// Outcome is what happened to one request.
type Outcome struct {
	Sizes
	Verdict prune.Verdict
	// GateChars is the size that the trim gate saw. TrimmedChars is the size
	// that the clear gate saw, of which PrunableChars could be cleared; these
	// two are set only when a round ran.
	GateChars, TrimmedChars, PrunableChars int
	// Withheld is what pruning took, beyond image cleanup. Clearing tiny results can make it negative.
	Withheld   prune.Amount
	AfterChars int
	// CutByTotal counts the results that the total cut.
	CutByTotal int
	// IntactTokens estimates how much of the context precedes the first result that
	// a round treats differently than the request before did. It is -1 when none is.
	IntactTokens float64

	clearing clearing
}

// New returns an engine with pruning off. rate gives the tokens billed for a char of the message on a line.
func New(c *history.Conversation, rate func(line int) prune.Rate) *Engine {
	e := &Engine{editor: newEditor(c.Release, c.Texts), layout: layout{rate: rate}}
	e.stored = make([]*version, c.Lines)
	e.itemOn = make([]int32, c.Lines)
	e.items.Grow(c.Results + c.Results/8)
	e.Restart(settings.Defaults())
	return e
}

// Restart forgets all requests and takes new settings. It keeps the versions that it has worked out.
func (e *Engine) Restart(s settings.Pruning) {
	e.settings = s
	e.tools = s.Tools()
	e.placeholder = e.placeholderOf(s.Placeholder)
	e.dropAll()
	e.memories.reset()
	e.latest = latest{work: e.latest.work[:0]}
}

// Send takes a context through the stages. They are those of docs/rules.md, in its order.
//
// The stages work only on the items that may come out differently than in the request
// before: new ones, those that image cleanup or memory has reached, and in a round all.
func (e *Engine) Send(c *history.Context, route prune.Route, clock ClockState) Outcome {
	out := Outcome{Sizes: e.SetContext(c, route), IntactTokens: -1}
	work := e.begin()

	// These three do nothing for another runtime: see imageCleanupEnd, Route.Eligible and closedGate.
	if e.release.HasFirstPass {
		e.cleanImages(work)
		e.recallForPruning(work)
	}
	work = e.prune(work, clock, &out)
	if !route.OtherRuntime {
		e.guard(work)
		e.cleanImages(work)
		e.recall(work)
		e.cap(work)
		out.CutByTotal = e.total(work)
	}

	e.finish(work, &out)
	return out
}
