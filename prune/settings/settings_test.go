package settings

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"prunectl/prune"
)

func TestDefaultsAreOpenClaws(t *testing.T) {
	defaults := Defaults()
	want := map[string]string{
		"mode": `"off"`, "ttl": `"5m"`, "keepLastAssistants": "3", "softTrimRatio": "0.3", "hardClearRatio": "0.5",
		"minPrunableToolChars": "50000", "softTrim.maxChars": "4000",
		"softTrim.headChars": "1500", "softTrim.tailChars": "1500",
		"hardClear.enabled": "true", "hardClear.placeholder": `"[Old tool result content cleared]"`,
		"tools.allow": "[]", "tools.deny": "[]",
	}
	for _, s := range All {
		if got, err := json.Marshal(s.In(&defaults)); string(got) != want[s.Key] || err != nil {
			t.Errorf("%s: got %s, %v", s.Key, got, err)
		}
	}
}

func TestEachSettingHasAFieldOfItsOwn(t *testing.T) {
	for _, s := range All {
		defaults, changed := Defaults(), Defaults()
		for _, text := range []string{"cache-ttl", "0"} {
			_ = s.In(&changed).Set(text) // One of the two suits every kind of value.
		}
		for _, other := range All {
			if other.Differs(&defaults, &changed) != (other.Key == s.Key) {
				t.Errorf("after setting %s, %s is %s", s.Key, other.Key, other.In(&changed))
			}
		}
	}
}

func TestStepsAndTriesAreValidAndAscend(t *testing.T) {
	for _, s := range All {
		for _, texts := range [][]string{s.Steps, s.Tries} {
			var magnitudes []float64
			for _, text := range texts {
				value := s.In(&Pruning{})
				if err := value.Set(text); err != nil || value.String() != text {
					t.Errorf("%s: %s was read as %s, %v", s.Key, text, value, err)
				}
				magnitudes = append(magnitudes, magnitude(value))
			}
			if !slices.IsSorted(magnitudes) {
				t.Errorf("%s: %v is out of order", s.Key, texts)
			}
		}
		if s.MovesWith != "" && len(s.Tries) != len(ByKey(s.MovesWith).Tries) {
			t.Errorf("%s has not as many tries as %s", s.Key, s.MovesWith)
		}
	}
}

func TestAStepGoesToTheNextRoundValue(t *testing.T) {
	for from, want := range map[time.Duration][2]time.Duration{
		45 * time.Second: {45 * time.Second, time.Minute},
		5 * time.Minute:  {2 * time.Minute, 10 * time.Minute},
		7 * time.Minute:  {5 * time.Minute, 10 * time.Minute},
		4 * time.Hour:    {2 * time.Hour, 4 * time.Hour},
	} {
		ttl, s := ByKey(KeyTTL), Pruning{TTL: from}
		if got := [2]time.Duration{ttl.Step(s, -1).TTL, ttl.Step(s, +1).TTL}; got != want {
			t.Errorf("from %v: got %v, want %v", from, got, want)
		}
	}
}

func TestApartIsTheShareOfTheLarger(t *testing.T) {
	short, long := &Pruning{TTL: time.Minute}, &Pruning{TTL: 4 * time.Minute}
	if ttl, mode := ByKey(KeyTTL).Apart(short, long), ByKey(KeyMode).Apart(short, long); ttl != 0.75 || mode != 0 {
		t.Errorf("ttl %v, mode %v", ttl, mode)
	}
}

func TestSeptemberRetiredTheThresholds(t *testing.T) {
	for _, s := range All {
		group, _, _ := strings.Cut(s.Key, ".")
		remains := slices.Contains([]string{"mode", "ttl", "tools", "hardClear"}, group)
		if !s.IsIn(prune.ReleaseOf(prune.July)) || s.IsIn(prune.ReleaseOf(prune.September)) != remains {
			t.Errorf("%s is in the wrong releases", s.Key)
		}
	}
}
