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
	"prunectl/prune/phrase"
	"prunectl/prune/session"
	"prunectl/prune/store"
)

// Written says what went into a folder.
type Written struct {
	Sessions, Excluded int
	// Installations is more than 1 if the sessions have several configs. Each then has a numbered folder.
	Installations int
	Warnings      []string
}

// Folder writes sessions as an installation of plain files. It leaves nothing behind if it fails.
func Folder(ctx context.Context, many session.Many, out *Destination) (*Written, error) {
	selection := session.Selection{ByLastUpdate: true, RoughResults: true}
	collected, err := session.Collect(ctx, many, selection, func(s *session.Session) *store.Session { return s.Found })
	if err != nil {
		return nil, err
	}
	if err := collected.Problem(); err != nil {
		return nil, errors.Join(err, errors.New("nothing was written; --exclude leaves out what can't be read"))
	}
	if len(collected.Results) == 0 {
		return nil, errors.New("every session was left out, so nothing was written; loosen the filters")
	}
	groups := groupBy(collected.Results, func(found *store.Session) string { return realPath(found.Installation) })
	written := &Written{
		Sessions: len(collected.Results), Excluded: collected.Excluded, Installations: len(groups),
		Warnings: notCarried(collected.Results, collected.Skipped),
	}
	return written, out.fill(ctx, func(root string) error {
		s := New()
		for i, sessions := range groups {
			w := &installationWriter{Scrubber: s, root: root, taken: map[string]bool{}}
			if len(groups) > 1 {
				w.root = filepath.Join(root, strconv.Itoa(i+1))
			}
			if i == 0 {
				w.skipped = collected.Skipped
			}
			if err := w.write(ctx, sessions, many.Configs); err != nil {
				return err
			}
		}
		return nil
	})
}

// notCarried warns of damage that lies outside the transcripts. The copy lacks it, and may so pass a budget.
func notCarried(sessions []*store.Session, skipped []store.Skip) (warnings []string) {
	const mostNamed = 3
	for _, found := range sessions {
		warnings = append(warnings, found.Flaws...)
	}
	for _, skip := range skipped {
		if skip.IsLost {
			warnings = append(warnings, skip.Path+": "+skip.Reason)
		}
	}
	if warnings = session.Distinct(warnings); len(warnings) == 0 {
		return nil
	}
	const lack = "the copy does not show such damage, so it may pass a budget that the original fails"
	if hidden := len(warnings) - mostNamed; hidden > 0 {
		warnings = append(warnings[:mostNamed], "and "+phrase.Int(hidden)+" more")
	}
	return append(warnings, lack)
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
	root    string
	config  *config.Config
	skipped []store.Skip
	// taken has the paths in use, in lower case as some file systems compare them.
	taken map[string]bool
}

func (w *installationWriter) write(ctx context.Context, sessions []*store.Session, configs *config.Loader) (err error) {
	w.config, err = configs.For(sessions[0].Installation)
	if err != nil {
		return err
	}
	// Ids are numbered as they come, so this keeps the sessions in their order.
	for _, found := range sessions {
		w.fileID(found.ID)
	}
	agentOf := func(found *store.Session) string { return cmp.Or(found.Agent, w.config.DefaultAgent()) }
	agents := groupBy(sessions, agentOf)
	for _, own := range agents {
		if err := w.writeSessions(ctx, filepath.Join(w.agentFolder(agentOf(own[0])), "sessions"), own); err != nil {
			return err
		}
	}
	// Settings come last, as a name from a variable stays only if a transcript has shown it.
	for _, own := range agents {
		agent := agentOf(own[0])
		models, err := w.config.ExportAgentModels(own[0].Installation, agent, w.Scrubber)
		if err != nil {
			return err
		}
		if err := writeIfAny(filepath.Join(w.agentFolder(agent), "agent", "models.json"), models); err != nil {
			return err
		}
	}
	settings, err := w.config.Export(w.Scrubber)
	return cmp.Or(err, writeIfAny(filepath.Join(w.root, "openclaw.json"), settings))
}

func (w *installationWriter) agentFolder(agent string) string {
	return filepath.Join(w.root, "agents", fileName(w.Agent(agent)))
}

func (w *installationWriter) writeSessions(ctx context.Context, folder string, sessions []*store.Session) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	var records []*store.Session
	for _, found := range sessions {
		suffix := archiveSuffix(found)
		id := w.freeID(folder, found, suffix)
		if err := w.writeSession(ctx, filepath.Join(folder, id+".jsonl"+suffix), found); err != nil {
			return err
		}
		if suffix == "" {
			records = append(records, w.record(found, id))
		}
	}
	// An empty file is a run that did not finish.
	for i, skip := range w.skipped {
		if path := filepath.Join(folder, "empty-"+strconv.Itoa(i)+".jsonl"); skip.IsEmpty {
			if err := cmp.Or(os.WriteFile(path, nil, 0o666), copyTime(skip.Path, path)); err != nil {
				return err
			}
		}
	}
	w.skipped = nil
	return store.WriteIndex(folder, records)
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

// record returns what is on record about the copy of a session.
func (w *installationWriter) record(found *store.Session, id string) *store.Session {
	r := &store.Session{
		ID: id, Key: w.Key(found.Key), Current: found.Current, Ended: found.Ended, HasReplied: found.HasReplied,
		Updated: found.Updated, Provider: w.Provider(found.Provider), Model: w.Model(found.Model),
		ContextTokens: found.ContextTokens, Harness: found.Harness, Written: found.Written,
		Label: w.label(found.Label), Channel: w.Channel(found.Channel), SpawnedBy: w.Key(found.SpawnedBy),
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
