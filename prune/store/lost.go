package store

import (
	"cmp"
	"math"
)

// An expectation is some records whose transcripts should turn up in the same search.
type expectation struct {
	home *folder
	// path is the index or database that holds them.
	path  string
	place Place
	infos []sessionInfo
}

// reportLost lists as unreadable each session that has had a reply, but has no transcript and no archive.
func (s *scanner) reportLost() {
	if len(s.expected) == 0 {
		return
	}
	isFound := map[identity]bool{}
	hasDatabase, hasFile := map[owner]bool{}, map[*folder]bool{}
	for _, session := range s.listing.Sessions {
		if session.home != nil {
			isFound[session.identity()] = true
			hasFile[session.home] = hasFile[session.home] || session.Place == InFile
			hasDatabase[session.home.owner()] = hasDatabase[session.home.owner()] || session.Place == InDatabase
		}
	}
	for _, e := range s.expected {
		owner := e.home.owner()
		if e.place == InFile && hasDatabase[owner] {
			continue // The index is left over from before the database.
		}
		if e.place == InFile && len(e.home.flaws) > 0 && !hasFile[e.home] {
			// No session is left to carry the flaw.
			s.listing.Skipped = append(s.listing.Skipped, Skip{
				Path: e.path, Reason: "it cannot be read whole, and has no transcript beside it; restore them, " +
					"or remove it",
				Unreadable: true, IsLost: true, agent: e.home.agent, hidesUntil: math.MaxInt64,
			})
		}
		for _, r := range e.infos {
			stems := r.stems()
			if r.id == "" || !r.needsTranscript() && !r.damaged || isFound[identity{owner, stems[0]}] ||
				isFound[identity{owner, stems[1]}] {
				continue
			}
			isFound[identity{owner, r.id}] = true // Two keys may stand for it.
			sign := "its record shows replies, but"
			if r.damaged {
				sign = "its record is damaged, and"
			}
			s.listing.Skipped = append(s.listing.Skipped, Skip{
				Path: e.path + " (session " + r.id + ")",
				Reason: sign + " its transcript is missing or empty; restore it, " +
					"or have OpenClaw delete the session",
				Unreadable: true, IsLost: true, agent: e.home.agentFor(r.key),
				hidesUntil: cmp.Or(r.updated, math.MaxInt64),
				lost:       &r,
			})
		}
	}
}
