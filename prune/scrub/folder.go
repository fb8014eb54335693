package scrub

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"prunectl/prune"
	"prunectl/prune/config"
	"prunectl/prune/internal/paths"
	"prunectl/prune/session"
	"prunectl/prune/store"
	"prunectl/prune/transcript"
)

// Written says what went into a folder.
type Written struct {
	Sessions, Excluded int
	// Installations is more than 1 if the sessions have several configs. Each then has a numbered folder.
	Installations int
}

// Folder writes sessions as an installation of plain files. It leaves nothing behind if it fails.
func Folder(ctx context.Context, many session.Many, out *Destination) (*Written, error) {
	selection := session.Selection{ByLastUpdate: true, Shortcut: transcript.RoughResults}
	collected, err := session.Collect(ctx, many, selection, startOf)
	if err != nil {
		return nil, err
	}
	if err := collected.Problem(); err != nil {
		return nil, errors.Join(err, errors.New("nothing was written; --exclude leaves out what can't be read"))
	}
	if len(collected.Results) == 0 {
		return nil, errors.New("every session was left out, so nothing was written; loosen the filters")
	}
	groups := groupBy(collected.Found, installationOf)
	written := &Written{Sessions: len(collected.Found), Excluded: collected.Excluded, Installations: len(groups)}
	return written, out.fill(ctx, func(root string) error {
		s := New()
		s.numberNames(collected.Found, collected.Results)
		for i, sessions := range groups {
			w := &installationWriter{Scrubber: s, root: root, taken: map[string]bool{}}
			if len(groups) > 1 {
				w.root = filepath.Join(root, strconv.Itoa(i+1))
			}
			if i == 0 {
				isNoSession := func(skip store.Skip) bool { return !skip.IsLost && !skip.IsEmpty }
				w.missing = slices.DeleteFunc(collected.Skipped, isNoSession)
			}
			if err := w.write(ctx, sessions, many.Configs); err != nil {
				return err
			}
		}
		return nil
	})
}

// numberNames gives out the filler for the names that sessions go by, before any text can take a number.
func (s *Scrubber) numberNames(sessions []*store.Session, starts []int64) {
	// This keeps the sessions in their order.
	for _, found := range sessions {
		s.fileID(found.ID)
	}
	// Ids are new in every run, so their order is chance. By its start, a key gets the same filler in the copy of each
	// run, and a baseline finds it again.
	started := map[*store.Session]int64{}
	for i, found := range sessions {
		started[found] = starts[i]
	}
	byStart := func(a, b *store.Session) int { return cmp.Compare(started[a], started[b]) }
	for _, found := range slices.SortedStableFunc(slices.Values(sessions), byStart) {
		s.Agent(found.Agent)
		s.Key(found.Key)
	}
}

// installationOf is the same for every path to one installation, and "" for a session that is in none.
func installationOf(found *store.Session) string {
	if found.Installation == "" {
		return ""
	}
	return paths.RealToBe(found.Installation)
}

func startOf(s *session.Session) int64 {
	if entries := s.Transcript.Entries; len(entries) > 0 {
		return entries[0].Time
	}
	return 0
}

// groupBy keeps the order in which the groups first come.
func groupBy(sessions []*store.Session, key func(*store.Session) string) (groups [][]*store.Session) {
	places := map[string]int{}
	for _, found := range sessions {
		name := key(found)
		if _, isKnown := places[name]; !isKnown {
			places[name] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[name]] = append(groups[places[name]], found)
	}
	return groups
}

// An installationWriter writes the sessions that share a config.
type installationWriter struct {
	*Scrubber
	root   string
	config *config.Config
	// missing are the sessions that are lost or empty. The copy shows them, or it could pass a budget that they stop.
	missing []store.Skip
	// taken has the paths in use, in lower case as some file systems compare them.
	taken map[string]bool
}

func (w *installationWriter) write(ctx context.Context, sessions []*store.Session, configs *config.Loader) (err error) {
	w.config, err = configs.For(sessions[0].Installation)
	if err != nil {
		return err
	}
	var agents []string
	for _, found := range sessions {
		agents = append(agents, w.orDefault(found.Agent))
	}
	for _, skip := range w.missing {
		agents = append(agents, w.orDefault(skip.Agent()))
	}
	agents = session.Distinct(agents)
	for _, agent := range agents {
		isOthers := func(found *store.Session) bool { return w.orDefault(found.Agent) != agent }
		if err := w.writeAgent(ctx, agent, slices.DeleteFunc(slices.Clone(sessions), isOthers)); err != nil {
			return err
		}
	}
	// Settings come last, as a name from a variable stays only if a transcript has shown it.
	for _, agent := range agents {
		models, err := w.config.ExportAgentModels(sessions[0].Installation, agent, w.Scrubber)
		if err != nil {
			return err
		}
		if err := writeIfAny(filepath.Join(w.agentFolder(agent), "agent", "models.json"), models); err != nil {
			return err
		}
	}
	settings, err := w.config.Export(w.Scrubber)
	return cmp.Or(err, writeIfAny(filepath.Join(w.root, "openclaw.json"), settings),
		writeIfAny(filepath.Join(w.root, ".env"), w.config.ExportDotEnv()))
}

func (w *installationWriter) orDefault(agent string) string {
	return cmp.Or(agent, w.config.DefaultAgent())
}

func (w *installationWriter) agentFolder(agent string) string {
	return filepath.Join(w.root, "agents", fileName(w.Agent(agent)))
}

func (w *installationWriter) writeAgent(ctx context.Context, agent string, sessions []*store.Session) error {
	folder := filepath.Join(w.agentFolder(agent), "sessions")
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	var described []*store.Session
	for _, found := range sessions {
		suffix := archiveSuffix(found)
		id := w.freeID(folder, found, suffix)
		if err := w.writeSession(ctx, filepath.Join(folder, id+".jsonl"+suffix), found); err != nil {
			return err
		}
		if suffix == "" {
			described = append(described, w.describe(found, id))
		}
	}
	for i, skip := range w.missing {
		switch {
		case w.orDefault(skip.Agent()) != agent:
		case skip.IsLost:
			described = append(described, w.describe(skip.LostSession(), "lost-"+strconv.Itoa(i)))
		default:
			path := filepath.Join(folder, "empty-"+strconv.Itoa(i)+".jsonl")
			if err := cmp.Or(os.WriteFile(path, nil, 0o666), copyTime(skip.Path, path)); err != nil {
				return err
			}
		}
	}
	return store.WriteIndex(folder, described)
}

// freeID returns the id under which a session is written. An agent's live session and its archives may share one.
// Sessions from elsewhere may not, or they would now be taken for copies of each other.
func (w *installationWriter) freeID(folder string, found *store.Session, suffix string) string {
	if found.Agent == "" {
		suffix = ""
	}
	wanted := fileName(w.fileID(found.ID))
	for id, n := wanted, 2; ; id, n = wanted+"-"+strconv.Itoa(n), n+1 {
		if path := strings.ToLower(filepath.Join(folder, id+suffix)); !w.taken[path] {
			w.taken[path] = true
			return id
		}
	}
}

// fileName makes filler fit to name a file on any system.
func fileName(filler string) string {
	const longest = 100
	name := strings.Map(func(r rune) rune {
		if r == '-' || isLetterOrDigit(r) {
			return r
		}
		return '_'
	}, cmp.Or(filler, "session"))
	return name[:min(len(name), longest)]
}

// archiveSuffix returns what follows .jsonl in an archive's name: why and when it was put away.
func archiveSuffix(found *store.Session) string {
	if found.Place != store.InArchive {
		return ""
	}
	return cmp.Or(archiveStamp().FindString(filepath.Base(found.Path)), ".reset.0")
}

var archiveStamp = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\.(reset|deleted)\.\d{4}-\d\d-\d\d(T\d\d(-\d\d){0,2}(\.\d{3})?Z?)?`)
})

func (w *installationWriter) writeSession(ctx context.Context, path string, found *store.Session) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = w.Session(ctx, file, found)
	return cmp.Or(err, file.Close(), copyTime(found.Path, path))
}

// copyTime gives a file the time of its source, if that is a file. It tells the latest of sessions without a record.
func copyTime(source, path string) error {
	if info, err := os.Stat(source); err == nil && info.Mode().IsRegular() {
		return os.Chtimes(path, time.Time{}, info.ModTime())
	}
	return nil
}

// describe returns what sessions.json is to say of the copy of a session.
func (w *installationWriter) describe(found *store.Session, id string) *store.Session {
	r := &store.Session{
		ID: id, Key: w.Key(found.Key), Current: found.Current, Ended: found.Ended, HasReplied: found.HasReplied,
		Updated: found.Updated, Provider: w.Provider(found.Provider), Model: w.Model(found.Model),
		ContextTokens: found.ContextTokens, Harness: found.Harness, Written: found.Written,
		Label: w.label(found.Label), Channel: w.Channel(found.Channel), SpawnedBy: w.Key(found.SpawnedBy),
		Flaws: found.Flaws, // Only whether there are any is written.
	}
	if !isOneOf(r.Harness, "openclaw", "pi", "codex") {
		r.Harness = w.name(r.Harness)
	}
	if found.Place == store.InDatabase && r.Written == (prune.Version{}) {
		r.Written = w.config.Release(config.Evidence{Database: true}).Value.Version
	}
	if report := found.SystemPrompt; report != nil {
		r.SystemPrompt = new(*report)
		r.SystemPrompt.Files = renamed(report.Files, w.pathText)
		r.SystemPrompt.Tools = renamed(report.Tools, w.Tool)
	}
	return r
}

func renamed(parts []store.PromptPart, rename func(string) string) []store.PromptPart {
	parts = slices.Clone(parts)
	for i := range parts {
		parts[i].Name = rename(parts[i].Name)
	}
	return parts
}

func writeIfAny(path string, text []byte) error {
	if text == nil {
		return nil
	}
	return cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, text, 0o666))
}
