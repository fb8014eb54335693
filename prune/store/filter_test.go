package store

import (
	"os"
	"testing"
	"time"
	_ "time/tzdata" // for a system that has no zones
)

func TestParseTime(t *testing.T) {
	now := time.Date(2026, 11, 10, 12, 0, 0, 0, time.FixedZone("", 2*60*60))
	for text, utc := range map[string]string{
		"2026-11-03":                "2026-11-02 22:00:00",
		"2026-11-03T14:00":          "2026-11-03 12:00:00",
		"2026-11-03 14:00 UTC":      "2026-11-03 14:00:00",
		"2026-11-03T14:00:05.123Z":  "2026-11-03 14:00:05",
		"2026-11-03T14:00:00-05:00": "2026-11-03 19:00:00",
		"7d":                        "2026-11-03 10:00:00",
		"1w1.5d":                    "2026-11-01 22:00:00",
		"1h30m":                     "2026-11-10 08:30:00",
	} {
		got, err := ParseTime(text, now)
		must(t, err)
		same(t, got.UTC().Format(time.DateTime), utc)
	}
	for _, text := range []string{"", "7", "-7d", "7days", "1M", "2026-13-01", "yesterday", "0001-01-01"} {
		_, err := ParseTime(text, now)
		wantError(t, err, "must be a date")
	}
	until, err := ParseUntil("2026-11-09", now)
	must(t, err)
	midnight := now.Add(-12 * time.Hour).UnixMilli()
	same(t, Filter{Until: until}.Holds(midnight-1), true)
	same(t, Filter{Until: until}.Holds(midnight), false)
	same(t, Filter{Since: now}.Holds(now.UnixMilli()), true)
	same(t, Filter{Since: now}.Holds(now.UnixMilli()-1), false)
}

// In Santiago, 2026-09-06 starts at 01:00, which is 04:00 in UTC, and ends at 03:00 in UTC.
func TestADayThatHasNoMidnight(t *testing.T) {
	zone, err := time.LoadLocation("America/Santiago")
	must(t, err)
	now := time.Now().In(zone)
	for _, c := range []struct {
		parse     func(string, time.Time) (time.Time, error)
		date, utc string
	}{
		{ParseUntil, "2026-09-05", "2026-09-06 03:59:59"}, {ParseTime, "2026-09-06", "2026-09-06 04:00:00"},
		{ParseUntil, "2026-09-06", "2026-09-07 02:59:59"},
	} {
		got, err := c.parse(c.date, now)
		must(t, err)
		same(t, got.UTC().Format(time.DateTime), c.utc)
	}
}

func TestFilter(t *testing.T) {
	root, since := t.TempDir(), time.UnixMilli(5000)
	put(t, root, mainSessions+indexName, `{"a":{"sessionId":"new","updatedAt":5000},`+
		`"b":{"sessionId":"old","updatedAt":4999}}`)
	put(t, root, mainSessions+"old.jsonl", "never read")
	for _, name := range []string{"new", "unlisted"} {
		must(t, os.Chtimes(put(t, root, mainSessions+name+".jsonl", conversation(1, 1)), since,
			since.Add(-time.Second)))
	}
	put(t, root, "agents/ops/sessions/other.jsonl", conversation(1, 1))
	put(t, root, "agents/ops/agent/"+databaseName, "damaged")

	listing := listAll(t, &Finder{Installation: root, Filter: Filter{Agents: []string{"Main"}, Since: since}})
	same(t, names(listing.Sessions), "main/new")
	same(t, names(listing.Filtered), "main/old main/unlisted ops/other")
	same(t, len(listing.Skipped), 0)
	same(t, listing.Filter.IsSet(), true)
	wantError(t, Unreadable(listAll(t, &Finder{Installation: root, Filter: Filter{Since: since}}).Skipped), "damaged")

	for text, filter := range map[string]Filter{
		"pick from main and ops": {Agents: []string{"main", "opz"}},
		"swap them":              {Since: since, Until: since.Add(-1)},
	} {
		_, err := (&Finder{Installation: root, Filter: filter}).All(nil)
		wantError(t, err, text)
	}
}
