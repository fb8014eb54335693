package tune

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"prunectl/prune/config"
	"prunectl/prune/history"
	"prunectl/prune/report"
	"prunectl/prune/session"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
	"prunectl/prune/settings"
	"prunectl/prune/whatif"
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
	t.Run("by hand", func(t *testing.T) { checkSharedReplays(t, "", fixture.Text(fixture.Chat(b, 2, 0))) })
	for seed, shape := range sessiontest.Shapes[:2] {
		transcript := string(shape.Generate(200_000, uint64(seed)))
		t.Run(shape.Name+" 2026.7", func(t *testing.T) { checkSharedReplays(t, "", transcript) })
		t.Run(shape.Name+" 2026.9", func(t *testing.T) { checkSharedReplays(t, september, transcript) })
	}
}

func checkSharedReplays(t *testing.T, config, transcript string) {
	files := fixture.Installed(fixture.OAuth + config)
	files[fixture.Sessions+"s.jsonl"] = transcript
	study := open(t, files, "window=50000")
	s, err := session.Load(study.Examples()[0], study.Configs())
	check.Must(t, err)
	defer s.Close()
	found, err := study.search(t.Context(), candidatesFor(study))
	check.Must(t, err)

	player, contexts := study.Unprune(s).NewPruner(), history.Keep(s.Contexts())
	tallies := map[whatif.Tally]bool{}
	for _, c := range found.list {
		alone := player.Play(contexts, c.settings, nil)
		if c.Tally != alone {
			t.Fatalf("%+v: got %+v, want %+v", c.settings, c.Tally, alone)
		}
		tallies[alone] = true
	}
	if replays := len(found.trials[0].Replays); len(tallies) <= len(found.families) || replays >= len(found.list) {
		t.Errorf("the session shows nothing: %d replays serve %d candidates, of which %d differ",
			replays, len(found.list), len(tallies))
	}
}

func TestWhatIsFixedIsNotTried(t *testing.T) {
	varied := func(config string, flags ...string) (keys []string) {
		study := open(t, fixture.Installed(fixture.OAuth+config, fixture.Prunable(sessiontest.New("s"))), flags...)
		cs := candidatesFor(study)
		for _, setting := range settings.All {
			if slices.ContainsFunc(cs.list, func(c *candidate) bool {
				return setting.Differs(&c.settings, &cs.current.settings)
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

func TestOnAFewLongSessionsOnlyWhatCanBeAdvisedIsTried(t *testing.T) {
	// Each turn is a round on all before it: 2 + 4 + … + 1,000 messages, or about 250,000.
	long := func(id string) *sessiontest.Builder {
		b := sessiontest.New(id).Wait(time.Duration(id[0]) * time.Second)
		return fixture.Chat(fixture.Prunable(b), 500, 6*time.Minute)
	}
	tried := func(sessions ...*sessiontest.Builder) int {
		return len(candidatesFor(open(t, fixture.Installed(fixture.OAuth, sessions...))).list)
	}
	const offAndEachTTL = 1 + 8
	check.Same(t, "one session", tried(long("a")), offAndEachTTL)
	onAShortOne := tried(fixture.Prunable(sessiontest.New("s")))
	check.Same(t, "four", tried(long("a"), long("b"), long("c"), long("d")), onAShortOne)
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
