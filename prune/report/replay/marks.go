package replay

import (
	"prunectl/prune"
	"prunectl/prune/history"
)

// MarkCheck compares the replay's marks with the last ones on record.
type MarkCheck struct {
	Line       int `json:"line"`
	Recorded   int `json:"recorded"`
	Reproduced int `json:"reproduced"`
	// Extra counts the replay's marks on results that the record leaves alone.
	Extra int `json:"extra"`
}

// Differs reports whether the replay pruned other results than OpenClaw did.
func (c *MarkCheck) Differs() bool { return c.Reproduced < c.Recorded || c.Extra > 0 }

// writtenAfter reports whether request i is the last to have started before a line was written.
// OpenClaw records its marks when it sends a request, which is ahead of the reply's line.
func writtenAfter(c *history.Conversation, i, line int) bool {
	started := func(i int) bool {
		r := &c.Requests[i]
		if len(r.Added) > 0 {
			return r.Added[len(r.Added)-1].Line < line
		}
		return r.Reply.Line < line
	}
	return line > 0 && started(i) && (i+1 == len(c.Requests) || !started(i+1))
}

func checkMarks(record prune.Record, line int, made map[prune.Key]prune.Actions) *MarkCheck {
	check := &MarkCheck{Line: line, Recorded: len(record.Marks)}
	for key, mark := range record.Marks {
		if made[key] == mark.Action {
			check.Reproduced++
		}
		delete(made, key)
	}
	check.Extra = len(made)
	return check
}
