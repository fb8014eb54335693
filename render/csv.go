package render

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"prunectl/render/doc"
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

func number(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

// cell keeps a spreadsheet from taking text for a formula.
func cell(text string) string {
	text = doc.Inert(text)
	if start := strings.TrimSpace(text); start != "" && strings.ContainsRune("=+-@", rune(start[0])) {
		return "'" + text
	}
	return text
}
