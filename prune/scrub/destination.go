package scrub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"prunectl/prune/internal/paths"
	"prunectl/prune/store"
)

// A Destination is a folder that is new or empty, and outside what is read.
type Destination struct {
	path string
	// firstNew is the outermost folder that has to be made for it, or "" if it is there.
	firstNew string
}

// NewDestination checks a folder against the sessions of a listing, and against the paths that led to them.
// Of a transcript or a database that was given by name, only the file is read, and not its folder.
func NewDestination(path string, listing *store.Listing, given ...string) (*Destination, error) {
	read, isGiven := slices.Clone(given), map[string]bool{}
	for _, one := range given {
		isGiven[filepath.Clean(one)] = true
	}
	for _, found := range slices.Concat(listing.Sessions, listing.Filtered, listing.Excluded) {
		read = append(read, found.Installation)
		if !found.Named && !isGiven[filepath.Clean(found.Path)] && found.Place != store.InStream {
			read = append(read, filepath.Dir(found.Path))
		}
	}
	target := paths.RealToBe(path)
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(read))) {
		if info, err := os.Stat(folder); err == nil && isWithin(target, info) {
			return nil, fmt.Errorf("--out %s is within %s, which is only read; give a folder elsewhere", path, folder)
		}
	}
	switch entries, err := os.ReadDir(target); {
	case errors.Is(err, fs.ErrNotExist):
		return &Destination{target, outermostMissing(target)}, nil
	case err != nil:
		return nil, fmt.Errorf("--out %s can't be used (%w); give a new or empty folder", path, reason(err))
	case len(entries) > 0:
		return nil, fmt.Errorf("--out %s is not empty; give a new or empty folder", path)
	}
	return &Destination{path: target}, nil
}

// isWithin compares files and not names, since one folder can have many.
func isWithin(path string, folder fs.FileInfo) bool {
	for ; ; path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, folder) {
			return true
		}
		if path == filepath.Dir(path) {
			return false
		}
	}
}

func outermostMissing(path string) (missing string) {
	for ; path != missing; path = filepath.Dir(path) {
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = path
	}
	return missing
}

// fill makes the folder and has it written. If that fails or is interrupted, it leaves things as they were.
func (d *Destination) fill(ctx context.Context, write func(root string) error) error {
	// An interrupted process may end before write returns, as a scan of a large transcript can't be stopped.
	defer context.AfterFunc(ctx, func() { _ = d.undo() })()
	err := os.MkdirAll(d.path, 0o777)
	if err == nil {
		err = cmp.Or(write(d.path), ctx.Err())
	}
	if err == nil {
		return nil
	}
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // One that is wrapped is from reading.
		err = fmt.Errorf("--out could not be written: %w; free some space, or give another folder", pathErr.Err)
	}
	return errors.Join(err, d.undo())
}

func (d *Destination) undo() (err error) {
	if d.firstNew != "" {
		return os.RemoveAll(d.firstNew)
	}
	entries, _ := os.ReadDir(d.path) // Where that fails, nothing was written.
	for _, entry := range entries {
		err = errors.Join(err, os.RemoveAll(filepath.Join(d.path, entry.Name())))
	}
	return err
}

func reason(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
