package prune

// Flaw is damage that lets a session be read, but not measured whole.
type Flaw struct {
	Kind FlawKind
	// Warning names the file and the line, and never quotes it.
	Warning string
}

// FlawKind says what a flaw takes away.
type FlawKind uint8

// The kinds of flaw.
const (
	// LostLines means that part of what was written cannot be read.
	LostLines FlawKind = iota
	// BrokenHistory means that every line was read, but some may be missing from the context.
	BrokenHistory
	// LostSettings means that the transcript is whole, but its key, model, window or caps may be wrong.
	LostSettings
	// LostCap means that only the cap on a tool result may be wrong, and so only what is sent.
	LostCap
)

// FlawsOf returns a flaw of one kind for each warning.
func FlawsOf(kind FlawKind, warnings []string) (flaws []Flaw) {
	for _, warning := range warnings {
		flaws = append(flaws, Flaw{kind, warning})
	}
	return flaws
}
