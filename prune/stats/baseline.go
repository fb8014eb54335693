package stats

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"prunectl/prune/store"
	"prunectl/prune/transcript"
)

// baselineVersion is the newest schemaVersion that can serve as a baseline.
const baselineVersion = 1

// baselineSession is the part of a stored report that later releases must keep reading.
type baselineSession struct {
	ID, Key, Path, RelativePath string
	Before, After               struct{ Chars *float64 }
}

func readBaseline(name string) ([]baselineSession, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("--baseline %s: %w", name, store.Explain(err))
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	var report struct {
		SchemaVersion int
		Sessions      []baselineSession
	}
	err = json.NewDecoder(transcript.AsUTF8(file)).Decode(&report)
	if report.SchemaVersion > baselineVersion {
		return nil, fmt.Errorf("--baseline %s: it has schemaVersion %d, from a newer prunectl; update prunectl", name, report.SchemaVersion)
	}
	if errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("--baseline %s: it is empty; make one with prunectl stats --format json, written to another file than this run's output", name)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("--baseline %s: it is not a stats report, as its JSON breaks at byte %d; make one with prunectl stats --format json", name, syntax.Offset)
	}
	if err != nil || report.SchemaVersion == 0 || report.Sessions == nil ||
		slices.ContainsFunc(report.Sessions, func(s baselineSession) bool { return s.Before.Chars == nil || s.After.Chars == nil }) {
		return nil, fmt.Errorf("--baseline %s: it is not a stats report; make one with prunectl stats --format json", name)
	}
	return report.Sessions, nil
}

// matchBaseline pairs sessions by key, else by relative path. Where several
// share one, the id or the whole path decides, and then the order.
func matchBaseline(baseline []baselineSession, sessions []*Session) map[*Session]*baselineSession {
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
				n := nameOf(old.ID, old.Key, old.Path, old.RelativePath)
				waiting[n] = append(waiting[n], old)
			}
		}
		for _, s := range sessions {
			if n := nameOf(s.ID, s.Key, s.Path, s.RelativePath); n[0] != "" && matches[s] == nil && len(waiting[n]) > 0 {
				matches[s], taken[waiting[n][0]], waiting[n] = waiting[n][0], true, waiting[n][1:]
			}
		}
	}
	return matches
}
