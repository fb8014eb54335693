package entrytest

import (
	"testing"
	"time"
)

func TestEntriesFormAChainFromLineTwo(t *testing.T) {
	entries := Read(t, User("hi"), Reply("hello"), User("again").After(time.Minute)).Entries
	first := entries[0]
	if first.Line != 2 || first.ID != ID(2) || first.ParentID != "" || first.Message.Time != Time(2) {
		t.Errorf("first: %+v", first)
	}
	if last := entries[2]; last.ParentID != ID(3) || last.Time != Time(4)+60_000 {
		t.Errorf("last: %+v", last)
	}
}

func TestChangingAnEntryLeavesTheOriginal(t *testing.T) {
	reply := Reply("hello")
	entries := Read(t, reply.Stopped("error"), reply).Entries
	if !entries[0].Message.Reply.Stop.Failed() || entries[1].Message.Reply.Stop.Failed() {
		t.Error("only the first should have failed")
	}
}
