package store

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"prunectl/prune"
	"prunectl/prune/transcript"
)

func TestReleaseThatWroteADatabase(t *testing.T) {
	for _, c := range []struct {
		userVersion int
		name        string
		want        prune.Version
	}{
		{0, "NULL", prune.Version{}},
		{19, "'2026.9.3'", prune.Version{2026, 9, 3}},
		{20, "'dev'", prune.Version{2026, 8, 1}},
		{26, "'2026.9.6'", prune.Version{2026, 10, 5}},
		{44, "'2026.12.22'", prune.Version{2026, 12, 22}},
		{45, "'2027.1.4'", prune.Version{2027, 1, 4}},
		{42, "'2026.12.22-beta.1'", prune.Version{2026, 12, 22}},
		{43, "NULL", prune.Version{2026, 11, 10}},
	} {
		s, err := one(t, &Finder{}, newDatabase(t, currentSchema+headerRow+fmt.Sprintf(`PRAGMA user_version = %d;
			ALTER TABLE transcript_events ADD COLUMN novel; CREATE TABLE schema_meta (meta_key, app_version);
			INSERT INTO schema_meta VALUES ('other', '2030.1.1'), ('primary', %s)`, c.userVersion, c.name)))
		must(t, err)
		same(t, s.Written, c.want)
		same(t, len(s.Warnings) > 0, c.userVersion > 44)
	}
}

func TestOldestSchema(t *testing.T) {
	wantEntries(t, newDatabase(t, "CREATE TABLE transcript_events (session_id, seq, "+
		"event_json);"+headerRow+userRow(1)), 1)
}

func TestDatabasesThatAreRefused(t *testing.T) {
	const anchor = "CREATE TABLE openclaw_engine_anchor (store_id, engine, schema); " +
		"INSERT INTO openclaw_engine_anchor VALUES (1, 'postgres', "
	for script, text := range map[string]string{
		currentSchema + "ALTER TABLE transcript_events DROP COLUMN event_json": "no column " +
			"transcript_events.event_json",
		currentSchema + "ALTER TABLE session_nodes DROP COLUMN entry_json": "no column session_nodes.entry_json",
		currentSchema + "DROP TABLE transcript_events": "no column " +
			"transcript_events.session_id",
		"PRAGMA user_version = 60; CREATE TABLE renamed (x)": "no column " +
			"transcript_events.session_id",

		anchor + "'claw_1')":        "FROM claw_1.transcript_events",
		anchor + "'Claw-1')":        `FROM \"Claw-1\".transcript_events`,
		anchor + `'a"; $(echo b)')`: "FROM SCHEMA.transcript_events",
	} {
		_, err := one(t, &Finder{}, newDatabase(t, script))
		wantError(t, err, text)
		same(t, strings.Contains(fmt.Sprint(err), "backup"), false)
	}
}

func TestDatabaseCutShort(t *testing.T) {
	for _, size := range []int64{0, 1, 100, 4096, 5000, -1} {
		path := newDatabase(t, currentSchema+headerRow)
		if info, err := os.Stat(path); size < 0 && err == nil {
			size += info.Size()
		}
		must(t, os.Truncate(path, size))
		_, err := one(t, &Finder{}, path)
		wantError(t, err, "the database is damaged")
	}
}

func TestRecordsInADatabase(t *testing.T) {
	path := newDatabase(t, currentSchema+headerRow+`
		INSERT INTO transcript_events SELECT column1, seq, event_json, NULL FROM transcript_events,
			(VALUES ('old'), ('torn'));
		INSERT INTO session_windows VALUES ('s', 'agent:main:main'), ('old', 'agent:main:main');
		INSERT INTO session_nodes VALUES ('agent:main:dm:+15550001111', 'torn', '{"model":', NULL),
			('agent:main:dm:+15550002222', 'lost', '{"totalTokens":9,"updatedAt":1}', 1),
				('agent:main:new', 'new', '{}', 2);`)
	listing := listAll(t, &Finder{}, path)
	same(t, names(listing.Sessions), "main/old main/s main/torn")
	for _, s := range listing.Sessions {
		same(t, s.Ended, s.ID == "old")
		same(t, len(s.Flaws) > 0, s.ID == "torn")
		same(t, strings.Contains(fmt.Sprint(s.Flaws, listing.Skipped), "+1555"), false)
	}
	same(t, len(listing.Skipped), 1)
	wantError(t, Unreadable(listing.Skipped), "(session lost)")
}

func TestChunkedColdStorage(t *testing.T) {
	encoder, err := zstd.NewWriter(nil)
	must(t, err)
	var chunks [][]byte
	for line := range strings.Lines(conversation(1, 2)) {
		quoted, _ := json.Marshal(line)
		chunks = append(chunks, encoder.EncodeAll(fmt.Appendf(nil,
			`{"kind":"header"}`+"\n"+`{"kind":"event","row":{"event_json":%s}}`, quoted), nil))
	}
	const table = "session_transcript_cold_archive_chunks"
	for _, storage := range []string{"file", "sqlite"} {
		for spoil, text := range map[string]string{
			"": "",
			"DELETE FROM " + table + " WHERE chunk_index = 0": "chunk 0 of its cold archive is " +
				"missing",
			"DELETE FROM " + table + " WHERE chunk_index = 1": "chunk 1 of its cold archive is " +
				"missing",
			"DELETE FROM " + table + " WHERE chunk_index = 2":                    "holds 2 of its 3 entries",
			"UPDATE " + table + " SET archive_name = 'gone', archive_blob = x''": "restore the archive",
		} {
			path := newDatabase(t, currentSchema+`INSERT INTO transcript_events VALUES ('s', 0, NULL, NULL);
				ALTER TABLE session_transcript_cold_archives ADD COLUMN event_count;
				INSERT INTO session_transcript_cold_archives VALUES ('s', '`+storage+`', 'no file', x'', 3);
				CREATE TABLE `+table+` (session_id, chunk_index, archive_name, archive_blob)`, func(db *sql.DB) {
				for _, i := range []int{2, 0, 1} {
					_, err := db.Exec("INSERT INTO "+table+" VALUES ('s', ?, ?, ?)", i, fmt.Sprint(i), chunks[i])
					must(t, err)
				}
				_, err := db.Exec("SELECT 1;" + spoil)
				must(t, err)
			})
			for i, chunk := range chunks {
				put(t, filepath.Dir(path), fmt.Sprint("../sessions/cold/", i), string(chunk))
			}
			s, err := one(t, &Finder{}, path)
			must(t, err)
			if text != "" {
				_, err := s.Read(transcript.Options{})
				wantError(t, err, text)
				continue
			}
			read := readSession(t, s)
			same(t, fmt.Sprint(len(read.Entries), read.Entries[1].Line, read.Warnings), "2 3 []")
			same(t, s.Bytes(), int64(len(chunks[0])+len(chunks[1])+len(chunks[2])))
		}
	}
}

func TestSystemPromptReportInASnapshot(t *testing.T) {
	path := newDatabase(t, currentSchema+headerRow+`
		CREATE TABLE session_entry_snapshots (session_key, field, value_json);
		INSERT INTO session_entry_snapshots VALUES
			('agent:main:main', 'systemPromptReport', '{"systemPrompt":{"chars":90}}'),
			('agent:main:main', 'skillsSnapshot', '{"systemPrompt":{"chars":1}}'),
				('other', 'systemPromptReport', NULL);`)
	same(t, listAll(t, &Finder{}, path).Sessions[0].SystemPrompt.Chars, 90)
}
