// Package simulate reports on one request: the next one, or a past one.
//
// [Run] gives the figures. The report's methods then fetch text for just the
// messages that are shown.
package simulate

import (
	"fmt"
	"math"
	"slices"
	"time"

	"prunectl/prune"
	"prunectl/prune/phrase"
	"prunectl/prune/replay"
	"prunectl/prune/session"
)

// Options say which request to make.
type Options struct {
	Settings prune.Settings
	// Idle is how long the clock has run. When nil, the TTL is taken to have run out.
	Idle *time.Duration
	// At is the line of a past request, or 0 for the next one.
	At int
}

// Report is what happens to one request.
type Report struct {
	session.Header
	// At is the line of the request, when it is a past one.
	At      int           `json:"at,omitempty"`
	Verdict prune.Verdict `json:"verdict"`
	Gates   []Gate        `json:"gates"`
	Before  Size          `json:"before"`
	After   Size          `json:"after"`
	// TTLExpiries is how often the TTL ran out in the transcript.
	TTLExpiries int             `json:"ttlExpiries"`
	Composition Composition     `json:"composition"`
	Changes     []Change        `json:"-"` // written as rows, under "changes"
	ServerSide  *ServerClearing `json:"serverSide,omitempty"`
	Matches     []Match         `json:"matches,omitzero"`
	Message     *Shown          `json:"message,omitempty"`
	Warnings    []string        `json:"warnings"`

	Settings prune.Settings `json:"-"`
	// Summary is the answer in a sentence or two, and Notes what else a reader should know.
	Summary string   `json:"-"`
	Notes   []string `json:"-"`
	// Caveat says that a preview cannot come true, if so. The summary begins with it.
	Caveat string `json:"-"`
	// MatchSummary says whether the model still sees the text searched for.
	MatchSummary string `json:"-"`
	// Items are all the messages of the request.
	Items []prune.Item `json:"-"`

	session *session.Session
	request *prune.Request
	pruner  *prune.Pruner
}

// Size is how full the context is.
type Size struct {
	Chars int     `json:"chars"`
	Ratio float64 `json:"ratio"`
	// PromptTokens estimates the bill. It is nil when there is no usage on record.
	PromptTokens *int `json:"promptTokens"`
}

// Change is a message that is not sent as it is stored.
type Change struct {
	Line          int           `json:"line,omitempty"`
	Role          prune.Role    `json:"role"`
	Tool          string        `json:"tool,omitempty"`
	Actions       prune.Actions `json:"actions"`
	AlreadyPruned bool          `json:"alreadyPruned"`
	BeforeChars   int           `json:"beforeChars"`
	AfterChars    int           `json:"afterChars"`

	Item *prune.Item `json:"-"`
}

func changeOf(item *prune.Item) Change {
	m := item.Message
	return Change{m.Line, m.Role, m.Tool, item.Actions, item.AlreadyPruned, item.BeforeChars, item.AfterChars, item}
}

func changesAmong(items []prune.Item) []Change {
	count := 0
	for i := range items {
		count += int(min(items[i].Actions, 1))
	}
	changes := make([]Change, 0, count)
	for i := range items {
		if items[i].Actions != 0 {
			changes = append(changes, changeOf(&items[i]))
		}
	}
	return changes
}

// request is what the gates saw.
type request struct {
	replay.Step
	context *prune.Context
	model   prune.Model
	// assumed: the clock's state was not measured or given.
	assumed bool
}

// Figures makes the request and measures it, without explaining it.
func Figures(s *session.Session, options Options) (*Report, error) {
	r, _, err := measure(s, options)
	return r, err
}

// Run makes the request and explains it.
func Run(s *session.Session, options Options) (*Report, error) {
	r, made, err := measure(s, options)
	if err != nil {
		return nil, err
	}
	r.Changes = changesAmong(r.Items)
	r.TTLExpiries, _ = s.Timeline.Expiries(r.Settings.TTL)
	r.Gates = r.gates(made)
	if r.Verdict == prune.ServerSide {
		r.ServerSide = r.serverClearing()
	}
	r.Caveat = s.Caveat(made.model, r.Verdict.Pruned())
	r.Summary, r.Notes = r.summary(made), r.notes(made)
	r.warnOfCap()
	return r, nil
}

func measure(s *session.Session, options Options) (*Report, *request, error) {
	r := &Report{At: options.At, Settings: options.Settings, Warnings: s.AllWarnings(), session: s}
	var made *request
	if options.At == 0 {
		made = r.next(options.Idle)
	} else if index, err := requestAt(s, options.At); err != nil {
		return nil, nil, err
	} else {
		made = r.past(index)
	}
	r.Header, r.Verdict, r.Items = s.Header(made.model), made.Verdict, r.pruner.Items()
	r.Before, r.After = r.size(made.context.Before.Chars), r.size(made.AfterChars)
	if before, after, known := s.Ledger.Prompts(made.Index, made.Withheld); known {
		r.Before.PromptTokens, r.After.PromptTokens = new(int(math.Round(before))), new(int(math.Round(after)))
	}
	for i := range r.Items {
		r.Composition.addMessage(s.Timeline.Release, &r.Items[i])
	}
	return r, made, nil
}

func (r *Report) size(chars int) Size {
	return Size{Chars: chars, Ratio: prune.Ratio(chars, r.Window.Tokens)}
}

func (r *Report) next(idle *time.Duration) *request {
	s, t := r.session, r.session.Timeline
	made := &request{context: &t.Next, model: t.Model, assumed: idle == nil}
	made.Index, made.Clock = len(t.Requests), prune.ClockExpired
	if idle != nil {
		made.Idle, made.Clock = *idle, prune.ClockAfter(*idle, r.Settings.TTL)
	}
	r.request, r.pruner = &t.Pending, prune.NewPruner(t, r.Settings)
	if t.MarksLine > 0 {
		r.pruner.Remember(s.Transcript.Marks(t.MarksLine))
	}
	made.Outcome = r.pruner.Request(made.context, s.Config.Route(t.Model), made.Clock)
	return made
}

func (r *Report) past(index int) *request {
	t, player := r.session.Timeline, replay.NewPlayer(r.session)
	r.request, r.pruner = &t.Requests[index], player.Pruner
	made := &request{context: t.Past[index], model: *r.request.Model()}
	player.Play(r.Settings, func(step *replay.Step) bool {
		made.Step = *step
		return step.Index < index
	})
	return made
}

func requestAt(s *session.Session, line int) (int, error) {
	requests := s.Timeline.Requests
	if i := slices.IndexFunc(requests, func(r prune.Request) bool { return r.Reply.Line == line }); i >= 0 {
		return i, nil
	}
	if len(requests) == 0 {
		return 0, fmt.Errorf("--at %d: this session has no request to a model; leave out --at", line)
	}
	after, _ := slices.BinarySearchFunc(requests, line, func(r prune.Request, line int) int { return r.Reply.Line - line })
	var near []string
	for _, r := range requests[max(0, after-1):min(after+1, len(requests))] {
		near = append(near, fmt.Sprint(r.Reply.Line))
	}
	return 0, fmt.Errorf("--at %d: that line is not a model's reply on the active branch; the nearest %s %s, and prunectl replay --format csv lists them all",
		line, phrase.Agree(len(near), "is", "are"), phrase.List(near))
}

// warnOfCap warns when OpenClaw's separate limit on result sizes would cut further.
func (r *Report) warnOfCap() {
	each, total := prune.ResultCaps(r.Window.Tokens)
	over, sum := 0, 0
	for i := range r.Items {
		if item := &r.Items[i]; item.Message.Role == prune.RoleToolResult && !item.Actions.Prunes() {
			length := item.Message.TextLength()
			if sum += length; length > each {
				over++
			}
		}
	}
	const notModelled = "OpenClaw's separate cap on tool results, which is not modelled, may cut more: "
	if over > 0 {
		r.Warnings = append(r.Warnings, r.session.Warning(notModelled+"%s over %s chars", phrase.Count(over, "result")+phrase.Agree(over, " is", " are"), phrase.Int(each)))
	} else if sum > total {
		r.Warnings = append(r.Warnings, r.session.Warning(notModelled+"together they are over %s chars", phrase.Int(total)))
	}
}
