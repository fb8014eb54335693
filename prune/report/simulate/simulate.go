// Package simulate reports on one request: the next one, or a past one.
package simulate

import (
	"strconv"
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/report"
	"prunectl/prune/report/find"
	"prunectl/prune/request"
	"prunectl/prune/session"
	"prunectl/prune/settings"
)

// Options say which request to make, and what to fetch of its text.
type Options struct {
	Settings settings.Pruning
	// Idle is how long the clock has run. When nil, the TTL is taken to have run out.
	Idle *time.Duration
	// At names a past request. Its zero value means the next one.
	At At
	// Find is a text to search for, and Line a message to show whole. Either takes the place of the usual texts.
	Find  string
	Line  int
	Texts Texts
	// Commands writes the command that makes the same request.
	Commands report.Commands
}

// Report is what happens to one request.
type Report struct {
	report.Header
	// At is the line of the request, when it is a past one, and Recorded what its bill shows.
	At       int              `json:"at,omitempty"`
	Recorded *billing.Receipt `json:"recorded,omitempty"`
	Verdict  prune.Verdict    `json:"verdict"`
	Gates    []Gate           `json:"gates"`
	Before   report.Size      `json:"before"`
	After    report.Size      `json:"after"`
	// Unloaded counts the messages that the load limit left out.
	// BeyondHistoryLimit counts those that a channel's limit did.
	Unloaded           int `json:"unloaded"`
	BeyondHistoryLimit int `json:"beyondHistoryLimit"`
	// Overflowed: the provider refused this past request as too long.
	Overflowed bool `json:"-"`
	// CompactsFirst estimates that OpenClaw would compact rather than send this.
	CompactsFirst bool `json:"compactsFirst"`
	// TTLExpiries is how often the TTL ran out in the transcript.
	TTLExpiries  int                 `json:"ttlExpiries"`
	SystemPrompt report.SystemPrompt `json:"systemPrompt"`
	Composition  report.Composition  `json:"composition"`
	ServerSide   *ServerClearing     `json:"serverSide,omitempty"`
	Matches      []find.Match        `json:"matches,omitzero"`
	Message      *Shown              `json:"message,omitempty"`
	Warnings     []string            `json:"warnings"`
	Changes      []Change            `json:"-"` // written as rows, under "changes"

	Findings `json:"-"`
	Details  `json:"-"`
	// Command makes this request again. Fuller is for the caller to set, where the user named no session.
	Command string  `json:"-"`
	Fuller  *Fuller `json:"-"`
}

// Change is a message that is not sent as history cleanup left it.
type Change struct {
	Line          int           `json:"line,omitempty"`
	Role          prune.Role    `json:"role"`
	Tool          string        `json:"tool,omitempty"`
	Actions       prune.Actions `json:"actions"`
	AlreadyPruned bool          `json:"alreadyPruned"`
	BeforeChars   int           `json:"beforeChars"`
	AfterChars    int           `json:"afterChars"`
}

func changeOf(item *request.Item) Change {
	m := item.Message
	return Change{m.Line, m.Role, m.Tool, item.Actions, item.AlreadyPruned, item.BeforeChars, item.AfterChars}
}

func changesOf(items []*request.Item) []Change {
	changes := make([]Change, len(items))
	for i, item := range items {
		changes[i] = changeOf(item)
	}
	return changes
}

// ServerClearing is what is left to Anthropic's server.
type ServerClearing struct {
	report.ServerClearing
	// Clearable are the results that the request leaves open to clearing.
	Clearable []Change `json:"clearable"`
}

// A simulation is a request on its way to a report.
type simulation struct {
	*Report
	options *Options
	session *session.Session
	made    *session.SimulatedRequest
	items   []request.Item
	changed []*request.Item
	calls   []*prune.Block
}

// Run makes the request and explains it.
func Run(s *session.Session, options Options) (*Report, error) {
	made, err := makeRequest(s, &options)
	if err != nil {
		return nil, err
	}
	sim := &simulation{options: &options, session: s, made: made, items: made.Engine.Items()}
	for i := range sim.items {
		if sim.items[i].Actions != 0 {
			sim.changed = append(sim.changed, &sim.items[i])
		}
	}
	sim.measure()
	sim.explain()
	sim.Command = options.Commands.On("simulate", s.Found, sim.ownFlags()...)
	if err := sim.fetchTexts(); err != nil {
		return nil, err
	}
	return sim.Report, s.Err()
}

func (sim *simulation) measure() {
	s, made := sim.session, sim.made
	r := &Report{
		Header: report.HeaderOf(s, made.Model), Verdict: made.Verdict, Warnings: s.Warnings,
		Unloaded: made.Context.Unloaded, BeyondHistoryLimit: made.Context.Limited, Changes: changesOf(sim.changed),
		SystemPrompt: report.SystemPromptOf(s), Composition: report.CompositionOf(s.Conversation.Release, sim.items),
		Findings: Findings{Settings: made.Settings, Rules: s.Conversation.Release},
	}
	r.Before, r.After = report.SizesOf(made)
	r.TTLExpiries, _ = request.Expiries(s.Conversation, r.Settings.TTL)
	wasSent := false
	if reply := made.Asked.Reply; reply != nil {
		r.At, r.Recorded = reply.Line, s.Ledger.ReceiptOf(made.Index)
		r.Overflowed = reply.Reply.Overflow().Kind != ""
		wasSent = r.Recorded != nil || !reply.Reply.Stop.Failed()
	}
	opensTurn := made.Context.IsNext || made.Asked.OpensTurn
	r.CompactsFirst = !wasSent && made.Engine.CompactsFirst(opensTurn, s.Ledger.SystemTokens)
	if clearing := report.ServerClearingOf(s, made, sim.items); clearing != nil {
		r.ServerSide = &ServerClearing{*clearing, changesOf(clearing.Open)}
	}
	sim.Report = r
}

func (sim *simulation) ownFlags() []string {
	switch {
	case sim.At > 0:
		return []string{"--at=" + strconv.Itoa(sim.At)}
	case sim.options.Idle != nil:
		return []string{"--idle=" + prune.FormatDuration(*sim.options.Idle)}
	}
	return nil
}
