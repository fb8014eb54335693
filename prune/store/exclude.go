package store

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Exclusions are the patterns of --exclude.
type Exclusions []string

// Match reports whether a pattern is the start of the id, or a glob over the key or the path within the argument.
// A key matches with its peer or with the hash that reports show, and a folder stands for all that is in it.
func (patterns Exclusions) Match(id, key, relativePath string) bool {
	// A session in a database is named by the database's path, # and its id.
	file := strings.TrimSuffix(relativePath, "#"+id)
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if strings.HasPrefix(id, pattern) || key != "" && (globs(pattern, key) || globs(pattern, PrivateKey(key))) {
			return true
		}
		place := path.Clean(filepath.ToSlash(pattern))
		return file != "" && (globs(place, relativePath) || globs(place, file) || globs(place+"/*", file))
	})
}

// globs is path.Match, but * matches a slash too. A name always matches itself, whatever brackets it has.
func globs(pattern, name string) bool {
	matches, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
	return matches || pattern == name
}

// matchSession also goes by what reports and errors call a session: the id in its header, and its path as given.
func (patterns Exclusions) matchSession(s *Session) bool {
	return patterns.Match(s.ID, s.Key, s.RelativePath) || slices.Contains(patterns, s.Path) ||
		patterns.Match(s.headerID(), "", "")
}

// Apply moves the sessions that match to Excluded, also those that are lost, empty or unreadable.
// roots are the arguments of the search.
func (patterns Exclusions) Apply(l *Listing, roots []string) {
	if len(patterns) == 0 {
		return
	}
	exclude := func(s *Session) bool {
		if !patterns.matchSession(s) {
			return false
		}
		l.Excluded = append(l.Excluded, s)
		return true
	}
	l.Sessions = slices.DeleteFunc(l.Sessions, exclude)
	l.Skipped = slices.DeleteFunc(l.Skipped, func(skip Skip) bool {
		return (skip.Unreadable || skip.IsEmpty) && exclude(skip.standIn(roots))
	})
}

// standIn returns what is known of the session that a skipped path should have given. It cannot be read.
func (skip Skip) standIn(roots []string) *Session {
	s := &Session{Path: skip.Path, Key: skip.key, Agent: skip.agent, Place: InStream}
	if r := skip.lost; r != nil {
		s.ID, s.Key = r.id, r.key
		s.Path = strings.TrimSuffix(skip.Path, " (session "+r.id+")")
	} else if stem, _, isJSONL := splitName(filepath.Base(s.Path)); isJSONL {
		s.ID = stem
	}
	s.RelativePath = filepath.Base(s.Path)
	for _, root := range roots {
		if within, err := filepath.Rel(root, s.Path); err == nil && within != "." && filepath.IsLocal(within) {
			s.RelativePath = filepath.ToSlash(within)
			break
		}
	}
	return s
}
