package report

import (
	"slices"
	"strings"

	"prunectl/prune/config"
	"prunectl/prune/internal/paths"
	"prunectl/prune/phrase"
	"prunectl/prune/store"
)

// Commands writes the commands that a report suggests, so that each gives the same figures as the report.
type Commands struct {
	// flags are those of this run that decide the figures, and scope its arguments and filters.
	flags, scope []string
	// starts counts the sessions whose id starts so. It is nil when ids cannot be looked up.
	starts map[string]int
}

// NewCommands returns a writer. Give it the listing only if that is the user's whole installation,
// where ids are looked up.
func NewCommands(flags, scope []string, installation *store.Listing) Commands {
	c := Commands{flags: flags, scope: scope}
	if installation != nil {
		c.starts = map[string]int{}
		for _, s := range slices.Concat(installation.Sessions, installation.Filtered, installation.Excluded) {
			c.starts[s.ShortID()]++
		}
	}
	return c
}

// On returns a command on one session.
func (c Commands) On(verb string, s *store.Session, more ...string) string {
	arguments := s.Arguments()
	if id := s.ShortID(); c.starts[id] == 1 && id != "" && !strings.HasPrefix(id, "-") && !strings.Contains(id, ".") {
		arguments = []string{id}
	} else if typed := slices.IndexFunc(c.scope, func(word string) bool { return isIDOf(word, s) }); typed >= 0 {
		arguments = []string{c.scope[typed]}
	}
	return commandLine(slices.Concat([]string{verb}, arguments, c.flagsOf(verb), more))
}

// isIDOf reports whether an argument named a session by the start of its id. A file of that name would come first.
func isIDOf(argument string, s *store.Session) bool {
	return strings.HasPrefix(s.ID, argument) && !paths.Exists(argument)
}

// OnAll returns a command on the sessions of this run.
func (c Commands) OnAll(verb string, more ...string) string {
	return commandLine(slices.Concat([]string{verb}, c.scope, c.flagsOf(verb), more))
}

// flagsOf leaves the cache's life out of a command that prices nothing, and so lacks that flag.
func (c Commands) flagsOf(verb string) []string {
	pricesNothing := verb == "simulate" || verb == "stats"
	return slices.DeleteFunc(slices.Clone(c.flags), func(flag string) bool {
		return pricesNothing && strings.HasPrefix(flag, "--"+config.CacheLifeOption.Flag+"=")
	})
}

func commandLine(words []string) string {
	line := "prunectl"
	for _, word := range words {
		name, value, isFlag := strings.Cut(word, "=")
		if isFlag && strings.HasPrefix(name, "--") && name == phrase.ShellWord(name) {
			line += " " + name + "=" + phrase.ShellWord(value)
		} else {
			line += " " + phrase.ShellWord(word)
		}
	}
	return line
}

// PrivateName is what people call a session, with a hash in place of any peer.
func PrivateName(s *store.Session) string {
	if s.Current {
		return store.PrivateKey(s.Key)
	}
	return s.Name()
}
