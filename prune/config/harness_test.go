package config

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"prunectl/prune"
	"prunectl/prune/settings"
)

const (
	secret    = "sk-ant-api03-CANARY"
	oauth     = `auth: {profiles: {a: {provider: "anthropic", mode: "token"}}},`
	apiKey    = `auth: {profiles: {a: {provider: "anthropic", mode: "api_key"}}},`
	september = `meta: {lastTouchedVersion: "2026.9.6"},`
	november  = `meta: {lastTouchedVersion: "2026.11.5"},`
)

var (
	opus = prune.Model{Provider: "anthropic", ID: "claude-opus-4-5", API: "anthropic-messages"}
	qwen = prune.Model{Provider: "ollama", ID: "qwen3", API: "ollama"}
)

// names to values, of files, variables or flags
type texts map[string]string

// A setup is an installation in the folder home, and the way in which prunectl is run on it.
type setup struct {
	// config is the members of openclaw.json. With "", there is no such file.
	config            string
	files, env, flags texts
	options           Options
	session           Session
}

func (s setup) loader(t *testing.T) (*Loader, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if s.config != "" {
		writeFile(t, "home/openclaw.json", "{"+s.config+"}")
	}
	for name, text := range s.files {
		writeFile(t, name, text)
	}
	s.options.Flags, s.options.Getenv = NewLayer(), func(name string) string { return s.env[name] }
	for _, option := range slices.Concat(SessionOptions, BudgetOptions, []Option{PriceOption, RecordedOnlyOption}) {
		if text, given := s.flags[option.Flag]; given {
			if err := option.Set(s.options.Flags, text, SourceFlag); err != nil {
				return nil, err
			}
		}
	}
	for _, setting := range settings.All {
		if text, given := s.flags[setting.Flag]; given {
			must(t, s.options.Flags.SetPruning(setting, text, SourceFlag))
		}
	}
	return NewLoader(s.options)
}

func (s setup) try(t *testing.T) (*Resolved, error) {
	t.Helper()
	loader, err := s.loader(t)
	if err != nil {
		return nil, err
	}
	c, err := loader.For("home")
	if err != nil {
		return nil, err
	}
	if s.session.Last.ID == "" {
		s.session.Last = opus
	}
	return c.Resolve(c.Release(Evidence{}), s.session)
}

func (s setup) resolve(t *testing.T) *Resolved {
	t.Helper()
	r, err := s.try(t)
	must(t, err)
	return r
}

func (s setup) failure(t *testing.T) string {
	t.Helper()
	_, err := s.try(t)
	if err == nil {
		t.Fatal("there is no error")
	}
	return err.Error()
}

func defaults(members string) string { return "agents: {defaults: {" + members + "}}," }

func turns(newestFirst ...Turn) Session { return Session{Turns: slices.Values(newestFirst)} }

func warningsOf(r *Resolved) string { return strings.Join(r.Report().Warnings, "\n") }

func rowOf(r *Resolved, name string) Row {
	rows := r.Report().Settings
	return rows[slices.IndexFunc(rows, func(row Row) bool { return row.Name == name })]
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func shows(t *testing.T, text string, needles ...string) {
	t.Helper()
	for _, needle := range needles {
		if !strings.Contains(text, needle) {
			t.Errorf("%q is not in: %s", needle, text)
		}
	}
	if strings.Contains(text, "CANARY") {
		t.Errorf("a secret is in: %s", text)
	}
}
