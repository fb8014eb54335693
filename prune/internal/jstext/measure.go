package jstext

import (
	"sync"
	"unicode/utf8"

	"github.com/segmentio/asm/ascii"
)

// Measure returns the extent of valid WTF-8 text.
func Measure(text string) Extent {
	extent, _ := Scan(text)
	return extent
}

// Scan is Measure, and also tells whether the text has surrogate pairs.
// It looks up every byte, since in mixed text that is quicker than asking which kind of byte it is.
func Scan(text string) (e Extent, hasPairs bool) {
	e.Length = int32(len(text))
	if ascii.ValidString(text) {
		return e, false
	}
	table := tallies()
	for start := 0; ; start += stretchBytes {
		var sum Extent
		sum, start = table.sumUntilUnsure(text, start)
		if e = e.Plus(sum); start >= len(text) {
			return e, hasPairs
		}
		for i := start; i < min(start+stretchBytes, len(text)-1); i++ {
			if t := table.at(text[i:]); t&(unsure|likeComma|likeReplacement) != 0 {
				r, bytes := utf8.DecodeRuneInString(text[i:])
				e = e.Plus(extentOf(r)).minus(t.extent())
				e.Length -= int32(bytes)
				hasPairs = hasPairs || bytes == utf8.UTFMax
			}
		}
	}
}

// A tally is eight counts of eight bits. The first three say how an extent differs from a count of bytes.
type tally uint64

const (
	spareByte tally = 1 << (8 * iota)
	julySurplus
	septemberSurplus
	// unsure says that the first two bytes do not settle the character.
	unsure
	// The fullwidth comma and U+FFFD are too common to be unsure of. What starts like
	// one is taken to weigh the same, unless something near it ends like an exception.
	likeComma
	unlikeComma
	likeReplacement
	unlikeReplacement
)

// stretchBytes is so few that no count of their tally overflows.
const stretchBytes = 32

func (t tally) count(part tally) int32 { return int32(uint8(t / part)) }

func (t tally) extent() Extent {
	return Extent{-t.count(spareByte), t.count(julySurplus), t.count(septemberSurplus)}
}

// isSure takes the tally of the byte that follows too, since the last character may end there.
func (t tally) isSure(next tally) bool {
	next += t
	commas := t.count(likeComma) * next.count(unlikeComma)
	replacements := t.count(likeReplacement) * next.count(unlikeReplacement)
	return t.count(unsure)|commas|replacements == 0
}

// A tallyTable has a tally for each pair of bytes.
type tallyTable [1 << 14]tally

func (t *tallyTable) place(text string) *tally {
	return &t[(uint16(text[0])|uint16(text[1])<<8)%(1<<14)]
}

func (t *tallyTable) at(text string) tally { return *t.place(text) }

// A block is the code points of three bytes that share their first two.
const blockSize = 64

var tallies = sync.OnceValue(func() *tallyTable {
	table := new(tallyTable)
	for row := 0; row < len(table); row += 256 {
		for lead := 0xC0; lead <= 0xFF; lead++ {
			table[row+lead] = [...]tally{spareByte, spareByte, 2 * spareByte, unsure}[lead/16-0xC]
		}
	}
	for s, part := range [...]tally{July: julySurplus, September: septemberSurplus} {
		for _, w := range weightRanges[s] {
			table.addRange(w, part)
		}
	}
	table.assume('，', likeComma, unlikeComma)
	table.assume(utf8.RuneError, likeReplacement, unlikeReplacement)
	return table
})

func (t *tallyTable) addRange(w weightRange, part tally) {
	for r := w.first; r <= min(w.last, 0xFFFF); r++ {
		place := t.place(string(r))
		if *place |= tally(w.chars-1) * part; utf8.RuneLen(r) == 3 {
			if r%blockSize != 0 || r+blockSize-1 > w.last {
				*place |= unsure
			}
			r |= blockSize - 1
		}
	}
}

// assume gives a block the weight of one member, and marks the last two bytes of those that differ.
func (t *tallyTable) assume(r rune, like, unlike tally) {
	e := extentOf(r)
	*t.place(string(r)) = 2*spareByte + tally(e.july)*julySurplus + tally(e.september)*septemberSurplus + like
	for other := r - r%blockSize; other <= r|(blockSize-1); other++ {
		if extentOf(other) != e {
			*t.place(string(other)[1:]) = unlike
		}
	}
}

// sumUntilUnsure adds up stretches. It stops after one that needs a closer look, and returns where that starts.
func (t *tallyTable) sumUntilUnsure(text string, start int) (e Extent, unsureAt int) {
	for ; start < len(text); start += stretchBytes {
		var sum, next tally
		if rest := text[start:]; len(rest) < stretchBytes+2 {
			for ; len(rest) > 1; rest = rest[1:] {
				sum += t.at(rest)
			}
		} else if (word(rest)|word(rest[8:])|word(rest[16:])|word(rest[24:]))&highBits == 0 {
			continue
		} else {
			for i := 0; i < stretchBytes; i += 8 {
				s := rest[i : i+9]
				sum += t.at(s) + t.at(s[1:]) + t.at(s[2:]) + t.at(s[3:]) +
					t.at(s[4:]) + t.at(s[5:]) + t.at(s[6:]) + t.at(s[7:])
			}
			next = t.at(rest[stretchBytes:])
		}
		if e = e.Plus(sum.extent()); !sum.isSure(next) {
			break
		}
	}
	return e, start
}

const highBits = 0x8080808080808080

// word compiles to one load.
func word(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}
