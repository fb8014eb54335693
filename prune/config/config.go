// Package config turns files and flags into settings, each with its source.
//
// [NewLoader] reads what applies to every session: .prunectl.yaml, --config and
// the flags. [Loader.For] adds an installation's openclaw.json and gives a
// [Config]. [Config.Release] then picks the release for a session, and
// [Config.Resolve] the settings for it.
//
// openclaw.json holds secrets. Only known keys are read, and no error quotes a value.
package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"prunectl/prune"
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
	// Getenv reads prunectl's own environment.
	Getenv func(string) string
}

// Loader reads each installation's config once. It is safe for concurrent use.
type Loader struct {
	options Options
	shared  []*Layer

	mutex   sync.Mutex
	configs map[string]*Config
}

// NewLoader reads the files that do not depend on the session.
func NewLoader(options Options) (*Loader, error) {
	l := &Loader{options: options, configs: map[string]*Config{}}
	project, err := readLayer(ProjectFile)
	if err == nil {
		l.shared = append(l.shared, project)
	} else if !isMissing(err) {
		return nil, err
	} else if _, err := os.Stat(".prunectl.yml"); err == nil {
		return nil, fileError(".prunectl.yml", "it is not read under that name; rename it to %s", ProjectFile)
	}
	if options.ConfigFile != "" {
		given, err := readLayer(options.ConfigFile)
		if err != nil {
			return nil, err
		}
		if given.isEmpty() {
			given.warn("%s sets nothing that prunectl reads; put settings under agents.defaults.contextPruning", options.ConfigFile)
		}
		l.shared = append(l.shared, given)
	}
	l.shared = append(l.shared, options.Flags)
	return l, nil
}

// Budgets returns the limits for stats.
func (l *Loader) Budgets() Budgets { return merge(l.shared).Budgets }

// For returns the config of sessions in an installation, or with "" of those from elsewhere.
func (l *Loader) For(installation string) (*Config, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if c := l.configs[installation]; c != nil {
		return c, nil
	}
	layers, c := l.shared, &Config{installation: installation}
	for _, folder := range []string{installation, l.options.StateDir} {
		if folder == "" || c.File != "" {
			continue
		}
		path := l.options.InstallationConfig
		if path == "" {
			path = filepath.Join(folder, "openclaw.json")
		}
		layer, err := readOpenClaw(path, false)
		if err == nil {
			layers, c.File = append([]*Layer{layer}, layers...), path
			if ttl := layer.pruning[prune.KeyTTL]; ttl.IsSet() {
				c.InstalledTTL, _ = prune.ParseDuration(ttl.Value[0]) // The layer holds only valid text.
			}
		} else if !isMissing(err) || l.options.InstallationConfig != "" {
			return nil, err
		}
	}
	c.Layer = merge(layers)
	l.configs[installation] = c
	return c, nil
}

func isMissing(err error) bool {
	var e *Error
	return errors.As(err, &e) && errors.Is(e.cause, fs.ErrNotExist)
}

// Config is every source of settings, merged.
type Config struct {
	*Layer
	// File is the installation's openclaw.json, if one was found.
	File string
	// InstalledTTL is the ttl in that file, or 0.
	InstalledTTL time.Duration

	installation string
}

// Evidence is what a session reveals about its release.
type Evidence struct {
	Database bool
	// Written is the release that wrote the database, if that tells.
	Written       prune.Version
	HeaderVersion int
	Marks         bool
}

// Release picks the release for a session.
func (c *Config) Release(e Evidence) Sourced[*prune.Release] {
	version, source := prune.September, ""
	switch {
	case c.engine.Value != nil:
		return c.engine
	case e.Written != prune.Version{}:
		version, source = e.Written, "database"
	case c.lastTouched.IsSet():
		version, source = c.lastTouched.Value, "meta.lastTouchedVersion"
	case e.Database:
		source = "database"
	case e.HeaderVersion >= 4:
		source = "transcript header"
	case e.Marks:
		source = "recorded marks"
	default:
		version, source = prune.July, SourceDefault
	}
	return Sourced[*prune.Release]{prune.ReleaseOf(version), source}
}

// Error is a mistake in the settings. It concerns every session, not one.
type Error struct {
	message string
	cause   error
}

func (e *Error) Error() string { return e.message }
