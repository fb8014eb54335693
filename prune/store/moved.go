package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"prunectl/prune/internal/paths"
)

const (
	agentPlaceholder = "{agentId}"
	defaultAgent     = "main"
)

// A movedStore is a place that session.store names.
type movedStore struct {
	// agent is "" when all agents share it.
	agent string
	path  string
}

// movedStores expands an installation's session.store.
func (f *Finder) movedStores(installation string) (stores []movedStore, isSet bool) {
	if f.StorePath == nil || installation == "" {
		return nil, false
	}
	pattern := paths.ExpandHome(strings.TrimSpace(f.StorePath(installation)), f.home)
	if pattern == "" {
		return nil, false
	}
	if pattern = filepath.Clean(pattern); !filepath.IsAbs(pattern) {
		pattern = filepath.Join(installation, pattern)
	}
	// Many configs spell out the usual place. In a copy of the installation, that leads back to the original.
	if dir := filepath.Dir(pattern); agentOf(dir) == agentPlaceholder && filepath.Base(pattern) == indexName {
		root := filepath.Join(dir, "..", "..", "..")
		if paths.Real(root) == paths.Real(installation) ||
			(hasConfig(root) || !paths.Exists(root)) && paths.Exists(filepath.Join(installation, "agents")) {
			return nil, false
		}
	}
	if !strings.Contains(pattern, agentPlaceholder) {
		return []movedStore{{path: pattern}}, true
	}
	for _, agent := range agentsIn(pattern) {
		stores = append(stores, movedStore{agent, strings.ReplaceAll(pattern, agentPlaceholder, agent)})
	}
	return stores, true
}

// agentsIn returns the ids for which something is on disk at the pattern's first {agentId}.
func agentsIn(pattern string) (agents []string) {
	before, after, _ := strings.Cut(pattern, agentPlaceholder)
	parent, prefix := filepath.Split(before)
	suffix, _, isInFolder := strings.Cut(after, string(filepath.Separator))
	suffixes := []string{suffix}
	if !isInFolder {
		suffixes = append(suffixes, strings.TrimSuffix(suffix, ".json")+".sqlite")
	}
	entries, _ := os.ReadDir(filepath.Clean(parent)) // A store that gives nothing is reported.
	for _, entry := range entries {
		for _, suffix := range suffixes {
			rest, hasPrefix := strings.CutPrefix(entry.Name(), prefix)
			agent, hasSuffix := strings.CutSuffix(rest, suffix)
			if hasPrefix && hasSuffix && agent != "" && isInFolder != entry.Type().IsRegular() {
				agents = append(agents, agent)
			}
		}
	}
	slices.Sort(agents)
	return slices.Compact(agents)
}

func (m movedStore) dir() string { return filepath.Dir(m.path) }

// imports returns where an upgrade moves the store's files.
func (m movedStore) imports() string { return filepath.Join(m.dir(), "..", importFolder) }

// database returns the database that releases after 2026.7 take the path to mean.
func (m movedStore) database() string {
	switch name := filepath.Base(m.path); {
	case strings.HasSuffix(name, ".sqlite"):
		return m.path
	case name != indexName:
		return strings.TrimSuffix(m.path, ".json") + ".sqlite"
	case agentOf(m.dir()) != "":
		return filepath.Join(m.dir(), "..", "agent", databaseName)
	}
	return filepath.Join(m.dir(), databaseName)
}

// holds reports whether a file is the store's database, or NAME.ID[.N].sqlite for a further agent.
func (m movedStore) holds(name string) bool {
	return strings.HasSuffix(name, ".sqlite") &&
		strings.HasPrefix(name, strings.TrimSuffix(filepath.Base(m.database()), "sqlite"))
}

// adopt notes that the folders of an installation's moved stores belong to it.
func (s *scanner) adopt(installation string, stores []movedStore) {
	homes := map[string]*folder{}
	for _, m := range stores {
		agent := m.agent
		if agent == "" {
			if agent = agentOf(m.dir()); agent == "" {
				agent = defaultAgent
			}
		}
		for _, dir := range slices.Compact([]string{m.dir(), filepath.Dir(m.database()), m.imports()}) {
			home := homes[dir]
			if home == nil {
				home = &folder{installation: installation, realInstallation: paths.Real(installation), agent: agent}
				homes[dir], s.moved[paths.Real(dir)], s.folders[dir] = home, home, home
			}
			home.isShared = home.isShared || m.agent != home.agent
			if dir == m.dir() && m.path != m.database() {
				home.indexes = append(home.indexes, m.path)
			}
		}
	}
}

// movedTo returns the folder, if session.store in the user's own installation names it.
func (s *scanner) movedTo(dir string) *folder {
	if !s.knowsOwnStores {
		s.knowsOwnStores = true
		stores, _ := s.finder.movedStores(s.finder.Installation)
		s.adopt(s.finder.Installation, stores)
	}
	if len(s.moved) == 0 {
		return nil
	}
	return s.moved[paths.Real(dir)]
}

// scanMoved stays out of subfolders and other databases, as a store may lie among anything.
func (s *scanner) scanMoved(installation string, stores []movedStore) {
	isThere := false
	for _, m := range stores {
		entries, err := os.ReadDir(m.dir())
		if err != nil && s.isBroken(m.dir(), err) || s.hasBrokenParent(m.dir()) {
			isThere = true
			continue
		}
		base := m.dir()
		if agentOf(base) != "" {
			base = filepath.Join(base, "..", "..", "..")
		} else if m.agent != "" {
			base = filepath.Dir(base) // Keeps the agents' sessions apart by name.
		}
		s.agent = m.agent
		isThere = s.scanDatabase(m.database(), base) || isThere
		for _, entry := range entries {
			switch path := filepath.Join(m.dir(), entry.Name()); {
			case path == m.database(), entry.IsDir():
			case m.holds(entry.Name()):
				isThere = s.scanDatabase(path, base) || isThere
			case path == m.path:
				isThere = true
				s.scanIndex(path)
			case strings.Contains(entry.Name(), ".jsonl") && !s.isVisited[path]:
				isThere, s.isVisited[path] = true, true
				s.scanEntry(path, base)
			}
		}
		if s.hasFolder(m.imports()) {
			s.scanFolder(m.imports(), base)
		}
		s.agent = ""
	}
	if !isThere {
		// The value is not quoted, as it may hold a secret from the environment.
		s.unreadable(installation, errors.New("session.store in its config names a place that has no sessions here; "+
			"give the folder or database that holds them"))
	}
}

// hasBrokenParent reports the nearest folder above a missing one, if it is a broken link.
func (s *scanner) hasBrokenParent(dir string) bool {
	for !paths.Exists(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	_, err := os.Stat(dir)
	return err != nil && s.isBroken(dir, err)
}
