//go:build unix

package main

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"
	_ "modernc.org/sqlite"

	"prunectl/prune/sessiontest"
)

const (
	megabyte = 1_000_000
	fleet    = "fleet"
	database = "flat-100.sqlite"
)

type inputs struct{ folder string }

func sessionName(shape string, megabytes int) string {
	return fmt.Sprintf("%s-%d.jsonl", shape, megabytes)
}

func (in inputs) path(name string) string { return filepath.Join(in.folder, name) }

func (in inputs) write(name string, contents []byte) {
	check(os.MkdirAll(filepath.Dir(in.path(name)), 0o755))
	check(os.WriteFile(in.path(name), contents, 0o644))
}

func (in inputs) generate() {
	if _, err := os.Stat(in.path("done")); err == nil {
		return
	}
	log.Printf("writing 1.3 GB of inputs to %s", in.folder)
	for _, shape := range sessiontest.Shapes {
		for _, size := range []int{1, 10, 100} {
			in.write(sessionName(shape.Name, size), shape.Generate(size*megabyte, 0))
		}
	}
	for i := range uint64(1000) {
		in.write(fmt.Sprintf("%s/agents/main/sessions/%04d.jsonl", fleet, i), sessiontest.Shapes[0].Generate(megabyte/4, i))
	}

	name := sessionName("flat", 100)
	large, encoder := must(os.ReadFile(in.path(name))), must(zstd.NewWriter(nil))
	in.write(name+".zst", encoder.EncodeAll(large, nil))
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	must(zipper.Write(large))
	check(zipper.Close())
	in.write(name+".gz", zipped.Bytes())
	in.writeDatabase(large, encoder)
	in.write("done", nil)
}

// writeDatabase packs the longer rows, as OpenClaw does.
func (in inputs) writeDatabase(transcript []byte, encoder *zstd.Encoder) {
	in.write(database, nil)
	db := must(sql.Open("sqlite", in.path(database)))
	must(db.Exec("CREATE TABLE transcript_events (session_id TEXT, seq INTEGER, event_json TEXT, event_zstd BLOB, PRIMARY KEY (session_id, seq))"))
	tx := must(db.Begin())
	for seq, line := range bytes.Split(bytes.TrimSpace(transcript), []byte("\n")) {
		if len(line) < 1024 {
			must(tx.Exec("INSERT INTO transcript_events VALUES ('s', ?, ?, NULL)", seq, string(line)))
		} else {
			must(tx.Exec("INSERT INTO transcript_events VALUES ('s', ?, NULL, ?)", seq, encoder.EncodeAll(line, nil)))
		}
	}
	check(tx.Commit())
	check(db.Close())
}
