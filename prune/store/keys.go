package store

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"sync"

	"prunectl/prune/internal/paths"
	"prunectl/prune/marker"
)

// splitKey cuts agent:ID:REST.
func splitKey(key string) (agent, rest string, ok bool) {
	if after, isAgents := strings.CutPrefix(key, "agent:"); isAgents {
		if agent, rest, ok = strings.Cut(after, ":"); ok && agent != "" {
			return agent, rest, true
		}
	}
	return "", key, false
}

// ownKinds start keys whose ids OpenClaw made up.
var ownKinds = []string{"cron", "subagent", "acp"}

// PrivateKey puts a short hash in place of a session key's peer, such as a phone number.
// A key that is already private stays as it is.
func PrivateKey(key string) string {
	_, rest, _ := splitKey(key)
	prefix := key[:len(key)-len(rest)]
	rest, isHeartbeat := strings.CutSuffix(rest, ":heartbeat")
	parts := strings.Split(rest, ":")
	isOwn := slices.Contains(ownKinds, parts[0])

	// A peer may hold colons, so it runs to the end. In a key of no known shape, only the first part is kept.
	peerAt := 1
	if i := slices.IndexFunc(parts, isPeerKind); i >= 0 && i < len(parts)-1 {
		peerAt = i + 1
	} else if isOwn {
		peerAt = len(parts)
	}
	if peerAt < len(parts) {
		parts = append(parts[:peerAt], hashed(strings.Join(parts[peerAt:], ":")))
	}
	// An account, or the name of a job, can hold a phone number too.
	for i, part := range parts[:peerAt] {
		if looksLikePeer(part) {
			parts[i] = hashed(part)
		}
	}
	if isHeartbeat {
		parts = append(parts, "heartbeat")
	}
	return prefix + strings.Join(parts, ":")
}

func isPeerKind(part string) bool { return slices.Contains(marker.PeerKinds, strings.ToLower(part)) }

// looksLikePeer finds an address, or a number that is not part of a UUID.
func looksLikePeer(part string) bool {
	const shortestNumber = 7
	digits := 0
	for _, c := range part {
		switch {
		case c >= '0' && c <= '9':
			digits++
		case c != '-' && digits < shortestNumber:
			digits = 0
		}
	}
	return strings.ContainsAny(part, "+@") || digits >= shortestNumber && !uuid().MatchString(part)
}

var uuid = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
})

const hashBytes = 4

func hashed(peer string) string {
	digits, isMarked := strings.CutPrefix(peer, "#")
	if isMarked && len(digits) == 2*hashBytes && strings.Trim(digits, "0123456789abcdef") == "" {
		return peer
	}
	sum := sha256.Sum256([]byte(peer))
	return "#" + hex.EncodeToString(sum[:hashBytes])
}

// privateName is for an argument in a message, which may be a path, an id or a key.
func privateName(name string) string {
	if strings.HasPrefix(name, "agent:") || !looksLikePath(name) && !paths.Exists(name) &&
		strings.ContainsAny(name, ":+@") {
		return PrivateKey(name)
	}
	return name
}
