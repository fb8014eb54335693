package find

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"prunectl/prune"
	"prunectl/prune/internal/jstext"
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
	// LostAt is the compaction, reset or request at which the model lost it. It is nil when there is none, or none is known.
	LostAt *Moment `json:"lostAt"`

	// Excerpt is the text around the first occurrence, and Why what became of it, in words.
	Excerpt string `json:"-"`
	Why     string `json:"-"`

	// lostTo is the edit that took it.
	lostTo prune.Actions
	// isPending: that is the round of the next request, which has not been made yet.
	isPending bool
	// lapses counts the past requests that went without it, under a release whose prunes last one request. lastLapse is the latest.
	lapses    int
	lastLapse *Moment
}

// Moment is an entry of a transcript.
type Moment struct {
	Line int        `json:"line"`
	Time *time.Time `json:"time"`
}

// A Needle is the text searched for, in one letter case.
type Needle string

// NewNeedle returns the needle for some text.
func NewNeedle(text string) Needle { return Needle(jstext.Fold(text)) }

func (n Needle) isIn(text string) bool { return strings.Contains(jstext.Fold(text), string(n)) }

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
		matches[i].Why = p.why(&matches[i]) + lapsesOf(&matches[i])
	}
	return matches
}

func (p *Places) match(e *prune.Entry, needle Needle) *Match {
	m := e.Message
	texts := p.session.Transcript.Strings(m)
	first := slices.IndexFunc(texts, needle.isIn)
	if first < 0 {
		return nil
	}
	match := &Match{Line: m.Line, Time: report.Time(cmp.Or(m.Time, e.Time)), Role: m.Role, Tool: m.Tool, Excerpt: excerpt(texts[first], needle)}
	item, fate := p.Of(m.Line)
	switch {
	case item == nil:
		match.Fate = fate
	case item.Message != m && m.Role.HasContent() && !p.holds(p.left[m.Line], needle):
		match.Fate = report.CleanedUp
	case p.session.Found.Ended && p.made.Context.IsNext:
		match.Fate = report.Ended
	default:
		match.lostTo = p.editThatTook(item, needle)
		match.Fate = report.FateOf(match.lostTo)
		if match.lostTo == 0 && fate == report.ServerCleared {
			match.Fate = fate
		}
	}
	return match
}

func (p *Places) holds(blocks []prune.Block, needle Needle) bool {
	return len(blocks) > 0 && slices.ContainsFunc(p.session.Transcript.Strings(&prune.Message{Blocks: blocks}), needle.isIn)
}

// editThatTook returns the first of an item's edits after which the text is gone, or 0. What an edit itself wrote does not count.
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

// excerpt returns the text around the first occurrence.
func excerpt(text string, needle Needle) string {
	const before, after = 20, 200
	ahead, _, _ := strings.Cut(jstext.Fold(text), string(needle))
	// Folding keeps the number of runes, but not of bytes.
	position := utf8.RuneCountInString(ahead)
	var around []rune
	n := 0
	for _, c := range text {
		n++
		if n > position+after {
			break
		} else if n > position-before {
			around = append(around, c)
		}
	}
	if position > before {
		return "…" + string(around)
	}
	return string(around)
}
