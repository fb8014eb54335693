package render

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"prunectl/prune"
	"prunectl/prune/request"
)

type operation = diffmatchpatch.Operation

const (
	kept    = diffmatchpatch.DiffEqual
	removed = diffmatchpatch.DiffDelete
	added   = diffmatchpatch.DiffInsert
)

// A run is neighbouring lines with one fate. At a trim's cuts it may start or end within a line.
type run struct {
	operation          operation
	lines              []string
	openStart, openEnd bool
}

type runs []run

func (r *runs) add(operation operation, lines []string) {
	if last := len(*r) - 1; last >= 0 && (*r)[last].operation == operation {
		(*r)[last].lines = append((*r)[last].lines, lines...)
	} else if len(lines) > 0 {
		*r = append(*r, run{operation: operation, lines: slices.Clip(lines)})
	}
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(text, "\n")
}

// cutNote takes the note off a trimmed text, so that the tail ends both texts.
func cutNote(after string, actions prune.Actions) (body string, note []string) {
	if i := strings.LastIndex(after, request.TrimNoteStart); i >= 0 && actions&prune.SoftTrim != 0 {
		return after[:i], splitLines(after[i+1:])
	}
	return after, nil
}

// diffLines compares whole lines.
func diffLines(before, after string, actions prune.Actions) (all runs) {
	after, note := cutNote(after, actions)
	old, now := splitLines(before), splitLines(after)
	start, end := 0, 0
	if actions&prune.HardClear == 0 {
		for start < min(len(old), len(now)) && old[start] == now[start] {
			start++
		}
		for start+end < min(len(old), len(now)) && old[len(old)-1-end] == now[len(now)-1-end] {
			end++
		}
	}
	all.add(kept, old[:start])
	all.addMiddle(old[start:len(old)-end], now[start:len(now)-end], note != nil || actions&prune.Cap != 0)
	all.add(kept, old[len(old)-end:])
	all.add(added, note)
	return all
}

// addMiddle compares what is left once the common ends are off.
func (r *runs) addMiddle(old, now []string, trimmed bool) {
	const atACut = 3 // the end of the head, the dots and the start of the tail
	switch {
	case len(now) <= 1 || trimmed && len(now) <= atACut:
		r.add(removed, old)
		r.add(added, now)
	case len(old) == len(now) && !trimmed:
		for i := range old {
			if old[i] == now[i] {
				r.add(kept, old[i:i+1])
			} else {
				r.add(removed, old[i:i+1])
				r.add(added, now[i:i+1])
			}
		}
	default:
		r.addCompared(old, now, trimmed)
	}
}

// addCompared leaves the search to go-diff. Lines deep inside a trim are
// certainly gone, and stand as one symbol so that the search stays small.
func (r *runs) addCompared(old, now []string, trimmed bool) {
	const gone, firstSymbol = 0xE000, 0xE001
	symbols := map[string]rune{}
	encode := func(lines []string) (encoded []rune) {
		for _, line := range lines {
			if symbols[line] == 0 {
				symbols[line] = firstSymbol + rune(len(symbols))
			}
			encoded = append(encoded, symbols[line])
		}
		return encoded
	}
	hidden := len(old) - 2*len(now)
	var from []rune
	if trimmed && hidden > 0 {
		from = append(append(encode(old[:len(now)]), gone), encode(old[len(now)+hidden:])...)
	} else {
		from = encode(old)
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // With a timeout the result would depend on the machine.
	for _, d := range differ.DiffMainRunes(from, encode(now), false) {
		count := utf8.RuneCountInString(d.Text)
		if strings.ContainsRune(d.Text, gone) {
			count += hidden - 1
		}
		if d.Type != removed {
			r.add(d.Type, now[:count])
			now = now[count:]
		} else {
			r.add(removed, old[:count])
		}
		if d.Type != added {
			old = old[count:]
		}
	}
}

// diffAtCuts shows a trim or a cap where it really cuts, which is usually within a line.
// Any other change is compared by lines.
func diffAtCuts(before, after string, actions prune.Actions) runs {
	gap, noteStart := request.TrimGap, request.TrimNoteStart
	if actions&prune.Cap != 0 {
		gap, noteStart = request.CutGap, request.CutNoticeStart
	}
	noteAt := strings.LastIndex(after, noteStart)
	if noteAt < 0 || actions&(prune.SoftTrim|prune.Cap) == 0 {
		return diffLines(before, after, actions)
	}
	body, note := after[:noteAt], written(after[noteAt:])
	for from := 0; strings.Contains(body[from:], gap); from++ {
		from += strings.Index(body[from:], gap)
		head, tail := withoutHalfPairs(body[:from], body[from+len(gap):])
		if len(head)+len(tail) < len(before) && strings.HasPrefix(before, head) && strings.HasSuffix(before, tail) {
			middle := before[len(head) : len(before)-len(tail)]
			return runs{piece(kept, "", head, middle), piece(removed, head, middle, tail), written(gap), piece(kept, middle, tail, ""), note}
		}
	}
	if head, _ := withoutHalfPairs(body, ""); strings.HasPrefix(before, head) {
		return runs{piece(kept, "", head, before[len(head):]), piece(removed, head, before[len(head):], ""), note}
	}
	return diffLines(before, after, actions)
}

// written is the run for what a cut wrote.
func written(text string) run {
	return run{operation: added, lines: splitLines(strings.Trim(text, "\n"))}
}

// piece is the run for a text between two others.
func piece(operation operation, previous, text, next string) run {
	openStart := previous != "" && !strings.HasSuffix(previous, "\n") && !strings.HasPrefix(text, "\n")
	openEnd := next != "" && !strings.HasSuffix(text, "\n") && !strings.HasPrefix(next, "\n")
	return run{operation, splitLines(strings.TrimSuffix(strings.TrimPrefix(text, "\n"), "\n")), openStart, openEnd}
}

// withoutHalfPairs drops the half of a surrogate pair that a cut left on either side.
func withoutHalfPairs(head, tail string) (string, string) {
	const halfBytes = 3
	if _, ok := prune.LeadingSurrogate(head[max(0, len(head)-halfBytes):]); ok {
		head = head[:len(head)-halfBytes]
	}
	if _, ok := prune.LeadingSurrogate(tail); ok {
		tail = tail[halfBytes:]
	}
	return head, tail
}
