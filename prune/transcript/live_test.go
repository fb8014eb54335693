package transcript

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"prunectl/prune"
)

func userLine(text string) string {
	return fmt.Sprintf(`{"type":"message","message":{"role":"user","content":%q}}`+"\n", text)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openLive(t *testing.T, paddingBytes int) (path string, source Source) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "live.jsonl")
	must(t, os.WriteFile(path, []byte(sessionHeader+userLine("first")+strings.Repeat(" ", paddingBytes)), 0o644))
	source, err := Open(path)
	must(t, err)
	t.Cleanup(source.Close)
	return path, source
}

func firstText(tr *Transcript) string {
	return prune.Texts(tr.Text).Of(&tr.Entries[0].Message.Blocks[0])
}

func TestFileThatGrowsAndIsRenamed(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be renamed")
	}
	path, source := openLive(t, roomyBytes)
	must(t, os.WriteFile(path, []byte(sessionHeader+userLine("first")+strings.Repeat(" ", roomyBytes)+`{"torn`), 0o644))
	must(t, os.Rename(path, path+".reset"))
	must(t, os.WriteFile(path, []byte(sessionHeader+userLine("other")), 0o644))
	tr, err := Read(source, Options{})
	must(t, err)
	if len(tr.Entries) != 1 || firstText(tr) != "first" || tr.Warnings != nil {
		t.Errorf("got %d entries and %q", len(tr.Entries), tr.Warnings)
	}
}

func TestFileThatShrinks(t *testing.T) {
	path, source := openLive(t, roomyBytes)
	must(t, os.Truncate(path, 10))
	if _, err := Read(source, Options{}); !errors.Is(err, ErrChanged) {
		t.Errorf("before the scan: %v", err)
	}

	path, source = openLive(t, roomyBytes)
	tr, err := Read(source, Options{})
	must(t, err)
	must(t, os.Truncate(path, 10))
	if firstText(tr); !errors.Is(tr.Err(), ErrChanged) {
		t.Errorf("after the scan: %v", tr.Err())
	}
}

func TestSmallFileIsKeptAsItWasOpened(t *testing.T) {
	path, source := openLive(t, 0)
	must(t, os.Truncate(path, 10))
	tr, err := Read(source, Options{})
	must(t, err)
	if firstText(tr) != "first" || tr.Err() != nil {
		t.Errorf("got %q and %v", firstText(tr), tr.Err())
	}
	tr.Close()
	if firstText(tr) != "" || tr.Err() == nil {
		t.Error("text came from a buffer that had been given back")
	}
}

func TestLinesAcrossChunks(t *testing.T) {
	overhead := len(userLine(""))
	sizes := []int{
		chunkBytes - len(sessionHeader) - overhead, chunkBytes - overhead + 1, 1, 3 * chunkBytes, chunkBytes / 2,
		chunkBytes, 0, 5 * chunkBytes,
	}
	text := sessionHeader
	for i, size := range sizes {
		text += userLine(strings.Repeat(string(rune('a'+i)), size))
	}
	tr, err := read(strings.TrimSuffix(text, "\n"))
	must(t, err)
	for i, size := range sizes {
		e := tr.Entries[i]
		got := prune.Texts(tr.Text).Of(&e.Message.Blocks[0])
		if int(e.Line) != i+2 || got != strings.Repeat(string(rune('a'+i)), size) {
			t.Errorf("entry %d is on line %d with %d bytes, want %d", i, e.Line, len(got), size)
		}
	}
}
