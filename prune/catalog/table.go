package catalog

import (
	_ "embed" // for the tables
	"iter"
	"maps"
	"strconv"
	"strings"
	"sync"

	"prunectl/prune"
)

var (
	//go:embed models.tsv
	modelsTable string
	//go:embed small.tsv
	smallTable string
)

// A row is a line of the table of models. A run asks for few, so the other columns wait until then.
type row struct{ provider, id, otherColumns string }

// rowsByKey has the rows of each model under its plain name, less any date.
var rowsByKey = sync.OnceValue(func() map[string][]row {
	rows := map[string][]row{}
	for provider, rest := range linesOf(modelsTable) {
		id, otherColumns, _ := strings.Cut(rest, "\t")
		key := withoutDate(plainName(id))
		rows[key] = append(rows[key], row{provider, id, otherColumns})
	}
	return rows
})

// smallModels has the id of each provider's small model.
var smallModels = sync.OnceValue(func() map[string]string { return maps.Collect(linesOf(smallTable)) })

// linesOf yields the first column of each line, and the rest of it.
func linesOf(table string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for line := range strings.Lines(table) {
			first, rest, isRow := strings.Cut(strings.TrimSpace(line), "\t")
			if isRow && !yield(first, rest) {
				return
			}
		}
	}
}

func (r row) entry() Entry {
	const name, input, output, read, write, window, maxOutput, reasoning, images = 0, 1, 2, 3, 4, 5, 6, 7, 8
	columns := strings.Split(r.otherColumns, "\t")
	number := func(column int) float64 {
		n, _ := strconv.ParseFloat(columns[column], 64) // A test reads the whole table.
		return n
	}
	price := func(column int) float64 { return number(column) / 1e6 }
	base := prune.Usage{Input: price(input), Output: price(output), CacheRead: price(read), CacheWrite: price(write)}
	return Entry{
		Provider:        r.provider,
		ID:              r.id,
		Name:            columns[name],
		Prices:          prune.Prices{Base: base},
		WindowTokens:    int(number(window)),
		MaxOutputTokens: int(number(maxOutput)),
		Reasoning:       columns[reasoning] == "true",
		TakesImages:     columns[images] == "true",
	}
}
