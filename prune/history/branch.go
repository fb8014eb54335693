package history

import (
	"slices"

	"prunectl/prune"
)

// Branch is the path from the root of a transcript to its leaf.
type Branch struct {
	Entries []*prune.Entry
	// BrokenAt is the line whose parent is unknown or its own descendant, or 0.
	BrokenAt int
	// FellOut counts the entries before that line which are not on the branch.
	FellOut int
}

// ActiveBranch follows the entries' parents up from the leaf.
func ActiveBranch(entries []*prune.Entry) Branch {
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
		if e.HasNoParentID {
			parents[i] = leaf
		}
		switch {
		case e.Kind == prune.LeafEntry:
			if target := find(e.Target, i); target != unknown {
				leaf = target
			}
			parents[i] = leaf
		case !e.Side:
			leaf = int32(i)
		}
	}

	branch := Branch{Entries: make([]*prune.Entry, 0, len(entries))}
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
