package render

import (
	"fmt"
	"math"
	"strings"

	"prunectl/prune"
	"prunectl/prune/phrase"
	"prunectl/prune/replay"
)

const chartRows = 10

// A bucket is the requests that share a column of the chart.
type bucket struct {
	// before is their highest ratio, and after that of the deepest round, if they have one.
	before, after          float64
	round, miss, compacted bool
}

func buckets(requests []replay.Request, columns int) []bucket {
	all := make([]bucket, min(columns, len(requests)))
	for i := range requests {
		q, b := &requests[i], &all[i*len(all)/len(requests)]
		after := prune.Ratio(q.AfterChars, q.WindowTokens)
		if q.Pruned && (!b.round || after < b.after) || !b.round && after > b.after {
			b.after = after
		}
		b.before = max(b.before, prune.Ratio(q.BeforeChars, q.WindowTokens))
		b.round, b.miss, b.compacted = b.round || q.Pruned, b.miss || q.Cache.IsMiss(), b.compacted || q.Compacted
	}
	return all
}

// canvas joins neighbouring cells of one style into spans.
type canvas []Span

func (c *canvas) put(style Style, text string) {
	if last := len(*c) - 1; last >= 0 && (*c)[last].Style == style {
		(*c)[last].Text += text
	} else {
		*c = append(*c, Span{style, text})
	}
}

func (c canvas) trimmed() canvas {
	c[len(c)-1].Text = strings.TrimRight(c[len(c)-1].Text, " ")
	return c
}

func (p *Page) chart(r *replay.Report) {
	const axis, labels, widestColumn = 10, 11, 5
	room := min(p.Width, 160) - axis - labels
	all := buckets(r.Requests, room)
	columnWidth := min(widestColumn, room/len(all))
	peak := r.Settings.SoftTrimRatio
	for _, b := range all {
		peak = max(peak, b.before, b.after)
	}
	peak = max(0.1, math.Ceil(peak*10)/10)

	thresholds := map[int]string{}
	rowOf := func(ratio float64) int { return max(0, int(math.Ceil(ratio/peak*chartRows-1e-9))-1) }
	if r.Settings.HardClear {
		thresholds[rowOf(r.Settings.HardClearRatio)] = "clear " + phrase.Threshold(r.Settings.HardClearRatio)
	}
	if row := rowOf(r.Settings.SoftTrimRatio); thresholds[row] != "" {
		thresholds[row] = "trim/clear"
	} else {
		thresholds[row] = "trim " + phrase.Threshold(r.Settings.SoftTrimRatio)
	}

	p.heading("Context", "share of the window: █ sent, ░ taken away")
	for row := chartRows - 1; row >= 0; row-- {
		line := canvas{dim(spaces(axis-1) + "│")}
		if (row+1)%(chartRows/2) == 0 {
			line[0].Text = fmt.Sprintf("%*s ┤", axis-2, phrase.Threshold(peak*float64(row+1)/chartRows))
		}
		for _, b := range all {
			style, cell := chartCell(b.before/peak*chartRows-float64(row), b.after/peak*chartRows-float64(row), thresholds[row] != "")
			line.put(style, strings.Repeat(cell, columnWidth))
		}
		line.put(Dim, " "+thresholds[row])
		p.Line(line.trimmed()...)
	}
	for _, event := range []struct {
		name, sign string
		style      Style
		happened   func(bucket) bool
	}{
		{"round", "▲", Warn, func(b bucket) bool { return b.round }},
		{"miss", "×", Bad, func(b bucket) bool { return b.miss }},
		{"compact", "◆", Accent, func(b bucket) bool { return b.compacted }},
	} {
		signs := ""
		for _, b := range all {
			if event.happened(b) {
				signs += event.sign + spaces(columnWidth-1)
			} else {
				signs += spaces(columnWidth)
			}
		}
		if signs = strings.TrimRight(signs, " "); signs != "" {
			p.Line(dim(fmt.Sprintf("%*s ", axis-1, event.name)), Span{event.style, signs})
		}
	}
	first, last := clockTime(r.Requests[0].Time), clockTime(r.Requests[len(r.Requests)-1].Time)+" UTC"
	p.Line(dim(spaces(axis) + first + spaces(max(2, len(all)*columnWidth-len(first)-len(last))) + last))
}

// chartCell draws one cell, given how far above its bottom the two levels reach, in rows.
func chartCell(before, after float64, onThreshold bool) (Style, string) {
	switch eighths := int(math.Ceil(after * 8)); {
	case eighths >= 8, eighths >= 4 && before > 1:
		return Accent, "█"
	case before > 0.25 && before-max(after, 0) > 0.25:
		return Dim, "░"
	case eighths > 0:
		return Accent, string([]rune("▁▂▃▄▅▆▇")[eighths-1])
	case onThreshold:
		return Dim, "┄"
	}
	return Dim, " "
}
