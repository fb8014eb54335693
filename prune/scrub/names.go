package scrub

import (
	"fmt"
	"hash/maphash"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"prunectl/prune"
	"prunectl/prune/catalog"
	"prunectl/prune/internal/jstext"
	"prunectl/prune/marker"
)

// This file replaces names. Each gets the same filler wherever it stands: in a message, a key, a record or a setting.

// name replaces the name or id of an agent, a job, a peer or a session. A UUID stays one, as a baseline matches any
// UUID with any other, and digits stay digits. Names that differ only in letter case still do.
func (s *Scrubber) name(text string) string {
	lower := lowerASCII(text)
	d := newDraft(lower)
	if strings.Trim(lower, digits.chars) == "" {
		d.plain = digits
	}
	for _, match := range uuids().FindAllStringIndex(lower, -1) {
		d.swap(match[0], s.ordinal(lower[match[0]:match[1]])+marker.ScrubbedUUIDEnd)
	}
	if lower == text {
		return s.filler.distinct(d)
	}
	return withCapitals(s.filler.distinct(d), 1+s.filler.serial(maphash.String(s.filler.seed, lower), text))
}

// withCapitals writes a number into a text in lower case, as a capital for each bit that is set.
func withCapitals(text string, bits int) string {
	marked := []byte(text)
	for i, c := range marked {
		if 'a' <= c && c <= 'z' {
			marked[i] -= byte(bits&1) * ('a' - 'A')
			bits >>= 1
		}
	}
	return string(marked)
}

// ordinal numbers ids as they come, in eight digits.
func (s *Scrubber) ordinal(id string) string {
	const shapeOfIDs = 0
	return fmt.Sprintf("%08x", 1+s.filler.serial(shapeOfIDs, id))
}

// fileID replaces the id that names a session's file. Sessions sort in the order in which their ids came, since that
// order settles ties, such as which of two sessions a copied reply belongs to.
func (s *Scrubber) fileID(id string) string {
	if match := uuids().FindStringIndex(id); match != nil && match[0] == 0 {
		return s.name(id)
	}
	return s.ordinal(id)
}

// headerID is fileID in the bytes that the id took.
func (s *Scrubber) headerID(id string) string {
	replaced := s.fileID(id)
	if len(replaced) > len(id) {
		return replaced[len(replaced)-len(id):]
	}
	return replaced + strings.Repeat(consonants.at(0), len(id)-len(replaced))
}

var uuids = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
})

// lowerASCII changes the case of ASCII letters alone, and so never a text's length.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}

func isOneOf(text string, words ...string) bool {
	return slices.Contains(words, lowerASCII(jstext.Trim(text)))
}

// Agent replaces an agent's id.
func (s *Scrubber) Agent(id string) string {
	if isOneOf(id, "main") {
		return id
	}
	return s.name(id)
}

// Key replaces a session's key, or the end of one, and keeps the words that tell its kind.
func (s *Scrubber) Key(key string) string {
	parts := strings.Split(key, ":")
	first := 0
	if len(parts) > 2 && isOneOf(parts[0], "agent") {
		parts[1] = s.Agent(parts[1])
		first = 2
	}
	for i := first; i < len(parts); i++ {
		switch part := parts[i]; {
		case i == first+1 && parts[first] == string(marker.Cron):
			parts[i] = s.name(part)
		case isOneOf(part, marker.KeyWords...), isOneOf(part, marker.PeerKinds...):
		case i > first:
			parts[i] = s.name(part)
		case strings.HasPrefix(part, marker.DreamingKey):
			parts[i] = marker.DreamingKey + s.name(part[len(marker.DreamingKey):])
		case strings.HasPrefix(part, marker.BootKey):
			parts[i] = marker.BootKey + s.name(part[len(marker.BootKey):])
		default:
			parts[i] = s.Channel(part)
		}
	}
	return strings.Join(parts, ":")
}

// Peer replaces the part of a key that follows direct or dm.
func (s *Scrubber) Peer(peer string) string {
	const lead = "direct:"
	return s.Key(lead + peer)[len(lead):]
}

// Channel keeps the name of a channel that comes with OpenClaw. What did not pass for a name still does not.
func (s *Scrubber) Channel(channel string) string {
	if isOneOf(channel, marker.Channels...) {
		return channel
	}
	replaced := s.name(channel)
	if marker.ChannelName(channel) == "" && marker.ChannelName(replaced) != "" {
		return replaced[:len(replaced)-1] + "0"
	}
	return replaced
}

// label keeps what tells that the rest is the name of a cron job.
func (s *Scrubber) label(label string) string {
	for _, prefix := range marker.CronLabels {
		if job, found := strings.CutPrefix(label, prefix); found {
			return prefix + s.name(job)
		}
	}
	return s.name(label)
}

// Tool keeps a name that a tool can have. Any other stays one that it can't, so that its calls are still dropped.
func (s *Scrubber) Tool(name string) string {
	if prune.ValidToolName(name) {
		s.shown[name] = true
		return name
	}
	d := newDraft(name)
	d.plain = marks
	return s.filler.distinct(d)
}

// Provider keeps the name of one that the catalogue or a rule knows. Any other was named by its user.
func (s *Scrubber) Provider(name string) string {
	if isOneOf(name, "openclaw") || prune.IsBundledProvider(name) || catalog.KnowsProvider(name) {
		return name
	}
	return s.name(name)
}

// Model keeps the name of a model, less the folder or the account that leads to it.
func (s *Scrubber) Model(id string) string {
	const longest = 200
	if len(id) > longest || strings.ContainsFunc(id, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return s.name(id)
	}
	first, _, _ := strings.Cut(id, "/")
	isPath := isOneOf(first, "", "~", ".", "..", "projects") || strings.HasPrefix(id, "arn:") ||
		strings.Contains(id, `\`) || strings.Contains(id, ":/")
	if end := strings.LastIndexAny(id, `/\`); isPath && end >= 0 {
		id = s.name(id[:end]) + id[end:]
	}
	s.shown[id] = true
	return id
}

// API keeps as much of an api's name as picks the rules of its route.
func (s *Scrubber) API(api string) string {
	if slices.Contains(knownAPIs, api) {
		return api
	}
	const google, responses = "google-", "-responses"
	d := newDraft(api)
	if strings.HasPrefix(api, google) {
		d.keep(0, len(google))
	}
	if strings.HasSuffix(api, responses) {
		d.keep(len(api)-len(responses), len(api))
	}
	return s.filler.distinct(d)
}

var knownAPIs = []string{
	"anthropic-messages", "bedrock-converse-stream", "google-gemini-cli", "google-generative-ai", "google-vertex",
	"ollama", "openai-chatgpt-responses", "openai-codex-responses", "openai-completions", "openai-responses",
}

// Text replaces the text of a setting, which stands in for a tool's result.
func (s *Scrubber) Text(text string) string { return s.resultText(text) }

// IsPublic reports whether a text is a model of the catalogue, or part of a name that the copy has anyway.
func (s *Scrubber) IsPublic(text string) bool {
	lower := strings.ToLower(text)
	for name := range s.shown {
		if strings.Contains(strings.ToLower(name), lower) {
			return true
		}
	}
	_, isListed := catalog.Lookup(prune.Model{ID: text})
	return isListed && !strings.Contains(text, "/")
}
