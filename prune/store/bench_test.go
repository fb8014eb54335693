package store

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"

	"prunectl/prune/transcript"
)

// BenchmarkRows only reads and unpacks the session that cmd/tools/bench keeps in a database, on one core.
func BenchmarkRows(b *testing.B) {
	cache, _ := os.UserCacheDir()
	d := &database{path: filepath.Join(cache, "prunectl-benchmarks", "flat-100.sqlite")}
	defer d.close()
	c, err := d.connect()
	if err != nil {
		b.Skip("run go run ./cmd/tools/bench inputs first")
	}
	decoder, err := zstd.NewReader(nil)
	must(b, err)
	var line []byte
	for b.Loop() {
		must(b, c.readLive("s", func(row transcript.Row) (err error) {
			if row.Packed {
				line, err = decoder.DecodeAll([]byte(row.Stored), line[:0])
			}
			return err
		}))
	}
}
