package store

import (
	"database/sql"
	"errors"
	"io/fs"
	"time"

	"prunectl/prune/internal/digest"
	"prunectl/prune/internal/filestate"
)

// State is a digest of the session's record and of how its source stands. Ask for it before the session is read.
// It is not sure where the source could change and keep that state, or has none, like a pipe.
func (s *Session) State() (state digest.Sum, isSure bool) {
	var source any
	switch s.Place {
	case InFile, InArchive:
		file, err := filestate.Of(s.Path)
		source, isSure = file, err == nil && file.IsSettled() && file.Bytes == s.Bytes()
	case InDatabase:
		source, isSure = s.rowsState()
	}
	return digest.Of(s, source), isSure
}

// rowStates has the state of each session in a database.
type rowStates struct {
	// marked has the sessions for which OpenClaw notes rewrites. The others go by the files.
	marked map[string]watermark
	files  databaseFiles
	// isCold has those in cold storage, whose archives are other files, and are always read.
	isCold map[string]bool
}

// A watermark changes with a session's rows: a rewrite gives a new generation, and anything else moves an end.
// The time of the last row tells apart what was appended before and after a backup was restored.
type watermark struct {
	generation, firstSeq, lastSeq, lastCreated sql.NullString
}

func (r *rowStates) of(id string) (state any, isSure bool) {
	if r == nil || r.isCold[id] {
		return nil, false
	}
	if mark, isMarked := r.marked[id]; isMarked {
		return mark, true
	}
	return r.files.states, r.files.areSettled
}

// readRowStates returns nil if they cannot be read.
func (d *database) readRowStates() (states *rowStates) {
	err := d.read(func(c *connection) error {
		states = &rowStates{marked: map[string]watermark{}, files: c.opened.files, isCold: map[string]bool{}}
		return c.inTransaction(func(tx *sql.Tx) error {
			return errors.Join(states.addWatermarks(tx, c.schema), states.addCold(tx, c.schema))
		})
	})
	if err != nil {
		return nil
	}
	return states
}

func (r *rowStates) addWatermarks(db querier, s *schema) error {
	if !s.has(watermarksTable, "session_id", "generation") {
		return nil
	}
	const ofSession = " FROM transcript_events e WHERE e.session_id = w.session_id"
	query := "SELECT session_id, generation, (SELECT min(seq)" + ofSession + "), (SELECT max(seq)" + ofSession + "), " +
		"(SELECT " + s.orNull(eventsTable, "created_at") + ofSession + " ORDER BY seq DESC LIMIT 1) " +
		"FROM transcript_rewrite_watermarks w WHERE generation IS NOT NULL"
	var id sql.NullString
	var mark watermark
	into := []any{&id, &mark.generation, &mark.firstSeq, &mark.lastSeq, &mark.lastCreated}
	return eachRow(db, query, nil, into, func() error {
		r.marked[id.String] = mark
		return nil
	})
}

func (r *rowStates) addCold(db querier, s *schema) error {
	if !s.hasTable(coldTable) {
		return nil
	}
	var id sql.NullString
	return eachRow(db, "SELECT session_id FROM session_transcript_cold_archives", nil, []any{&id}, func() error {
		r.isCold[id.String] = true
		return nil
	})
}

// databaseFiles is the state of a database's main file, log and journal.
type databaseFiles struct {
	states     [3]filestate.State
	areSettled bool
}

// longestCommit is how long a commit may take to show. Readers see it only once its sidecar has reached the disk.
const longestCommit = 10 * time.Second

func filesOf(path string) (files databaseFiles) {
	for i, suffix := range []string{"", walSuffix, journalSuffix} {
		state, err := filestate.Of(path + suffix)
		isSidecar := suffix != ""
		switch {
		case isSidecar && (errors.Is(err, fs.ErrNotExist) || err == nil && state.Bytes == 0):
			// Any reader may make or remove an empty one.
		case err != nil, !state.IsSettled(), isSidecar && time.Since(time.Unix(0, state.Modified)) < longestCommit:
			return databaseFiles{}
		default:
			files.states[i] = state
		}
	}
	files.areSettled = true
	return files
}
