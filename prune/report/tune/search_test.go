package tune

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"prunectl/prune/config"
	"prunectl/prune/report"
	"prunectl/prune/session"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
	"prunectl/prune/settings"
)

func TestEverySettingTellsCandidatesApart(t *testing.T) {
	check.Same(t, "declared settings", len(settings.All), reflect.TypeFor[settings.Pruning]().NumField())
	cs := newCandidates(settings.Defaults())
	for _, setting := range settings.All {
		changed := settings.Defaults()
		for _, text := range append(slices.Clone(setting.Steps), "other") {
			if setting.In(&changed).Set(text) == nil && !reflect.DeepEqual(changed, settings.Defaults()) {
				break
			}
		}
		check.Same(t, setting.Key, cs.add(changed).settings, changed)
		check.Same(t, setting.Key+" is merged", cs.add(changed) == cs.current, false)
	}
}

func TestSharedReplaysEqualSeparateOnes(t *testing.T) {
	b := sessiontest.New("s")
	for _, pause := range []time.Duration{3 * time.Minute, 20 * time.Minute, 3 * time.Hour} {
		fixture.Chat(fixture.Reads(b, 6, 3500), 1, 0).User("Next").Read(pause.String(), sessiontest.Filler(9000)).
			Say("Done").Wait(pause)
	}
	files := fixture.Installed(fixture.OAuth, fixture.Chat(b, 2, 0))
	study := open(t, files, "window=50000")
	s, err := session.Load(study.Examples()[0], study.Configs())
	check.Must(t, err)
	defer s.Close()
	found, err := study.search(t.Context(), candidatesFor(study))
	check.Must(t, err)

	player, differByClearing := study.Unprune(s).NewPruner(), 0
	for _, c := range found.candidates {
		alone := player.Play(s.Contexts(), c.settings, nil)
		if c.Tally != alone {
			t.Fatalf("%+v: got %+v, want %+v", c.settings, c.Tally, alone)
		}
		if alone != found.trials[0].of(c.withoutClearing).Tally {
			differByClearing++
		}
	}
	if differByClearing == 0 || len(found.trials[0].replays) >= len(found.candidates) {
		t.Errorf("the session shows nothing: %d candidates clear, and %d replays serve %d", differByClearing,
			len(found.trials[0].replays), len(found.candidates))
	}
}

func TestWhatIsFixedIsNotTried(t *testing.T) {
	varied := func(config string, flags ...string) (keys []string) {
		study := open(t, fixture.Installed(fixture.OAuth+config, fixture.Prunable(sessiontest.New("s"))), flags...)
		cs := candidatesFor(study)
		for _, setting := range settings.All {
			if slices.ContainsFunc(cs.all, func(c *candidate) bool {
				return c.isListed && setting.Differs(&c.settings, &cs.current.settings)
			}) {
				keys = append(keys, setting.Key)
			}
		}
		return keys
	}
	check.Same(t, "a later release", varied(september), []string{"mode", "ttl", "hardClear.enabled"})
	check.Same(t, "and a flag", varied(september, "ttl=7m"), []string{"mode", "hardClear.enabled"})
	check.Same(t, "mode off", varied("", "mode=off"), nil)
}

func TestTheToolsThatAreFetchedAgainMostAreTriedAsDenied(t *testing.T) {
	var denied [][]string
	refetched := report.Rank(map[string]int{"read": 4, "exec": 3, "browser": 2, "edit": 1})
	for _, p := range denials(&config.Resolved{}, settings.Defaults(), refetched) {
		denied = append(denied, p.Deny)
	}
	check.Same(t, "denied", denied, [][]string{nil, {"read"}, {"read", "exec", "browser"}})
}

func TestOffIsMarkedWhereOnlyPruningKeepsARequestInItsWindow(t *testing.T) {
	// Seven results and the system prompt are 32,250 tokens, less 8,900 once three are trimmed.
	b := fixture.Reads(fixture.Prunable(sessiontest.New("s")).Wait(2*time.Hour), 4, 15_000)
	r := reportOf(t, open(t, fixture.Installed(fixture.OAuth+september, b), "window=30000"))
	check.Same(t, "off and current", [2]bool{r.Pruning.Off.Overflows, r.Pruning.Current.Overflows},
		[2]bool{true, false})
}
