package render

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"prunectl/prune"
	"prunectl/prune/request"
	"prunectl/render/doc"
)

type runs []doc.Run

func (r *runs) add(change doc.Change, lines []string) {
	if last := len(*r) - 1; last >= 0 && (*r)[last].Change == change {
		(*r)[last].Lines = append((*r)[last].Lines, lines...)
	} else if len(lines) > 0 {
		*r = append(*r, doc.Run{Change: change, Lines: slices.Clip(lines)})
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
	all.add(doc.Kept, old[:start])
	all.addMiddle(old[start:len(old)-end], now[start:len(now)-end], note != nil || actions&prune.Cap != 0)
	all.add(doc.Kept, old[len(old)-end:])
	all.add(doc.Added, note)
	return all
}

// addMiddle compares what is left once the common ends are off.
func (r *runs) addMiddle(old, now []string, trimmed bool) {
	const atACut = 3 // the end of the head, the dots and the start of the tail
	switch {
	case len(now) <= 1 || trimmed && len(now) <= atACut:
		r.add(doc.Removed, old)
		r.add(doc.Added, now)
	case len(old) == len(now) && !trimmed:
		for i := range old {
			if old[i] == now[i] {
				r.add(doc.Kept, old[i:i+1])
			} else {
				r.add(doc.Removed, old[i:i+1])
				r.add(doc.Added, now[i:i+1])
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
		switch d.Type {
		case diffmatchpatch.DiffDelete:
			r.add(doc.Removed, old[:count])
			old = old[count:]
		case diffmatchpatch.DiffInsert:
			r.add(doc.Added, now[:count])
			now = now[count:]
		default:
			r.add(doc.Kept, now[:count])
			old, now = old[count:], now[count:]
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
			return runs{
				piece(doc.Kept, "", head, middle), piece(doc.Removed, head, middle, tail),
				written(gap), piece(doc.Kept, middle, tail, ""), note,
			}
		}
	}
	if head, _ := withoutHalfPairs(body, ""); strings.HasPrefix(before, head) {
		rest := before[len(head):]
		return runs{piece(doc.Kept, "", head, rest), piece(doc.Removed, head, rest, ""), note}
	}
	return diffLines(before, after, actions)
}

// written is the run for what a cut wrote.
func written(text string) doc.Run {
	return doc.Run{Change: doc.Added, Lines: splitLines(strings.Trim(text, "\n"))}
}

// piece is the run for a text between two others.
func piece(change doc.Change, previous, text, next string) doc.Run {
	openStart := previous != "" && !strings.HasSuffix(previous, "\n") && !strings.HasPrefix(text, "\n")
	openEnd := next != "" && !strings.HasSuffix(text, "\n") && !strings.HasPrefix(next, "\n")
	lines := splitLines(strings.TrimSuffix(strings.TrimPrefix(text, "\n"), "\n"))
	return doc.Run{Change: change, Lines: lines, OpenStart: openStart, OpenEnd: openEnd}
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
