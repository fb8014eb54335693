package stats

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"prunectl/prune/config"
	"prunectl/prune/store"
	"prunectl/prune/transcript"
)

// baselineVersion is the newest schemaVersion that can serve as a baseline.
const baselineVersion = 1

// baselineSession is the part of a stored report that later releases must keep reading.
type baselineSession struct {
	ID, Key, KeyPattern, Agent, Path, RelativePath string
	Before, After                                  baselineSize
	Overflows                                      int
	// Peak is nil in the baselines of the first release.
	Peak *baselinePeak
}

type baselinePeak struct {
	baselineSize
	// Unbilled is nil where the peak is of requests alone, and OverflowTokens where no error was read for its size.
	Unbilled, OverflowTokens *int
}

type baselineSize struct{ Chars, PromptTokens *float64 }

// tokens is 0 where none are on record.
func (s baselineSize) tokens() int {
	if s.PromptTokens == nil {
		return 0
	}
	return int(*s.PromptTokens)
}

func (s *baselineSession) isWhole() bool {
	return s.Before.Chars != nil && s.After.Chars != nil && (s.Peak == nil || s.Peak.Chars != nil)
}

// hasTokens is false for nil, which stands for a session that the baseline lacks.
func (s *baselineSession) hasTokens() bool { return s != nil && s.Before.PromptTokens != nil }

// name is how a message calls the session.
func (s *baselineSession) name() string { return cmp.Or(store.PrivateKey(s.Key), s.RelativePath, s.ID) }

// readBaseline takes a pipe only from the command line, where someone means it.
func readBaseline(given config.Sourced[string]) ([]baselineSession, error) {
	name := given.Value
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() && given.Source != config.SourceFlag {
		return nil, fmt.Errorf("%s: its baseline %s is not a regular file; %s", given.Source, name, makeOne)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("--baseline %s: %w", name, store.Explain(err))
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	sessions, err := decodeBaseline(file)
	if err != nil {
		return nil, fmt.Errorf("--baseline %s: %w", name, err)
	}
	return sessions, nil
}

const makeOne = "make one with prunectl stats --format json"

func decodeBaseline(file io.Reader) ([]baselineSession, error) {
	var report struct {
		SchemaVersion int               `json:"schemaVersion"`
		Sessions      []baselineSession `json:"sessions"`
	}
	err := json.NewDecoder(io.LimitReader(transcript.AsUTF8(file), transcript.MaxMemoryBytes)).Decode(&report)
	if report.SchemaVersion > baselineVersion {
		return nil, fmt.Errorf("it has schemaVersion %d, from a newer prunectl; update prunectl", report.SchemaVersion)
	}
	if errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("it is empty; %s, written to another file than this run's output", makeOne)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("it is not a stats report, as its JSON breaks at byte %d; %s", syntax.Offset, makeOne)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return nil, fmt.Errorf("it is not a stats report, as %s has the wrong type; %s", wrong.Field, makeOne)
	}
	if err != nil || report.SchemaVersion == 0 || report.Sessions == nil ||
		slices.ContainsFunc(report.Sessions, func(s baselineSession) bool { return !s.isWhole() }) {
		return nil, fmt.Errorf("it is not a stats report; %s", makeOne)
	}
	return report.Sessions, nil
}
