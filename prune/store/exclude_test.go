package store

import "testing"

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
