package config

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"prunectl/prune/internal/paths"
)

// ProjectFile is read from the working folder.
const ProjectFile = ".prunectl.yaml"

// Options say where settings come from.
type Options struct {
	// Flags has the settings given on the command line.
	Flags *Layer
	// ConfigFile is --config.
	ConfigFile string
	// InstallationConfig, from $OPENCLAW_CONFIG_PATH, stands in for an installation's openclaw.json.
	InstallationConfig string
	// StateDir is --state-dir, whose config applies to transcripts that have none of their own.
	StateDir string
	// ReadsPrices is set by a command that shows money. No other is slowed or stopped by an installation's prices.
	ReadsPrices bool
	// Getenv reads prunectl's own environment.
	Getenv func(string) string
}

// Loader reads each installation's config once. It is safe for concurrent use.
type Loader struct {
	options Options
	shared  []*Layer
	// today has what each installation's databases say of its release. Only [Loader.AsOfToday] sets it.
	today map[string]Evidence

	mutex   sync.Mutex
	configs map[string]func() (*Config, error)
}

// NewLoader reads the files that do not depend on the session.
func NewLoader(options Options) (*Loader, error) {
	if options.Getenv == nil {
		options.Getenv = func(string) string { return "" }
	}
	l := &Loader{options: options, configs: map[string]func() (*Config, error){}}
	if paths.Exists(ProjectFile) {
		project, err := readProject(ProjectFile, regularFile)
		if err != nil {
			return nil, err
		}
		l.shared = append(l.shared, project)
	} else if paths.Exists(".prunectl.yml") {
		return nil, fileError(".prunectl.yml", "it is not read under that name; rename it to %s", ProjectFile)
	}
	if options.ConfigFile != "" {
		given, err := readGiven(options.ConfigFile, &environment{own: options.Getenv})
		if err != nil {
			return nil, err
		}
		l.shared = append(l.shared, given)
	}
	l.shared = append(l.shared, options.Flags)
	return l, nil
}

// AsOfToday returns a loader under which every session of an installation, however old, gets at least the release
// that the evidence names. Advice needs that, as it is for the release that will follow it.
func (l *Loader) AsOfToday(byInstallation map[string]Evidence) *Loader {
	today := &Loader{options: l.options, shared: l.shared, today: byInstallation,
		configs: map[string]func() (*Config, error){}}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	maps.Copy(today.configs, l.configs) // A config may be a pipe, which can be read only once.
	return today
}

// readGiven reads --config: YAML or JSON5, by the file's extension.
func readGiven(path string, env *environment) (layer *Layer, err error) {
	place := PruningKey
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".yaml" || extension == ".yml" {
		layer, err = readProject(path, fileOrPipe)
	} else {
		layer, err = readFragment(path, env)
		place = "agents.defaults." + place
	}
	if err == nil && layer.isEmpty() {
		layer.warn("%s sets nothing that prunectl reads; put settings under %s", path, place)
	}
	return layer, err
}

// Budgets returns the limits for stats.
func (l *Loader) Budgets() Budgets { return merge(l.shared).Budgets }

// For returns the config of sessions in an installation, or with "" of those from elsewhere.
func (l *Loader) For(installation string) (*Config, error) {
	l.mutex.Lock()
	load := l.configs[installation]
	if load == nil {
		load = sync.OnceValues(func() (*Config, error) { return l.load(installation) })
		l.configs[installation] = load
	}
	l.mutex.Unlock()
	c, err := load()
	if evidence, isKnown := l.today[installation]; isKnown && err == nil {
		c = new(*c)
		c.today = evidence
	}
	return c, err
}

// SessionStore returns an installation's session.store, or "" if that is unset or the config is broken.
// Any ${NAME} is replaced; {agentId} and ~ are left to the caller.
func (l *Loader) SessionStore(installation string) string {
	c, err := l.For(installation)
	if err != nil {
		return ""
	}
	return c.gateway.sessions.store
}

// WithoutSession returns the settings that a new session of the default agent would get.
func (l *Loader) WithoutSession(installation string) (*Resolved, error) {
	c, err := l.For(installation)
	if err != nil {
		return nil, err
	}
	return c.Resolve(c.Release(Evidence{}), Session{})
}

func (l *Loader) load(installation string) (*Config, error) {
	folder, file := l.locate(installation)
	env := &environment{own: l.options.Getenv}
	if folder != "" && isKnown(file, l.shared) {
		env.readDotEnv(filepath.Join(folder, ".env"))
	}
	layers := slices.Clone(l.shared)
	if file != "" {
		own, err := readOpenClaw(file, env)
		if err != nil {
			return nil, installationError(folder, err)
		}
		layers = slices.Insert(layers, 0, own)
	}
	env.addConfigured(mergedRoot(layers).at("env"))
	for i, layer := range layers {
		expanded, err := layer.withVariables(env)
		if err != nil && i == 0 && file != "" {
			return nil, installationError(folder, err)
		} else if err != nil {
			return nil, err
		}
		layers[i] = expanded
	}
	c := newConfig(installation, file, layers, env)
	if l.options.ReadsPrices && !c.recordedOnly {
		if err := c.readCosts(folder, layers); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// locate returns the installation whose config applies, and that config if there is one.
func (l *Loader) locate(installation string) (folder, file string) {
	folder = cmp.Or(installation, l.options.StateDir)
	named := cmp.Or(l.options.Flags.openClawFile, strings.TrimSpace(l.options.InstallationConfig))
	switch {
	case l.options.Flags.openClawFile == noFile, folder == "" && l.options.Flags.openClawFile == "":
		return folder, ""
	case named != "":
		return folder, paths.ExpandHome(named, paths.Home(l.options.Getenv))
	}
	for _, candidate := range []string{installation, l.options.StateDir} {
		for _, name := range []string{"openclaw.json", "clawdbot.json"} {
			if path := filepath.Join(candidate, name); candidate != "" && paths.Exists(path) {
				return candidate, path
			}
		}
	}
	return folder, ""
}

func installationError(folder string, err error) *Error {
	const wayRound = "to go on without this config, add --openclaw-config " + noFile +
		", or give that flag a mended copy"
	return &Error{Installation: folder, message: err.Error() + "\n" + wayRound}
}
