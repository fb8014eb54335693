package config

import (
	"errors"
	"path"
	"path/filepath"
	"strings"
)

const keyExclude = "exclude"

// ExcludeOption leaves sessions out of every command that takes many.
var ExcludeOption = Option{
	Key: keyExclude, Flag: "exclude", Type: "pattern", IsList: true,
	Help: "leave out sessions by the start of an id, or a glob over keys or paths; may be repeated",
	Set: func(l *Layer, pattern, _ string) error {
		if strings.TrimSpace(pattern) == "" {
			return errors.New(`must be the start of an id, or a glob such as "old/*"`)
		}
		if _, err := path.Match(filepath.ToSlash(pattern), ""); err != nil {
			return errors.New("is not a valid glob; close each [, or write ? in its place")
		}
		l.exclude = append(l.exclude, pattern)
		return nil
	},
}

// Exclusions returns the patterns of every source, so that a flag brings back nothing that a file leaves out.
func (l *Loader) Exclusions() (patterns []string) {
	for _, layer := range l.shared {
		patterns = append(patterns, layer.exclude...)
	}
	return patterns
}
