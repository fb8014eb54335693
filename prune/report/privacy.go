package report

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"prunectl/prune/store"
)

// Privacy takes peers and this machine's folders out of text that is meant for other people.
type Privacy struct {
	peers, roots  *strings.Replacer
	key, leadsOut *regexp.Regexp
}

// NewPrivacy is given the sessions of a run, the paths that the user named, and the user's home folder.
func NewPrivacy(sessions []*store.Session, paths []string, home string) *Privacy {
	peers, roots := map[string]string{}, map[string]string{}
	paths = slices.Clone(paths)
	for _, s := range sessions {
		if private := store.PrivateKey(s.Key); private != s.Key {
			peers[s.Key] = private
		}
		paths = append(paths, s.Installation)
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		// A path below the working folder gives nothing away, and lets a suggested command run as it is.
		absolute, err := filepath.Abs(path)
		if path == "" || err != nil || filepath.Dir(absolute) == absolute {
			continue
		}
		roots[absolute] = filepath.Base(absolute)
		if path = filepath.Clean(path); !filepath.IsLocal(path) && filepath.Base(path) != ".." {
			roots[path] = filepath.Base(absolute)
		}
	}
	if home = filepath.Clean(home); filepath.Dir(home) != home {
		roots[home] = "~"
	}
	return &Privacy{
		peers: longestFirst(peers), roots: longestFirst(roots),
		key:      regexp.MustCompile(`\bagent:[^\s:]+:[^\s"']*[^\s"',;:.)]`),
		leadsOut: regexp.MustCompile(`(^|[\s"'=(])(~|\.\.|[A-Za-z]:)?([/\\]+[^\s/\\"]+)+[/\\]([^\s/\\])`),
	}
}

// longestFirst also replaces each text as it is spelt within a shell's quotes.
func longestFirst(replacements map[string]string) *strings.Replacer {
	quoted := func(text string) string { return strings.ReplaceAll(text, "'", `'\''`) }
	byLength := func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }
	var pairs []string
	for _, old := range slices.SortedFunc(maps.Keys(replacements), byLength) {
		pairs = append(pairs, old, replacements[old], quoted(old), quoted(replacements[old]))
	}
	return strings.NewReplacer(pairs...)
}

// Redact hashes the peer in each session key. It starts a path at the argument or installation that holds it, and
// keeps only the last part of any other. The paths in a quote from a transcript are what was said, and stay.
func (p *Privacy) Redact(text string, isQuote bool) string {
	text = p.peers.Replace(text)
	if strings.Contains(text, "agent:") {
		text = p.key.ReplaceAllStringFunc(text, store.PrivateKey)
	}
	if isQuote || !strings.ContainsAny(text, `/\`) {
		return text
	}
	return p.leadsOut.ReplaceAllString(p.roots.Replace(text), "$1$4")
}
