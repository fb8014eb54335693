package store

import (
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// copyInto copies a database and its log or journal without a lock.
// It returns errChanging unless the copy is one that a crash could have left, from which SQLite recovers.
func copyInto(folder string, before onDisk) (path string, err error) {
	path = filepath.Join(folder, databaseName)
	// The main file goes first, so that the sidecar covers every page written meanwhile.
	suffixes := []string{""}
	if before.wal.exists {
		suffixes = append(suffixes, walSuffix)
	}
	if before.journal.exists {
		suffixes = append(suffixes, journalSuffix)
	}
	for _, suffix := range suffixes {
		if err := copyFile(before.path+suffix, path+suffix); errors.Is(err, fs.ErrNotExist) {
			return "", errChanging
		} else if err != nil {
			return "", noRoomToCopy(err)
		}
	}
	after, err := inspect(before.path)
	if err != nil {
		return "", err
	}
	if after.wal != before.wal || after.journal != before.journal {
		return "", errChanging
	}
	logCoversAll := len(before.wal.head) == headBytes
	if !logCoversAll && (!before.isUntouched() || !before.settled && !sameContents(before.path, path)) {
		return "", errChanging
	}
	if namesSuperJournal(path + journalSuffix) {
		return "", errors.New("its -journal file is part of a transaction over several databases; " +
			"start OpenClaw once to finish that")
	}
	return path, nil
}

func noRoomToCopy(err error) error {
	// The cause is flattened, or Explain would blame the database's path.
	return fmt.Errorf("it must be copied to be read, and that failed (%s); "+
		"set TMPDIR to a writable folder with room for it", err.Error())
}

func copyFile(from, to string) error {
	return withFile(from, func(source *os.File) error {
		target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		_, err = io.Copy(target, source)
		return errors.Join(err, target.Close())
	})
}

func sameContents(a, b string) bool {
	seed := maphash.MakeSeed()
	var sums [2]maphash.Hash
	for i, path := range []string{a, b} {
		sums[i].SetSeed(seed)
		err := withFile(path, func(file *os.File) error {
			_, err := io.Copy(&sums[i], file)
			return err
		})
		if err != nil {
			return false
		}
	}
	return sums[0].Sum64() == sums[1].Sum64()
}

// namesSuperJournal reports whether a journal ends in the name of another file, which a rollback would delete.
func namesSuperJournal(path string) bool {
	const magic = "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7"
	end := make([]byte, len(magic))
	err := withFile(path, func(file *os.File) error {
		if _, err := file.Seek(-int64(len(end)), io.SeekEnd); err != nil {
			return err
		}
		_, err := io.ReadFull(file, end)
		return err
	})
	return err == nil && string(end) == magic
}
