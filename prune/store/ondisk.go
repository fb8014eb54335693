package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"prunectl/prune/internal/filestate"
	"prunectl/prune/transcript"
)

// The files that SQLite keeps beside a database.
const (
	walSuffix     = "-wal"
	shmSuffix     = "-shm"
	journalSuffix = "-journal"
)

// headBytes covers the database's page size, a log's salt and a journal's nonce.
const headBytes = 32

// onDisk is how a database's files stood at one moment.
type onDisk struct {
	path string
	info fs.FileInfo
	head string
	// settled: any later write will show in the file's modification time.
	settled      bool
	wal, journal sidecar
	hasSHM       bool
	files        databaseFiles
}

// A sidecar's head changes when its log starts over, or its transaction ends.
type sidecar struct {
	exists bool
	head   string
}

// inspect must not run while the database is open: closing any descriptor of a file drops the process's locks on it.
func inspect(path string) (state onDisk, err error) {
	state.path = path
	if state.info, err = os.Stat(path); err != nil {
		return state, err
	}
	state.settled = filestate.IsSettled(state.info.ModTime())
	state.files = filesOf(path)
	if state.head, err = readHead(path); err != nil {
		return state, err
	}
	if state.wal, err = inspectSidecar(path, walSuffix); err != nil {
		return state, err
	}
	if state.journal, err = inspectSidecar(path, journalSuffix); err != nil {
		return state, err
	}
	shm, err := os.Stat(path + shmSuffix)
	state.hasSHM = err == nil && shm.Mode().IsRegular()
	return state, nil
}

func inspectSidecar(path, suffix string) (sidecar, error) {
	head, err := readHead(path + suffix)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return sidecar{}, nil
	case err != nil:
		return sidecar{}, fmt.Errorf("its %s file: %w", suffix, Explain(err))
	}
	return sidecar{true, head}, nil
}

func readHead(path string) (string, error) {
	var head []byte
	err := withFile(path, func(file *os.File) (err error) {
		head, err = io.ReadAll(io.LimitReader(file, headBytes))
		return err
	})
	return string(head), err
}

// isUntouched reports whether the main file has kept its size and time.
func (o onDisk) isUntouched() bool {
	now, err := os.Stat(o.path)
	return err == nil && os.SameFile(now, o.info) && now.Size() == o.info.Size() &&
		now.ModTime().Equal(o.info.ModTime())
}

// isWhole catches what SQLite does not: it takes a tiny file for a new database, and pads a last page with zeros.
func (o onDisk) isWhole() bool {
	if len(o.head) < headBytes || !strings.HasPrefix(o.head, transcript.SQLiteMagic) {
		return false
	}
	pageBytes := int64(binary.BigEndian.Uint16([]byte(o.head[len(transcript.SQLiteMagic):])))
	if pageBytes == 1 {
		pageBytes = 1 << 16
	}
	return pageBytes > 0 && o.info.Size()%pageBytes == 0
}
