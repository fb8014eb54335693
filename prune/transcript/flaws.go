package transcript

import (
	"fmt"
	"strconv"

	"prunectl/prune"
	"prunectl/prune/phrase"
)

func (t *Transcript) checkHeaders(lines []int32) {
	switch {
	case len(lines) == 0 && t.Entries[0].ParentID != "":
		t.flaw(prune.LostLines, "there is no session header and the first entry has a parent, "+
			"so the start is missing; the rest is read as one chain in file order")
	case len(lines) == 0:
		t.Warnings = append(t.Warnings,
			"there is no session header, so the entries are read as one chain in file order")
	case len(lines) > 1:
		t.flaw(prune.BrokenHistory,
			fmt.Sprintf("line %d starts another session; if files were joined, give each on its own", lines[1]))
	}
}

// checkLines takes the last damaged line for one that is still being written, if there are TornBytes.
func (t *Transcript) checkLines(damaged, misshapen []int32) {
	if t.TornBytes > 0 {
		last := len(damaged) - 1
		t.Warnings = append(t.Warnings,
			fmt.Sprintf("line %d is torn, as the last one is while it is being written; it was skipped", damaged[last]))
		damaged = damaged[:last]
	}
	if n := len(damaged); n > 0 {
		t.flaw(prune.LostLines, nameLines(damaged)+phrase.Agree(n,
			" is torn or damaged; it was skipped, as OpenClaw skips it",
			" are torn or damaged; they were skipped, as OpenClaw skips them"))
	}
	if n := len(misshapen); n > 0 {
		t.flaw(prune.LostLines, nameLines(misshapen)+phrase.Agree(n, " has", " have")+
			" no usable type, parent, role, model or token count, so sizes and costs may be too small; "+
			"restore the session from a backup")
	}
}

func nameLines(lines []int32) string {
	const mostNamed = 5
	named := make([]string, min(len(lines), mostNamed))
	for i := range named {
		named[i] = strconv.Itoa(int(lines[i]))
	}
	if len(lines) > mostNamed {
		named = append(named, phrase.Int(len(lines)-mostNamed)+" more")
	}
	return phrase.Agree(len(lines), "line ", "lines ") + phrase.List(named)
}

func (t *Transcript) flaw(kind prune.FlawKind, warning string) {
	t.Warnings = append(t.Warnings, warning)
	t.Flaws = append(t.Flaws, prune.Flaw{Kind: kind, Warning: warning})
}
