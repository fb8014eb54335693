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
	serials, counts map[uint64]uint32
	classes         map[rune]class

	// The rest is for the draft in hand. unwritten is the end of its result.
	unwritten []byte
	// slots are the first characters of the result that are filler.
	slots []slot
	// loose counts the characters since the last one that stays in place.
	loose []tally
}

type slot struct {
	alphabet
	place []byte
}

type tally struct {
	alphabet
	count int
}

// mostSlots hold any serial number, even in an alphabet of two.
const mostSlots = 32

func newFiller() *filler {
	return &filler{
		seed: maphash.MakeSeed(), serials: map[uint64]uint32{}, counts: map[uint64]uint32{}, classes: map[rune]class{},
	}
}

// distinct returns filler that is equal for equal texts, and otherwise differs.
func (f *filler) distinct(d *draft) string {
	f.write(d)
	shape := maphash.Bytes(f.seed, bytes.TrimFunc(d.out, jstext.IsSpace)) ^ maphash.String(f.seed, d.plain.chars)
	return f.withSerial(d, f.serial(shape, jstext.Trim(d.text)))
}

// finish is distinct for free text, of which there may be many that are very short.
func (f *filler) finish(d *draft) string {
	if len(jstext.Trim(d.text)) <= 2 {
		d.plain = tinyChars
	}
	return f.distinct(d)
}

// numbered returns filler that carries a given serial number.
func (f *filler) numbered(d *draft, serial int) string {
	f.write(d)
	return f.withSerial(d, serial)
}

func (f *filler) withSerial(d *draft, serial int) string {
	for i := 0; i < len(f.slots) && serial > 0; i++ {
		s := f.slots[i]
		copy(s.place, s.at(serial%s.size()))
		serial /= s.size()
	}
	return string(d.out)
}

func (f *filler) serial(shape uint64, text string) int {
	key := maphash.Comparable(f.seed, [...]uint64{shape, maphash.String(f.seed, text)})
	serial, found := f.serials[key]
	if !found {
		serial = f.counts[shape]
		f.serials[key] = serial
		f.counts[shape]++
	}
	return int(serial)
}

func (f *filler) write(d *draft) {
	f.slots = f.slots[:0]
	for end := 0; end < len(d.text); {
		start, fate := end, d.fates[end]
		for end < len(d.text) && d.fates[end] == fate {
			end++
		}
		f.unwritten = d.out[start:]
		switch fate {
		case filled:
			f.fill(d.text[start:end], d.plain)
		case pinned:
			f.fillInPlace(d.text[start:end], d.plain)
		}
	}
}

// fill writes filler for a text. Spaces become filler too, and characters whose place no rule asks about are
// gathered by kind, since the lengths of words would go a long way to telling what they were.
func (f *filler) fill(text string, plain alphabet) {
	plainCount := 0
	for i := 0; i < len(text); {
		if isPlain(text[i]) {
			plainCount++
			i++
			continue
		}
		a, staysInPlace := f.classify(text[i:])
		i += a.width
		if staysInPlace {
			f.putGathered(plain, plainCount)
			f.put(a, 1)
			plainCount = 0
		} else if at := slices.IndexFunc(f.loose, func(t tally) bool { return t.alphabet == a }); at >= 0 {
			f.loose[at].count++
		} else {
			f.loose = append(f.loose, tally{a, 1})
		}
	}
	f.putGathered(plain, plainCount)
}

func (f *filler) putGathered(plain alphabet, plainCount int) {
	f.put(plain, plainCount)
	slices.SortFunc(f.loose, func(a, b tally) int { return int(a.chars[0]) - int(b.chars[0]) })
	for _, t := range f.loose {
		f.put(t.alphabet, t.count)
	}
	f.loose = f.loose[:0]
}

func (f *filler) fillInPlace(text string, plain alphabet) {
	for text != "" {
		a := plain
		if !isPlain(text[0]) {
			a, _ = f.classify(text)
		} else if !jstext.IsWordChar(rune(text[0])) {
			a = marks
		}
		f.put(a, 1)
		text = text[a.width:]
	}
}

// put writes the first character of an alphabet some times.
func (f *filler) put(a alphabet, count int) {
	run := f.unwritten[:count*a.width]
	f.unwritten = f.unwritten[len(run):]
	for i := 0; i < count && len(f.slots) < mostSlots && a.size() > 1; i++ {
		f.slots = append(f.slots, slot{a, run[i*a.width:]})
	}
	for done := copy(run, a.at(0)); done < len(run); done *= 2 {
		copy(run[done:], run[:done])
	}
}
