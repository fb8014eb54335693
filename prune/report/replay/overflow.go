package replay

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"

	"prunectl/prune"
	"prunectl/prune/config"
	"prunectl/prune/history"
	"prunectl/prune/report"
	"prunectl/prune/request"
	"prunectl/prune/session"
)

// The causes of an overflow. ToolCause is followed by the tool's name.
const (
	SystemCause       = "system"
	ConversationCause = "conversation"
	ToolCause         = "tool:"
)

// RefusedPrompt is a prompt that was too long.
type RefusedPrompt struct {
	// Tokens is its size, as the error states it if IsStated, and otherwise as an estimate.
	Tokens   float64
	IsStated bool
	// WindowTokens is the limit that the error states, or 0.
	WindowTokens int
	// Share is that of the largest part. Results counts the results in it, if it is a tool's.
	Share   float64
	Results int
	// IsRewound: it is off the active branch, so it is measured by the request before it on that branch.
	IsRewound bool
	// Remedy is nil unless a setting was tried and would have prevented it.
	Remedy *Remedy

	// sentTokens is the estimate that its parts add up to.
	sentTokens float64
	// limit is the size up to which the model is known to take a prompt, or 0.
	limit float64
}

// overflows lists those on and off the active branch, in the order of their requests, and as yet without a cause.
func overflows(s *session.Session) (events []Event) {
	requests := s.Conversation.Requests
	for _, overflow := range s.Overflows() {
		e := newEvent(s, Overflow, overflow.First.Reply.Line, overflow.First.Start)
		e.Count = overflow.Count
		e.IsLast = e.Request+e.Count == len(requests)
		e.Prompt = &RefusedPrompt{Tokens: float64(overflow.PromptTokens), WindowTokens: overflow.WindowTokens}
		events = append(events, e)
	}
	if len(requests) == 0 {
		return nil
	}
	for _, reply := range s.AbandonedOverflows() {
		e, stated := newEvent(s, Overflow, reply.Line, reply.Time), reply.Reply.Failure()
		e.Request = max(0, sort.Search(len(requests), func(i int) bool { return requests[i].Start > reply.Time })-1)
		e.Prompt = &RefusedPrompt{
			Tokens: float64(stated.PromptTokens), WindowTokens: stated.WindowTokens, IsRewound: true,
		}
		events = append(events, e)
	}
	slices.SortStableFunc(events, func(a, b Event) int { return a.Request - b.Request })
	return events
}

// measureOverflows finds the cause of the overflows of the request that the replay has just made.
func (r *run) measureOverflows(step *session.Step) {
	for ; r.measured < len(r.overflows) && r.overflows[r.measured].Request == step.Index; r.measured++ {
		e := &r.overflows[r.measured]
		tokens, results := r.promptParts(step, r.RecordedPrunes > 0)
		prompt := e.Prompt
		prompt.IsStated = prompt.Tokens > 0
		if step.Index < r.firstMeasurable {
			// No bill tells the size of the system prompt, but it must have been what the messages were not.
			least := cmp.Or(prompt.Tokens, float64(prompt.WindowTokens), float64(usualWindows[0]))
			tokens[SystemCause] = max(tokens[SystemCause], least-sumOf(tokens))
		}
		e.Cause = slices.MaxFunc(slices.Sorted(maps.Keys(tokens)), func(a, b string) int {
			return cmp.Compare(tokens[a], tokens[b])
		})
		prompt.sentTokens = sumOf(tokens)
		prompt.Share = report.ShareOf(tokens[e.Cause], prompt.sentTokens)
		prompt.Results = results[e.Cause]
		if !prompt.IsStated && step.Index >= r.firstMeasurable {
			prompt.Tokens = r.prompts.tokens[step.Index]
		}
	}
}

// firstMeasurable returns the first request for whose prompt a bill or an earlier answer gives a measure.
func firstMeasurable(s *session.Session) int {
	requests := s.Conversation.Requests
	answered := slices.IndexFunc(requests, func(asked history.Request) bool { return !asked.Reply.Reply.Stop.Failed() })
	switch {
	case s.Ledger.Billed > 0:
		return 0
	case answered < 0:
		return len(requests)
	}
	return answered + 1
}

// promptParts estimates the tokens of a prompt by cause, and counts each tool's results.
// Unless isPruned, it takes back what the replay pruned, since a session that was never pruned sent all that.
func (r *run) promptParts(step *session.Step, isPruned bool) (tokens map[string]float64, results map[string]int) {
	s := r.session
	tokens = map[string]float64{SystemCause: s.Ledger.SystemTokens, ConversationCause: 0}
	results = map[string]int{}
	for _, item := range step.Engine.Items() {
		cause, chars := ConversationCause, item.AfterChars
		if item.Message.Role == prune.RoleToolResult {
			cause = ToolCause + item.Message.Tool
			results[cause]++
		}
		if item.Actions.Prunes() && !isPruned {
			chars = min(item.BeforeChars, request.CapsFor(s.RouteOf(step.Index)).Each)
		}
		tokens[cause] += s.Rates.Of(item.Message.Line).Amount(prune.Size{Chars: chars}).Tokens
	}
	return tokens, results
}

// sumOf adds in a fixed order, so that every run gives the same figure.
func sumOf(tokens map[string]float64) (sum float64) {
	for _, part := range slices.Sorted(maps.Values(tokens)) {
		sum += part
	}
	return sum
}

// LikelyWindow is the size just under which a model overflowed again and again.
type LikelyWindow struct {
	Model     string `json:"model"`
	Tokens    int    `json:"tokens"`
	Overflows int    `json:"overflows"`
	// AssumedTokens is the window that the replay took it to have.
	AssumedTokens int `json:"assumedTokens"`
}

var usualWindows = []int{8192, 16_384, 32_768, 65_536, 98_304, 128_000, 131_072, 163_840, 200_000, 262_144, 400_000}

// justUnder is the share of a window from which a prompt is close to it.
const justUnder = 0.8

// likelyWindow looks at the model of the latest overflow.
func (r *run) likelyWindow() *LikelyWindow {
	const fewestOverflows, clearlySmaller = 2, 0.9
	if len(r.overflows) < fewestOverflows {
		return nil
	}
	c := r.session.Conversation
	model := c.Requests[r.overflows[len(r.overflows)-1].Request].ModelIndex
	assumed := r.session.Window(c.Models[model])
	if !slices.Contains([]string{config.SourceAssumed, config.SourceModel, config.SourceBills}, assumed.Source) {
		return nil
	}
	likely := &LikelyWindow{
		Model: c.Models[model].String(), Tokens: windowAbove(r.prompts.largestAccepted()[model]),
		AssumedTokens: assumed.Value,
	}
	for _, e := range r.overflows {
		if c.Requests[e.Request].ModelIndex == model && e.Request > 0 &&
			r.prompts.accepted(e.Request-1) >= justUnder*float64(likely.Tokens) {
			likely.Overflows++
		}
	}
	isSmaller := likely.Tokens > 0 && float64(likely.Tokens) < clearlySmaller*float64(assumed.Value)
	if likely.Overflows < fewestOverflows || !isSmaller {
		return nil
	}
	return likely
}

// windowAbove returns the usual window that a prompt is just under, or else the next thousand.
func windowAbove(prompt float64) int {
	i, _ := slices.BinarySearch(usualWindows, int(math.Ceil(prompt)))
	if i < len(usualWindows) && prompt >= justUnder*float64(usualWindows[i]) {
		return usualWindows[i]
	}
	return int(math.Ceil(prompt/1000)) * 1000
}
