// Command demo writes the sessions behind --demo into a folder, as gzip.
package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"log"
	"os"
	"path/filepath"

	"prunectl/prune/sessiontest"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: demo FOLDER")
	}
	for id, transcript := range sessiontest.DemoSessions() {
		var packed bytes.Buffer
		out := gzip.NewWriter(&packed)
		_, err := out.Write(transcript)
		if err = errors.Join(err, out.Close()); err != nil {
			log.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(os.Args[1], id+".jsonl.gz"), packed.Bytes(), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}
