package stats

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"prunectl/prune/config"
	"prunectl/prune/store"
	"prunectl/prune/transcript"
)

// baselineVersion is the newest schemaVersion that can serve as a baseline.
const baselineVersion = 1

// baselineSession is the part of a stored report that later releases must keep reading.
type baselineSession struct {
	ID, Key, Agent, Path, RelativePath string
	Before, After                      baselineSize
	Updated                            *time.Time
	Overflows                          int
	// Peak is nil in the baselines of the first release.
	Peak *struct {
		baselineSize
		// Unbilled is nil where the peak is of requests alone, as in older baselines.
		Unbilled *int
	}
}

type baselineSize struct{ Chars, PromptTokens *float64 }

func (s *baselineSession) isWhole() bool {
	return s.Before.Chars != nil && s.After.Chars != nil && (s.Peak == nil || s.Peak.Chars != nil)
}

// hasTokens is false for nil, which stands for a session that the baseline lacks.
func (s *baselineSession) hasTokens() bool { return s != nil && s.Before.PromptTokens != nil }

// updated is in Unix milliseconds, or 0.
func (s *baselineSession) updated() int64 {
	if s.Updated == nil {
		return 0
	}
	return s.Updated.UnixMilli()
}

// name is how a message calls the session.
func (s *baselineSession) name() string { return cmp.Or(store.PrivateKey(s.Key), s.RelativePath, s.ID) }

// readBaseline takes a pipe only from the command line, where someone means it.
func readBaseline(given config.Sourced[string]) ([]baselineSession, error) {
	name := given.Value
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() && given.Source != config.SourceFlag {
		return nil, fmt.Errorf("%s: its baseline %s is not a regular file; give a report from prunectl stats --format json", given.Source, name)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("--baseline %s: %w", name, store.Explain(err))
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	var report struct {
		SchemaVersion int               `json:"schemaVersion"`
		Sessions      []baselineSession `json:"sessions"`
	}
	err = json.NewDecoder(io.LimitReader(transcript.AsUTF8(file), transcript.MaxMemoryBytes)).Decode(&report)
	if report.SchemaVersion > baselineVersion {
		return nil, fmt.Errorf("--baseline %s: it has schemaVersion %d, from a newer prunectl; update prunectl", name, report.SchemaVersion)
	}
	if errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("--baseline %s: it is empty; make one with prunectl stats --format json, written to another file than this run's output", name)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("--baseline %s: it is not a stats report, as its JSON breaks at byte %d; make one with prunectl stats --format json", name, syntax.Offset)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return nil, fmt.Errorf("--baseline %s: it is not a stats report, as %s has the wrong type; make one with prunectl stats --format json", name, wrong.Field)
	}
	if _, ok := errors.AsType[*time.ParseError](err); ok {
		return nil, fmt.Errorf("--baseline %s: a session's updated is not a time such as 2026-11-03T14:00:00Z; make it again with prunectl stats --format json", name)
	}
	if err != nil || report.SchemaVersion == 0 || report.Sessions == nil ||
		slices.ContainsFunc(report.Sessions, func(s baselineSession) bool { return !s.isWhole() }) {
		return nil, fmt.Errorf("--baseline %s: it is not a stats report; make one with prunectl stats --format json", name)
	}
	return report.Sessions, nil
}

// matchBaseline pairs sessions by key, in either spelling, else by relative path. Where several share
// one, the id or the whole path decides, and then the order. It also returns the baseline's that are left over.
func matchBaseline(baseline []baselineSession, sessions []*Session) (matches map[*Session]*baselineSession, left []*baselineSession) {
	type name [2]string
	slashed := func(p string) string { return path.Clean(strings.ReplaceAll(p, `\`, "/")) }
	matches, taken := map[*Session]*baselineSession{}, map[*baselineSession]bool{}
	for _, nameOf := range []func(id, key, path, relativePath string) name{
		func(id, key, _, _ string) name { return name{key, id} },
		func(_, key, _, _ string) name { return name{key} },
		func(_, _, path, relativePath string) name { return name{relativePath, slashed(path)} },
		func(_, _, _, relativePath string) name { return name{relativePath} },
	} {
		waiting := map[name][]*baselineSession{}
		for i := range baseline {
			if old := &baseline[i]; !taken[old] {
				n := nameOf(old.ID, store.PrivateKey(old.Key), old.Path, old.RelativePath)
				waiting[n] = append(waiting[n], old)
			}
		}
		for _, s := range sessions {
			if n := nameOf(s.ID, s.Key, s.Path, s.RelativePath); n[0] != "" && matches[s] == nil && len(waiting[n]) > 0 {
				matches[s], taken[waiting[n][0]], waiting[n] = waiting[n][0], true, waiting[n][1:]
			}
		}
	}
	matchSuccessors(baseline, sessions, matches)
	for i := range baseline {
		if !taken[&baseline[i]] {
			left = append(left, &baseline[i])
		}
	}
	return matches, left
}

// matchSuccessors holds a session that has taken over a key, as after a reset, to the baseline's latest under that key.
func matchSuccessors(baseline []baselineSession, sessions []*Session, matches map[*Session]*baselineSession) {
	latest := map[string]*baselineSession{}
	for i := range baseline {
		old := &baseline[i]
		if key := store.PrivateKey(old.Key); key != "" && (latest[key] == nil || old.updated() > latest[key].updated()) {
			latest[key] = old
		}
	}
	for _, s := range sessions {
		if matches[s] == nil {
			matches[s] = latest[s.Key]
		}
	}
}
