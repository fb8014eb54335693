package store

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

var (
	errChanging = errors.New("a writer kept changing the database while it was read; run the command again, " +
		"or give it a copy made with sqlite3's .backup")
	errCutShort = errors.New("the database is damaged: it was cut short, or is no SQLite file; " +
		"restore it from a backup")
)

// A way of opening a database is correct, and leaves no trace, only for some states of its sidecars.
type way uint8

const (
	// unlocked reads the main file alone, and holds only while nothing writes.
	unlocked way = iota
	// shared reads through the writer's log, under SQLite's locks.
	shared
	copied
)

// A connection is a database that was opened in one way. Many goroutines may query it at once.
type connection struct {
	*sql.DB
	schema *schema
	// liveRows is prepared once, as every session needs it. It is nil where there are no transcripts.
	liveRows *sql.Stmt
	way      way
	opened   onDisk
	cleanUp  func()
}

// connect opens a database in the way that its sidecars call for, or else by a copy if one is asked for.
func connect(path string, mustCopy bool) (*connection, error) {
	state, err := inspect(path)
	switch {
	case err != nil:
		return nil, err
	case state.isWhole():
	case state.settled && state.isUntouched():
		return nil, errCutShort
	default:
		return nil, errChanging
	}
	c := &connection{opened: state, cleanUp: func() {}}
	switch {
	case mustCopy, state.journal.head != "", state.wal.exists && !state.hasSHM:
		c.way, err = copied, c.openCopy()
	case state.wal.exists:
		c.way, c.cleanUp = shared, guardLog(path+walSuffix)
		err = c.open(path, "mode=ro&readonly_shm=1&_pragma=busy_timeout(20)")
	case state.settled:
		c.way, err = unlocked, c.open(path, "mode=ro&immutable=1")
	default:
		return nil, errChanging
	}
	if err = c.judge(err); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// openCopy opens a copy in a folder that only this user can read.
func (c *connection) openCopy() error {
	folder, err := os.MkdirTemp("", "prunectl-")
	if err != nil {
		return noRoomToCopy(err)
	}
	c.cleanUp = func() { _ = os.RemoveAll(folder) } // There is nothing more to do about a copy that will not go.
	path, err := copyInto(folder, c.opened)
	if err != nil {
		return err
	}
	mode := "ro"
	if c.opened.journal.head != "" {
		mode = "rw" // To roll back.
	}
	return c.open(path, "mode="+mode+"&_pragma=busy_timeout(5000)")
}

func (c *connection) open(path, options string) (err error) {
	guardSystemCalls()
	if path, err = filepath.Abs(path); err != nil {
		return err
	}
	location := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	if c.DB, err = sql.Open("sqlite", location.String()); err != nil {
		return err
	}
	c.SetMaxIdleConns(mostConnections)
	if c.schema, err = readSchema(c.DB); err != nil || !c.schema.hasTable(eventsTable) {
		return err
	}
	c.liveRows, err = c.Prepare(c.schema.liveRowsQuery())
	return err
}

// judge turns the outcome of some queries into errChanging if a writer may have spoilt it, whether they failed or not.
func (c *connection) judge(err error) error {
	if c.way == unlocked && c.hasMetWriter() {
		return errChanging
	}
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	const primaryCode = 0xff
	switch failure.Code() & primaryCode {
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		return fmt.Errorf("the database is damaged (%w); restore it from a backup", err)
	case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_PROTOCOL,
		sqlite3.SQLITE_IOERR:
		if c.way == shared {
			return errChanging
		}
	}
	return fmt.Errorf("the database could not be read (%w); run the command again", err)
}

// hasMetWriter needs no look at the journal, as a writer that uses one has committed nothing until the main
// file changes.
func (c *connection) hasMetWriter() bool {
	_, err := os.Stat(c.opened.path + walSuffix)
	return err == nil || !c.opened.isUntouched()
}

func (c *connection) close() {
	if c.DB != nil {
		_ = c.Close() // Nothing was written.
	}
	c.cleanUp()
}

// inTransaction runs queries that must all see one state.
func (c *connection) inTransaction(queries func(*sql.Tx) error) error {
	tx, err := c.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // Nothing was written.
	return queries(tx)
}

// A querier is a database or a transaction.
type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
}

func eachRow(db querier, query string, args, into []any, visit func() error) error {
	rows, err := db.Query(query, args...)
	if err != nil {
		return err
	}
	return scanRows(rows, into, visit)
}

func scanRows(rows *sql.Rows, into []any, visit func() error) error {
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
