package prune

import (
	"slices"
	"strings"
)

// errorText is the start of an error's message, made ready to be searched for many phrases.
type errorText struct {
	// lower is in lower case, with spaces for underscores and hyphens, as the phrases are.
	lower string
	// followers has a bit for each pair of neighbouring bytes, by their low five bits, which tell the letters apart.
	// It rules out nearly every phrase without a search. Searching for all of them took 6% of cost on a large fleet.
	followers [32]uint32
}

func newErrorText(message string) *errorText {
	// Some providers echo a page after the reason. The body of a gateway's page may speak of anything.
	const headBytes = 4096
	head, _, _ := strings.Cut(message[:min(len(message), headBytes)], "<body")
	t, lower := &errorText{}, []byte(head)
	var previous byte
	for i, c := range lower {
		switch {
		case 'A' <= c && c <= 'Z':
			c += 'a' - 'A'
		case c == '_', c == '-':
			c = ' '
		}
		lower[i] = c
		t.followers[previous%32] |= 1 << (c % 32)
		previous = c
	}
	t.lower = string(lower)
	return t
}

func (t *errorText) holdsAny(phrases []string) bool { return slices.ContainsFunc(phrases, t.holds) }

func (t *errorText) holds(phrase string) bool {
	for i := 1; i < len(phrase); i++ {
		if t.followers[phrase[i-1]%32]&(1<<(phrase[i]%32)) == 0 {
			return false
		}
	}
	return strings.Contains(t.lower, phrase)
}

// hasStatus reports whether the text gives one of these HTTP statuses.
func (t *errorText) hasStatus(statuses ...string) bool {
	for _, status := range statuses {
		for end := 0; ; {
			i := strings.Index(t.lower[end:], status)
			if i < 0 {
				break
			}
			end += i + len(status)
			if isStatusBetween(t.lower[:end-len(status)], t.lower[end:]) {
				return true
			}
		}
	}
	return false
}

// statusLeads are what may come before an HTTP status. Elsewhere the same digits are an index, a size or part of an id.
var statusLeads = []string{"http", "status", "code", "error"}

func isStatusBetween(before, after string) bool {
	if after != "" && !strings.ContainsAny(after[:1], " \n:,.)]}\"") {
		return false
	}
	lead := strings.TrimRight(before, ` :=(["`)
	endsLead := func(word string) bool { return strings.HasSuffix(lead, word) }
	return lead == "" || slices.ContainsFunc(statusLeads, endsLead)
}
