package store

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"prunectl/prune/internal/parallel"
	"prunectl/prune/transcript"
)

// An owner is an agent of one installation, or else a folder outside any.
type owner struct {
	installation, agent string
	folder              *folder
}

func (f *folder) owner() owner {
	if f.agent == "" {
		return owner{folder: f}
	}
	return owner{installation: f.realInstallation, agent: f.agent}
}

// An identity may be shared: by a copy, or by a later conversation, as OpenClaw reuses an id after a reset.
type identity struct {
	owner
	id string
}

func (s *Session) identity() identity { return identity{s.home.owner(), s.ID} }

// newerFirst orders sessions that share an identity. Archives are named by their time.
func newerFirst(a, b *Session) int {
	if a.Place == InArchive && b.Place == InArchive {
		return cmp.Compare(archiveTime(b.Path), archiveTime(a.Path))
	}
	// A shorter name puts x.jsonl before x.jsonl.gz.
	return cmp.Or(cmp.Compare(a.Place, b.Place), cmp.Compare(len(filepath.Base(a.Path)), len(filepath.Base(b.Path))))
}

func archiveTime(path string) string {
	_, suffix, _ := splitName(filepath.Base(path))
	if isImported(suffix) {
		return "" // Any other archive was made after the upgrade, or is the same.
	}
	for _, reason := range []string{".reset.", ".deleted."} {
		if time, ok := strings.CutPrefix(suffix, reason); ok {
			return time
		}
	}
	return suffix
}

// withoutCopies leaves out each session whose last entry is held by a newer one of the same agent and id.
// It reads only the sessions that share an id.
func withoutCopies(sessions []*Session) (kept, copies []*Session) {
	groups := sharingAnIdentity(sessions)
	found := make([][]*Session, len(groups))
	parallel.Each(len(groups), func(i int) { found[i] = copiesAmong(groups[i]) })
	isCopy := map[*Session]bool{}
	for _, s := range slices.Concat(found...) {
		isCopy[s] = true
	}
	for _, s := range sessions {
		if isCopy[s] {
			copies = append(copies, s)
		} else {
			kept = append(kept, s)
		}
	}
	return kept, copies
}

// sharingAnIdentity returns the groups of two or more.
func sharingAnIdentity(sessions []*Session) (shared [][]*Session) {
	groups := map[identity][]*Session{}
	var imported []*Session
	for _, s := range sessions {
		switch {
		case s.Agent == "":
		case s.Place == InArchive && isImported(filepath.Base(s.Path)):
			imported = append(imported, s)
		default:
			groups[s.identity()] = append(groups[s.identity()], s)
		}
	}
	for _, s := range imported {
		id := s.importedAs(func(id identity) bool { return groups[id] != nil })
		groups[id] = append(groups[id], s)
	}
	for _, group := range groups {
		if len(group) > 1 {
			shared = append(shared, group)
		}
	}
	return shared
}

// An entryStamp tells entries apart. Ids are short, so two conversations can share one; the oldest format has none.
type entryStamp struct {
	id   string
	time int64
}

func copiesAmong(group []*Session) (copies []*Session) {
	slices.SortStableFunc(group, newerFirst)
	held := map[entryStamp]bool{}
	for _, s := range group {
		t, err := s.Read(transcript.Options{Workers: 1})
		if err != nil {
			continue // It stays, and is reported by whoever reads it next.
		}
		// One with no entries adds nothing to a newer one.
		isCopy := len(held) > 0
		if len(t.Entries) > 0 {
			last := t.Entries[len(t.Entries)-1]
			stamp := entryStamp{last.ID, last.Time}
			if t.Version <= 1 {
				stamp.id = ""
			}
			isCopy = held[stamp] && stamp != entryStamp{}
		}
		if isCopy {
			copies = append(copies, s)
		} else {
			for _, e := range t.Entries {
				held[entryStamp{strings.Clone(e.ID), e.Time}], held[entryStamp{"", e.Time}] = true, true
			}
		}
		t.Close()
	}
	return copies
}
