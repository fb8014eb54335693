package render

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"

	"prunectl/prune/report/cost"
)

func writeCSV[Row any](out io.Writer, header string, rows []Row, cells func(*Row) []string) error {
	w := csv.NewWriter(out)
	err := w.Write(strings.Fields(header))
	for i := 0; i < len(rows) && err == nil; i++ {
		err = w.Write(cells(&rows[i]))
	}
	w.Flush()
	return w.Error()
}

// CostCSV writes a row for each billed request.
func (p *Page) CostCSV(r *cost.Report) error {
	return writeCSV(p.out, "session agent line time model trigger cache input cacheRead cacheWrite output cost costUnit", r.Requests, func(q *cost.Request) []string {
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
