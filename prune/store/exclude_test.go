package store

import (
	"path/filepath"
	"testing"
)

func TestExclusionsMatchAnIDAKeyOrAPath(t *testing.T) {
	const id, key, path = "7f3c9a52-1", "agent:main:signal:direct:+15551234567", "old/[a]/db.sqlite#7f3c9a52-1"
	for pattern, want := range map[string]bool{
		"7f3c": true, "3c9a": false, "7f3c9a52-12": false,
		key: true, PrivateKey(key): true, "agent:*:direct:*": true, "agent:main": false, "*:cron:*": false,
		"old/*": true, "./old/": true, "old": true, "ol": false, "*.sqlite": true, "o?d/*": true, path: true,
		"old/[a]/db.sqlite": true, "new/*": false, "*": true,
	} {
		if got := (Exclusions{pattern}).Match(id, key, path); got != want {
			t.Errorf("%s: got %v, want %v", pattern, got, want)
		}
	}
}

func TestAKeyExcludesASessionWhoseFileIsEmpty(t *testing.T) {
	root := t.TempDir()
	put(t, root, "a.jsonl", "")
	put(t, root, "b.jsonl", "")
	put(t, root, "sessions.json", `{"agent:main:cron:j": {"sessionId": "a"}, "agent:main:main": {"sessionId": "b"}}`)
	listing := listAll(t, &Finder{Filter: Filter{Exclude: Exclusions{"*:cron:*"}}}, root)
	same(t, len(listing.Excluded), 1)
	same(t, listing.Excluded[0].ID, "a")
	same(t, len(listing.Skipped), 1)
}

func TestAnEmptyImportedFileDoesNotShowItsKey(t *testing.T) {
	root := t.TempDir()
	put(t, root, "agent_main_signal_direct_15551234567.a.jsonl.imported-1", "")
	same(t, filepath.Base(listAll(t, &Finder{}, root).Skipped[0].Path), "*.a.jsonl.imported-1")
}
