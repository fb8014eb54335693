package cmd_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"prunectl/prune/sessiontest"
)

func gzipped(text []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(text)
	_ = w.Close()
	return packed.Bytes()
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := sessiontest.Demo()
	encode := func(order unicode.Endianness) []byte {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes(clean)
		return text
	}
	var respelled []byte
	for line := range bytes.Lines(clean) {
		var entry map[string]any
		_ = json.Unmarshal(line, &entry)
		spaced, _ := json.MarshalIndent(entry, "", " ") // also sorts keys, and escapes < and >
		respelled = append(append(respelled, bytes.ReplaceAll(spaced, []byte("\n"), []byte("\t"))...), '\n')
	}
	encoder, _ := zstd.NewWriter(nil)
	withBOM := append([]byte("\uFEFF"), clean...)

	want := runJSON[simulated](t, "simulate", save(t, clean), "--window=64000")
	for name, contents := range map[string][]byte{
		"CRLF":                 bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n")),
		"BOM":                  withBOM,
		"UTF-16LE":             encode(unicode.LittleEndian),
		"UTF-16BE":             encode(unicode.BigEndian),
		"no final newline":     bytes.TrimSpace(clean),
		"blank lines":          append(bytes.Clone(clean), "\n \n\r\n"...),
		"key order and spaces": respelled,
		"escaped slashes":      bytes.ReplaceAll(clean, []byte("/"), []byte(`\/`)),
		"gzip":                 gzipped(clean),
		"gzip with a BOM":      gzipped(withBOM),
		"zstd":                 encoder.EncodeAll(clean, nil),
	} {
		t.Run(name, func(t *testing.T) {
			got := runJSON[simulated](t, "simulate", save(t, contents), "--window=64000")
			if !reflect.DeepEqual(got, want) {
				t.Errorf("from a file: got %+v, want %+v", got, want)
			}
			got = simulated{}
			piped := runWith(bytes.NewReader(contents), "simulate", "-", "--window=64000", "--format=json")
			_ = json.Unmarshal([]byte(piped.out), &got)
			if !reflect.DeepEqual(got, want) {
				t.Errorf("from a pipe: got %+v, want %+v", got, want)
			}
		})
	}
}

func TestOddButValidLines(t *testing.T) {
	const long = 25 << 20
	transcript := `{"type":"session","version":3,"id":"s"}
{"type":"novelty","id":"1","parentId":null}
{"type":"message","id":"2","parentId":"1","message":{"role":"user",` +
		`"content":[null,{"type":"video"},{"type":"text","text":"a` + "\u2028" + `b"}]}}
{"type":"message","id":"3","parentId":"2","message":{"role":"narrator"}}
{"type":"message","id":"4","parentId":"3","message":{"role":"assistant","content":"` + strings.Repeat("x", long) + `"}}
{"type":"message","id":"5","parentId":"4","message":{"role":"user","content":"` + "cut \xe6\x96" + `"}}
`
	report := runJSON[simulated](t, "simulate", save(t, []byte(transcript)))
	// A cut-off character is one replacement character, as in Node.
	if want := 3 + 256 + long + 5; report.Before.Chars != want || len(report.Warnings) != 0 {
		t.Errorf("got %d chars and %q, want %d and no warning", report.Before.Chars, report.Warnings, want)
	}
}

type repeated byte

func (r repeated) Read(p []byte) (int, error) {
	if len(p) > 0 {
		p[0] = byte(r)
	}
	for n := 1; n < len(p); n *= 2 {
		copy(p[n:], p[:n])
	}
	return len(p), nil
}

func TestRefusals(t *testing.T) {
	const header = `{"type":"session","version":3,"id":"s"}` + "\n"
	nested := func(key string) []byte {
		return fmt.Appendf(nil, header+`{"type":"message","message":{"role":"assistant","content":[{%q:%s}]}}`, key,
			strings.Repeat("[", 10_001))
	}
	sparse := save(t, []byte(header))
	if err := os.Truncate(sparse, 300<<20); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		sparse:                       "line 2 is longer than the limit of 256 MiB",
		save(t, nested("arguments")): "line 2 nests deeper than the limit of 10,000",
		save(t, []byte(header+strings.Repeat("\n", 5_000_000))): "limit of 5,000,000 lines",
		// A zstd frame that declares 2 GiB.
		save(t, []byte("\x28\xb5\x2f\xfd\x80\x58\x00\x00\x00\x80\x01\x00\x00")): "more than 1 GiB",
		save(t, nested("other")):                    "line 2 nests deeper than the limit of 10,000",
		save(t, sessiontest.Chart(1)):               "binary file",
		save(t, gzipped(sessiontest.Demo())[:2000]): "the archive is damaged or cut short",
	} {
		r := runWith(nil, "simulate", path)
		if mustContain(t, r.errOut, want); r.code != 2 || r.out != "" {
			t.Errorf("%s: exit %d with output %q", want, r.code, r.out)
		}
	}
	if testing.Short() || raceDetector {
		return
	}
	r := runWith(io.MultiReader(strings.NewReader(header), repeated('\n')), "simulate", "-")
	if mustContain(t, r.errOut, "more than 1 GiB"); r.code != 2 {
		t.Errorf("an endless pipe: exit %d", r.code)
	}
}

func snapshot(t *testing.T, root string) map[string]string {
	t.Helper()
	state := map[string]string{}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		contents, _ := os.ReadFile(path) // A folder has none.
		state[path] = fmt.Sprint(info.Mode(), info.ModTime().UnixNano(), string(contents))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func everyView(path string) [][]string {
	var all [][]string
	for command, formats := range map[string][]string{
		"simulate": {"text", "json", "context", "diff"}, "stats": {"text", "json", "markdown", "junit"},
		"replay": {"text", "json", "csv"}, "tune": {"text", "json", "config"}, "config": {"text", "json"},
		"cost": {"text", "json", "markdown", "csv"},
	} {
		for _, format := range formats {
			all = append(all, []string{command, path, "--format=" + format, "--window=10000", "--mode=cache-ttl"})
		}
	}
	return append(all, []string{"find", "e", path}, []string{"find", "e", path, "--format=json"})
}

func TestNothingIsChanged(t *testing.T) {
	root := t.TempDir()
	write(t, filepath.Join(root, "openclaw.json"), []byte("{}"))
	write(t, filepath.Join(root, "agents/main/sessions/day.jsonl"), sessiontest.Demo())
	t.Chdir(root)
	before := snapshot(t, root)
	for _, args := range everyView(root) {
		run(t, args...)
	}
	if !reflect.DeepEqual(before, snapshot(t, root)) {
		t.Error("the installation changed")
	}
}
