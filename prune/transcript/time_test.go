package transcript

import (
	"strings"
	"testing"
	"time"
)

func TestTimesInOtherSpellings(t *testing.T) {
	want := time.Date(2026, 7, 14, 9, 30, 0, 0, time.UTC).UnixMilli()
	for _, written := range []string{
		`"2026-07-14T09:30:00.000Z"`, `"2026-07-14T09:30:00.000+0000"`, `"2026-07-14 09:30:00Z"`,
		`"2026-07-14T09:30:00"`,
		`"2026-07-14 11:30:00.000 +0200"`, `"2026-07-14 04:30:00-05"`, `"2026-07-14 09:30 UTC"`,
		`"2026-07-14t09:30:00z"`,
		`1784021400000`, `1784021400`, `1784021400.0`, `"1784021400"`,
	} {
		text := strings.ReplaceAll(`{"type":"session","version":3,"id":"s","timestamp":TIME}
{"type":"message","id":"a","parentId":null,"timestamp":TIME,"message":{"role":"user","content":"hi","timestamp":TIME}}
`, "TIME", written)
		source, err := FromReader(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		read, err := Read(source, Options{})
		if err != nil {
			t.Fatal(err)
		}
		entry := read.Entries[0]
		if got := [3]int64{read.Began, entry.Time, entry.Message.Time}; got != [3]int64{want, want, want} {
			t.Errorf("%s: the header, entry and message are at %v, want %d", written, got, want)
		}
		read.Close()
	}
	if got := parseKey("tool:call:1784021400").Time; got != want {
		t.Errorf("a mark's key is at %d, and its result at %d", got, want)
	}
}
