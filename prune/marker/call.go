package marker

import (
	"regexp"
	"strings"
	"sync"

	"prunectl/prune/internal/jstext"
)

// The words that start the ids of calls which cleanup does not rename.
const (
	AnthropicID = "toolu"
	FunctionsID = "functions"
)

// RenamedChars is how many of an id's letters and digits are left when cleanup renames it.
const RenamedChars = 40

// IsAnthropicID reports whether a call's id is one of Anthropic's own.
func IsAnthropicID(id string) bool {
	rest, found := strings.CutPrefix(id, AnthropicID+"_")
	return found && rest != "" && strings.TrimLeftFunc(rest, jstext.IsWordChar) == ""
}

// IsFunctionsID reports whether a call's id is functions.NAME:NUMBER.
func IsFunctionsID(id string) bool {
	return strings.HasPrefix(id, FunctionsID) && functionsID().MatchString(id)
}

var functionsID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^functions\.[\w-]+:\d+$`) })

// LettersOf returns the ASCII letters and digits of a call's id.
func LettersOf(id string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || !jstext.IsWordChar(r) {
			return -1
		}
		return r
	}, id)
}
