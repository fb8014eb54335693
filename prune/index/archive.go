package index

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"sync"
)

// An archive is a table's zip file, and the draft that will replace it.
type archive struct {
	path string
	// file is nil, and stored is empty, if there was none that could be read.
	file   *zip.ReadCloser
	stored map[string]*zip.File

	// mutex guards the rest.
	mutex     sync.Mutex
	draft     *draft
	written   map[string]bool
	roomBytes int64
}

func openArchive(path string, mostBytes int64) *archive {
	a := &archive{path: path, stored: map[string]*zip.File{}, written: map[string]bool{}, roomBytes: mostBytes}
	// To open a pipe would wait for its writer.
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > mostBytes {
		return a
	}
	file, err := zip.OpenReader(path)
	if err != nil {
		return a
	}
	a.file = file
	for _, entry := range file.File {
		// A damaged directory may give any size.
		isPlausible := entry.CompressedSize64 < uint64(info.Size())
		if isPlausible && bytesOf(entry) <= a.roomBytes && a.stored[entry.Name] == nil {
			a.stored[entry.Name] = entry
			a.roomBytes -= bytesOf(entry)
		}
	}
	return a
}

// headerBytes is more than the format adds to an entry.
const headerBytes = 256

func bytesOf(entry *zip.File) int64 {
	if entry == nil {
		return 0
	}
	return int64(entry.CompressedSize64) + headerBytes
}

// read leaves it to the entry's seal to find damage.
func (a *archive) read(name string, into *bytes.Buffer) (isFound bool) {
	entry := a.stored[name]
	if entry == nil {
		return false
	}
	contents, err := entry.OpenRaw()
	if err != nil {
		return false
	}
	into.Grow(int(entry.CompressedSize64) + bytes.MinRead)
	read, err := into.ReadFrom(contents)
	return err == nil && uint64(read) == entry.CompressedSize64
}

// write passes over what there is no room for. A full table so keeps its entries, and serves those.
func (a *archive) write(name string, contents []byte) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	growth := int64(len(contents)) + headerBytes - bytesOf(a.stored[name])
	if growth > a.roomBytes || a.written[name] {
		return
	}
	a.roomBytes -= growth
	a.written[name] = true
	if a.draft == nil {
		a.draft = newDraft(filepath.Dir(a.path))
	}
	a.draft.add(name, contents)
}

// close replaces the file if anything was written, or is not to be kept.
func (a *archive) close(kept map[string]bool) (hasChanged bool) {
	for name := range a.stored {
		if !kept[name] && a.draft == nil {
			a.draft = newDraft(filepath.Dir(a.path))
		}
	}
	if a.draft != nil {
		a.carryOver(kept)
	}
	if a.file != nil {
		_ = a.file.Close() // Windows cannot replace a file that is open.
	}
	return a.draft != nil && a.draft.saveAs(a.path)
}

func (a *archive) carryOver(kept map[string]bool) {
	var contents bytes.Buffer
	for name := range a.stored {
		contents.Reset()
		if kept[name] && !a.written[name] && a.read(name, &contents) {
			a.draft.add(name, contents.Bytes())
		}
	}
}

// A draft is a zip file in the making, which only its owner can read. After its first error it does nothing.
type draft struct {
	file *os.File
	zip  *zip.Writer
	err  error
}

func newDraft(folder string) *draft {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return &draft{err: err}
	}
	file, err := os.CreateTemp(folder, "draft-*"+extension)
	if err != nil {
		return &draft{err: err}
	}
	return &draft{file: file, zip: zip.NewWriter(bufio.NewWriterSize(file, 256<<10))}
}

func (d *draft) add(name string, contents []byte) {
	if d.err != nil {
		return
	}
	size := uint64(len(contents))
	entry, err := d.zip.CreateRaw(&zip.FileHeader{Name: name, CompressedSize64: size, UncompressedSize64: size})
	if err == nil {
		_, err = entry.Write(contents)
	}
	d.err = err
}

// saveAs does not wait for the disk. What a crash spoils will fail its seal.
func (d *draft) saveAs(path string) (isSaved bool) {
	if d.file == nil {
		return false
	}
	if errors.Join(d.err, d.zip.Close(), d.file.Close()) == nil && os.Rename(d.file.Name(), path) == nil {
		return true
	}
	_ = os.Remove(d.file.Name())
	return false
}
