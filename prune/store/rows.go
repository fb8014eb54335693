package store

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"

	"github.com/go-faster/jx"

	"prunectl/prune/transcript"
)

func (d *database) readSession(id string, options transcript.Options) (t *transcript.Transcript, err error) {
	err = d.read(func(c *connection) error {
		t, err = transcript.Read(transcript.FromRows(c.rows(id)), options)
		return err
	})
	return t, err
}

var errEnoughRows = errors.New("no more rows are wanted")

// rows yields a session's rows, from its cold archive if the table has none.
func (c *connection) rows(id string) iter.Seq2[transcript.Row, error] {
	return func(yield func(transcript.Row, error) bool) {
		isLive := false
		visit := func(row transcript.Row) error {
			if isLive = true; !yield(row, nil) {
				return errEnoughRows
			}
			return nil
		}
		err := c.readLive(id, visit)
		if err == nil && !isLive {
			err = c.readCold(id, visit)
		}
		if err != nil && !errors.Is(err, errEnoughRows) {
			yield(transcript.Row{}, err)
		}
	}
}

func (c *connection) readLive(id string, visit func(transcript.Row) error) error {
	packed := "NULL"
	if c.schema["transcript_events.event_zstd"] {
		packed = "event_zstd"
	}
	// Text can be kept as the driver returns it, where a blob would have to be copied.
	var row transcript.Row
	query := "SELECT CAST(coalesce(event_json, " + packed + ", '') AS TEXT), event_json IS NULL FROM transcript_events WHERE session_id = ? ORDER BY seq"
	return eachRow(c.DB, query, []any{id}, []any{&row.Stored, &row.Packed}, func() error { return visit(row) })
}

func (c *connection) readCold(id string, visit func(transcript.Row) error) error {
	if !c.schema["session_transcript_cold_archives.storage"] {
		return nil
	}
	var storage, name string
	var blob []byte
	query := "SELECT storage, archive_name, archive_blob FROM session_transcript_cold_archives WHERE session_id = ?"
	return eachRow(c.DB, query, []any{id}, []any{&storage, &name, &blob}, func() error {
		if storage == "sqlite" {
			return readColdArchive(bytes.NewReader(blob), visit)
		}
		path := filepath.Join(filepath.Dir(c.path), "..", "sessions", "cold", filepath.Base(name))
		err := withFile(path, func(file *os.File) error { return readColdArchive(file, visit) })
		if err != nil {
			return fmt.Errorf("its cold archive %s: %w", path, Explain(err))
		}
		return nil
	})
}

func readColdArchive(archive io.Reader, visit func(transcript.Row) error) error {
	contents, done, err := transcript.Unpack(archive)
	if err != nil {
		return err
	}
	defer done()
	limited := &io.LimitedReader{R: contents, N: 2 * transcript.MaxMemoryBytes} // Escaping can double a row.
	records := bufio.NewScanner(limited)
	records.Buffer(nil, transcript.MaxLineBytes)
	for records.Scan() {
		if event, isEvent := coldEvent(records.Bytes()); isEvent {
			if err := visit(event); err != nil {
				return err
			}
		}
	}
	if limited.N == 0 || errors.Is(records.Err(), bufio.ErrTooLong) {
		return transcript.ErrTooLarge
	}
	return records.Err()
}

func coldEvent(record []byte) (event transcript.Row, isEvent bool) {
	err := jx.DecodeBytes(record).ObjBytes(func(d *jx.Decoder, key []byte) error {
		switch string(key) {
		case "kind":
			kind, err := d.Str()
			isEvent = kind == "event"
			return err
		case "row":
			return d.ObjBytes(func(d *jx.Decoder, key []byte) (err error) {
				if string(key) != "event_json" {
					return d.Skip()
				}
				event.Stored, err = d.Str()
				return err
			})
		}
		return d.Skip()
	})
	if err != nil {
		return transcript.DamagedRow, len(bytes.TrimSpace(record)) > 0
	}
	return event, isEvent
}
