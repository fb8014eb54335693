package scrub

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"prunectl/prune/internal/jstext"
	"prunectl/prune/marker"
	"prunectl/prune/settings"
)

// This file says what is left of each kind of text: the words of OpenClaw's own that a rule looks for in it.

// text replaces a text in which no rule looks for anything.
func (s *Scrubber) text(text string) string { return s.filler.finish(newDraft(text)) }

// userText keeps what tells who started the turn.
func (s *Scrubber) userText(text string) string {
	d := newDraft(text)
	d.keepAll(marker.StartPhrases...)
	opening := strings.TrimLeftFunc(text, jstext.IsSpace)
	start := len(text) - len(opening)
	if channel := marker.OpeningChannel(opening); channel != "" {
		d.keep(start, start+len("[")+len(channel)+len(" "))
	}
	if strings.HasPrefix(opening, marker.CronOpening) {
		s.keepCronJob(d, start)
	}
	s.keepRoutedHeading(d)
	s.keepMediaFrames(d)
	return s.filler.finish(d)
}

// keepCronJob gives the [cron:ID NAME] at a place the id and the name that the job has in keys and labels.
func (s *Scrubber) keepCronJob(d *draft, start int) {
	at := start + len(marker.CronOpening)
	d.keep(start, at)
	id, name := marker.CronOf(d.text[start:])
	if id == "" && name == "" || marker.MayHaveReference(id+" "+name) {
		return
	}
	d.swap(at, s.name(id))
	at += len(id)
	if d.text[at] == ' ' {
		d.swap(at, " "+s.name(name))
		at += len(" ") + len(name)
	}
	d.keep(at, at+len("]"))
}

// keepRoutedHeading keeps the frame of a heading, and fills it as the message's provenance is filled.
// Cleanup leaves a heading alone if the two agree, and otherwise takes it away with the white space around it.
func (s *Scrubber) keepRoutedHeading(d *draft) {
	start := strings.Index(d.text, marker.RoutedMark)
	if start < 0 {
		return
	}
	line, _, _ := strings.Cut(d.text[start:], "\n")
	d.keep(start, start+len(marker.RoutedMark))
	d.keepSpaceAround(start, start+len(marker.RoutedMark))
	d.keepSpaceAround(start+len(line), start+len(line))
	for at := range places(d.text, marker.RoutedNotice) {
		d.keep(at, at+len(marker.RoutedNotice))
		d.keepSpaceAround(at, at+len(marker.RoutedNotice))
	}
	parts := routedFields().FindStringSubmatchIndex(line[len(marker.RoutedMark):])
	if parts == nil || marker.MayHaveReference(line) {
		return
	}
	start += len(marker.RoutedMark)
	done := start
	for i, replace := range []func(string) string{s.Key, s.Channel, s.Tool} {
		if from, to := parts[2*i+2], parts[2*i+3]; from >= 0 {
			d.keep(done, start+from)
			d.swap(start+from, replace(d.text[start+from:start+to]))
			done = start + to
		}
	}
	d.keep(done, start+parts[1])
}

var routedFields = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?: sourceSession=(.+?))?(?: sourceChannel=(.+?))?(?: sourceTool=(.+?))? isUser=false$`)
})

// replyText keeps what tells that a reply has nothing to say.
func (s *Scrubber) replyText(text string) string {
	if marker.IsSilence(text) || jstext.Trim(text) == marker.FailureNotice {
		return text
	}
	d := newDraft(text)
	if s.content.acknowledges {
		keepAcknowledgement(d)
	}
	return s.filler.finish(d)
}

// keepAcknowledgement keeps the token, and all that decides whether it stands at an end and how much else is said.
func keepAcknowledgement(d *draft) {
	const marksAfterToken = 5 // one more than may follow it
	pinMarks := func(start int) {
		marks := jstext.Head(d.text[start:], marksAfterToken, true)
		if i := strings.IndexFunc(marks, jstext.IsWordChar); i >= 0 {
			marks = marks[:i+1]
		}
		d.pin(start, start+len(marks))
	}
	// The token may end the block before.
	pinMarks(len(d.text) - len(strings.TrimLeftFunc(d.text, jstext.IsSpace)))
	for _, match := range ackFrames().FindAllStringIndex(d.text, -1) {
		d.keep(match[0], match[1])
		pinMarks(match[1])
	}
}

// space is JavaScript's \s, for a character class.
const space = `\s\v\pZ\x{FEFF}`

var ackFrames = sync.OnceValue(func() *regexp.Regexp {
	frame := marker.AckToken + "|[<>*`~_]|&(?i:nbsp);"
	return regexp.MustCompile(`(?:[` + space + `]*(?:` + frame + `)[` + space + `]*)+|[` + space + `]{2,}`)
})

// resultText keeps what tells where a cap cuts a tool's result, and that it was cut or cleared before.
func (s *Scrubber) resultText(text string) string {
	if text == settings.DefaultPlaceholder || text == marker.EmptyResult {
		return text
	}
	d := newDraft(text)
	d.keepAll(marker.StoredCuts...)
	if end := strings.TrimRightFunc(text, jstext.IsSpace); strings.HasSuffix(end, "}") {
		d.keep(len(end)-1, len(end))
	}
	s.keepTellingWords(d)
	s.keepMediaFrames(d)
	return s.filler.finish(d)
}

// keepTellingWords puts a telling word wherever one stands, since a cut can make any place the end of a text,
// and can free a word from the letters on one side of it. Words of one length all become the same word.
func (s *Scrubber) keepTellingWords(d *draft) {
	isInWord := func(i int) bool { return i >= 0 && i < len(d.text) && jstext.IsWordChar(rune(d.text[i])) }
	for start, word := range marker.TellingWordsIn(d.text) {
		if end := start + len(word); !isInWord(start-1) || !isInWord(end) {
			d.swap(start, standIn(word))
			d.pin(start-1, end+1)
		}
	}
}

// standIn returns the last telling word of that length and with its space in that place. The last are the blandest.
func standIn(word string) string {
	for _, other := range slices.Backward(marker.TellingWords) {
		if len(other) == len(word) && strings.IndexByte(other, ' ') == strings.IndexByte(word, ' ') {
			return other
		}
	}
	return word
}

// keepMediaFrames keeps where each media reference starts and ends. A trim may join the start of one to any
// closing bracket that follows, so those all stay.
func (s *Scrubber) keepMediaFrames(d *draft) {
	hasReference := marker.MayHaveReference(d.text)
	if hasReference || s.content.hasMedia {
		d.keepAll("]")
	}
	if !hasReference {
		return
	}
	for start := range places(d.text, "[") {
		rest := d.text[start:]
		if jstext.HasPrefixFold(rest, marker.AttachedStart) || jstext.HasPrefixFold(rest, marker.ImageStart) {
			d.swap(start, strings.Map(withoutDigits, mediaOpening().FindString(rest)))
		}
	}
	for at := range places(d.text, marker.InboundPath) {
		start := len(strings.TrimSuffix(d.text[:at], marker.InboundScheme))
		d.pin(start-1, start)
		name := at + len(marker.InboundPath)
		d.keep(start, name)
		end := name + marker.InboundNameBytes(d.text[name:])
		if _, width := utf8.DecodeRuneInString(d.text[end:]); width > 0 {
			d.keep(end, end+width)
		}
	}
}

func withoutDigits(r rune) rune {
	if r >= '0' && r <= '9' {
		return '1'
	}
	return r
}

var mediaOpening = sync.OnceValue(func() *regexp.Regexp {
	quote := regexp.QuoteMeta
	return regexp.MustCompile(`^(?i:` + quote(marker.AttachedStart) + `(?:(?:[` + space + `]+\d+/\d+)?:)?|` +
		quote(marker.ImageStart) + `(?:[` + space + `]*` + marker.ImageLabel + `)?)`)
})

// summaryText keeps what tells that a summary could not be made.
func (s *Scrubber) summaryText(text string) string {
	d := newDraft(text)
	if marker.SummaryFailed(text) {
		d.keep(0, strings.Index(text, marker.NoSummary)+len(marker.NoSummary))
	}
	return s.filler.finish(d)
}

// pathText keeps the name of a workspace file, as a change to one empties the prompt cache.
func (s *Scrubber) pathText(path string) string {
	d := newDraft(path)
	if marker.IsWorkspaceFile(path) {
		d.keep(max(0, strings.LastIndexAny(path, `/\`)), len(path))
	}
	return s.filler.finish(d)
}

// imageData keeps the padding of base64, by which the image's size is told.
func (s *Scrubber) imageData(data string) string {
	d := newDraft(data)
	d.keep(len(strings.TrimRight(data, "=")), len(data))
	return s.filler.distinct(d)
}
