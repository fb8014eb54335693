// Package index keeps what was worked out of each session, so that a second run reads only what has changed.
//
// [New] names a folder and the runs that share entries. [Open] gives the [Table] of one kind of value, whose
// [Table.Get] and [Table.Put] may be called on all cores. [Table.Close] stores it.
//
// A table is one zip file, which is replaced whole by a rename, so that runs need no lock. Each entry is sealed with
// AES-GCM under a digest of all that shaped it, and that digest is stored nowhere. So one test refuses an entry that
// is stale, damaged or from another build, and no name lies in the clear.
//
// It is no stored format. Whatever cannot be read or written is done without, and so nothing here returns an error.
package index

import (
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"prunectl/prune/internal/digest"
	"prunectl/prune/internal/filestate"
	"prunectl/prune/internal/paths"
)

// The bounds of the index. A table takes about 20 MB for a thousand sessions.
const (
	mostTableBytes  = 256 << 20
	mostFolderBytes = 512 << 20
	mostTables      = 100
	longestKept     = 30 * 24 * time.Hour
)

// Index is the place of some runs' tables.
type Index struct {
	folder string
	scope  []string
	build  digest.Sum
}

// New returns the index in a folder, or nil if this build cannot be told from others.
// Runs of one scope share their tables. A scope only keeps them from pushing out each other's entries.
func New(folder string, scope []string) *Index {
	program, err := os.Executable()
	if err != nil {
		return nil
	}
	return newFor(program, folder, scope)
}

func newFor(program, folder string, scope []string) *Index {
	// A version does not tell two development builds apart, and the program's file does.
	file, err := filestate.Of(program)
	if err != nil {
		return nil
	}
	info, _ := debug.ReadBuildInfo()
	return &Index{folder: folder, scope: scope, build: digest.Of(file, info, os.Geteuid())}
}

// Outside returns the index, or nil if it lies in one of these folders. There it would change what is read.
func (x *Index) Outside(folders []string) *Index {
	if x == nil {
		return nil
	}
	own := paths.RealToBe(x.folder)
	for _, folder := range folders {
		within, err := filepath.Rel(paths.Real(folder), own)
		if folder != "" && err == nil && filepath.IsLocal(within) {
			return nil
		}
	}
	return x
}

func (x *Index) pathOf(kind string) string {
	return filepath.Join(x.folder, kind+"-"+hashedName(x.scope)+extension)
}

func hashedName(name any) string {
	sum := digest.Of(name)
	return hex.EncodeToString(sum[:16])
}

// trim removes the files that were written longest ago, until the rest are within the bounds.
func (x *Index) trim() {
	entries, _ := os.ReadDir(x.folder)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && isOurs(info.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var bytes int64
	for i, file := range files {
		bytes += file.Size()
		if i >= mostTables || bytes > mostFolderBytes || time.Since(file.ModTime()) > longestKept {
			_ = os.Remove(filepath.Join(x.folder, file.Name()))
		}
	}
}

// extension ends the name of every file of the index. The folder may be a link to one that holds others.
const extension = ".prunectl-index"

func isOurs(name string) bool { return filepath.Ext(name) == extension }
