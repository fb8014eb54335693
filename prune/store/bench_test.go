package store

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"

	"prunectl/prune/internal/paths"
	"prunectl/prune/transcript"
)

// BenchmarkRows only reads and unpacks the session that cmd/tools/bench keeps in a database, on one core.
func BenchmarkRows(b *testing.B) {
	cache, _ := os.UserCacheDir()
	path := filepath.Join(cache, "prunectl-benchmarks", "flat-100.sqlite")
	if !paths.Exists(path) {
		b.Skip("run go run ./cmd/tools/bench inputs first")
	}
	d := openDatabase(b, path)
	decoder, err := zstd.NewReader(nil)
	must(b, err)
	var line []byte
	for b.Loop() {
		must(b, d.read(func(c *connection) error {
			(&rowReader{database: d, connection: c, id: "s"}).all(func(row transcript.Row, err error) bool {
				if err == nil && row.Packed {
					line, err = decoder.DecodeAll([]byte(row.Stored), line[:0])
				}
				must(b, err)
				return true
			})
			return nil
		}))
	}
}
