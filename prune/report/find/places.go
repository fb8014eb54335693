package find

import (
	"prunectl/prune"
	"prunectl/prune/report"
	"prunectl/prune/request"
	"prunectl/prune/session"
)

// Places says where each line of a transcript stands in one request.
type Places struct {
	session *session.Session
	made    *session.SimulatedRequest
	items   map[int]*request.Item
	// left is what history cleanup left of each line of an item.
	left map[int][]prune.Block
	// absent has the fate of the other lines on the branch, and cutBy the entry that took the compacted ones.
	absent        map[int]report.Fate
	cutBy         map[int]*prune.Entry
	serverCleared map[*request.Item]bool
}

// NewPlaces lays out a request, given its items.
func NewPlaces(s *session.Session, made *session.SimulatedRequest, items []request.Item) *Places {
	c := s.Conversation
	p := &Places{
		session: s, made: made,
		items: make(map[int]*request.Item, len(items)), left: make(map[int][]prune.Block, len(items)),
		absent: make(map[int]report.Fate, len(c.Branch.Entries)),
		cutBy:  c.LostAtBoundaries(made.Asked), serverCleared: map[*request.Item]bool{},
	}
	fate := report.CleanedUp
	for _, e := range c.Branch.Entries {
		if e.Message != nil && e.Message == made.Asked.Reply {
			fate = report.Later
		}
		p.absent[int(e.Line)] = fate
	}
	for _, m := range c.LeftOut(made.Asked, made.Context) {
		p.absent[m.Line] = report.Unloaded
	}
	for line := range p.cutBy {
		p.absent[line] = report.Compacted
	}
	for i := range items {
		p.add(&items[i])
	}
	if clearing := report.ServerClearingOf(s, made, items); clearing != nil && clearing.Expected {
		for _, item := range clearing.Open {
			p.serverCleared[item] = true
		}
	}
	return p
}

// add places an item, which may be several messages merged.
func (p *Places) add(item *request.Item) {
	p.items[item.Message.Line] = item
	for blocks := item.Message.Blocks; len(blocks) > 0; {
		line, n := blocks[0].Line, 1
		for n < len(blocks) && blocks[n].Line == line {
			n++
		}
		p.items[int(line)], p.left[int(line)], blocks = item, blocks[:n], blocks[n:]
	}
}

// Of returns the item that holds a line, or else nil and why none does.
func (p *Places) Of(line int) (*request.Item, report.Fate) {
	item := p.items[line]
	switch fate, isOnBranch := p.absent[line]; {
	case item != nil && p.serverCleared[item]:
		return item, report.ServerCleared
	case item != nil:
		return item, report.FateOf(item.Actions)
	case isOnBranch:
		return nil, fate
	}
	return nil, report.OffBranch
}
