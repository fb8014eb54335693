package history_test

import (
	"fmt"
	"testing"

	"prunectl/prune"
	"prunectl/prune/history"
)

func TestActiveBranch(t *testing.T) {
	child := func(id, parent string) prune.Entry { return prune.Entry{ID: id, ParentID: parent} }
	leaf := func(target string) prune.Entry {
		return prune.Entry{ID: "leaf", Kind: prune.LeafEntry, Control: &prune.Control{Target: target}}
	}
	a, b := child("a", ""), child("b", "a")
	for _, c := range []struct {
		name              string
		given             []prune.Entry
		want              string
		brokenAt, fellOut int
	}{
		{name: "no entries", want: "[]"},
		{name: "the last entry is the leaf", given: []prune.Entry{a, b, child("c", "a")}, want: "[a c]"},
		{name: "a side entry is not", given: []prune.Entry{a, b, {ID: "c", ParentID: "b", Side: true}}, want: "[a b]"},
		{name: "a leaf entry moves it", given: []prune.Entry{a, b, leaf("a")}, want: "[a]"},
		{name: "but not to an unknown target", given: []prune.Entry{a, b, leaf("x")}, want: "[a b]"},
		{name: "no parent key hangs from the leaf",
			given: []prune.Entry{a, b, leaf("a"), {ID: "c", HasNoParentID: true}}, want: "[a c]"},
		{name: "a null parent starts anew", given: []prune.Entry{a, b, child("c", "")}, want: "[c]"},
		{name: "an unknown parent ends it", given: []prune.Entry{a, b, child("c", "x"), child("d", "c")}, want: "[c d]",
			brokenAt: 3, fellOut: 2},
		{name: "so does a cycle", given: []prune.Entry{child("a", "b"), b}, want: "[a b]", brokenAt: 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			var given []*prune.Entry
			for i, e := range c.given {
				e.Line = int32(i + 1)
				given = append(given, &e)
			}
			branch := history.ActiveBranch(given)
			var ids []string
			for _, e := range branch.Entries {
				ids = append(ids, e.ID)
			}
			equal(t, "entries", fmt.Sprint(ids), c.want)
			equal(t, "broken at", branch.BrokenAt, c.brokenAt)
			equal(t, "fell out", branch.FellOut, c.fellOut)
		})
	}
}
