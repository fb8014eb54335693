package find

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"prunectl/prune"
	"prunectl/prune/internal/parallel"
	"prunectl/prune/report"
	"prunectl/prune/request"
)

// Match is a message that holds the text searched for.
type Match struct {
	Line int         `json:"line"`
	Time *time.Time  `json:"time"`
	Role prune.Role  `json:"role"`
	Tool string      `json:"tool,omitempty"`
	Fate report.Fate `json:"fate"`
	// LostAt is the compaction, reset or request at which the model lost it. It is nil when none is known.
	LostAt *Moment `json:"lostAt"`

	// Excerpt is the text around the first occurrence.
	Excerpt string `json:"-"`
	Loss    `json:"-"`
}

// Moment is an entry of a transcript.
type Moment struct {
	Line int        `json:"line"`
	Time *time.Time `json:"time"`
}

// Search returns every message of the transcript that holds a text, in the transcript's order.
func (p *Places) Search(needle Needle) []Match {
	entries := p.session.Transcript.Entries
	found := make([]*Match, len(entries))
	parallel.Each(len(entries), func(i int) {
		if entries[i].Message != nil {
			found[i] = p.match(entries[i], needle)
		}
	})
	matches := []Match{}
	for _, match := range found {
		if match != nil {
			matches = append(matches, *match)
		}
	}
	p.dateLosses(matches)
	p.countLapses(matches, needle)
	for i := range matches {
		matches[i].Cause = p.cause(&matches[i])
	}
	return matches
}

func (p *Places) match(e *prune.Entry, needle Needle) *Match {
	m := e.Message
	excerpt, isFound := "", false
	for _, text := range p.session.Transcript.Strings(m) {
		if !isFound {
			excerpt, isFound = needle.excerpt(text)
		}
	}
	if !isFound {
		return nil
	}
	match := &Match{
		Line: m.Line, Time: report.Time(cmp.Or(m.Time, e.Time)), Role: m.Role, Tool: m.Tool, Excerpt: excerpt,
	}
	item, fate := p.Of(m.Line)
	switch {
	case item == nil:
		match.Fate = fate
	case item.Message != m && m.Role.HasContent() && !p.holds(p.left[m.Line], needle):
		match.Fate = report.CleanedUp
	case p.session.Found.Ended && p.made.Context.IsNext:
		match.Fate = report.Ended
	default:
		match.LostTo = p.editThatTook(item, needle)
		match.Fate = report.FateOf(match.LostTo)
		if match.LostTo == 0 && fate == report.ServerCleared {
			match.Fate = fate
		}
	}
	return match
}

func (p *Places) holds(blocks []prune.Block, needle Needle) bool {
	return len(blocks) > 0 &&
		slices.ContainsFunc(p.session.Transcript.Strings(&prune.Message{Blocks: blocks}), needle.isIn)
}

// editThatTook returns the first of an item's edits after which the text is gone, or 0.
// What an edit itself wrote does not count.
func (p *Places) editThatTook(item *request.Item, needle Needle) prune.Actions {
	for _, step := range item.Steps() {
		survives := step.Actions != prune.HardClear && slices.ContainsFunc(step.After, func(b prune.Block) bool {
			text := strings.Join(p.session.Transcript.Strings(&prune.Message{Blocks: []prune.Block{b}}), "\n")
			if !b.IsStored() {
				text = request.WithoutMarkers(text)
			}
			return needle.isIn(text)
		})
		if !survives {
			return step.Actions
		}
	}
	return 0
}
