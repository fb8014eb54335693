package scrub

import (
	"bytes"
	"hash/maphash"
	"slices"

	"prunectl/prune/internal/jstext"
)

// A filler turns drafts into text that every rule measures as it did the original.
//
// Where equality counts, the filler carries a serial number: the first text of some shape gets 0, the next that
// differs gets 1. So it tells in what order texts came, and nothing of what they said. Hashes only spare keeping
// the texts in memory. None is ever written.
type filler struct {
	seed maphash.Seed
	// serials has the number of each text, and counts how many each shape has had.
	serials map[numbered]uint32
	counts  map[uint64]uint32
	classes map[rune]class

	// The rest is for the text in hand.
	out []byte
	// slots are the first characters of out that are filler.
	slots []slot
	// loose counts the characters since the last one that stays in place.
	loose []tally
}

type numbered struct{ shape, text uint64 }

type slot struct {
	alphabet
	offset int
}

type tally struct {
	alphabet
	count int
}

// mostSlots hold any serial number, even in an alphabet of two.
const mostSlots = 32

func newFiller() *filler {
	return &filler{
		seed: maphash.MakeSeed(), serials: map[numbered]uint32{}, counts: map[uint64]uint32{}, classes: map[rune]class{},
	}
}

// blank returns filler that is the same for all texts of one shape.
func (f *filler) blank(d *draft) string {
	f.write(d)
	return string(f.out)
}

// distinct returns filler that is equal for equal texts, and otherwise differs.
func (f *filler) distinct(d *draft) string {
	f.write(d)
	shape := maphash.Bytes(f.seed, bytes.TrimFunc(f.out, jstext.IsSpace)) ^ maphash.String(f.seed, d.plain.chars)
	serial := f.serial(shape, jstext.Trim(d.text))
	for _, s := range f.slots {
		copy(f.out[s.offset:], s.at(serial%s.size()))
		serial /= s.size()
	}
	return string(f.out)
}

func (f *filler) serial(shape uint64, text string) int {
	key := numbered{shape, maphash.String(f.seed, text)}
	serial, found := f.serials[key]
	if !found {
		serial = f.counts[shape]
		f.serials[key] = serial
		f.counts[shape]++
	}
	return int(serial)
}

func (f *filler) write(d *draft) {
	f.out = slices.Grow(f.out[:0], len(d.text))
	f.slots = f.slots[:0]
	d.sortSpans()
	for _, s := range d.spans {
		// Filler takes the bytes of what it replaces, so the length of out is also a place in the text.
		if s.start > len(f.out) {
			f.fill(d.text[len(f.out):s.start], d.plain)
		}
		switch done := len(f.out); {
		case s.fate == kept:
			f.out = append(f.out, d.text[done:max(done, s.end)]...)
		case s.start < done:
		case s.fate == swapped:
			f.out = append(f.out, s.with...)
		case isPlain(d.text[s.start]) && !jstext.IsWordChar(rune(d.text[s.start])):
			f.put(marks, 1)
		default:
			f.fill(d.text[s.start:s.end], d.plain)
		}
	}
	f.fill(d.text[len(f.out):], d.plain)
}

// fill appends filler for a text. Spaces become filler too, and characters whose place no rule asks about are
// gathered by kind, since the lengths of words would go a long way to telling what they were.
func (f *filler) fill(text string, plain alphabet) {
	plainCount := 0
	flush := func() {
		f.put(plain, plainCount)
		slices.SortFunc(f.loose, func(a, b tally) int { return int(a.chars[0]) - int(b.chars[0]) })
		for _, t := range f.loose {
			f.put(t.alphabet, t.count)
		}
		plainCount = 0
		f.loose = f.loose[:0]
	}
	for i := 0; i < len(text); {
		if isPlain(text[i]) {
			plainCount++
			i++
			continue
		}
		a, staysInPlace := f.classify(text[i:])
		i += a.width
		if staysInPlace {
			flush()
			f.put(a, 1)
		} else if at := slices.IndexFunc(f.loose, func(t tally) bool { return t.alphabet == a }); at >= 0 {
			f.loose[at].count++
		} else {
			f.loose = append(f.loose, tally{a, 1})
		}
	}
	flush()
}

// put appends the first character of an alphabet some times.
func (f *filler) put(a alphabet, count int) {
	if count == 0 {
		return
	}
	start := len(f.out)
	for i := 0; i < count && len(f.slots) < mostSlots && a.size() > 1; i++ {
		f.slots = append(f.slots, slot{a, start + i*a.width})
	}
	f.out = f.out[:start+count*a.width]
	for done := copy(f.out[start:], a.at(0)); start+done < len(f.out); done *= 2 {
		copy(f.out[start+done:], f.out[start:start+done])
	}
}
