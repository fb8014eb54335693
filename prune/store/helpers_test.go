package store

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// put writes a file, and the folders above it.
func put(t *testing.T, root, name, contents string) string {
	t.Helper()
	path := filepath.Join(root, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(contents), 0o644))
	return path
}

// conversation is a transcript of some messages, on a day of July 2026.
func conversation(day, messages int) string {
	text := `{"type":"session","version":3,"id":"header"}` + "\n"
	for i := range messages {
		text += fmt.Sprintf(`{"type":"message","id":"e%d","timestamp":"2026-07-%02dT09:00:%02d.000Z",`+
			`"message":{"role":"user","content":"hi"}}`+"\n", i, day, i)
	}
	return text
}

func listAll(t *testing.T, f *Finder, args ...string) *Listing {
	t.Helper()
	t.Cleanup(f.Close)
	listing, err := f.All(args)
	must(t, err)
	return listing
}

func one(t *testing.T, f *Finder, args ...string) (*Session, error) {
	t.Helper()
	t.Cleanup(f.Close)
	return f.One(args)
}

// names lists sessions as AGENT/ID.
func names(sessions []*Session) string {
	var all []string
	for _, s := range sessions {
		all = append(all, s.Agent+"/"+s.ID)
	}
	return strings.Join(all, " ")
}

func same[T comparable](t *testing.T, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("got %v, want %v", got, wanted)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}
