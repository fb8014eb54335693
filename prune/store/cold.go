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

	"prunectl/prune/internal/paths"
	"prunectl/prune/transcript"
)

// coldFolder returns where a database keeps its cold archives: with the agent's sessions, or else beside it.
func coldFolder(database string) string {
	folder := filepath.Dir(database)
	if filepath.Base(folder) == "agent" && !isFolder(filepath.Join(folder, "cold")) {
		return filepath.Join(folder, "..", "sessions", "cold")
	}
	return filepath.Join(folder, "cold")
}

// A coldArchive is a session's whole archive, or one chunk of it.
type coldArchive struct {
	name sql.NullString
	blob []byte
}

// readCold reads the session from cold storage, if that is where it is.
func (r *rowReader) readCold(tx *sql.Tx) (isCold bool, err error) {
	schema := r.connection.schema
	if err := schema.need(coldTable, "storage", "archive_name"); err != nil {
		return false, err
	}
	var storage sql.NullString
	var whole coldArchive
	var events sql.NullInt64
	query := fmt.Sprintf("SELECT storage, archive_name, %s, "+
		"CAST(%s AS INTEGER) FROM session_transcript_cold_archives WHERE session_id = ?",
		schema.orNull(coldTable, "archive_blob"), schema.orNull(coldTable, "event_count"))
	row := tx.QueryRow(query, r.id)
	if err := row.Scan(&storage, &whole.name, &whole.blob, &events); errors.Is(err, sql.ErrNoRows) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	chunks, err := r.readChunks(tx, storage.String)
	if err == nil && chunks == 0 {
		err = r.readArchive(storage.String, whole)
	}
	if err == nil && r.rows < events.Int64 {
		err = fmt.Errorf("its cold archive holds %d of its %d entries; %s", r.rows, events.Int64, restoreCold)
	}
	return true, err
}

const restoreCold = "restore the archive from a backup"

func (r *rowReader) readChunks(tx *sql.Tx, storage string) (chunks int64, err error) {
	schema := r.connection.schema
	if !schema.hasTable(chunksTable) {
		return 0, nil
	}
	if err := schema.need(chunksTable, "session_id", "chunk_index", "archive_name"); err != nil {
		return 0, err
	}
	var index sql.NullInt64
	var chunk coldArchive
	query := "SELECT CAST(chunk_index AS INTEGER), archive_name, " + schema.orNull(chunksTable, "archive_blob") +
		" FROM session_transcript_cold_archive_chunks WHERE session_id = ? ORDER BY 1"
	err = eachRow(tx, query, []any{r.id}, []any{&index, &chunk.name, &chunk.blob}, func() error {
		if !index.Valid || index.Int64 != chunks {
			return fmt.Errorf("chunk %d of its cold archive is missing; %s", chunks, restoreCold)
		}
		chunks++
		return r.readArchive(storage, chunk)
	})
	return chunks, err
}

func (r *rowReader) readArchive(storage string, archive coldArchive) (err error) {
	rowsBefore, what := r.rows, "its cold archive"
	switch storage {
	case "sqlite":
		r.storedBytes += int64(len(archive.blob))
		err = readColdArchive(bytes.NewReader(archive.blob), r.visit)
	case "file":
		path := r.database.coldFile(archive.name.String)
		what += " " + path
		err = withFile(path, func(file *os.File) error {
			if info, err := file.Stat(); err == nil {
				r.storedBytes += info.Size()
			}
			return readColdArchive(file, r.visit)
		})
	default:
		return errors.New("it is in a kind of cold storage that is not known; update prunectl")
	}
	switch {
	case errors.Is(err, os.ErrNotExist):
		return fmt.Errorf("%s is missing; %s", what, restoreCold)
	case err != nil:
		return fmt.Errorf("%s: %w", what, Explain(err))
	case r.rows == rowsBefore:
		return fmt.Errorf("%s holds no entries; %s", what, restoreCold)
	}
	return nil
}

func (d *database) coldFile(name string) (path string) {
	for _, folder := range d.coldFolders {
		if path = filepath.Join(folder, filepath.Base(name)); paths.Exists(path) {
			break
		}
	}
	return path
}

func readColdArchive(archive io.Reader, visit func(transcript.Row) error) error {
	contents, done, err := transcript.Unpack(archive)
	if err != nil {
		return err
	}
	defer done()
	limited := &io.LimitedReader{R: contents, N: 2 * transcript.MaxMemoryBytes} // Escaping can double a row.
	lines := bufio.NewScanner(limited)
	lines.Buffer(nil, transcript.MaxLineBytes)
	for lines.Scan() {
		if event, isEvent := coldEvent(lines.Bytes()); isEvent {
			if err := visit(event); err != nil {
				return err
			}
		}
	}
	if limited.N == 0 || errors.Is(lines.Err(), bufio.ErrTooLong) {
		return transcript.ErrTooLarge
	}
	return lines.Err()
}

func coldEvent(line []byte) (event transcript.Row, isEvent bool) {
	err := jx.DecodeBytes(line).ObjBytes(func(d *jx.Decoder, key []byte) error {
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
		return transcript.DamagedRow, len(bytes.TrimSpace(line)) > 0
	}
	return event, isEvent
}
