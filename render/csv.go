package render

import (
	"encoding/csv"
	"strconv"
	"strings"
	"time"

	"prunectl/prune/report/cost"
	"prunectl/prune/report/replay"
)

func writeCSV[Row any](p *Page, header string, rows []Row, cells func(*Row) []string) error {
	w := csv.NewWriter(p.out)
	err := w.Write(strings.Fields(header))
	for i := 0; i < len(rows) && err == nil; i++ {
		err = w.Write(cells(&rows[i]))
	}
	w.Flush()
	return w.Error()
}

// ReplayCSV writes a row for each request.
func (p *Page) ReplayCSV(r *replay.Report) error {
	return writeCSV(p, "line time model beforeChars afterChars pruned verdict cache promptTokens cost costUnit", r.Requests, func(q *replay.Request) []string {
		tokens, cost, unit := "", "", ""
		if q.Cost != nil {
			tokens, cost, unit = strconv.Itoa(*q.PromptTokens), number(*q.Cost), string(r.Totals.CostUnit)
		}
		return []string{
			strconv.Itoa(q.Line), q.Time.Format(time.RFC3339Nano), cell(q.Model), strconv.Itoa(q.BeforeChars), strconv.Itoa(q.AfterChars),
			strconv.FormatBool(q.Pruned), string(q.Verdict), string(q.Cache), tokens, cost, unit,
		}
	})
}

// CostCSV writes a row for each billed request.
func (p *Page) CostCSV(r *cost.Report) error {
	return writeCSV(p, "session agent line time model trigger cache input cacheRead cacheWrite output cost costUnit", r.Requests, func(q *cost.Request) []string {
		cost, unit := "", ""
		if q.Cost != nil {
			cost, unit = number(*q.Cost), string(r.Totals.CostUnit)
		}
		return []string{
			cell(q.Session), cell(q.Agent), strconv.Itoa(q.Line), q.Time.Format(time.RFC3339Nano), cell(q.Model), q.Trigger, q.Cache,
			number(q.Input), number(q.CacheRead), number(q.CacheWrite), number(q.Output), cost, unit,
		}
	})
}

func number(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

// cell keeps a spreadsheet from taking text for a formula.
func cell(text string) string {
	text = Inert(text)
	if start := strings.TrimSpace(text); start != "" && strings.ContainsRune("=+-@", rune(start[0])) {
		return "'" + text
	}
	return text
}
