package prune

import (
	"sync"
	"unicode/utf8"

	"github.com/segmentio/asm/ascii"
)

// Measure returns the extent of valid WTF-8 text.
func Measure(text string) Extent {
	extent, _ := measure(text)
	return extent
}

// measure looks up every byte, since in mixed text that is quicker than asking which kind of byte it is.
func measure(text string) (e Extent, hasPairs bool) {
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
			if table.at(text[i:]) < unsure {
				continue
			}
			lead := i
			if !utf8.RuneStart(text[i]) {
				if lead--; text[lead] != leadOfCommon {
					continue
				}
			}
			r, bytes := utf8.DecodeRuneInString(text[lead:])
			e = e.Plus(extentOf(r)).minus(table.at(text[lead:]).extent())
			e.Length, hasPairs = e.Length-int32(bytes), hasPairs || bytes == utf8.UTFMax
		}
	}
}

// A tally is how the extent of some characters differs from their count of bytes. Each part has eight bits.
type tally uint32

const (
	spareByte tally = 1 << (8 * iota)
	julySurplus
	septemberSurplus
	// unsure calls for a closer look at a character.
	unsure
)

// stretchBytes is so few that no part of their tally overflows.
const stretchBytes = 32

func (t tally) extent() Extent {
	return Extent{-int32(uint8(t / spareByte)), int32(uint8(t / julySurplus)), int32(uint8(t / septemberSurplus))}
}

func tallyOf(r rune) tally {
	e := extentOf(r)
	return tally(utf8.RuneLen(r)-1)*spareByte + tally(e.july)*julySurplus + tally(e.september)*septemberSurplus
}

// A tallyTable has the tally of each character by its first two bytes.
type tallyTable [1 << 14]tally

func (t *tallyTable) place(text string) *tally {
	return &t[(uint16(text[0])|uint16(text[1])<<8)%(1<<14)]
}
func (t *tallyTable) at(text string) tally { return *t.place(text) }

// A block is the code points of three bytes that share their first two.
const blockSize = 64

// common characters lie in blocks of mixed weights, and are too frequent for a closer look. Both start with leadOfCommon.
const common, leadOfCommon = "，\uFFFD", 0xEF

var tallies = sync.OnceValue(func() *tallyTable {
	table := new(tallyTable)
	for row := 0; row < len(table); row += 256 {
		for lead := 0xC0; lead <= 0xFF; lead++ {
			table[row+lead] = [...]tally{spareByte, spareByte, 2 * spareByte, unsure}[lead/16-0xC]
		}
	}
	for s, ranges := range weightRanges {
		for _, w := range ranges {
			for r := w.first; r <= min(w.last, 0xFFFF); r++ {
				place := table.place(string(r))
				if *place |= tally(w.chars-1) * julySurplus << (8 * s); utf8.RuneLen(r) == 3 {
					if r%blockSize != 0 || r+blockSize-1 > w.last {
						*place |= unsure
					}
					r |= blockSize - 1
				}
			}
		}
	}
	// The others in a common character's block are marked by their last two bytes instead.
	for _, r := range common {
		usual := tallyOf(r)
		*table.place(string(r)) = usual
		for other := r - r%blockSize; other <= r|(blockSize-1); other++ {
			if tallyOf(other) != usual {
				*table.place(string(other)[1:]) = unsure
			}
		}
	}
	return table
})

// sumUntilUnsure adds up stretches. It stops after one that needs a closer look, and returns where that starts.
func (t *tallyTable) sumUntilUnsure(text string, start int) (e Extent, unsureAt int) {
	for ; start < len(text); start += stretchBytes {
		var sum tally
		if rest := text[start:]; len(rest) <= stretchBytes {
			for ; len(rest) > 1; rest = rest[1:] {
				sum += t.at(rest)
			}
		} else if (word(rest)|word(rest[8:])|word(rest[16:])|word(rest[24:]))&highBits == 0 {
			continue
		} else {
			for i := 0; i < stretchBytes; i += 8 {
				s := rest[i : i+9]
				sum += t.at(s) + t.at(s[1:]) + t.at(s[2:]) + t.at(s[3:]) + t.at(s[4:]) + t.at(s[5:]) + t.at(s[6:]) + t.at(s[7:])
			}
		}
		if e = e.Plus(sum.extent()); sum >= unsure {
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
