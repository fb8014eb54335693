package scrub

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"github.com/go-faster/jx"

	"prunectl/prune/transcript"
)

// This file walks the JSON of a line that is known to be valid. Every value is written in the bytes that it had,
// because OpenClaw loads only so many bytes of a transcript.

// A rule writes a value, or what replaces it.
type rule func(value []byte)

// fields are the keys of an object that may stay, each with the rule for its value.
type fields map[string]rule

// A member is a key and its value. lead is all that comes between the previous value and this one.
type member struct {
	key         string
	lead, value []byte
}

type members []member

// split takes an object or a list apart, and also returns what follows its last value.
func split(value []byte) (all members, end []byte) {
	done := 0
	add := func(d *jx.Decoder, key []byte) error {
		raw, err := d.Raw()
		raw = bytes.TrimLeft(raw, spacing)
		start := cap(value) - cap(raw)
		all = append(all, member{string(key), value[done:start], raw})
		done = start + len(raw)
		return err
	}
	// The line is valid, so neither can fail.
	if d := jx.DecodeBytes(value); value[0] == '{' {
		_ = d.ObjBytes(add)
	} else {
		_ = d.Arr(func(d *jx.Decoder) error { return add(d, nil) })
	}
	return all, value[done:]
}

const spacing = " \t\r\n"

// value returns that of a key, as it is written. The last of several counts.
func (all members) value(key string) []byte {
	for _, m := range slices.Backward(all) {
		if m.key == key {
			return m.value
		}
	}
	return nil
}

// text returns the string under a key, or nothing.
func (all members) text(key string) string {
	if value := all.value(key); len(value) > 0 && value[0] == '"' {
		return transcript.Unquote(value)
	}
	return ""
}

// object is the rule for an object in which some keys may stay. All others are replaced, with their values.
func (s *Scrubber) object(known fields) rule {
	return s.objectBy(func(members) fields { return known }, s.opaque)
}

// objectBy is object where the keys that may stay depend on what the object holds, and other is the rule for the rest.
func (s *Scrubber) objectBy(choose func(members) fields, other rule) rule {
	return func(value []byte) {
		if value[0] != '{' {
			other(value)
			return
		}
		all, end := split(value)
		known := choose(all)
		for _, m := range all {
			if write, isKnown := known[m.key]; isKnown {
				s.keep(m.lead)
				write(m.value)
			} else {
				s.replaceAll(m.lead, true)
				other(m.value)
			}
		}
		s.keep(end)
	}
}

// list is the rule for a list whose items follow another.
func (s *Scrubber) list(item rule) rule {
	return func(value []byte) {
		if value[0] != '[' {
			s.opaque(value)
			return
		}
		all, end := split(value)
		for _, m := range all {
			s.keep(m.lead)
			item(m.value)
		}
		s.keep(end)
	}
}

// str is the rule for a string that a function replaces.
func (s *Scrubber) str(replace func(string) string) rule {
	return func(value []byte) {
		if value[0] == '"' {
			s.quote(replace(transcript.Unquote(value)), value)
		} else {
			s.opaque(value)
		}
	}
}

// word is the rule for a string that stays if it is one of some words.
func (s *Scrubber) word(words ...string) rule {
	return s.str(func(text string) string {
		if slices.Contains(words, text) {
			return text
		}
		return s.text(text)
	})
}

// figure is the rule for a number that stays.
func (s *Scrubber) figure(value []byte) {
	if startsNumber(value[0]) {
		s.keep(value)
	} else {
		s.opaque(value)
	}
}

func startsNumber(c byte) bool { return c == '-' || c >= '0' && c <= '9' }

// opaque is the rule for all that is on no list. Only its brackets stay, and true, false and null.
func (s *Scrubber) opaque(value []byte) { s.replaceAll(value, false) }

// comparable is opaque for a value that a rule may compare with another.
func (s *Scrubber) comparable(value []byte) { s.replaceAll(value, true) }

// replaceAll replaces every string and number in a piece of JSON. Keys are always distinct, or some would be lost.
func (s *Scrubber) replaceAll(json []byte, isDistinct bool) {
	for len(json) > 0 {
		end := 1
		switch {
		case json[0] == '"':
			end = stringEnd(json)
			text := transcript.Unquote(json[:end])
			isKey := bytes.HasPrefix(bytes.TrimLeft(json[end:], spacing), []byte(":"))
			s.quote(s.replaceString(text, isKey, isDistinct), json[:end])
		case startsNumber(json[0]):
			end = len(json) - len(bytes.TrimLeft(json, "0123456789+-.eE"))
			printed := string(transcript.JavaScriptNumber(json[:end]))
			serial, isShared := s.sharedSerial(printed, isDistinct)
			if !isShared {
				serial = s.filler.serial(uint64(len(printed)), printed)
			}
			number := fillerNumber(len(printed), end, serial)
			s.out = append(s.out, number...)
			s.pad(end - len(number))
		default:
			s.keep(json[:1])
		}
		json = json[end:]
	}
}

func (s *Scrubber) replaceString(text string, isKey, isDistinct bool) string {
	if isKey && !isDistinct {
		return s.keyFiller.finish(newDraft(text))
	}
	if serial, isShared := s.sharedSerial(text, isDistinct); isShared && !isKey {
		return s.filler.numbered(newDraft(text), serial)
	}
	return s.text(text)
}

// asOneValue is for a value that rules compare only as a whole. If it has many parts, such as a table of numbers, they
// all carry the serial number of the whole, as one for each would take more memory than their text.
func (s *Scrubber) asOneValue(write rule) rule {
	const manyCommas, shapeOfWholes = 16, math.MaxUint64
	return func(value []byte) {
		if value[0] != '"' && bytes.Count(value, []byte(",")) >= manyCommas {
			s.wholeSerial = 1 + s.filler.serial(shapeOfWholes, strconv.FormatUint(transcript.HashOf(value), 16))
		}
		write(value)
		s.wholeSerial = 0
	}
}

// sharedSerial returns the serial number of a string or number that needs none of its own.
func (s *Scrubber) sharedSerial(text string, isDistinct bool) (serial int, isShared bool) {
	// A shorter text has no room for the number of the whole. Of longer ones, there cannot be many.
	const shortest, longest = 5, 64
	if !isDistinct {
		return 0, true
	}
	return s.wholeSerial, s.wholeSerial > 0 && len(text) >= shortest && len(text) <= longest
}

// stringEnd returns the length of the string that starts a piece of JSON.
func stringEnd(json []byte) int {
	for end := 1; ; {
		end += bytes.IndexByte(json[end:], '"') + 1
		if backslashes := end - 1 - len(bytes.TrimRight(json[:end-1], `\`)); backslashes%2 == 0 {
			return end
		}
	}
}

func (s *Scrubber) keep(json []byte) { s.out = append(s.out, json...) }

func (s *Scrubber) pad(count int) {
	for range count {
		s.out = append(s.out, ' ')
	}
}
