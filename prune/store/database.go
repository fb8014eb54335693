package store

import (
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"

	"prunectl/prune/transcript"
)

// newestSchema is the highest user_version that this code has been checked against.
const newestSchema = 23

// schema says which columns a database has, as "table.column".
type schema map[string]bool

func readSchema(db *sql.DB) (schema, error) {
	var version int
	if err := db.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
		return nil, err
	}
	if version > newestSchema {
		return nil, fmt.Errorf("the database has schema version %d, which is newer than the %d that this prunectl reads; update prunectl",
			version, newestSchema)
	}
	columns := schema{}
	var column string
	err := eachRow(db, `SELECT t.column1 || '.' || c.name
		FROM (VALUES ('session_nodes'), ('session_windows'), ('transcript_events'), ('session_transcript_cold_archives')) t,
		pragma_table_info(t.column1) c`, nil, []any{&column}, func() error {
		columns[column] = true
		return nil
	})
	if err != nil {
		return nil, err
	}
	return columns, nil
}

func eachRow(db *sql.DB, query string, args, into []any, visit func() error) error {
	rows, err := db.Query(query, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // Err reports what went wrong.
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// sessionIDs hops from one id to the next in the index, and so does not visit every row.
const sessionIDs = `WITH RECURSIVE ids(id) AS (
		SELECT min(session_id) FROM transcript_events
		UNION ALL
		SELECT (SELECT min(session_id) FROM transcript_events WHERE session_id > id) FROM ids WHERE id IS NOT NULL
	) SELECT id FROM ids WHERE id IS NOT NULL`

// sessions lists the sessions that have a transcript, in order of id.
func (d *database) sessions() (sessions []*Session, err error) {
	err = d.read(func(c *connection) error {
		byID, err := d.list(c)
		sessions = nil
		for _, id := range slices.Sorted(maps.Keys(byID)) {
			sessions = append(sessions, byID[id])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return sessions, nil
}

func (d *database) list(c *connection) (map[string]*Session, error) {
	byID := map[string]*Session{}
	var id, key, entry string
	var updated int64
	indexed := c.schema["session_nodes.entry_json"]
	add := func() error {
		id := id
		read := func(options transcript.Options) (*transcript.Transcript, error) { return d.readSession(id, options) }
		byID[id] = &Session{ID: id, Place: InDatabase, unindexed: !indexed, read: read}
		return nil
	}
	// Releases that keep transcripts in files have this database too, without these tables.
	query := func(column, text string, into []any, visit func() error) error {
		if !c.schema[column] {
			return nil
		}
		return eachRow(c.DB, text, nil, into, visit)
	}
	// Without the index, only the rows tell which session is the latest.
	rowTimes := "transcript_events.created_at"
	if indexed {
		rowTimes = ""
	}
	return byID, errors.Join(
		query("transcript_events.session_id", sessionIDs, []any{&id}, add),
		query(rowTimes, "SELECT session_id, coalesce(max(created_at), 0) FROM transcript_events GROUP BY 1", []any{&id, &updated}, func() error {
			if session := byID[id]; session != nil {
				session.modified = updated
			}
			return nil
		}),
		query("session_transcript_cold_archives.session_id", "SELECT session_id FROM session_transcript_cold_archives", []any{&id}, add),
		query("session_windows.session_key", "SELECT session_id, session_key FROM session_windows", []any{&id, &key}, func() error {
			if session := byID[id]; session != nil {
				session.Key = key
			}
			return nil
		}),
		query("session_nodes.entry_json",
			"SELECT current_session_id, session_key, entry_json, updated_at FROM session_nodes ORDER BY updated_at, session_key",
			[]any{&id, &key, &entry, &updated}, func() error {
				if session := byID[id]; session != nil {
					parseRecord(key, []byte(entry)).describe(session)
					session.modified = updated
				}
				return nil
			}),
	)
}
