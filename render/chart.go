package render

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"prunectl/prune/phrase"
	"prunectl/prune/report/replay"
)

const (
	chartRows = 10
	// axis is the width of what stands left of the chart.
	axis = len(replay.RecordedPrune) + 2
)

// A bucket is the requests that share a column of the chart.
type bucket struct {
	// before is their highest ratio, and after that of the deepest round, if they have one.
	before, after float64
	round, miss   bool
	events        []replay.Kind
}

func buckets(r *replay.Report, columns int) []bucket {
	all := make([]bucket, min(columns, len(r.Requests)))
	bucketOf := func(request int) *bucket { return &all[request*len(all)/len(r.Requests)] }
	for i := range r.Requests {
		q, b := &r.Requests[i], bucketOf(i)
		if q.Pruned && (!b.round || q.AfterRatio < b.after) || !b.round && q.AfterRatio > b.after {
			b.after = q.AfterRatio
		}
		b.before, b.round, b.miss = max(b.before, q.BeforeRatio), b.round || q.Pruned, b.miss || q.Cache.IsMiss()
	}
	for _, e := range r.Events {
		next, _ := slices.BinarySearchFunc(r.Requests, e.Line, func(q replay.Request, line int) int { return q.Line - line })
		if b := bucketOf(min(next, len(r.Requests)-1)); !slices.Contains(b.events, e.Kind) {
			b.events = append(b.events, e.Kind)
		}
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
	const labels, widestColumn = 11, 5
	room := min(p.Width, 160) - axis - labels
	all := buckets(r, room)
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
	p.marks("round", Span{Warn, "▲"}, all, columnWidth, func(b bucket) bool { return b.round })
	p.marks("cache miss", Span{Bad, "×"}, all, columnWidth, func(b bucket) bool { return b.miss })
	for _, kind := range slices.Sorted(maps.Keys(eventSigns)) {
		p.marks(string(kind), eventSigns[kind], all, columnWidth, func(b bucket) bool { return slices.Contains(b.events, kind) })
	}
	first, last := clockTime(r.Requests[0].Time), clockTime(r.Requests[len(r.Requests)-1].Time)
	p.Line(dim(spaces(axis) + first + spaces(max(2, len(all)*columnWidth-len(first)-len(last))) + last))
}

// marks writes a row of signs under the columns in which something happened, if there are any.
func (p *Page) marks(name string, sign Span, all []bucket, columnWidth int, happened func(bucket) bool) {
	signs := ""
	for _, b := range all {
		if happened(b) {
			signs += sign.Text + spaces(columnWidth-1)
		} else {
			signs += spaces(columnWidth)
		}
	}
	if signs = strings.TrimRight(signs, " "); signs != "" {
		p.Line(dim(padStart(name, axis-1)+" "), Span{sign.Style, signs})
	}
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
