package store

import (
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"modernc.org/sqlite"
)

// A database is an agent's SQLite file, which a gateway may be writing to.
// It also holds credentials, so only the session tables are ever queried.
type database struct {
	path       string
	beforeCopy func()

	mutex       sync.Mutex
	connections []*connection // the last is in use, unless it is stale
	closed      bool
}

type connection struct {
	*sql.DB
	schema
	path string
	// opened is how the file stood, when it is read without locks.
	opened fs.FileInfo
	// private is the folder of a temporary copy.
	private string
}

// read runs queries, and runs them again if a writer came while they read without locks.
func (d *database) read(queries func(*connection) error) error {
	const attempts = 5
	for range attempts {
		c, err := d.connect()
		if err == nil {
			err = queries(c)
		}
		if c == nil || !c.stale() {
			return explainSQLite(err)
		}
	}
	return errors.New("the database kept changing while it was read; run the command again")
}

func explainSQLite(err error) error {
	if _, ok := errors.AsType[*sqlite.Error](err); ok {
		return fmt.Errorf("the database is damaged, locked or not OpenClaw's (%w); try again, or restore it from a backup", err)
	}
	return err
}

func (d *database) connect() (*connection, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.closed {
		return nil, fs.ErrClosed
	}
	if last := len(d.connections) - 1; last >= 0 && d.connections[last].schema != nil && !d.connections[last].stale() {
		return d.connections[last], nil
	}
	c := &connection{}
	d.connections = append(d.connections, c)
	return c, c.open(d.path, d.beforeCopy)
}

// open picks the one way of opening that is both correct and leaves no trace,
// which depends on the sidecars: plain mode=ro would create or rewrite them.
func (c *connection) open(path string, beforeCopy func()) (err error) {
	if c.path, err = filepath.Abs(path); err != nil {
		return err
	}
	if c.path, err = filepath.EvalSymlinks(c.path); err != nil {
		return err
	}
	file, options := c.path, "mode=ro&readonly_shm=1"
	switch {
	case !exists(c.path + "-wal"):
		options = "mode=ro&immutable=1"
		err = withFile(c.path, func(f *os.File) (err error) {
			c.opened, err = f.Stat()
			return err
		})
	case !exists(c.path + "-shm"):
		if beforeCopy != nil {
			beforeCopy()
		}
		options = "mode=ro"
		file, err = c.copyPrivately()
	}
	if err != nil {
		return err
	}
	location := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")}
	if c.DB, err = sql.Open("sqlite", location.String()+"?"+options+"&_pragma=busy_timeout(5000)"); err != nil {
		return err
	}
	c.schema, err = readSchema(c.DB)
	return err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (c *connection) stale() bool {
	if c.opened == nil {
		return false
	}
	now, err := os.Stat(c.path)
	return err != nil || exists(c.path+"-wal") || now.Size() != c.opened.Size() || !now.ModTime().Equal(c.opened.ModTime())
}

// copyPrivately copies the database and its log to a folder that only this user can read.
func (c *connection) copyPrivately() (path string, err error) {
	if c.private, err = os.MkdirTemp("", "prunectl-"); err != nil {
		return "", fmt.Errorf("it has a -wal file but no -shm, so it must be copied to be read; set TMPDIR to a writable folder (%s)", err.Error())
	}
	path = filepath.Join(c.private, databaseName)
	for _, suffix := range []string{"", "-wal"} {
		err = errors.Join(err, withFile(c.path+suffix, func(from *os.File) error {
			to, err := os.OpenFile(path+suffix, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
			if err != nil {
				return err
			}
			_, err = io.Copy(to, from)
			return errors.Join(err, to.Close())
		}))
	}
	return path, err
}

func (d *database) close() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	// Nothing was written, and there is nothing more to do about a copy that will not go.
	for _, c := range d.connections {
		if c.DB != nil {
			_ = c.Close()
		}
		if c.private != "" {
			_ = os.RemoveAll(c.private)
		}
	}
	d.connections, d.closed = nil, true
}
