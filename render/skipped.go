package render

import (
	"prunectl/prune/phrase"
	"prunectl/prune/store"
)

// skipCounts says how many paths were skipped for each reason.
func skipCounts(skipped []store.Skip) (counts []string) {
	var reasons []string
	byReason := map[string]int{}
	for _, skip := range skipped {
		reason := skip.Reason
		if skip.Unreadable {
			reason = "unreadable"
		}
		if byReason[reason]++; byReason[reason] == 1 {
			reasons = append(reasons, reason)
		}
	}
	for _, reason := range reasons {
		counts = append(counts, phrase.Int(byReason[reason])+" skipped: "+reason)
	}
	return counts
}
