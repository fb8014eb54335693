package report

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"prunectl/prune/store"
)

// Privacy takes peers and this machine's folders out of text that is meant for other people.
type Privacy struct {
	peers *strings.Replacer
	// folders has what stands for each folder that is known: its own name, or outside.
	folders map[string]string
	// numbers has the last digits of each peer that is a number, which all its spellings share.
	numbers map[string]bool

	key, contact, folder, outsidePath *regexp.Regexp
}

const (
	// outside stands for a folder of which nothing is to be shown. Knowing one finds its end, even past a space.
	outside = "~"
	// shortestPeer is the length from which a peer is looked for. A shorter one would be found within other words.
	shortestPeer = 7
	pathStart    = `(^|[\s"'=(])`
)

// NewPrivacy is given the sessions of a run, the paths that the user named, and the user's home folder.
func NewPrivacy(sessions []*store.Session, paths []string, home string) *Privacy {
	p := &Privacy{folders: map[string]string{}, numbers: map[string]bool{}}
	peers := map[string]string{}
	paths = slices.Clone(paths)
	for _, s := range sessions {
		if private := store.PrivateKey(s.Key); private != s.Key {
			peers[s.Key] = private
			// A label may name the peer too.
			hashAt := strings.IndexByte(private, '#')
			if hashAt >= 0 && len(s.Key)-hashAt >= shortestPeer {
				peers[s.Key[hashAt:]] = private[hashAt:]
			}
			for part := range strings.SplitSeq(s.Key, ":") {
				if digits := digitsOf(part); len(digits) >= shortestPeer && !strings.Contains(private, part) {
					p.numbers[digits[len(digits)-shortestPeer:]] = true
				}
			}
		}
		paths = append(paths, s.Installation)
	}
	p.addFolder(filepath.Clean(home), outside)
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		p.addPath(path)
	}

	var pairs, folders []string
	for _, key := range longestFirst(peers) {
		pairs = append(pairs, key, peers[key])
	}
	for _, folder := range longestFirst(p.folders) {
		folders = append(folders, regexp.QuoteMeta(folder))
	}
	p.peers = strings.NewReplacer(pairs...)
	p.key = regexp.MustCompile(`\bagent:[^\s:]+:[^\s"']*[^\s"',;:.)]`)
	p.contact = regexp.MustCompile(`[\w.+-]+@[\w-]+(\.[\w-]+)*\.[A-Za-z]{2,}|(\B\+|\b)\d([ ().-]{0,2}\d){6,}\b`)
	p.folder = regexp.MustCompile(pathStart + `(` + strings.Join(append(folders, outside), "|") + `)($|[/\\\s"',;:)])`)
	p.outsidePath = regexp.MustCompile(pathStart + `(~|\.\.|[A-Za-z]:|/[^\s/]+)([/\\]+[^\s/\\"]+)*[/\\]([^\s/\\])`)
	return p
}

func (p *Privacy) addPath(path string) {
	absolute, err := filepath.Abs(path)
	if path == "" || err != nil {
		return
	}
	info, err := os.Stat(path)
	for _, spelling := range []string{absolute, filepath.Clean(path)} {
		if err == nil && info.IsDir() {
			p.addFolder(spelling, filepath.Base(absolute))
		} else if folder := filepath.Dir(spelling); p.folders[folder] == "" {
			p.addFolder(folder, outside)
		}
	}
}

func (p *Privacy) addFolder(folder, name string) {
	// A path below the working folder gives nothing away, and lets a suggested command run as it is.
	if filepath.IsLocal(folder) || filepath.Dir(folder) == folder || filepath.Base(folder) == ".." {
		return
	}
	inShellQuotes := strings.NewReplacer("'", `'\''`).Replace
	p.folders[inShellQuotes(folder)] = inShellQuotes(name)
	p.folders[folder] = name
}

func longestFirst(texts map[string]string) []string {
	byLength := func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }
	return slices.SortedFunc(maps.Keys(texts), byLength)
}

// Redact hashes the peer in each session key, and hides a phone number or an address in a label or a job's name. It
// starts a path at the argument or installation that holds it, and keeps only the last part of any other. The paths
// and numbers in a quote from a transcript are what was said, and stay.
func (p *Privacy) Redact(text string, isQuote bool) string {
	text = p.peers.Replace(text)
	if strings.Contains(text, "agent:") {
		text = p.key.ReplaceAllStringFunc(text, store.PrivateKey)
	}
	if isQuote {
		return text
	}
	if strings.Contains(text, "@") || len(digitsOf(text)) >= shortestPeer {
		text = p.contact.ReplaceAllStringFunc(text, p.hideContact)
	}
	if !strings.ContainsAny(text, `/\`) {
		return text
	}
	text = p.folder.ReplaceAllStringFunc(text, func(match string) string {
		parts := p.folder.FindStringSubmatch(match)
		return parts[1] + cmp.Or(p.folders[parts[2]], outside) + parts[3]
	})
	return p.outsidePath.ReplaceAllString(text, "$1$4")
}

// hideContact is given an address or a run of digits. The latter may as well be a date, a size or an id.
func (p *Privacy) hideContact(text string) string {
	const hidden = "…"
	if strings.ContainsAny(text, "+@") {
		return hidden
	}
	for digits := digitsOf(text); len(digits) >= shortestPeer; digits = digits[1:] {
		if p.numbers[digits[:shortestPeer]] {
			return hidden
		}
	}
	return text
}

func digitsOf(text string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text)
}
