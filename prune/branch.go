package prune

import "slices"

// EntryKind is the type of a transcript entry.
type EntryKind uint8

// The kinds of entry that the rules tell apart.
const (
	OtherEntry EntryKind = iota
	MessageEntry
	CompactionEntry
	ResetEntry
	LeafEntry
	ModelChangeEntry
	// ClockEntry is a cache-ttl record, which OpenClaw writes only while pruning is on.
	ClockEntry
	// MarksEntry is a ClockEntry that also lists the results pruned so far.
	MarksEntry
)

// Entry is one line of a transcript, other than the header.
type Entry struct {
	Kind EntryKind
	// Adrift: the entry has no parentId key, and hangs from the leaf as it then stood.
	Adrift bool
	// Side: the entry does not become the leaf.
	Side bool
	// Excluded: the message has excludeFromContext.
	Excluded bool
	// SetsClock: a cache-ttl entry has a numeric timestamp, which shows that pruning was on.
	SetsClock bool

	Line         int32
	ID, ParentID string
	Time         int64    // Unix milliseconds; 0 when not recorded
	Message      *Message // what the entry gives to a context; for a compaction, its summary
	// Control is set on a compaction, reset, leaf, model change or marks entry.
	*Control
}

// Control is what an entry says about the conversation.
type Control struct {
	// Target is the first entry that a compaction or reset keeps, or a leaf entry's new leaf.
	Target string
	Model  *Model // of a model change
	// Strength counts the marks of a MarksEntry, hard ones twice, so it rises with every round.
	Strength int
}

// Branch is the path from the root of a transcript to its leaf.
type Branch struct {
	Entries []*Entry
	// BrokenAt is the line whose parent is unknown or its own descendant, or 0.
	BrokenAt int
	// FellOut counts the entries before that line which are not on the branch.
	FellOut int
}

// ActiveBranch follows the entries' parents up from the leaf.
func ActiveBranch(entries []*Entry) Branch {
	const root, unknown = -1, -2
	// Nearly every parent is the entry just before, so the index is made only when one is not.
	var byID map[string]int32
	find := func(id string, from int) int32 {
		switch {
		case id == "":
			return root
		case byID == nil && from > 0 && entries[from-1].ID == id:
			return int32(from - 1)
		case byID == nil:
			byID = make(map[string]int32, len(entries))
			for i, e := range entries {
				byID[e.ID] = int32(i)
			}
		}
		if i, ok := byID[id]; ok {
			return i
		}
		return unknown
	}

	parents := make([]int32, len(entries))
	leaf := int32(root)
	for i, e := range entries {
		parents[i] = find(e.ParentID, i)
		if e.Adrift {
			parents[i] = leaf
		}
		switch {
		case e.Kind == LeafEntry:
			if target := find(e.Target, i); target != unknown {
				leaf = target
			}
			parents[i] = leaf
		case !e.Side:
			leaf = int32(i)
		}
	}

	branch := Branch{Entries: make([]*Entry, 0, len(entries))}
	visited := make([]bool, len(entries))
	top, at := leaf, leaf
	for ; at >= 0 && !visited[at]; top, at = at, parents[at] {
		visited[at] = true
		branch.Entries = append(branch.Entries, entries[at])
	}
	slices.Reverse(branch.Entries)
	if at != root {
		branch.BrokenAt = int(entries[top].Line)
		for _, onBranch := range visited[:top] {
			if !onBranch {
				branch.FellOut++
			}
		}
	}
	return branch
}
