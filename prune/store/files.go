package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

var errNotAFile = errors.New("it is a pipe, a device or a folder where a file should be; put the file back, " +
	"or remove it")

// withFile reads a regular file. It looks first, as opening a pipe would wait for a writer.
func withFile(path string, read func(*os.File) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return errNotAFile
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	return read(file)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Explain rewrites an error from the file system to say what to do, and leaves the path to the caller.
func Explain(err error) error {
	pathErr, ok := errors.AsType[*fs.PathError](err)
	switch {
	case !ok:
		return err
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w; run prunectl as a user who may read it", pathErr.Err)
	}
	return fmt.Errorf("%w; check the path", pathErr.Err)
}
