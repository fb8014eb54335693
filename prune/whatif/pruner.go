package whatif

import (
	"iter"
	"math"
	"slices"

	"prunectl/prune/billing"
	"prunectl/prune/history"
	"prunectl/prune/session"
	"prunectl/prune/settings"
)

// Pruner bills one loaded session under other pruning settings, request by request. It starts from the run with
// pruning off, and changes only what pruning changes: the size of the prompt, and how much of it the cache still holds.
// It keeps its buffers between runs, so give each goroutine its own.
type Pruner struct {
	*session.Player
	*Unpruned
	// sent has an entry for each bill so far.
	sent []cacheEntry
	// latest is the last bill of each model, or -1.
	latest []int
	gauge  *billing.Gauge
}

// Unpruned is a session's bills as they would have been with pruning off.
type Unpruned struct {
	session *session.Session
	account *billing.Account
	// off has a bill for each of the account's.
	off []billing.Bill
	// OffCost adds up those that count.
	OffCost float64
}

// A cacheEntry is what a request left in the cache.
type cacheEntry struct {
	earlier        int // the bill before it of the same model, or -1
	withheldChars  int
	withheldTokens float64
	hadRound       bool
}

// Tally sums up a run, or several.
type Tally struct {
	session.Tally
	Cost float64
}

// Add takes in the tally of another session.
func (t *Tally) Add(other *Tally) {
	t.Tally.Add(&other.Tally)
	t.Cost += other.Cost
}

// Unprune undoes the prunes that a session's bills show.
func Unprune(s *session.Session, account *billing.Account) *Unpruned {
	u := &Unpruned{session: s, account: account, off: make([]billing.Bill, len(account.Bills))}
	for i := range account.Bills {
		b := &account.Bills[i]
		u.off[i] = b.WithPrompt(b.Usage.Prompt()+b.WithheldTokens, u.readWithoutPruning(i))
		if b.Counts {
			u.OffCost += u.off[i].Cost()
		}
	}
	return u
}

// readWithoutPruning gives back the cache reads that a recorded prune cost.
func (u *Unpruned) readWithoutPruning(i int) float64 {
	b := &u.account.Bills[i]
	read := b.Usage.CacheRead
	if !u.continues(i, i-1) || !b.Model.Caches {
		return read
	}
	switch before := &u.account.Bills[i-1]; {
	case (b.WasPruned || before.WasPruned) && b.Since(before.Request) <= before.Life:
		return u.off[i-1].Usage.Prompt()
	case !b.WasPruned && read > u.account.SystemTokens:
		return read + before.WithheldTokens*min(1, read/before.Usage.Prompt())
	}
	return read
}

// continues reports whether bill i has the model and the uncompacted history of an earlier one.
func (u *Unpruned) continues(i, earlier int) bool {
	bills := u.account.Bills
	return earlier >= 0 && bills[i].Model == bills[earlier].Model && bills[i].Epoch == bills[earlier].Epoch
}

// NewPruner returns a pruner for the session.
func (u *Unpruned) NewPruner() *Pruner {
	return &Pruner{Player: session.NewPlayer(u.session), Unpruned: u}
}

// Play replays the session. visit, if given, is called after each request, with no bill if that has no usage on record.
func (p *Pruner) Play(
	contexts iter.Seq2[int, *history.Context], pruning settings.Pruning, visit func(*session.Step, *billing.Bill),
) (tally Tally) {
	p.sent, p.gauge = p.sent[:0], p.session.Ledger.NewGauge()
	p.latest = slices.Repeat([]int{-1}, len(p.account.Models))
	var changed billing.Bill
	tally.Tally = p.Player.Play(contexts, pruning, func(step *session.Step) bool {
		var bill *billing.Bill
		if next := len(p.sent); next < len(p.off) && p.off[next].Index == step.Index {
			bill = p.bill(next, step, &changed)
			if bill.Counts {
				tally.Cost += bill.Cost()
			}
		}
		if visit != nil {
			visit(step, bill)
		}
		return true
	})
	return tally
}

// bill returns the bill of a request that the engine has just made. One that pruning has changed is put in changed.
func (p *Pruner) bill(i int, step *session.Step, changed *billing.Bill) *billing.Bill {
	off := &p.off[i]
	prompt := off.Usage.Prompt()
	p.gauge.Add(step.Index, step.Results.Tokens)
	scale := billing.ShareThatFits(step.Results.Tokens, prompt, p.account.SystemTokens)
	entry := cacheEntry{
		earlier: p.latest[off.TermsIndex], hadRound: step.Verdict.Pruned(),
		withheldChars: step.Withheld.Chars, withheldTokens: step.Withheld.Tokens * scale,
	}
	p.sent = append(p.sent, entry)
	p.latest[off.TermsIndex] = i
	if entry.withheldChars == 0 && (entry.earlier < 0 || p.sent[entry.earlier].withheldChars == 0) {
		return off
	}
	*changed = off.WithPrompt(max(0, prompt-entry.withheldTokens), p.read(i, step, scale))
	return changed
}

// IsRough reports, after a whole run, that the stored results are more than the bills can have held.
func (p *Pruner) IsRough() bool { return p.gauge.IsRough() }

// read is how much of a request the cache still holds. It is never more than
// the run with pruning off read, so a miss that nothing explains stays a miss.
func (p *Pruner) read(i int, step *session.Step, scale float64) float64 {
	recorded, off, entry := &p.account.Bills[i], p.off[i].Usage, &p.sent[i]
	read := min(off.CacheRead, p.account.SystemTokens)
	switch {
	case !p.continues(i, entry.earlier):
		return max(read, off.CacheRead-entry.withheldTokens)
	case entry.hadRound == recorded.WasPruned && p.isAsRecorded(i) && p.isAsRecorded(entry.earlier):
		// This is what really happened, so the bill says what share was read.
		shareRead := recorded.Usage.CacheRead / recorded.Usage.Prompt()
		return min(off.CacheRead, (off.Prompt()-entry.withheldTokens)*shareRead)
	case !recorded.Model.Writes && step.IntactTokens >= 0:
		// A provider with no breakpoints matches up to the first difference.
		read = min(off.CacheRead, p.account.SystemTokens+step.IntactTokens*scale)
	}
	if off.CacheRead <= read {
		return read
	}
	switch q := p.livePrefix(i, step); {
	case q < 0:
		return read
	case q == entry.earlier:
		return max(read, off.CacheRead-p.sent[q].withheldTokens)
	default:
		return max(read, min(off.CacheRead, p.off[q].Usage.Prompt())-p.sent[q].withheldTokens)
	}
}

// livePrefix returns the latest bill whose entry is alive, can be found, and begins this prompt; or -1.
// The record, not the clock, says whether the very latest is alive. An older
// one was last read by the request that followed it, if that one was not pruned.
func (p *Pruner) livePrefix(i int, step *session.Step) int {
	now, latest := &p.off[i], p.sent[i].earlier
	isPrefix := func(q int) bool { return step.Engine.WithheldBefore(p.off[q].Line) == p.sent[q].withheldChars }
	if isPrefix(latest) {
		return latest
	}
	reaches := lookBacks(step.Context.Messages)
	for renewed, q := latest, p.sent[latest].earlier; p.continues(i, q); renewed, q = q, p.sent[q].earlier {
		if p.sent[renewed].hadRound {
			renewed = q
		}
		if now.Since(p.off[renewed].Request) > p.off[renewed].Life {
			break
		}
		asked := &p.session.Conversation.Requests[p.off[q].Index]
		if (!now.Model.Writes || reaches[0].finds(asked) || reaches[1].finds(asked)) && isPrefix(q) {
			return q
		}
	}
	return -1
}

// isAsRecorded reports whether the record shows about as many tokens withheld from a request as the replay does.
func (p *Pruner) isAsRecorded(i int) bool {
	const tolerance = 0.05
	recorded, replayed := p.off[i].WithheldTokens, p.sent[i].withheldTokens
	if recorded == 0 || replayed == 0 {
		return recorded == replayed
	}
	return math.Abs(recorded-replayed) <= tolerance*p.off[i].Usage.Prompt()
}
