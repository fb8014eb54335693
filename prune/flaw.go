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
)
