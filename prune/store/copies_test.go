package store

import (
	"os"
	"strings"
	"testing"
)

func TestEntriesOfTheSameTimeAreNoCopyUnlessTheirIDsMatch(t *testing.T) {
	for otherIDs, want := range map[string]string{`"id":"e`: "main/x", `"id":"other`: "main/x main/x"} {
		root := t.TempDir()
		put(t, root, "agents/main/sessions/x.jsonl", conversation(1, 3))
		older := strings.ReplaceAll(conversation(1, 2), `"id":"e`, otherIDs)
		put(t, root, "agents/main/sessions/x.jsonl.reset.2026-07-02", older)
		same(t, names(listAll(t, &Finder{}, root).Sessions), want)
	}
}

// A rollback of such a journal would delete the file that it names.
func TestAJournalThatNamesASuperJournalIsRefused(t *testing.T) {
	const magic = "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7"
	path := newDatabase(t, currentSchema+"PRAGMA journal_mode = DELETE;")
	for end, isRefused := range map[string]bool{"": false, "/other.sqlite-mj01" + magic: true} {
		must(t, os.WriteFile(path+journalSuffix, []byte(magic+strings.Repeat("\x00", 512)+end), 0o600))
		before, err := inspect(path)
		must(t, err)
		_, err = copyInto(t.TempDir(), before)
		if isRefused {
			wantError(t, err, "a transaction over several databases")
		} else {
			must(t, err)
		}
	}
}
