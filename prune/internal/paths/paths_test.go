package paths

import (
	"os"
	"path/filepath"
	"testing"
)

func TestLinks(t *testing.T) {
	folder := Real(t.TempDir())
	file, link := filepath.Join(folder, "file"), filepath.Join(folder, "link")
	if err := os.Symlink(file, link); err != nil {
		t.Skip(err)
	}
	if got := Real(link); got != link || !Exists(link) || Exists(file) {
		t.Errorf("a broken link resolves to %s", got)
	}
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if got := Real(link); got != file || Exists(filepath.Join(file, "below")) {
		t.Errorf("a link resolves to %s", got)
	}
}

func TestHome(t *testing.T) {
	env := map[string]string{"HOME": "/users/ann", "OPENCLAW_HOME": "~/claw"}
	home := Home(func(name string) string { return env[name] })
	for path, want := range map[string]string{"~": "/users/ann/claw", "~/a": "/users/ann/claw/a", "~bob/a": "~bob/a"} {
		if got := ExpandHome(path, home); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
