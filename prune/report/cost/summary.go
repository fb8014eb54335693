package cost

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"prunectl/prune/billing"
	"prunectl/prune/marker"
	"prunectl/prune/phrase"
)

// A cause is a part of the bill that has a name.
type cause struct {
	cost float64
	// subject begins its sentence, and detail ends it.
	subject, detail string
	isEstimate      bool
}

var triggerSubjects = map[string]string{
	string(marker.Heartbeat): "Heartbeats", string(marker.Cron): "Scheduled jobs",
	string(marker.Subagent): "Subagents", string(marker.Hook): "Webhooks", string(marker.Dreaming): "Dreaming", string(marker.System): "OpenClaw's own turns", abandoned: "Abandoned branches, with their output,",
}

// summary gives the total, and the largest causes that a user can do something about.
func (r *Report) summary(isFiltered bool) string {
	const mostCauses, notable = 3, 0.1
	t := r.Totals
	switch {
	case t.Requests == 0 && isFiltered:
		return "No billed request is within these filters."
	case t.Requests == 0:
		return "There is no usage on record, so there are no costs."
	}
	causes := slices.Concat(r.triggerCauses(), r.contentCauses(), r.cacheCauses())
	slices.SortStableFunc(causes, func(a, b cause) int { return cmp.Compare(b.cost, a.cost) })
	sentences := []string{"The bill is " + t.CostUnit.Format(t.Cost) + "."}
	var named float64
	for i, c := range causes[:min(mostCauses, len(causes))] {
		if i > 0 && c.cost < notable*t.Cost {
			break
		}
		amount := t.CostUnit.Format(c.cost)
		if c.isEstimate {
			amount = "about " + amount
		}
		sentences, named = append(sentences, fmt.Sprintf("%s cost %s (%s)%s.", c.subject, amount, phrase.Share(c.cost/t.Cost), c.detail)), named+c.cost
	}
	if named > t.Cost*1.005 {
		sentences = append(sentences, "These overlap.")
	}
	return strings.Join(sentences, " ")
}

func period(days []Row) string {
	days = slices.DeleteFunc(slices.Clone(days), func(day Row) bool { return day.Name == undated })
	switch len(days) {
	case 0:
		return ""
	case 1:
		return days[0].Name
	}
	return days[0].Name + " to " + days[len(days)-1].Name
}

func (r *Report) triggerCauses() (causes []cause) {
	for _, row := range r.ByTrigger {
		if subject := triggerSubjects[row.Name]; subject != "" {
			causes = append(causes, cause{cost: row.Cost, subject: subject})
		}
	}
	return causes
}

var contentSubjects = map[string]string{"system": "The system prompt", "conversation": "Resending messages, thinking and calls", output: "The model's output"}

func (r *Report) contentCauses() (causes []cause) {
	for _, row := range r.ByContent {
		if subject := contentSubjects[row.Name]; subject != "" {
			causes = append(causes, cause{cost: row.Cost, subject: subject, isEstimate: row.Name != output})
		}
	}
	if cost, largest := sumOf(r.ByContent, "tool:"); cost > 0 {
		causes = append(causes, cause{cost, "Tool results", ", most of all " + largest, true})
	}
	return causes
}

func (r *Report) cacheCauses() (causes []cause) {
	if cost, largest := sumOf(r.ByCache, missOf); cost > 0 {
		causes = append(causes, cause{cost, "Cache misses", missDetails(billing.CacheState(largest)), true})
	}
	if cost, _ := sumOf(r.ByCache, uncached); cost > 0 {
		causes = append(causes, cause{cost: cost, subject: "Prompts to models with no cache on record"})
	}
	return causes
}

func missDetails(state billing.CacheState) string {
	switch state {
	case billing.Expired:
		return ", most of all after idle gaps"
	case billing.Unexplained:
		return ", most of all for no cause on record"
	}
	return ", most of all because " + state.Cause()
}

// sumOf adds up the ranked rows with a prefix, and names the largest without it.
func sumOf(rows []Row, prefix string) (cost float64, largest string) {
	for _, row := range rows {
		if name, has := strings.CutPrefix(row.Name, prefix); has {
			cost, largest = cost+row.Cost, cmp.Or(largest, name)
		}
	}
	return cost, largest
}
