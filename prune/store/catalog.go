package store

import (
	"cmp"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"sync"

	"prunectl/prune/internal/lenient"
	"prunectl/prune/transcript"
)

// A catalog is what a database says of its sessions, without their transcripts.
type catalog struct {
	schema *schema
	byID   map[string]*Session
	// orphans are the records whose session has no transcript here.
	orphans []sessionInfo
}

// sessions lists those that have a transcript, in order of id.
func (c *catalog) sessions() []*Session {
	sessions := make([]*Session, 0, len(c.byID))
	for _, id := range slices.Sorted(maps.Keys(c.byID)) {
		sessions = append(sessions, c.byID[id])
	}
	return sessions
}

// catalog lists a database. path is how warnings name it.
func (d *database) catalog(path string) (found *catalog, err error) {
	err = d.read(func(c *connection) error {
		found = &catalog{schema: c.schema, byID: map[string]*Session{}}
		if !c.schema.hasTable(eventsTable) {
			return nil
		}
		return c.inTransaction(func(tx *sql.Tx) error {
			steps := []func(querier) error{
				found.addIDs, found.addKeys, found.addRecords, found.addSystemPrompts, found.addTimes,
			}
			for _, step := range steps {
				if err := step(tx); err != nil {
					return err
				}
			}
			return found.addRelease(tx, path)
		})
	})
	if err != nil {
		return nil, err
	}
	states := sync.OnceValue(d.readRowStates)
	for _, s := range found.byID {
		s.rowsState = func() (any, bool) { return states().of(s.ID) }
		s.read = func(options transcript.Options) (*transcript.Transcript, error) { return d.readSession(s, options) }
	}
	return found, nil
}

// sessionIDs hops from one id to the next in the index, and so does not visit every row.
const sessionIDs = `WITH RECURSIVE ids(id) AS (
		SELECT min(session_id) FROM transcript_events
		UNION ALL
		SELECT (SELECT min(session_id) FROM transcript_events WHERE session_id > id) FROM ids WHERE id IS NOT NULL
	) SELECT id FROM ids WHERE id IS NOT NULL`

func (c *catalog) addIDs(db querier) error {
	query := sessionIDs
	if c.schema.hasTable(coldTable) {
		query += " UNION ALL SELECT session_id FROM session_transcript_cold_archives"
	}
	var id string
	return eachRow(db, query, nil, []any{&id}, func() error {
		c.byID[id] = &Session{ID: id, Place: InDatabase, unindexed: !c.schema.hasTable(nodesTable)}
		return nil
	})
}

func (c *catalog) addKeys(db querier) error {
	if !c.schema.has(windowsTable, "session_id", "session_key") {
		return nil
	}
	var id, key sql.NullString
	return eachRow(db, "SELECT session_id, session_key FROM session_windows", nil, []any{&id, &key}, func() error {
		if s := c.byID[id.String]; s != nil {
			s.Key = key.String
		}
		return nil
	})
}

func (c *catalog) addRecords(db querier) error {
	if !c.schema.hasTable(nodesTable) {
		return nil
	}
	var id, key sql.NullString
	var entry sql.RawBytes
	var updated sql.NullInt64
	keysInUse := map[string]bool{}
	query := "SELECT current_session_id, session_key, entry_json, CAST(" + c.schema.orNull(nodesTable, "updated_at") +
		" AS INTEGER) FROM session_nodes"
	err := eachRow(db, query, nil, []any{&id, &key, &entry, &updated}, func() error {
		r := parseSessionInfo(key.String, entry)
		r.id, keysInUse[r.key] = id.String, true
		switch s := c.byID[r.id]; {
		case s == nil:
			c.orphans = append(c.orphans, r)
		case !s.Current || updated.Int64 > s.modified || updated.Int64 == s.modified && r.key > s.Key:
			r.describe(s)
			s.modified = updated.Int64
		}
		return nil
	})
	for _, s := range c.byID {
		s.Ended = !s.Current && keysInUse[s.Key]
	}
	return err
}

// addSystemPrompts reads the reports that schemas from 24 on keep apart from their records.
func (c *catalog) addSystemPrompts(db querier) error {
	if !c.schema.has(snapshotsTable, "session_key", "field", "value_json") {
		return nil
	}
	current := map[string]*Session{}
	for _, s := range c.byID {
		if s.Current {
			current[s.Key] = s
		}
	}
	var key sql.NullString
	var report sql.RawBytes
	const query = "SELECT session_key, value_json FROM session_entry_snapshots WHERE field = 'systemPromptReport'"
	return eachRow(db, query, nil, []any{&key, &report}, func() error {
		if s := current[key.String]; s != nil {
			s.SystemPrompt = cmp.Or(readSystemPrompt(lenient.Of(report)), s.SystemPrompt)
		}
		return nil
	})
}

// addTimes serves a database without records, where only the rows tell which session is the latest.
func (c *catalog) addTimes(db querier) error {
	if c.schema.hasTable(nodesTable) || !c.schema.has(eventsTable, "created_at") {
		return nil
	}
	var id sql.NullString
	var created sql.NullInt64
	query := "SELECT session_id, CAST(max(created_at) AS INTEGER) FROM transcript_events GROUP BY 1"
	return eachRow(db, query, nil, []any{&id, &created}, func() error {
		if s := c.byID[id.String]; s != nil {
			s.modified = created.Int64
		}
		return nil
	})
}

func (c *catalog) addRelease(db querier, path string) error {
	written, err := c.schema.written(db)
	var warnings []string
	if version := c.schema.userVersion; version > newestSchema {
		warnings = []string{fmt.Sprintf("%s has schema %d, newer than any seen (%d); if a figure looks wrong, "+
			"update prunectl", path, version, newestSchema)}
	}
	for _, s := range c.byID {
		s.Written, s.Warnings = written, warnings
	}
	return err
}
