package doc

import (
	"slices"
	"strings"
	"unicode"
)

// standIns picks the lines that stand for a run in a folded diff, in order. For what was kept, that is the nearest
// line with words on each side that has a change.
func (r Run) standIns(followsChange, precedesChange bool) (picked []int) {
	const mostShown = 3
	switch {
	case len(r.Lines) == 0:
		return nil
	case r.Change == Removed && len(r.Lines) <= mostShown:
		return []int{0, 1, 2}[:len(r.Lines)]
	case r.Change != Kept:
		picked = r.mostTelling(mostShown)
		if len(picked) == 0 && r.Change == Removed {
			picked = []int{0}
		}
		return picked
	}
	var readable []int
	for n := range r.Lines {
		if _, letters := shapeOf(r.Lines[n]); letters >= fewestLetters && (!r.isPartial(n) || len(r.Lines) == 1) {
			readable = append(readable, n)
		}
	}
	if followsChange && len(readable) > 0 {
		picked = append(picked, readable[0])
	}
	if precedesChange && len(readable) > 0 && (!followsChange || !r.OpenStart) {
		picked = append(picked, readable[len(readable)-1])
	}
	return slices.Compact(picked)
}

func (r Run) isPartial(n int) bool { return r.OpenStart && n == 0 || r.OpenEnd && n == len(r.Lines)-1 }

// fewestLetters sets a line with words apart from blanks, brackets, rules and bare tags.
const fewestLetters = 3

// mostTelling picks the lines that a reader would least like to lose: those unlike the others, such as the one error
// in a log, and among equals those that say most. No two are alike, unless there are too few kinds to fill the room.
func (r Run) mostTelling(most int) (picked []int) {
	type kind struct{ first, count, letters int }
	var kinds []kind
	var repeats []int
	byShape := map[uint32]int{}
	for n, line := range r.Lines {
		shape, letters := shapeOf(line)
		if letters < fewestLetters || r.isPartial(n) && len(line) < widestProse {
			continue
		}
		if i, isKnown := byShape[shape]; isKnown {
			kinds[i].count++
			if len(repeats) < most && line != r.Lines[kinds[i].first] {
				repeats = append(repeats, n)
			}
			continue
		}
		byShape[shape] = len(kinds)
		kinds = append(kinds, kind{n, 1, letters})
	}
	const enoughLetters, troubleWeight = 30, 4
	worth := make([]float64, len(kinds))
	for i, k := range kinds {
		worth[i] = float64(min(k.letters, enoughLetters)) / float64(k.count)
		if speaksOfTrouble(r.Lines[k.first]) {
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

// lineStart is as much of a line as a screen shows of it, and so all that is judged.
func lineStart(line string) string { return line[:min(len(line), 2*widestProse)] }

// shapeOf hashes the words of a line, and counts their letters. Tags are no words, and nor is anything with a digit
// in it, so that lines which differ only in times and ids have one shape.
func shapeOf(line string) (shape uint32, letters int) {
	const multiplier = 16777619
	var word uint32
	wordLetters, hasDigit, inTag := 0, false, false
	for _, c := range lineStart(line) + " " {
		switch {
		case unicode.IsLetter(c):
			word = (word ^ uint32(c)) * multiplier
			wordLetters++
		case unicode.IsDigit(c):
			hasDigit = true
		default:
			if wordLetters > 0 && !hasDigit && !inTag {
				shape = (shape ^ word) * multiplier
				letters += wordLetters
			}
			word, wordLetters, hasDigit = 0, 0, false
			inTag = c == '<' || inTag && c != '>'
		}
	}
	return shape, letters
}

func speaksOfTrouble(line string) bool {
	line = strings.ToLower(lineStart(line))
	return slices.ContainsFunc([]string{"error", "fail", "fatal", "panic", "warn", "denied"}, func(word string) bool {
		return strings.Contains(line, word)
	})
}
