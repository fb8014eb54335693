package tune

import (
	"slices"
	"strings"
	"time"

	"prunectl/prune"
	"prunectl/prune/config"
	"prunectl/prune/replay"
)

// wantedCandidates is how many the grid grows to, where the release leaves enough to vary.
const wantedCandidates = 2000

var usualTTLs = []time.Duration{5 * time.Minute, 15 * time.Minute, time.Hour}

// An axis is settings that vary together, and their values in the order in which the grid takes them up.
type axis struct {
	keys   string
	values []string
	// used is how many of them the grid starts with, beside the current ones.
	used int
}

var axes = []axis{
	{"ttl", strings.Fields("5m 15m 1h 30m 2m 10m 2h 1m 20m 45m 4h 3m 7m 25m 40m 55m 90m 3h 8h 30s"), 5},
	{"softTrimRatio", strings.Fields("0.3 0.1 0.2 0.5 0.05 0.4 0.15 0.6 0.25 0.7 0.8"), 5},
	{"hardClearRatio", strings.Fields("0.5 0.3 0.1 0.7 0.2 0.4 0.6 0.8 0.9"), 3},
	{"softTrim.maxChars,softTrim.headChars,softTrim.tailChars", strings.Fields(
		"4000,1500,1500 2000,500,500 16000,3000,3000 8000,1500,1500 1000,250,250 32000,6000,6000 2000,750,750 8000,3000,3000"), 3},
	{"keepLastAssistants", strings.Fields("3 1 8 5 2 12 20"), 3},
	{"minPrunableToolChars", strings.Fields("50000 10000 100000 0 25000 200000"), 2},
	{"hardClear.enabled", strings.Fields("true false"), 2},
}

// A variation changes some settings.
type variation func(*prune.Settings)

// variations returns the current values first, then the axis's own. Settings that are fixed stay as they are.
func (a axis) variations(resolved *config.Resolved) (all []variation, used int) {
	all, used = []variation{func(*prune.Settings) {}}, 1
	keys, seen := strings.Split(a.keys, ","), []identity{identify(resolved.Settings)}
	for i, values := range a.values {
		varied := resolved.Settings
		var assign []variation
		for _, setting := range prune.AllSettings {
			if k := slices.Index(keys, setting.Key); k >= 0 && !resolved.IsFlag(setting.Key) && resolved.Release.Value.Has(setting) {
				text := strings.Split(values, ",")[k]
				assign = append(assign, func(s *prune.Settings) { _ = setting.In(s).Set(text) }) // The table holds valid text.
			}
		}
		vary := func(s *prune.Settings) {
			for _, set := range assign {
				set(s)
			}
		}
		if vary(&varied); !slices.Contains(seen, identify(varied)) {
			all, seen = append(all, vary), append(seen, identify(varied))
		}
		if i < a.used {
			used = len(all)
		}
	}
	return all, used
}

// denials protect the tools that get fetched again most: each alone, then together.
func denials(resolved *config.Resolved, refetched []replay.ToolCount) []variation {
	const mostTools = 3
	all := []variation{func(*prune.Settings) {}}
	var tools []string
	deny := func(tools ...string) variation {
		return func(s *prune.Settings) { s.Deny = slices.Concat(s.Deny, tools) }
	}
	for _, tool := range refetched {
		if !resolved.IsFlag(prune.KeyDeny) && len(tools) < mostTools && prune.ValidToolName(tool.Tool) {
			tools, all = append(tools, tool.Tool), append(all, deny(tool.Tool))
		}
	}
	if len(tools) > 1 {
		all = append(all, deny(tools...))
	}
	return all
}

// grid returns the settings to try. It widens each axis in turn until there are enough.
func grid(resolved *config.Resolved, refetched []replay.ToolCount) []prune.Settings {
	base := resolved.Settings
	if !resolved.IsFlag(prune.KeyMode) {
		base.Mode = prune.ModeCacheTTL
	}
	if base.Mode == prune.ModeOff {
		return nil
	}
	dimensions := [][]variation{denials(resolved, refetched)}
	used := []int{min(2, len(dimensions[0]))}
	for _, a := range axes {
		all, first := a.variations(resolved)
		dimensions, used = append(dimensions, all), append(used, first)
	}
	settings := expand(base, dimensions, used)
	for widened := true; widened; {
		widened = false
		for d := range dimensions {
			if len(settings) < wantedCandidates && used[d] < len(dimensions[d]) {
				used[d]++
				settings, widened = expand(base, dimensions, used), true
			}
		}
	}
	return settings
}

// expand returns every combination, less those that differ only in settings that then have no effect.
func expand(base prune.Settings, dimensions [][]variation, used []int) []prune.Settings {
	all := []prune.Settings{base}
	for d, variations := range dimensions {
		next := make([]prune.Settings, 0, len(all)*used[d])
		for _, settings := range all {
			for _, vary := range variations[:used[d]] {
				next = append(next, settings)
				vary(&next[len(next)-1])
			}
		}
		all = next
	}
	return slices.DeleteFunc(all, func(s prune.Settings) bool {
		return !s.HardClear && (s.HardClearRatio != base.HardClearRatio || s.MinPrunableToolChars != base.MinPrunableToolChars)
	})
}

// identity is the settings that tuning varies, in a form that can be compared.
type identity struct {
	on, clear                     bool
	ttl                           time.Duration
	soft, hard                    float64
	keep, floor, over, head, tail int
	deny                          string
}

func identify(s prune.Settings) identity {
	return identity{
		s.Mode == prune.ModeCacheTTL, s.HardClear, s.TTL, s.SoftTrimRatio, s.HardClearRatio,
		s.KeepLastAssistants, s.MinPrunableToolChars, s.MaxChars, s.HeadChars, s.TailChars, strings.Join(s.Deny, "\x00"),
	}
}

// effective drops what cannot matter to a session whose context peaks at a ratio,
// so that candidates which would give the same replay share one.
func (id identity) effective(peakRatio float64) identity {
	if !id.on || id.soft > peakRatio {
		return identity{}
	}
	if !id.clear || id.hard > peakRatio {
		id.clear, id.hard, id.floor = false, 0, 0
	}
	return id
}
