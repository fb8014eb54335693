package render

import (
	"encoding/csv"
	"strconv"
	"strings"
	"time"

	"prunectl/prune/replay"
)

// CSV writes a row for each request.
func (p *Page) CSV(r *replay.Report) error {
	w := csv.NewWriter(p.out)
	row := strings.Fields("line time model beforeChars afterChars pruned verdict cache promptTokens cost costUnit")
	err := w.Write(row)
	for i := 0; i < len(r.Requests) && err == nil; i++ {
		q := &r.Requests[i]
		tokens, cost, unit := "", "", ""
		if q.Cost != nil {
			tokens, cost, unit = strconv.Itoa(*q.PromptTokens), strconv.FormatFloat(*q.Cost, 'f', -1, 64), string(r.Totals.CostUnit)
		}
		err = w.Write(append(row[:0], strconv.Itoa(q.Line), q.Time.Format(time.RFC3339Nano), cell(q.Model),
			strconv.Itoa(q.BeforeChars), strconv.Itoa(q.AfterChars), strconv.FormatBool(q.Pruned), string(q.Verdict), string(q.Cache), tokens, cost, unit))
	}
	w.Flush()
	return w.Error()
}

// cell keeps a spreadsheet from taking text for a formula.
func cell(text string) string {
	text = Inert(text)
	if start := strings.TrimSpace(text); start != "" && strings.ContainsRune("=+-@", rune(start[0])) {
		return "'" + text
	}
	return text
}
