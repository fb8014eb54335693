package simulate

import (
	"slices"
	"strings"
	"unicode/utf8"

	"prunectl/prune"
	"prunectl/prune/phrase"
)

// Fate is what became of a piece of the transcript.
type Fate string

// The fates. Later is for what came after a past request.
const (
	Kept      Fate = "kept"
	Trimmed   Fate = "trimmed"
	Cleared   Fate = "cleared"
	Replaced  Fate = "replaced"
	CleanedUp Fate = "cleaned-up"
	Compacted Fate = "compacted"
	OffBranch Fate = "off-branch"
	Later     Fate = "later"
)

// FateOf names the strongest of some actions.
func FateOf(actions prune.Actions) Fate {
	switch {
	case actions&prune.HardClear != 0:
		return Cleared
	case actions&prune.SoftTrim != 0:
		return Trimmed
	case actions != 0:
		return Replaced
	}
	return Kept
}

// Match is a message that holds the text searched for.
type Match struct {
	Line int        `json:"line"`
	Role prune.Role `json:"role"`
	Tool string     `json:"tool,omitempty"`
	Fate Fate       `json:"fate"`
	// Excerpt is the text around the first occurrence.
	Excerpt string `json:"-"`
}

// places says where each line of the transcript stands in a request.
type places struct {
	items map[int]*prune.Item
	// left is what history cleanup left of each line of an item.
	left   map[int][]prune.Block
	absent map[int]Fate // for lines on the branch
}

func (r *Report) places() places {
	t := r.session.Timeline
	p := places{make(map[int]*prune.Item, len(r.Items)), make(map[int][]prune.Block, len(r.Items)), make(map[int]Fate, len(t.Branch.Entries))}
	fate := CleanedUp
	for _, e := range t.Branch.Entries {
		if int(e.Line) == r.At {
			fate = Later
		}
		if p.absent[int(e.Line)] = fate; e.Kind == prune.CompactionEntry && fate != Later {
			p.absent[int(e.Line)] = Compacted
		}
	}
	for _, m := range t.Compacted(r.request) {
		p.absent[m.Line] = Compacted
	}
	for i := range r.Items {
		item := &r.Items[i]
		p.items[item.Message.Line] = item
		for blocks := item.Message.Blocks; len(blocks) > 0; {
			line, n := blocks[0].Line, 1
			for n < len(blocks) && blocks[n].Line == line {
				n++
			}
			p.items[int(line)], p.left[int(line)], blocks = item, blocks[:n], blocks[n:]
		}
	}
	return p
}

func (p places) fateOfAbsent(line int) Fate {
	if fate, onBranch := p.absent[line]; onBranch {
		return fate
	}
	return OffBranch
}

// Find sets Matches to every message of the transcript that holds text, in any letter case.
func (r *Report) Find(text string) {
	entries, places, needle := r.session.Transcript.Entries, r.places(), fold(text)
	found := make([]*Match, len(entries))
	prune.OnAllCores(len(entries), func(i int) {
		if m := entries[i].Message; m != nil {
			found[i] = r.match(m, needle, places)
		}
	})
	r.Matches = []Match{}
	kept := 0
	for _, match := range found {
		if match != nil {
			if r.Matches = append(r.Matches, *match); match.Fate == Kept {
				kept++
			}
		}
	}
	switch holders := phrase.Count(len(r.Matches), "message"); {
	case len(r.Matches) == 0:
		r.MatchSummary = "No message of the transcript holds that text."
	case kept == 0:
		r.MatchSummary = "The model does not see that text. It is in " + holders + " of the transcript."
	default:
		r.MatchSummary = "The model still sees that text, in " + phrase.Int(kept) + " of " + holders + "."
	}
}

func (r *Report) match(m *prune.Message, needle string, places places) *Match {
	excerpt := r.search(m, needle)
	if excerpt == "" {
		return nil
	}
	match := &Match{m.Line, m.Role, m.Tool, Kept, excerpt}
	item := places.items[m.Line]
	if item == nil {
		match.Fate = places.fateOfAbsent(m.Line)
		return match
	}
	switch {
	case item.Message != m && r.search(&prune.Message{Blocks: places.left[m.Line]}, needle) == "":
		match.Fate = CleanedUp
	case item.Actions == 0:
	case item.Actions&prune.HardClear != 0:
		match.Fate = Cleared
	case item.Actions&prune.SoftTrim != 0 && !r.survivesTrim(r.pruner.Trimmed(item.Message), needle):
		match.Fate = Trimmed
	case item.Actions&prune.SoftTrim != 0 && r.survivesTrim(r.pruner.Sent(item), needle):
	case item.Actions&prune.SoftTrim != 0 || !r.survivesCleanup(m, needle):
		match.Fate = Replaced
	}
	return match
}

// survivesTrim ignores the trim's own note, which is not the text that was asked about.
func (r *Report) survivesTrim(trimmed *prune.Message, needle string) bool {
	text := r.text(trimmed)
	if i := strings.LastIndex(text, prune.TrimNoteStart); i >= 0 {
		text = text[:i]
	}
	return strings.Contains(fold(withoutMarkers.Replace(text)), needle)
}

var withoutMarkers = strings.NewReplacer(prune.MediaRemoved, "\x00", prune.ImageRemoved, "\x00", prune.ImagePruned, "\x00")

func (r *Report) survivesCleanup(m *prune.Message, needle string) bool {
	return slices.ContainsFunc(r.session.Transcript.Strings(m), func(text string) bool {
		text, _ = prune.ReplaceMediaReferences(text)
		return strings.Contains(fold(withoutMarkers.Replace(text)), needle)
	})
}

// search returns the text around the first occurrence of a folded needle, or "".
func (r *Report) search(m *prune.Message, needle string) string {
	const before, after = 20, 200
	for _, text := range r.session.Transcript.Strings(m) {
		folded := fold(text)
		at := strings.Index(folded, needle)
		if at < 0 {
			continue
		}
		// Folding keeps the number of runes, but not of bytes.
		position := utf8.RuneCountInString(folded[:at])
		var excerpt []rune
		n := 0
		for _, c := range text {
			if n++; n > position+after {
				break
			} else if n > position-before {
				excerpt = append(excerpt, c)
			}
		}
		if position > before {
			return "…" + string(excerpt)
		}
		return string(excerpt)
	}
	return ""
}
