//go:build linux || darwin

package store

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"prunectl/prune/internal/paths"
)

func TestPipesAndBrokenLinksAreUnreadable(t *testing.T) {
	const database = "agents/main/agent/" + databaseName
	spoilers := map[string]func(string) error{
		"a pipe":        func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"a broken link": func(path string) error { return os.Symlink("absent", path) },
	}
	for kind, spoil := range spoilers {
		for _, name := range []string{"agents", "agents/main", "agents/main/agent", "agents/main/sessions", database,
			mainSessions + "a.jsonl"} {
			root := t.TempDir()
			path := put(t, root, name, "")
			must(t, errors.Join(os.Remove(path), spoil(path)))
			if Unreadable(listAll(t, &Finder{Installation: root}).Skipped) == nil {
				t.Errorf("%s at %s goes unreported", kind, name)
			}
		}
		root := t.TempDir()
		put(t, root, mainSessions+"a.jsonl", conversation(1, 1))
		must(t, spoil(filepath.Join(root, mainSessions, indexName)))
		s, err := one(t, &Finder{Installation: root})
		must(t, err)
		same(t, len(s.Flaws), 1)
	}
	for _, suffix := range []string{walSuffix, journalSuffix} {
		path := newDatabase(t, currentSchema+headerRow)
		must(t, syscall.Mkfifo(path+suffix, 0o600))
		_, err := one(t, &Finder{}, path)
		wantError(t, err, "it is a pipe")
	}
}

func TestSidecarsKeepTheirOwnerAndMode(t *testing.T) {
	path := newDatabase(t, currentSchema+headerRow+userRow(1))
	write, _ := startWriter(t, path)
	write("SELECT count(*) FROM transcript_events")
	must(t, os.Chmod(path+walSuffix, 0o600))
	if os.Geteuid() == 0 {
		must(t, os.Chown(path, 65534, 65534))
	}
	wantEntries(t, path, 1)
	for _, suffix := range []string{walSuffix, shmSuffix} {
		var stat syscall.Stat_t
		must(t, syscall.Stat(path+suffix, &stat))
		same(t, int(stat.Uid), os.Geteuid())
		same(t, stat.Mode&0o777 == 0o600, suffix == walSuffix)
	}
}

// A writer may close the database between the look at its sidecars and the opening.
func TestLogThatWentAwayIsNotCreated(t *testing.T) {
	d := openDatabase(t, newDatabase(t, currentSchema))
	c := &connection{way: shared, cleanUp: guardLog(d.path + walSuffix)}
	defer c.close()
	same(t, errors.Is(c.judge(c.open(d.path, "mode=ro&readonly_shm=1")), errChanging), true)
	same(t, paths.Exists(d.path+walSuffix), false)
}
