package config

import (
	"testing"

	"prunectl/prune"
)

func TestTheReleaseOfASessionAndThatOfToday(t *testing.T) {
	asWritten, err := setup{config: oauth}.loader(t)
	must(t, err)
	october, november := Evidence{Written: prune.Version{2026, 10, 5}}, Evidence{Written: prune.Version{2026, 11, 10}}
	today := asWritten.AsOfToday(map[string]Evidence{"home": october})
	for name, c := range map[string]struct {
		loader       *Loader
		installation string
		evidence     Evidence
		want         string
	}{
		"a header of version 3":   {asWritten, "home", Evidence{HeaderVersion: 3}, "2026.7.1"},
		"a header of version 4":   {asWritten, "home", Evidence{HeaderVersion: 4}, "2026.9.6"},
		"an old session, today":   {today, "home", Evidence{HeaderVersion: 3}, "2026.10.5"},
		"a later one":             {today, "home", november, "2026.11.10"},
		"in another installation": {today, "elsewhere", Evidence{}, "2026.7.1"},
	} {
		config, err := c.loader.For(c.installation)
		must(t, err)
		same(t, name, config.Release(c.evidence).Value.Version.String(), c.want)
	}
}
