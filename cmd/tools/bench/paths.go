//go:build unix

package main

import (
	"fmt"
	"slices"
	"strings"

	"prunectl/prune"
	"prunectl/prune/sessiontest"
)

// scrubbed is the folder that scrub writes.
const scrubbed = "scrubbed"

// A command is timed in each of its formats.
type command struct {
	words   string
	formats []string
	inputs  []string
}

func withCommon(formats ...string) []string {
	return append([]string{"text", "markdown", "html", "json"}, formats...)
}

var (
	small  = []string{sessionName("flat", 1)}
	large  = []string{sessionName("flat", 100), sessionName("flat", 100) + ".zst", database}
	many   = []string{fleet, fleetDatabase, swarm}
	single = slices.Concat(small, large)
	all    = slices.Concat(single, many)
)

var commands = []command{
	{"simulate", withCommon("context", "diff"), single},
	{"replay", withCommon("csv"), single},
	{"config", withCommon(), single},
	{"find refund", withCommon(), all},
	{"stats", withCommon("junit"), all},
	{"cost", withCommon("csv"), all},
	{"tune", withCommon("config"), all},
	{"scrub --out " + scrubbed, nil, all},
}

// paths prints the time of each command's default format, and that of its slowest where that is much more.
func (b bench) paths() {
	fmt.Println("| ms | `" + strings.Join(all, "` | `") + "` |\n|---|" + strings.Repeat("--:|", len(all)))
	for _, c := range commands {
		fmt.Printf("| `%s` |", strings.Fields(c.words)[0])
		for _, input := range all {
			if slices.Contains(c.inputs, input) {
				fmt.Print(" ", b.timeFormats(c, input))
			}
			fmt.Print(" |")
		}
		fmt.Println()
	}
}

func (b bench) timeFormats(c command, input string) string {
	const muchMore, slowMs = 1.5, 2000
	args := append(strings.Fields(c.words), input)
	usual := b.measure(1, b.prunectl, args...).Ms
	slowest, note := muchMore*usual, ""
	// What takes seconds is the work, and not the printing.
	for i := 1; i < len(c.formats) && usual < slowMs; i++ {
		if ms := b.measure(1, b.prunectl, append(args, "--format="+c.formats[i])...).Ms; ms > slowest {
			slowest, note = ms, fmt.Sprintf(" (%s %.0f)", c.formats[i], ms)
		}
	}
	return fmt.Sprintf("%.0f%s", usual, note)
}

// shapes prints how a replay grows with the size of each awkward shape.
func (b bench) shapes() {
	fmt.Print("\n| `replay`, ms at 1 / 10 MB |")
	for _, shape := range sessiontest.Shapes {
		fmt.Printf(" `%s` |", shape.Name)
	}
	fmt.Println("\n|---|" + strings.Repeat("--:|", len(sessiontest.Shapes)))
	for _, release := range prune.Releases {
		fmt.Printf("| %s |", release.Name)
		for _, shape := range sessiontest.Shapes {
			at := func(size int) float64 {
				name := sessionName(shape.Name, size)
				return b.measure(1, b.prunectl, "replay", name, "--ttl=5m", "--engine="+release.Name).Ms
			}
			fmt.Printf(" %.0f / %.0f |", at(1), at(10))
		}
		fmt.Println()
	}
}
