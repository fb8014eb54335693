package store

import (
	"os"
	"testing"
	"time"

	"prunectl/prune/internal/digest"
)

const watermarks = `CREATE TABLE transcript_rewrite_watermarks (session_id, generation);
	INSERT INTO transcript_rewrite_watermarks VALUES ('s', 'g');`

func stateOf(t *testing.T, path string) (digest.Sum, bool) {
	t.Helper()
	time.Sleep(25 * time.Millisecond)
	finder := &Finder{}
	defer finder.Close()
	return listAll(t, finder, path).Sessions[0].State()
}

func TestAFileThatWasJustWrittenIsInDoubt(t *testing.T) {
	path := put(t, t.TempDir(), "s.jsonl", conversation(1, 1))
	_, isSure := stateOf(t, path)
	same(t, isSure, true)

	// A time in whole seconds may be from a clock that ticks once in two. This one stays within a tick for longest.
	soon := time.Now().Truncate(time.Second).Add(2 * time.Second)
	must(t, os.Chtimes(path, soon, soon))
	_, isSure = stateOf(t, path)
	same(t, isSure, false)
}

func TestAFileThatGrewSinceItWasListedIsInDoubt(t *testing.T) {
	folder := t.TempDir()
	found := listAll(t, &Finder{}, put(t, folder, "s.jsonl", conversation(1, 1))).Sessions[0]
	put(t, folder, "s.jsonl", conversation(1, 2))
	time.Sleep(25 * time.Millisecond)
	_, isSure := found.State()
	same(t, isSure, false)
}

func TestAWatermarkOutlastsWritesToOtherSessions(t *testing.T) {
	path := newDatabase(t, currentSchema+headerRow+userRow(1))
	write, _ := startWriter(t, path)
	write(userRow(2))
	_, isSure := stateOf(t, path)
	same(t, isSure, false) // The log may hold a commit that does not show yet.

	write("CREATE TABLE transcript_rewrite_watermarks (session_id, generation)")
	write("INSERT INTO transcript_rewrite_watermarks VALUES ('s', 'g')")
	before, isSure := stateOf(t, path)
	same(t, isSure, true)
	write("INSERT INTO transcript_events (session_id, seq, event_json) VALUES ('t', 0, '{}')")
	after, _ := stateOf(t, path)
	same(t, after, before)
}

func TestASessionInColdStorageIsInDoubt(t *testing.T) {
	const cold = "INSERT INTO session_transcript_cold_archives VALUES ('s', 'file', 's.jsonl.zst', NULL);"
	_, isSure := stateOf(t, newDatabase(t, currentSchema+watermarks+cold))
	same(t, isSure, false)
}
