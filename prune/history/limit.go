package history

import "prunectl/prune"

// channelLimit returns the place from which a history keeps its messages under a
// channel's limit on user messages, and how many ahead of that stay all the same: a leading summary.
func channelLimit(history []*prune.Message, limit int, release *prune.Release) (leading, from int) {
	if limit <= 0 {
		return 0, 0
	}
	var users []int
	for i, m := range history {
		if m.Role == prune.RoleUser {
			users = append(users, i)
		}
	}
	keep := min(len(users), limit)
	if release.LimitsHistoryInSteps {
		most := (3*limit + 1) / 2
		keep = len(users)
		if len(users) > most {
			keep = limit + (len(users)-limit)%(most-limit+1)
		}
	}
	if keep == len(users) {
		return 0, 0
	}
	if history[0].Role == prune.RoleCompaction {
		leading = 1
	}
	return leading, users[len(users)-keep]
}
