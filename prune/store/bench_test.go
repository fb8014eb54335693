package store

import (
	"os"
	"path/filepath"
	"testing"
)

// BenchmarkRows reads and unpacks the session that cmd/tools/bench keeps in a database.
func BenchmarkRows(b *testing.B) {
	cache, _ := os.UserCacheDir()
	finder := &Finder{}
	defer finder.Close()
	s, err := finder.One([]string{filepath.Join(cache, "prunectl-benchmarks", "flat-100.sqlite")})
	if err != nil {
		b.Skip("run go run ./cmd/tools/bench inputs first")
	}
	for b.Loop() {
		_, err := s.Open()
		must(b, err)
	}
}
