package store

import (
	"bufio"
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/go-faster/jx"

	"prunectl/prune/transcript"
)

func (d *database) openSession(id string) (source *transcript.Source, err error) {
	err = d.read(func(c *connection) error {
		lines := newLineWriter()
		err := c.readRows(id, lines)
		if err == nil && lines.rows == 0 {
			err = c.readCold(id, filepath.Join(filepath.Dir(c.path), "..", "sessions", "cold"), lines)
		}
		var unpackErr error
		source, unpackErr = lines.finish()
		if unpackErr != nil {
			return unpackErr
		}
		return err
	})
	return source, err
}

func (c *connection) readRows(id string, lines *lineWriter) error {
	packed := "NULL"
	if c.schema["transcript_events.event_zstd"] {
		packed = "event_zstd"
	}
	var row sql.RawBytes
	var isPacked bool
	query := "SELECT CAST(coalesce(event_json, " + packed + ") AS BLOB), event_json IS NULL FROM transcript_events WHERE session_id = ? ORDER BY seq"
	return eachRow(c.DB, query, []any{id}, []any{&row, &isPacked}, func() error { return lines.add(row, isPacked) })
}

func (c *connection) readCold(id, folder string, lines *lineWriter) error {
	if !c.schema["session_transcript_cold_archives.storage"] {
		return nil
	}
	var storage, name string
	var blob []byte
	query := "SELECT storage, archive_name, archive_blob FROM session_transcript_cold_archives WHERE session_id = ?"
	return eachRow(c.DB, query, []any{id}, []any{&storage, &name, &blob}, func() error {
		if storage == "sqlite" {
			return readColdArchive(bytes.NewReader(blob), lines)
		}
		path := filepath.Join(folder, filepath.Base(name))
		err := withFile(path, func(file *os.File) error { return readColdArchive(file, lines) })
		if err != nil {
			return fmt.Errorf("its cold archive %s: %w", path, Explain(err))
		}
		return nil
	})
}

func readColdArchive(archive io.Reader, lines *lineWriter) error {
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
			if err := lines.add(event, false); err != nil {
				return err
			}
		}
	}
	if limited.N == 0 || errors.Is(records.Err(), bufio.ErrTooLong) {
		return transcript.ErrTooLarge
	}
	return records.Err()
}

// damagedLine keeps the place of a row that cannot be read, so that the scan warns of it by its line.
var damagedLine = []byte("damaged")

func coldEvent(record []byte) (event []byte, isEvent bool) {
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
				event, err = d.StrBytes()
				return err
			})
		}
		return d.Skip()
	})
	if err != nil {
		return damagedLine, len(bytes.TrimSpace(record)) > 0
	}
	return event, isEvent
}
