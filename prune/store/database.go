package store

import (
	"errors"
	"io/fs"
	"sync"
	"time"
)

// A database is an agent's SQLite file, which a gateway may be writing to.
// It also holds credentials, so only the session tables are ever queried.
type database struct {
	// path is free of links, as SQLite looks for the sidecars beside the real file.
	path string
	info fs.FileInfo
	// coldFolders are where its cold archives may be.
	coldFolders []string
	pool        *pool

	// mutex is held for reading by queries, and for writing to change the connection.
	// So there is never a second one, whose opening would drop the locks of the first.
	mutex      sync.RWMutex
	connection *connection
}

// How a read outlasts a writer. A copy is slow, so it waits until the other ways have had both time and a few attempts.
const (
	retryAfter         = time.Millisecond
	copyAfter          = 100 * time.Millisecond
	attemptsBeforeCopy = 3
	giveUpAfter        = 10 * time.Second
)

// read runs queries, and runs them again for as long as a writer gets in their way.
func (d *database) read(queries func(*connection) error) error {
	defer d.pool.admit()()
	start := time.Now()
	roundStart, attempts := start, 0
	for {
		mustCopy := attempts >= attemptsBeforeCopy && time.Since(roundStart) > copyAfter
		err := d.try(queries, mustCopy)
		if !errors.Is(err, errChanging) || mustCopy && time.Since(start) > giveUpAfter {
			return err
		}
		attempts++
		if mustCopy {
			roundStart, attempts = time.Now(), 0
		}
		time.Sleep(retryAfter)
	}
}

func (d *database) try(queries func(*connection) error, mustCopy bool) error {
	c, err := d.hold(mustCopy)
	if err != nil {
		return err
	}
	err = c.judge(queries(c))
	d.mutex.RUnlock()
	if errors.Is(err, errChanging) {
		d.mutex.Lock()
		defer d.mutex.Unlock()
		if d.connection == c {
			d.disconnect()
		}
	}
	return err
}

// hold returns the connection with the mutex held for reading.
func (d *database) hold(mustCopy bool) (*connection, error) {
	for {
		d.mutex.RLock()
		if d.connection != nil {
			return d.connection, nil
		}
		d.mutex.RUnlock()
		if err := d.connect(mustCopy); err != nil {
			return nil, err
		}
	}
}

func (d *database) connect(mustCopy bool) (err error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.connection != nil {
		return nil
	}
	if err := d.pool.makeRoomFor(d); err != nil {
		return err
	}
	d.connection, err = connect(d.path, mustCopy)
	return err
}

// disconnect needs the mutex held for writing.
func (d *database) disconnect() {
	if d.connection != nil {
		d.connection.close()
		d.connection = nil
	}
}
