package history

import (
	"slices"
	"strconv"
	"strings"

	"prunectl/prune"
	"prunectl/prune/internal/jstext"
	"prunectl/prune/marker"
)

// This file has steps 6 to 8 of cleanup, which put tool calls in order.

// removeBrokenCalls is step 6.
func (c *cleaner) removeBrokenCalls(messages []*prune.Message) []*prune.Message {
	return rewrite(messages, func(m *prune.Message) *prune.Message {
		if m.Role != prune.RoleAssistant {
			return m
		}
		return nilIfEmpty(m.Without(func(b *prune.Block) bool { return isCall(b) && c.isBroken(b, m.Reply.Stop) }))
	})
}

func (c *cleaner) isBroken(call *prune.Block, stop prune.StopReason) bool {
	// A bar in the id marks OpenAI's Responses API, which leaves partialJson on finished calls.
	unfinished := call.Has(prune.PartialCall) &&
		(!c.release.KeepsFinishedPartials || stop != prune.StopToolUse || !strings.Contains(call.Call.ID, "|"))
	hasID := jstext.Trim(call.Call.ID) != ""
	return unfinished || !hasID || call.Has(prune.NoArguments) || !prune.ValidToolName(call.Call.Tool)
}

// pairCallsAndResults is step 7. It also returns the ids of the calls that got no result.
func (c *cleaner) pairCallsAndResults(messages []*prune.Message) (paired []*prune.Message, unanswered []string) {
	answers := c.findAnswers(messages)
	paired = make([]*prune.Message, 0, len(messages)+1)
	for _, m := range messages {
		isDropped := m.Role == prune.RoleToolResult || hasCalls(m) && m.Reply.Stop.Failed()
		if !isDropped {
			paired = append(paired, m)
		}
		for call := range calls(m) {
			result := answers[0]
			answers = answers[1:]
			if result == nil {
				unanswered = append(unanswered, call.Call.ID)
				result = c.madeUpResult(call.Call)
			}
			if !isDropped {
				paired = append(paired, result)
			}
		}
	}
	return paired, unanswered
}

func (c *cleaner) madeUpResult(call *prune.Call) *prune.Message {
	result := prune.Message{Role: prune.RoleToolResult, CallID: call.ID, Tool: call.Tool, Failed: true}
	return result.WithText(c.rules.missingResult)
}

// An openCall waits for its result. It has its number among all calls, and the reply that made it.
type openCall struct {
	number int
	reply  *prune.Message
}

// findAnswers returns the result of each call, or nil, in the order of the calls.
func (c *cleaner) findAnswers(messages []*prune.Message) []*prune.Message {
	answers := make([]*prune.Message, 0, len(messages)/2)
	open := map[string][]openCall{}
	var lastCaller *prune.Message
	for place := 0; place < len(messages); place++ {
		m := messages[place]
		// Nearly every call is answered at once, and need not wait.
		if results := answersAtOnce(m, messages[place+1:]); len(results) > 0 && len(open) == 0 {
			answers = append(answers, results...)
			lastCaller = m
			place += len(results)
			continue
		}
		for call := range calls(m) {
			open[call.Call.ID] = append(open[call.Call.ID], openCall{len(answers), m})
			answers = append(answers, nil)
			lastCaller = m
		}
		if m.Role != prune.RoleToolResult {
			continue
		}
		waiting := open[m.CallID]
		i := c.answered(waiting, lastCaller, m.CallID)
		if i < 0 {
			continue
		}
		answers[waiting[i].number] = m
		if len(waiting) == 1 {
			delete(open, m.CallID)
		} else {
			open[m.CallID] = slices.Delete(waiting, i, i+1)
		}
	}
	return answers
}

// answersAtOnce returns the results of a reply's calls if they all follow it, in order.
func answersAtOnce(reply *prune.Message, after []*prune.Message) []*prune.Message {
	count := 0
	for call := range calls(reply) {
		if count == len(after) || after[count].Role != prune.RoleToolResult || after[count].CallID != call.Call.ID {
			return nil
		}
		count++
	}
	return after[:count]
}

// answered says which of the waiting calls with an id gets a result, or -1.
func (c *cleaner) answered(waiting []openCall, lastCaller *prune.Message, id string) int {
	switch {
	case len(waiting) == 0:
		return -1
	case !c.release.AnswersNearestCall:
		return 0
	}
	nearest := waiting[len(waiting)-1].reply
	if nearest != lastCaller && lastCaller.Holds(func(b *prune.Block) bool { return isCall(b) && b.Call.ID == id }) {
		return -1 // This is a second answer to the latest call.
	}
	return slices.IndexFunc(waiting, func(call openCall) bool { return call.reply == nearest })
}

// renameCalls is step 8. Only the keys of memory depend on the new ids, so only results get them.
func (c *cleaner) renameCalls(messages []*prune.Message) []*prune.Message {
	c.counted = c.counted[:0]
	for i, m := range messages {
		if m.Role == prune.RoleToolResult && c.rules.renamesCalls {
			c.counted = append(c.counted, m)
			c.uses[m.CallID]++
			messages[i] = c.renamed(m)
		}
	}
	return messages
}

// renameAgain repeats step 8 on a stretch that is cleaned up. counted also has the results that step 10 dropped.
func (c *cleaner) renameAgain(messages, counted []*prune.Message) {
	for _, result := range counted {
		c.uses[result.CallID]++
		for len(messages) > 0 && (messages[0].Role != prune.RoleToolResult || messages[0].Line == 0) {
			messages = messages[1:]
		}
		if len(messages) > 0 && messages[0].Line == result.Line {
			messages[0] = c.renamed(result)
			messages = messages[1:]
		}
	}
}

// renamed returns the result that was counted last, under its new id.
func (c *cleaner) renamed(result *prune.Message) *prune.Message {
	id := result.CallID
	if use := c.uses[id]; use > 1 {
		id += ":" + strconv.Itoa(use)
	}
	id = c.rules.safeID(id)
	if id == result.CallID || result.Line == 0 {
		return result
	}
	renamed := *result
	renamed.CallID = id
	return &renamed
}

// uncount takes back the results that a stretch counted, as it will be cleaned again or has left the history.
func (c *cleaner) uncount(counted []*prune.Message) {
	for _, result := range counted {
		c.uses[result.CallID]--
		if c.uses[result.CallID] == 0 {
			delete(c.uses, result.CallID)
		}
	}
}

func (r *cleanupRules) safeID(id string) string {
	if r.sparesAnthropicIDs && marker.IsAnthropicID(id) || marker.IsFunctionsID(id) {
		return id
	}
	letters := marker.LettersOf(id)
	return letters[:min(len(letters), marker.RenamedChars)]
}
