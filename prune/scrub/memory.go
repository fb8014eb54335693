package scrub

import (
	"strings"

	"prunectl/prune"
	"prunectl/prune/history"
	"prunectl/prune/internal/jstext"
	"prunectl/prune/marker"
)

// This file keeps OpenClaw's record of tool results true of the results that replace them. The record knows a result
// by a key, which holds its call's id as cleanup renamed it, and by a hash of its texts.

// callID replaces the letters and digits of a call's id, and keeps the frame that decides whether it is renamed.
// Two ids that would be renamed alike still are.
func (s *Scrubber) callID(id string) string {
	letters := marker.LettersOf(id)
	frame := ""
	if strings.HasPrefix(id, marker.AnthropicID) {
		frame = marker.AnthropicID
	} else if marker.IsFunctionsID(id) {
		frame = marker.FunctionsID
	}
	fill := func(text string, keptBytes int) string {
		d := newDraft(text)
		d.plain = idChars
		d.keep(0, keptBytes)
		return s.filler.distinct(d)
	}
	end := min(len(letters), marker.RenamedChars)
	letters = fill(letters[:end], len(frame)) + fill(letters[end:], 0)

	d := newDraft(id)
	for i := range len(id) {
		switch c := id[i]; {
		case isLetterOrDigit(rune(c)):
			d.swap(i, letters[:1])
			letters = letters[1:]
		case strings.IndexByte("_|.:-", c) >= 0:
			d.keep(i, i+1)
		case isPlain(c):
			d.pin(i, i+1)
		}
	}
	return s.filler.distinct(d)
}

func isLetterOrDigit(r rune) bool { return r != '_' && jstext.IsWordChar(r) }

// A memory is what a session's record can say of the results so far.
type memory struct {
	// letters has those of the id that replaces each result's, by its own letters and its time.
	letters map[resultKey]string
	// hashes has the hash of the texts that replace each result's, by the hash of its own.
	hashes map[string]string
}

type resultKey struct{ letters, time string }

func newMemory() *memory {
	m := &memory{letters: map[resultKey]string{}, hashes: map[string]string{}}
	// A result may have no text, or only what cleanup wrote.
	empty := []prune.Block{prune.Written(marker.EmptyResult)}
	m.noteTexts(nil, nil)
	m.noteTexts(empty, empty)
	return m
}

func sourceHash(blocks []prune.Block) string { return history.SourceHash(nil, blocks) }

// noteTexts takes the text blocks of a result, and those that replace them. The record has the hash of them all
// while their turn lasts, and then of those that are not blank.
func (m *memory) noteTexts(before, after []prune.Block) {
	m.hashes[sourceHash(before)] = sourceHash(after)
	said := func(blocks []prune.Block) []prune.Block {
		return (&prune.Message{Blocks: blocks}).Without(func(b *prune.Block) bool { return b.Has(prune.Blank) }).Blocks
	}
	if len(said(before)) < len(before) {
		m.hashes[sourceHash(said(before))] = sourceHash(said(after))
	}
}

// recordedHash replaces a hash. One that matches no result, and so could only confirm a guess, becomes filler.
func (s *Scrubber) recordedHash(hash string) string {
	if s.memory != nil && len(s.memory.hashes[hash]) == len(hash) {
		return s.memory.hashes[hash]
	}
	return s.text(hash)
}

// recordedKey replaces tool:ID:TIME.
func (s *Scrubber) recordedKey(key string) string {
	const prefix, longestTime = "tool:", 13
	colon := strings.LastIndexByte(key, ':')
	time := key[colon+1:]
	if !strings.HasPrefix(key, prefix) || colon < len(prefix) || len(time) > longestTime ||
		strings.Trim(time, digits.chars) != "" {
		return s.text(key)
	}
	id := key[len(prefix):colon]
	// A later call with the same id was renamed to its letters and its number.
	for end := len(id); end > 0 && s.memory != nil; end-- {
		if letters, found := s.memory.letters[resultKey{id[:end], time}]; found {
			return prefix + letters + id[end:] + key[colon:]
		}
		if c := id[end-1]; c < '0' || c > '9' || len(id)-end == len("9999") {
			break
		}
	}
	return prefix + s.callID(id) + key[colon:]
}
