//go:build unix

package main

import (
	"bytes"
	"database/sql"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/klauspost/compress/zstd"
	_ "modernc.org/sqlite"

	"prunectl/prune/sessiontest"
)

const (
	megabyte      = 1_000_000
	fleet         = "fleet"
	database      = "flat-100.sqlite"
	fleetDatabase = "fleet.sqlite"
	// swarm is many tiny sessions, as cron jobs leave them.
	swarm = "swarm"
	// finished is written last. Its number rises when the inputs change.
	finished = "finished-4"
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
	if _, err := os.Stat(in.path(finished)); err == nil {
		return
	}
	log.Printf("writing 0.6 GB of inputs to %s", in.folder)
	for _, shape := range sessiontest.Shapes {
		for _, size := range []int{1, 10} {
			in.write(sessionName(shape.Name, size), shape.Generate(size*megabyte, 0))
		}
	}
	var many [][]byte
	for i := range uint64(1000) {
		many = append(many, sessiontest.Shapes[0].Generate(megabyte/4, i))
		in.write(fmt.Sprintf("%s/agents/main/sessions/%04d.jsonl", fleet, i), many[i])
	}

	for i := range 20_000 {
		run := sessiontest.New(fmt.Sprint("run-", i)).Wait(time.Duration(i) * 5 * time.Minute)
		run.User("[cron:1 poll] Look.").Read("inbox", "Nothing new.").Say("NO_REPLY")
		in.write(fmt.Sprintf("%s/agents/main/sessions/run-%d.jsonl", swarm, i), run.Bytes())
	}

	name := sessionName("flat", 100)
	large, encoder := sessiontest.Shapes[0].Generate(100*megabyte, 0), must(zstd.NewWriter(nil))
	in.write(name, large)
	in.write(name+".zst", encoder.EncodeAll(large, nil))
	in.writeDatabase(database, encoder, large)
	in.writeDatabase(fleetDatabase, encoder, many...)
	in.write(finished, nil)
}

// writeDatabase packs the longer rows, as OpenClaw does.
func (in inputs) writeDatabase(name string, encoder *zstd.Encoder, transcripts ...[]byte) {
	in.write(name, nil)
	db := must(sql.Open("sqlite", in.path(name)))
	must(db.Exec("CREATE TABLE transcript_events (session_id TEXT, seq INTEGER, event_json TEXT, event_zstd BLOB, " +
		"PRIMARY KEY (session_id, seq))"))
	tx := must(db.Begin())
	for i, transcript := range transcripts {
		id := fmt.Sprint("s", i)
		for seq, line := range bytes.Split(bytes.TrimSpace(transcript), []byte("\n")) {
			if len(line) < 1024 {
				must(tx.Exec("INSERT INTO transcript_events VALUES (?, ?, ?, NULL)", id, seq, string(line)))
			} else {
				must(tx.Exec("INSERT INTO transcript_events VALUES (?, ?, NULL, ?)", id, seq,
					encoder.EncodeAll(line, nil)))
			}
		}
	}
	check(tx.Commit())
	check(db.Close())
}
