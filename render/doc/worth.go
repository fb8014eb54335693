package doc

import (
	"slices"
	"unicode"
)

const mostStandIns = 3

// standIns picks the lines that stand for a run in a folded diff, in order. For what was kept, that is the nearest
// line with words on each side that has a change.
func (r Run) standIns(followsChange, precedesChange bool) (picked []int) {
	switch {
	case len(r.Lines) == 0:
		return nil
	case r.Change == Removed && len(r.Lines) <= mostStandIns:
		return []int{0, 1, 2}[:len(r.Lines)]
	case r.Change != Kept:
		picked = r.mostTelling(mostStandIns)
		if len(picked) == 0 && r.Change == Removed {
			picked = []int{0}
		}
		return picked
	}
	isReadable := func(n int) bool {
		return wordsOf(r.Lines[n]).letters >= fewestLetters && (!r.isPartial(n) || len(r.Lines) == 1)
	}
	for n := 0; followsChange && picked == nil && n < len(r.Lines); n++ {
		if isReadable(n) {
			picked = []int{n}
		}
	}
	for n := len(r.Lines) - 1; precedesChange && !r.OpenStart && n >= 0; n-- {
		if isReadable(n) {
			return slices.Compact(append(picked, n))
		}
	}
	return picked
}

func (r Run) isPartial(n int) bool { return r.OpenStart && n == 0 || r.OpenEnd && n == len(r.Lines)-1 }

// fewestLetters sets a line with words apart from blanks, brackets, rules and bare tags.
const fewestLetters = 3

// mostTelling picks the lines that a reader would least like to lose: those unlike the others, such as the one error
// in a log, and among equals those that say most. No two are alike, unless there are too few kinds to fill the room.
func (r Run) mostTelling(most int) (picked []int) {
	// The limit keeps a huge result from slowing the report.
	const mostJudged, enoughLetters, troubleWeight = 2000, 30, 4
	type kind struct {
		first, count int
		words
	}
	var kinds []kind
	var repeats []int
	byShape := make(map[uint32]int, min(len(r.Lines), mostJudged))
	for n := 0; n < len(r.Lines) && len(kinds) < mostJudged; n++ {
		line := r.Lines[n]
		its := wordsOf(line)
		if its.letters < fewestLetters || r.isPartial(n) && len(line) < judgedBytes {
			continue
		}
		if i, isKnown := byShape[its.shape]; isKnown {
			kinds[i].count++
			if len(repeats) < most && line != r.Lines[kinds[i].first] {
				repeats = append(repeats, n)
			}
			continue
		}
		byShape[its.shape] = len(kinds)
		kinds = append(kinds, kind{n, 1, its})
	}
	worth := make([]float64, len(kinds))
	for i, k := range kinds {
		worth[i] = float64(min(k.letters, enoughLetters)) / float64(k.count)
		if k.speakOfTrouble {
			worth[i] *= troubleWeight
		}
	}
	for range min(most, len(kinds)) {
		best := slices.Index(worth, slices.Max(worth))
		picked = append(picked, kinds[best].first)
		worth[best] = 0
	}
	picked = append(picked, repeats[:min(len(repeats), most-len(picked))]...)
	slices.Sort(picked)
	return picked
}

// judgedBytes is as much of a line as a screen shows of it.
const judgedBytes = 80

// words sum up a line. Tags are no words, and nor is anything with a digit in it, so that lines which differ only in
// times and ids have one shape.
type words struct {
	// shape is a hash of their starts.
	shape          uint32
	letters        int
	speakOfTrouble bool
}

func wordsOf(line string) (w words) {
	var start uint32 // A byte for each of a word's first four letters.
	letters, hasDigit, inTag := 0, false, false
	endWord := func() {
		if letters > 0 && !hasDigit && !inTag {
			const multiplier = 16777619
			w.shape = (w.shape ^ start) * multiplier
			w.letters += letters
			switch string([]byte{byte(start >> 24), byte(start >> 16), byte(start >> 8), byte(start)}) {
			case "erro", "fail", "fata", "pani", "warn", "deni":
				w.speakOfTrouble = true
			}
		}
		start, letters, hasDigit = 0, 0, false
	}
	for _, c := range line[:min(len(line), judgedBytes)] {
		switch lower := c | 0x20; {
		case lower >= 'a' && lower <= 'z', c > unicode.MaxASCII && unicode.IsLetter(c):
			if letters < 4 {
				start = start<<8 ^ uint32(lower)
			}
			letters++
		case c >= '0' && c <= '9':
			hasDigit = true
		default:
			endWord()
			inTag = c == '<' || inTag && c != '>'
		}
	}
	endWord()
	return w
}
