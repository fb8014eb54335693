package store

import (
	"database/sql"
	"errors"

	"prunectl/prune/transcript"
)

func (d *database) readSession(s *Session, options transcript.Options) (*transcript.Transcript, error) {
	var t *transcript.Transcript
	discard := func() {
		if t != nil {
			t.Close()
		}
	}
	var reader *rowReader
	err := d.read(func(c *connection) (err error) {
		discard()
		reader = &rowReader{database: d, connection: c, id: s.ID}
		t, err = transcript.Read(transcript.FromRows(reader.all), options)
		return err
	})
	if err != nil {
		discard()
		return nil, err
	}
	s.bytes.Store(reader.storedBytes)
	return t, nil
}

// A rowReader yields the lines of one session, once.
type rowReader struct {
	database   *database
	connection *connection
	id         string
	yield      func(transcript.Row, error) bool

	rows, storedBytes int64
}

var (
	errEnoughRows = errors.New("no more rows are wanted")
	errRowsGone   = errors.New("it was removed from the database during this run; run the command again")
)

func (r *rowReader) all(yield func(transcript.Row, error) bool) {
	r.yield = yield
	if err := r.read(); err != nil && !errors.Is(err, errEnoughRows) {
		yield(transcript.Row{}, err)
	}
}

func (r *rowReader) visit(row transcript.Row) error {
	r.rows++
	if !r.yield(row, nil) {
		return errEnoughRows
	}
	return nil
}

func (r *rowReader) read() error {
	c := r.connection
	if c.liveRows == nil {
		return errRowsGone
	}
	// One statement sees one state, so a live session needs no transaction.
	if err := r.readLive(c.liveRows); err != nil || r.rows > 0 {
		return err
	}
	if !c.schema.hasTable(coldTable) {
		return errRowsGone
	}
	return c.inTransaction(func(tx *sql.Tx) error {
		if isCold, err := r.readCold(tx); isCold || err != nil {
			return err
		}
		// It may have left cold storage just now.
		if err := r.readLive(tx.Stmt(c.liveRows)); err != nil || r.rows > 0 {
			return err
		}
		return errRowsGone
	})
}

// liveRowsQuery selects nothing for a cold session, whose rows may remain without their payload.
func (s *schema) liveRowsQuery() string {
	// Text can be kept as the driver returns it, where a blob would have to be copied.
	query := "SELECT CAST(coalesce(event_json, " + s.orNull(eventsTable, "event_zstd") +
		", '') AS TEXT), event_json IS NULL" +
		" FROM transcript_events WHERE session_id = ?1"
	if s.hasTable(coldTable) {
		query += " AND NOT EXISTS (SELECT 1 FROM session_transcript_cold_archives c WHERE c.session_id = ?1)"
	}
	return query + " ORDER BY seq"
}

func (r *rowReader) readLive(query *sql.Stmt) error {
	rows, err := query.Query(r.id)
	if err != nil {
		return err
	}
	var row transcript.Row
	return scanRows(rows, []any{&row.Stored, &row.Packed}, func() error {
		r.storedBytes += int64(len(row.Stored))
		if row.Stored == "" {
			// In a file this would be a blank line, but a row always holds an entry.
			return r.visit(transcript.DamagedRow)
		}
		return r.visit(row)
	})
}
