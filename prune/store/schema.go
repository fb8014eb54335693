package store

import (
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"prunectl/prune"
)

// The only tables that are queried.
const (
	eventsTable     = "transcript_events"
	nodesTable      = "session_nodes"
	windowsTable    = "session_windows"
	snapshotsTable  = "session_entry_snapshots"
	coldTable       = "session_transcript_cold_archives"
	chunksTable     = "session_transcript_cold_archive_chunks"
	metaTable       = "schema_meta"
	watermarksTable = "transcript_rewrite_watermarks"
	anchorTable     = "openclaw_engine_anchor"
)

// newestSchema is the highest user_version that has been seen.
const newestSchema = 44

// firstReleases has the oldest release that writes each user_version, in rising order.
var firstReleases = []struct {
	userVersion int
	release     prune.Version
}{
	{19, prune.Version{2026, 8, 1}},
	{21, prune.Version{2026, 9, 5}},
	{23, prune.Version{2026, 9, 6}},
	{24, prune.Version{2026, 9, 7}},
	{25, prune.Version{2026, 10, 5}},
	{27, prune.Version{2026, 11, 2}},
	{38, prune.Version{2026, 11, 5}},
	{41, prune.Version{2026, 11, 10}},
}

// schema is what a database has. Its columns decide how it is read; its version only tells the release.
type schema struct {
	columns     map[string][]string // by table
	userVersion int
}

func readSchema(db *sql.DB) (*schema, error) {
	s := &schema{columns: map[string][]string{}}
	if err := db.QueryRow("PRAGMA user_version").Scan(&s.userVersion); err != nil {
		return nil, err
	}
	var table, column string
	tables := []any{
		eventsTable, nodesTable, windowsTable, snapshotsTable, coldTable, chunksTable, metaTable, anchorTable,
		watermarksTable,
	}
	query := "SELECT t.column1, lower(c.name) FROM (VALUES (?)" + strings.Repeat(", (?)", len(tables)-1) + ") t, " +
		"pragma_table_xinfo(t.column1) c"
	err := eachRow(db, query, tables, []any{&table, &column}, func() error {
		s.columns[table] = append(s.columns[table], column)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if s.hasTable(anchorTable) {
		return nil, inPostgreSQL(db)
	}
	return s, s.check()
}

func (s *schema) hasTable(table string) bool { return len(s.columns[table]) > 0 }

func (s *schema) has(table string, columns ...string) bool { return s.need(table, columns...) == nil }

func (s *schema) need(table string, columns ...string) error {
	for _, column := range columns {
		if !slices.Contains(s.columns[table], column) {
			return fmt.Errorf("the database (schema %d) has no column %s.%s, which is needed; update prunectl",
				s.userVersion, table, column)
		}
	}
	return nil
}

// orNull returns a column's name for a query, or NULL where there is no such column.
func (s *schema) orNull(table, column string) string {
	if s.has(table, column) {
		return column
	}
	return "NULL"
}

// check refuses a database whose sessions cannot be listed or read.
func (s *schema) check() error {
	// Releases that keep transcripts in files have this database too, without these tables.
	if !slices.ContainsFunc([]string{eventsTable, nodesTable, coldTable}, s.hasTable) {
		return nil
	}
	err := s.need(eventsTable, "session_id", "seq", "event_json")
	if err == nil && s.hasTable(nodesTable) {
		err = s.need(nodesTable, "session_key", "current_session_id", "entry_json")
	}
	if err == nil && s.hasTable(coldTable) {
		err = s.need(coldTable, "session_id")
	}
	return err
}

// written returns the release that wrote the database, or zero.
func (s *schema) written(db querier) (release prune.Version, err error) {
	if s.has(metaTable, "meta_key", "app_version") {
		var name sql.NullString
		const query = "SELECT app_version FROM schema_meta WHERE meta_key = 'primary'"
		err = eachRow(db, query, nil, []any{&name}, func() error {
			release, _ = prune.ParseVersion(name.String)
			return nil
		})
	}
	// A build from source carries the name of an older release.
	for _, first := range firstReleases {
		if s.userVersion >= first.userVersion && release.Before(first.release) {
			release = first.release
		}
	}
	return release, err
}

// inPostgreSQL says how to get a session out of PostgreSQL.
func inPostgreSQL(db *sql.DB) error {
	var name string
	// Without one, the advice has a placeholder.
	_ = db.QueryRow("SELECT a.schema FROM openclaw_engine_anchor a").Scan(&name)
	// The name goes into SQL inside a shell command, so only a harmless one is shown.
	fillIn := "DSN and ID"
	switch {
	case regexp.MustCompile(`^[a-z_][a-z0-9_]{0,62}$`).MatchString(name):
	case regexp.MustCompile(`^[\w-]{1,63}$`).MatchString(name):
		name = `\"` + name + `\"`
	default:
		name, fillIn = "SCHEMA", "DSN, SCHEMA and ID"
	}
	return fmt.Errorf("its sessions are in PostgreSQL, which prunectl does not connect to; with your own %s, run: "+
		`psql "$DSN" -Atc "SELECT event_json FROM %s.transcript_events WHERE session_id='ID' ORDER BY seq" `+
		"| prunectl simulate -", fillIn, name)
}
