package marker

import (
	"iter"
	"slices"
	"strings"

	"prunectl/prune/internal/jstext"
)

// StoredCuts are what OpenClaw leaves in a tool result that it cut before storing it.
var StoredCuts = []string{
	"more characters truncated",
	"[truncated: output exceeded context limit]",
	"[compacted: tool output removed to free context]",
	"[Content truncated",
}

// HasStoredCut reports whether a result's text was cut before it was stored.
func HasStoredCut(text string) bool { return holdsAny(text, StoredCuts...) }

// EmptyResult is what cleanup writes into a result that has only blank text.
const EmptyResult = "[empty content omitted]"

// tellingUnits is how much of a text's end is searched for the TellingWords.
const tellingUnits = 2000

// TellingWords make the end of a text worth keeping, in any letter case.
var TellingWords = []string{
	"error", "exception", "failed", "fatal", "traceback", "panic", "errno", "stack trace", "exit code",
	"total", "summary", "result", "complete", "finished", "done",
}

// HasTellingEnd reports whether a cap keeps the tail of a text as well as its head.
func HasTellingEnd(text string) bool {
	end := strings.ToLower(jstext.Tail(text, tellingUnits, false))
	return strings.HasSuffix(jstext.Trim(end), "}") ||
		slices.ContainsFunc(TellingWords, func(word string) bool { return hasWord(end, word) })
}

func hasWord(text, word string) bool {
	isInWord := func(i int) bool { return i >= 0 && i < len(text) && jstext.IsWordChar(rune(text[i])) }
	for from := 0; ; from++ {
		i := strings.Index(text[from:], word)
		if i < 0 {
			return false
		}
		from += i
		if !isInWord(from-1) && !isInWord(from+len(word)) {
			return true
		}
	}
}

// TellingWordsIn yields each place where one of the TellingWords starts, even within a longer word.
func TellingWordsIn(text string) iter.Seq2[int, string] {
	const lower, shortest = 0x20, 4
	return func(yield func(int, string) bool) {
		// Few places have the first two letters of any, and one look-up rules the others out.
		var seconds [128]uint32
		for _, word := range TellingWords {
			seconds[word[0]] |= 1 << (word[1] % 32)
		}
		for i := 0; i+shortest <= len(text); i++ {
			if seconds[(text[i]|lower)%128]&(1<<(text[i+1]%32)) == 0 {
				continue
			}
			for _, word := range TellingWords {
				if text[i]|lower == word[0] && jstext.HasPrefixFold(text[i:], word) && !yield(i, word) {
					return
				}
			}
		}
	}
}
