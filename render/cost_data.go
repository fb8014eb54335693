package render

import (
	"io"
	"strconv"
	"time"

	"prunectl/prune/report"
	"prunectl/prune/report/cost"
)

// CostJSON writes the report with each finding in words.
func CostJSON(w io.Writer, r *cost.Report) error {
	type finding struct {
		cost.Finding
		Detail string `json:"detail"`
	}
	v, findings := newCostView(r, report.Commands{}), []finding{}
	for _, found := range r.Findings {
		findings = append(findings, finding{found, v.finding(found)})
	}
	return JSON(w, struct {
		*cost.Report
		Findings []finding `json:"findings"`
		Problems []string  `json:"problems,omitempty"`
	}{r, findings, CostProblems(r)})
}

// CostCSV writes a row for each billed request.
func CostCSV(w io.Writer, r *cost.Report) error {
	const header = "session agent line time model trigger cache input cacheRead cacheWrite output cost costUnit job"
	return writeCSV(w, header, r.Requests, func(q *cost.Request) []string {
		var paid, unit string
		if q.Cost != nil {
			paid, unit = number(*q.Cost), string(r.Totals.CostUnit)
		}
		return []string{
			cell(q.Session), cell(q.Agent), strconv.Itoa(q.Line), q.Time.Format(time.RFC3339Nano), cell(q.Model),
			q.Trigger, q.Cache, number(q.Input), number(q.CacheRead), number(q.CacheWrite), number(q.Output),
			paid, unit, cell(q.Job),
		}
	})
}
