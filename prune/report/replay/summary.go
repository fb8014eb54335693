package replay

import (
	"fmt"
	"math"
	"strings"

	"prunectl/prune/phrase"
	"prunectl/prune/report"
)

// summary is the answer in a sentence or two.
func (r *run) summary(caveat string) string {
	t := &r.Totals
	if t.Requests == 0 {
		return "There is no request to replay."
	}
	if t.Rounds == 0 {
		answer := "These settings never prune this session, so they save nothing and withhold nothing."
		if r.RecordedPrunes > 0 {
			answer += " As it was pruned, it ran with other settings or another window."
		}
		if t.Cost == nil {
			answer += " There is no usage on record, so there are no costs."
		}
		return strings.TrimSpace(caveat + " " + answer)
	}
	loss := fmt.Sprintf("withhold %s of tool output (%s on the worst request)", phrase.Percent(t.Loss), phrase.Percent(t.PeakLoss))
	answer := fmt.Sprintf("These settings prune %s and %s. There is no usage on record, so there are no costs.", phrase.Times(t.Rounds), loss)
	if t.Cost != nil {
		about, change := "about", *t.Cost-*t.OffCost
		if r.Rough {
			about = "very roughly"
		}
		amount := fmt.Sprintf("%s %s (%s)", about, t.CostUnit.Format(math.Abs(change)), phrase.Percent(report.ShareOf(math.Abs(change), *t.OffCost)))
		effect := "save " + amount + " against"
		if change > 0 {
			effect = "cost " + amount + " more than"
		}
		answer = fmt.Sprintf("These settings %s pruning off. They prune %s and %s.", effect, phrase.Times(t.Rounds), loss)
	}
	return strings.TrimSpace(caveat + " " + answer)
}

// costNotes say where the costs may not be those that a reader expects.
func (r *run) costNotes() (notes []string) {
	t := &r.Totals
	if t.Rounds > 0 && r.RecordedPrunes > 0 && report.IsFarFromBill(*t.Cost, *t.RecordedCost) {
		notes = append(notes, "These settings replay far from the bill: the session ran with others, or the estimate is off.")
	}
	if count := len(r.account.Abandoned); count > 0 {
		notes = append(notes, "These costs leave out "+phrase.Count(count, "billed request")+" on abandoned branches, which prunectl cost counts.")
	}
	return notes
}
