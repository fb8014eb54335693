package stats

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"prunectl/prune/marker"
	"prunectl/prune/store"
)

// identity is what a session can be known by in a later run. The peers in its keys are hashed.
type identity struct{ id, key, keyPattern, path, relativePath string }

// A name is one way to know a session. It says nothing if its first part is empty.
type name [2]string

// namings go from the surest name to the loosest.
var namings = []func(identity) name{
	func(s identity) name { return name{s.key, s.id} },
	func(s identity) name { return name{s.key} },
	func(s identity) name { return name{s.relativePath, path.Clean(strings.ReplaceAll(s.path, `\`, "/"))} },
	func(s identity) name { return name{s.relativePath} },
	lastingName,
}

// lastingName is the same in every run, although OpenClaw makes up new ids each time.
func lastingName(s identity) name {
	if s.key != "" {
		return name{s.keyPattern, "key"}
	}
	return name{pathPattern(s.relativePath), "path"}
}

func pathPattern(relativePath string) string {
	return archiveTime().ReplaceAllString(uuid().ReplaceAllString(relativePath, "*"), "$1*")
}

// withoutScrubbedIDs forgets the UUIDs that scrub made up. Another run's copy has the same, on other sessions.
func (s identity) withoutScrubbedIDs() identity {
	switch {
	case !strings.Contains(s.id, marker.ScrubbedUUIDEnd):
		return s
	case s.key != "":
		return identity{key: s.keyPattern, keyPattern: s.keyPattern}
	}
	return identity{relativePath: pathPattern(s.relativePath)}
}

var (
	uuid = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`)
	})
	archiveTime = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(\.jsonl\.(?:reset\.|deleted\.|imported-))[^/]*$`)
	})
)

// keyPattern puts * for each UUID in a key before it hashes the peer, since the hash of a UUID would match no other.
func keyPattern(key string) string {
	if strings.Contains(key, "-") {
		key = uuid().ReplaceAllString(key, "*")
	}
	return store.PrivateKey(key)
}

func (s *Session) identity() identity {
	return identity{s.ID, s.Key, s.KeyPattern, s.Path, s.RelativePath}.withoutScrubbedIDs()
}

func (s *baselineSession) identity() identity {
	pattern := cmp.Or(s.KeyPattern, keyPattern(s.Key))
	return identity{s.ID, store.PrivateKey(s.Key), pattern, s.Path, s.RelativePath}.withoutScrubbedIDs()
}

// matchBaseline gives each session what the baseline says of it, and returns the baseline's that this run lacks.
// A session that was left out on purpose is not lacking.
func matchBaseline(
	baseline []baselineSession, sessions []*Session, leftOut []*store.Session, excluded store.Exclusions,
) (missing []*baselineSession) {
	if len(baseline) == 0 {
		return nil
	}
	var olds []*baselineSession
	for i := range baseline {
		if old := &baseline[i]; !excluded.Match(old.ID, old.Key, old.RelativePath) {
			olds = append(olds, old)
		}
	}
	slices.SortStableFunc(olds, func(a, b *baselineSession) int { return slices.Compare(a.size(), b.size()) })
	sessions = slices.Clone(sessions)
	slices.SortStableFunc(sessions, func(a, b *Session) int { return slices.Compare(a.size(), b.size()) })
	var standIns []*Session
	for _, s := range leftOut {
		standIns = append(standIns, &Session{
			ID: s.ID, Key: store.PrivateKey(s.Key), KeyPattern: keyPattern(s.Key),
			Path: s.PrivatePath(), RelativePath: s.RelativePath,
		})
	}

	missing = slices.Clone(olds)
	for _, nameOf := range namings {
		missing = pair(missing, sessions, nameOf)
		missing = pair(missing, standIns, nameOf)
	}
	holdToLargest(olds, sessions, func(s identity) name { return name{s.key} })
	holdToLargest(olds, sessions, lastingName)
	return missing
}

// size orders sessions. Tokens come first, as they also tell apart agents whose system prompts differ.
func (s *Session) size() []int {
	if s.Peak.PromptTokens == nil {
		return []int{0, s.Peak.Chars}
	}
	return []int{*s.Peak.PromptTokens, s.Peak.Chars}
}

func (s *baselineSession) size() []int {
	size := s.Before
	if s.Peak != nil {
		size = s.Peak.baselineSize
	}
	return []int{size.tokens(), int(*size.Chars)}
}

// pair matches those of the same name in order of size, and returns the baseline's that are left. Both lists are
// smallest first. Where the counts differ, it is this run's largest or the baseline's smallest that get no partner,
// so that no session is held to a smaller one just because another came or went.
func pair(olds []*baselineSession, sessions []*Session, nameOf func(identity) name) (left []*baselineSession) {
	waiting := map[name][]*Session{}
	for _, s := range sessions {
		if s.earlier != nil {
			continue
		}
		if n := nameOf(s.identity()); n[0] != "" {
			waiting[n] = append(waiting[n], s)
		}
	}
	names, toCome := make([]name, len(olds)), map[name]int{}
	for i, old := range olds {
		names[i] = nameOf(old.identity())
		toCome[names[i]]++
	}
	for i, old := range olds {
		n := names[i]
		if toCome[n] > len(waiting[n]) {
			left = append(left, old)
		} else {
			waiting[n][0].earlier = old
			waiting[n] = waiting[n][1:]
		}
		toCome[n]--
	}
	return left
}

// holdToLargest gives a session that has no partner the baseline's largest of its name, if there is any.
func holdToLargest(olds []*baselineSession, sessions []*Session, nameOf func(identity) name) {
	largest := map[name]*baselineSession{}
	for _, old := range olds {
		if n := nameOf(old.identity()); n[0] != "" {
			largest[n] = old
		}
	}
	for _, s := range sessions {
		if s.earlier == nil {
			s.earlier = largest[nameOf(s.identity())]
		}
	}
}
