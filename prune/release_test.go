package prune

import "testing"

func TestVersionsAreRead(t *testing.T) {
	for text, want := range map[string]Version{
		"2026.9.2": {2026, 9, 2}, "v2026.9.6-beta.1": September,
		"2026.7": July, "2026.8": {2026, 8, 2}, "2026.9": September, "2026.11": {2026, 11, 10},
		"2026.10": {2026, 10, 1}, "": {}, "latest": {}, "2026": {}, "2026.13": {}, "1.2.3": {}, "2026.9.-1": {},
	} {
		if got, ok := ParseVersion(text); got != want || ok != (want != Version{}) {
			t.Errorf("%q: got %v, %t", text, got, ok)
		}
	}
}

func TestEachChangeArrivesWithItsRelease(t *testing.T) {
	for since, has := range map[Version]func(*Release) bool{
		{2026, 7, 35}:  func(r *Release) bool { return r.KeepsPairsWhole },
		{2026, 8, 1}:   func(r *Release) bool { return r.FixedThresholds },
		{2026, 9, 2}:   func(r *Release) bool { return r.RemembersPrunes && r.ClearsServerSide },
		{2026, 9, 3}:   func(r *Release) bool { return r.RequestsTouchClock },
		{2026, 11, 10}: func(r *Release) bool { return !r.CleansImages },
	} {
		before := Version{since[0], since[1], since[2] - 1}
		if has(ReleaseOf(before)) || !has(ReleaseOf(since)) || !has(ReleaseOf(Version{2027, 1, 1})) {
			t.Errorf("the change of %v does not start there and last", since)
		}
	}
}

func TestAReleaseBelongsToAnEngineAndFewAreChecked(t *testing.T) {
	for version, name := range map[Version]string{
		July: "2026.7", {2026, 7, 35}: "2026.7", {2026, 9, 1}: "2026.8", September: "2026.9", {2026, 11, 9}: "2026.9",
		{2026, 12, 22}: "2026.11",
	} {
		if r := ReleaseOf(version); r.Name != name || r.Checked() != (version == July || version == September) {
			t.Errorf("%v: engine %s, checked %t", version, r.Name, r.Checked())
		}
	}
}
