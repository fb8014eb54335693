package render

import (
	"strings"
	"unicode"

	"prunectl/prune/phrase"
)

// FoldMessages keeps the first warning or error of each kind, with a count of the others, and only so many kinds.
func FoldMessages(messages []string) []string {
	const mostKinds = 10
	var firsts []string
	counts := map[string]int{}
	for _, message := range messages {
		kind := kindOf(message)
		counts[kind]++
		if counts[kind] == 1 {
			firsts = append(firsts, message)
		}
	}
	shown, _ := phrase.First(firsts, mostKinds)
	left := len(messages)
	for i, message := range shown {
		count := counts[kindOf(message)]
		left -= count
		if count > 1 {
			shown[i] += " (and " + phrase.Int(count-1) + " more like it; --verbose lists them)"
		}
	}
	if left > 0 {
		shown = append(shown, "and "+phrase.Int(left)+" more; --verbose lists them")
	}
	return shown
}

// kindOf is the words of a message, without the place that it starts with, its figures and its plurals.
func kindOf(message string) string {
	if _, problem, hasPlace := strings.Cut(message, ": "); hasPlace {
		message = problem
	}
	var words []string
	for word := range strings.FieldsSeq(message) {
		word = strings.TrimRight(word, ",;.")
		isCounted := word == "and" || word == "is" || word == "are" || word == "was" || word == "were"
		if !isCounted && !strings.ContainsFunc(word, unicode.IsDigit) {
			words = append(words, strings.TrimSuffix(word, "s"))
		}
	}
	return strings.Join(words, " ")
}
