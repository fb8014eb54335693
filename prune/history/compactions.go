package history

import "prunectl/prune"

// Compaction is a compaction on the branch.
type Compaction struct {
	Entry *prune.Entry
	// Epoch is the one that it ends.
	Epoch int
	// Dropped are the messages that its summary stands for, beside any earlier summary.
	Dropped []*prune.Message
}

// Compactions lists the branch's compactions, in order.
func (c *Conversation) Compactions() (compactions []Compaction) {
	first := 0
	for epoch, b := range c.boundaries {
		if b.summary != nil {
			dropped := c.Messages[min(first, b.firstKept):b.firstKept]
			compactions = append(compactions, Compaction{c.Branch.Entries[b.entry], epoch, dropped})
		}
		first = b.firstKept
	}
	return compactions
}
