package index

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"prunectl/prune/internal/digest"
)

type point struct {
	at    int64
	isSet bool
}

type sample struct {
	First        *int
	name         string
	zero, absent *int
	points       []point
	none, empty  []point
	names        []string
	byName       map[string]point
	inner        *sample
	when         *time.Time
	link         func() `index:"-"`
}

func newSample(name string) *sample {
	return &sample{
		name: name, zero: new(0), points: []point{{1, true}, {-2, false}}, empty: []point{}, names: []string{},
		byName: map[string]point{"a": {3, true}}, inner: &sample{}, when: new(time.UnixMilli(5).UTC()),
		absent: nil, none: nil, link: nil,
	}
}

var state = digest.Of("state")

func newIndex(t testing.TB) *Index { return New(filepath.Join(t.TempDir(), "prunectl"), nil) }

// store puts a sample for each name, and keeps no other.
func store(x *Index, names ...string) {
	table := Open[sample](x, "kind")
	for _, name := range names {
		table.Put(name, state, newSample(name))
	}
	table.Close(names)
}

// found returns those of some names that have a value, which must be whole.
func found(t testing.TB, x *Index, state digest.Sum, names ...string) string {
	t.Helper()
	table := Open[sample](x, "kind")
	defer table.Close(names)
	var all string
	for _, name := range names {
		if got, isFound := table.Get(name, state); isFound {
			all += name
			if want := newSample(name); !reflect.DeepEqual(&got, want) {
				t.Errorf("got %+v, want %+v", got, *want)
			}
		}
	}
	return all
}

func same[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnEntryIsForOneState(t *testing.T) {
	x := newIndex(t)
	store(x, "a", "b")
	same(t, found(t, x, state, "a", "b", "c"), "ab")
	same(t, found(t, x, digest.Of("another"), "a", "b"), "")
}

func TestTwoProgramsShareNoEntry(t *testing.T) {
	folder := t.TempDir()
	indexOf := func(name string) *Index { return newFor(filepath.Join(folder, name), folder, nil) }
	for _, name := range []string{"one", "two"} {
		_ = os.WriteFile(filepath.Join(folder, name), []byte(name), 0o600)
	}
	store(indexOf("one"), "a")
	same(t, found(t, indexOf("one"), state, "a"), "a")
	same(t, found(t, indexOf("two"), state, "a"), "")
}

func TestATableKeepsWhatWasNotPutAgainAndForgetsWhatIsGone(t *testing.T) {
	x := newIndex(t)
	store(x, "a", "b")
	table := Open[sample](x, "kind")
	table.Put("c", state, newSample("c"))
	table.Close([]string{"a", "b", "c"})
	same(t, found(t, x, state, "a", "c"), "ac")
	same(t, found(t, x, state, "a", "b", "c"), "ac")
}

func TestNothingLiesInTheClear(t *testing.T) {
	x := newIndex(t)
	store(x, "+15551234567")
	contents, _ := os.ReadFile(x.pathOf("kind"))
	same(t, len(contents) > 0 && !bytes.Contains(contents, []byte("5551234567")), true)
	for _, path := range []string{x.folder, x.pathOf("kind")} {
		info, _ := os.Stat(path)
		same(t, info.Mode()&0o077 == 0 || runtime.GOOS == "windows", true)
	}
}

func TestAFullTableTakesNoMore(t *testing.T) {
	const mostBytes = 3 * (1000 + headerBytes)
	path := filepath.Join(t.TempDir(), "table")
	for _, names := range []string{"ab", "cde", "fa"} {
		a := openArchive(path, mostBytes)
		for _, name := range strings.Split(names, "") {
			a.write(name, make([]byte, 1000))
		}
		a.close(map[string]bool{"a": true, "b": true, "c": true, "d": true, "e": true, "f": true})
	}
	a := openArchive(path, mostBytes)
	defer a.close(nil)
	same(t, len(a.stored) == 3 && a.stored["c"] != nil, true)
}

func TestTheFolderIsBounded(t *testing.T) {
	for _, c := range []struct {
		files int
		bytes int64
		age   time.Duration
		left  int
	}{{mostTables + 5, 1, time.Hour, mostTables}, {3, mostFolderBytes / 2, time.Hour, 2}, {3, 1, 2 * longestKept, 1}} {
		x := newIndex(t)
		_ = os.MkdirAll(x.folder, 0o700)
		for i := range c.files + 1 {
			path := filepath.Join(x.folder, fmt.Sprint(i, extension))
			if i == 0 {
				path = filepath.Join(x.folder, "not ours")
			}
			_ = os.WriteFile(path, nil, 0o600)
			_ = os.Truncate(path, c.bytes)
			_ = os.Chtimes(path, time.Time{}, time.Now().Add(-c.age))
		}
		store(x, "a")
		left, _ := os.ReadDir(x.folder)
		same(t, len(left), c.left+1)
		same(t, found(t, x, state, "a"), "a")
	}
}

func TestRunsSideBySide(t *testing.T) {
	x := newIndex(t)
	var runs sync.WaitGroup
	for range 8 {
		runs.Go(func() {
			store(x, "a", "b")
			found(t, x, state, "a", "b")
		})
	}
	runs.Wait()
	same(t, found(t, x, state, "a", "b"), "ab")
	left, _ := os.ReadDir(x.folder)
	same(t, len(left), 1)
}

// FuzzReader holds that any file gives right values or none, and is mended by the next run.
func FuzzReader(f *testing.F) {
	x := newIndex(f)
	x.build = digest.Sum{} // The fuzzer's workers are other processes.
	store(x, "a", "b")
	whole, _ := os.ReadFile(x.pathOf("kind"))
	f.Add(whole)
	f.Add(whole[:len(whole)/2])
	f.Fuzz(func(t *testing.T, contents []byte) {
		_ = os.Remove(x.pathOf("kind"))
		if err := os.WriteFile(x.pathOf("kind"), contents, 0o600); err != nil {
			t.Fatal(err)
		}
		found(t, x, state, "a", "b")
		store(x, "a")
		same(t, found(t, x, state, "a"), "a")
	})
}
