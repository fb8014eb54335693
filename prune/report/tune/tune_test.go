package tune

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"prunectl/prune/config"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
	"prunectl/prune/store"
)

const september = `meta: {lastTouchedVersion: "2026.9.6"},`

func open(t *testing.T, files fixture.Files, flags ...string) *Study {
	t.Helper()
	study, err := Open(t.Context(), files.Open(t, flags...))
	check.Must(t, err)
	return study
}

func choices(t *testing.T, texts ...string) (parsed []Choice) {
	t.Helper()
	for _, text := range texts {
		choice, err := ParseChoice(text)
		check.Must(t, err)
		parsed = append(parsed, choice)
	}
	return parsed
}

func reportOf(t *testing.T, study *Study, asked ...string) *Report {
	t.Helper()
	r, err := study.Report(t.Context(), Options{Asked: choices(t, asked...)})
	check.Must(t, err)
	return r
}

func labels(steps []Step) (labels []string) {
	for _, step := range steps {
		labels = append(labels, step.Choice.String())
	}
	return labels
}

func flaws(r *Report) map[Flaw]int {
	counts := map[Flaw]int{}
	for _, left := range r.Pruning.LeftOut {
		counts[left.Flaw]++
	}
	return counts
}

// wasteful is pruned on a live cache by a ttl of one minute, at a window of 30,000.
func wasteful(b *sessiontest.Builder) *sessiontest.Builder {
	return fixture.Prunable(b).Wait(2*time.Minute).User("More").Read("a", "b").Say("Done")
}

const shortTTL = fixture.OAuth + `agents: {defaults: {contextPruning: {mode: "cache-ttl", ttl: "1m"}}},`

func TestOptionsAreRankedAlone(t *testing.T) {
	r := reportOf(t, open(t, fixture.Transcripts(fixture.OneHeartbeat())))
	check.Same(t, "options", labels(r.Options), []string{"heartbeat-off", "heartbeat-isolated", "retention=long"})
	check.Near(t, "base", r.Bill.Cost, 114_750)
	// The heartbeat's own bill, and its 200 tokens in the next prompt.
	check.Near(t, "saving", r.Options[0].Saving, 30_200*1.25+500+200*1.25)
	check.Same(t, "nothing is written unasked", string(r.Patch.Config), "{}")
}

func TestTheOneHourCacheExpiresToo(t *testing.T) {
	b := fixture.Unlisted(sessiontest.New("s")).User("Hello").Say("Hi").Bill(0, 0, 10_000, 0)
	fixture.Chat(b, 1, 61*time.Minute).Bill(0, 0, 10_000, 0)
	r := reportOf(t, open(t, fixture.Transcripts(b)), "retention=long")
	check.Near(t, "both prompts are written at twice the input price", r.Plan.Cost, 2*10_000*2)
}

func TestTheSessionThatGivesMostOfASavingIsNamed(t *testing.T) {
	r := reportOf(t, open(t, fixture.Transcripts(fixture.OneHeartbeat(), fixture.ThreeRequests())), "heartbeat-off")
	check.Same(t, "session", r.Plan.Steps[0].Session, "beating")

	// 38,500 is less than half of the saving beside two of 31,250.
	other := func(pause time.Duration) *sessiontest.Builder {
		return fixture.Unlisted(sessiontest.New("other")).Wait(pause).Heartbeat().Bill(0, 0, 25_000, 0)
	}
	files := fixture.Transcripts(fixture.OneHeartbeat(), other(time.Hour), other(2*time.Hour))
	check.Same(t, "among three alike", reportOf(t, open(t, files), "heartbeat-off").Plan.Steps[0].Session, "")
}

func TestSettingsThatWasteMoneyAreSwitchedOff(t *testing.T) {
	r := reportOf(t, open(t, fixture.Installed(shortTTL, wasteful(sessiontest.New("s")).Clock()), "window=30000"))
	check.Same(t, "advice", r.Pruning.Advice, SwitchOff)
	check.Same(t, "fires, and far from the bill", [2]bool{r.Pruning.Fires, r.Pruning.IsFarFromBill},
		[2]bool{true, true})
	check.Shows(t, string(r.Patch.Config), `"mode":"off"`)
	check.Near(t, "the bills never paid for that waste", r.Pruning.Saving, 0)
	check.Hides(t, fmt.Sprint(labels(r.Plan.Steps)), "pruning")
}

func TestSessionsOnAProviderThatWasLeftAreCounted(t *testing.T) {
	local := onAnotherProvider(sessiontest.New("local").Wait(24 * time.Hour))
	r := reportOf(t, open(t, fixture.Installed(shortTTL, wasteful(sessiontest.New("s")), local), "window=30000"))
	obstacle := r.Pruning.Obstacle
	check.Same(t, "advice", r.Pruning.Advice, Keep)
	check.Same(t, "obstacle", fmt.Sprint(obstacle.Model, obstacle.IsIneligible, obstacle.FormerSessions),
		"ollama/qwen3 true 1")

	other := sessiontest.New("other")
	other.Provider, other.API = "vllm", "openai-completions"
	r = reportOf(t, open(t, fixture.Transcripts(fixture.Chat(other, 1, 0), local)))
	check.Same(t, "one that is never pruned either", r.Pruning.Obstacle.FormerSessions, 0)
}

func TestNothingIsComparedOnSessionsThatAreNoEvidence(t *testing.T) {
	rough := sessiontest.New("rough")
	rough.BytesPerToken = 400
	p := reportOf(t, open(t, fixture.Installed(shortTTL, wasteful(rough)), "window=30000")).Pruning
	check.Same(t, "rounds, and a comparison", [2]bool{p.Current.Rounds > 0, p.Fires}, [2]bool{true, false})
}

func TestThereIsNothingToCompareWherePruningNeverFires(t *testing.T) {
	files := fixture.Installed(fixture.OAuth, fixture.Chat(sessiontest.New("s"), 5, time.Hour))
	p := reportOf(t, open(t, files)).Pruning
	check.Same(t, "an obstacle, and fires", [2]bool{p.Obstacle.Exists(), p.Fires}, [2]bool{false, false})
	check.Same(t, "reason", p.KeepReason, NeverFires)
}

func TestFlawedSessionsAreLeftOutOfTheSearch(t *testing.T) {
	rough, unbilled := sessiontest.New("rough"), sessiontest.New("unbilled")
	rough.BytesPerToken, unbilled.Unbilled = 400, true
	r := reportOf(t, open(t, fixture.Installed(fixture.OAuth+september,
		wasteful(sessiontest.New("sound")), wasteful(rough), wasteful(unbilled), sessiontest.New("new").User("Hello"))))
	check.Same(t, "sessions", [2]int{r.Sessions, r.Pruning.Sessions}, [2]int{4, 1})
	check.Same(t, "flaws", flaws(r), map[Flaw]int{Rough: 1, NoUsage: 1, NoRequests: 1})
}

func TestSessionsOfAnotherReleaseStayOutOfTheSearch(t *testing.T) {
	later := sessiontest.NewOfVersion("later", 4).Wait(24 * time.Hour)
	r := reportOf(t, open(t, fixture.Transcripts(wasteful(sessiontest.New("earlier")), wasteful(later))))
	check.Same(t, "engine", r.Engine, "2026.9")
	check.Same(t, "flaws", flaws(r), map[Flaw]int{OtherRelease: 1})
}

func onAnotherProvider(b *sessiontest.Builder) *sessiontest.Builder {
	b.Provider, b.Model, b.API = "ollama", "qwen3", "ollama"
	return fixture.Chat(b, 2, 0)
}

const deleted = fixture.Sessions + "gone.jsonl.deleted.2026-07-20T00-00-00.000Z"

func TestADeletedSessionDoesNotSayWhichProviderIsInUse(t *testing.T) {
	files := fixture.Installed(shortTTL, wasteful(sessiontest.New("live")))
	files[deleted] = fixture.Text(onAnotherProvider(sessiontest.New("gone").Wait(24 * time.Hour)))
	check.Same(t, "advice", reportOf(t, open(t, files, "window=30000")).Pruning.Advice, SwitchOff)
}

func TestOldSessionsAreTriedUnderTodaysRelease(t *testing.T) {
	folder := fixture.Files{
		"openclaw.json": "{" + fixture.OAuth + "}", "agents/main/agent/.keep": "",
		deleted: fixture.Text(wasteful(sessiontest.New("gone").Wait(24 * time.Hour))),
	}.Write(t)
	db, err := sql.Open("sqlite", filepath.Join(folder, "agents/main/agent/openclaw-agent.sqlite"))
	check.Must(t, err)
	_, err = db.Exec(`PRAGMA user_version = 42; CREATE TABLE transcript_events (session_id, seq, event_json);
		INSERT INTO transcript_events SELECT 'live', key, value FROM json_each(?)`,
		"["+strings.ReplaceAll(strings.TrimSpace(fixture.Text(wasteful(sessiontest.New("live")))), "\n", ",")+"]")
	check.Must(t, errors.Join(err, db.Close()))

	study, err := Open(t.Context(), fixture.OpenFolder(t, folder, store.Filter{}))
	check.Must(t, err)
	r := reportOf(t, study)
	check.Same(t, "release", r.Release.Release, config.ReleaseInfo{Version: "2026.11.10", Source: "database"})
	check.Same(t, "sessions", r.Pruning.Sessions, 2)
}

func TestTuningByHandOpensWherePruningCanTakeTheMost(t *testing.T) {
	quiet := fixture.Chat(sessiontest.New("quiet"), 2, 24*time.Hour)
	large := fixture.Chat(fixture.Prunable(sessiontest.New("large")), 1, time.Hour)
	check.Shows(t, open(t, fixture.Transcripts(large, quiet)).Examples()[0].Path, "a.jsonl")
}

func TestChoices(t *testing.T) {
	for text, problem := range map[string]string{
		"nothing": "must be like", "heartbeat-off=1h": "takes no value", "idle-reset": "whole minutes",
		"idle-reset=90s": "whole minutes", "window=15999": "from 16000", "retention=1h": "long or short",
		"model=haiku": "a provider and a model", "pruning=0": "off or a ttl",
	} {
		_, err := ParseChoice(text)
		check.Shows(t, fmt.Sprint(err), problem)
	}
	for i, choice := range choices(t, Examples()...) {
		check.Same(t, "as text", choice.String(), Examples()[i])
	}
	check.Must(t, CheckTogether(choices(t, "heartbeat-every=2h", "heartbeat-isolated", "heartbeat-every=2h")))
	check.Shows(t, fmt.Sprint(CheckTogether(choices(t, "heartbeat-off", "heartbeat-every=2h"))), "set the same thing")
}

func TestSettingsThatAreOnlyAssumedAreNotWritten(t *testing.T) {
	files := fixture.Transcripts(fixture.Chat(sessiontest.New("s"), 2, 0))
	check.Same(t, "without a config", string(reportOf(t, open(t, files)).Patch.Config), "{}")
	check.Shows(t, string(reportOf(t, open(t, files, "ttl=7m")).Patch.Config), `"ttl":"7m"`)
}

func TestForksAreNoFurtherEvidence(t *testing.T) {
	// The original has nine requests, which are most of a fork that adds eight, and half of one that adds nine.
	fork := func(turns int) *sessiontest.Builder {
		return fixture.Chat(wasteful(sessiontest.New("fork")), turns, time.Duration(turns)*time.Second)
	}
	files := fixture.Installed(fixture.OAuth+september, wasteful(sessiontest.New("first")), fork(8), fork(9))
	r := reportOf(t, open(t, files))
	check.Same(t, "sessions and requests", [2]int{r.Pruning.Sessions, r.Pruning.Requests}, [2]int{2, 9 + 18})
	check.Same(t, "flaws", flaws(r), map[Flaw]int{MostlyRepeats: 1})
}

func TestPruningThatIsOnlyAssumedIsAStepWhereTheSessionsRanWithout(t *testing.T) {
	// Three of the four results may be trimmed, and are for the two requests that follow a long pause.
	b := fixture.Prunable(sessiontest.NewOfVersion("s", 4).Read("kept", sessiontest.Filler(15_000)))
	files := fixture.Transcripts(fixture.Chat(b, 2, 2*time.Hour))
	r := reportOf(t, open(t, files, "window=30000"))
	check.Same(t, "worth it", r.Pruning.IsWorthSwitchingOn, true)
	const trimmedTokens = 3 * float64(15_000-fixture.TrimmedChars) / 4
	check.Within(t, "saving", r.Pruning.Saving, 2*trimmedTokens*sessiontest.WritePrice, 0.001)
	check.Shows(t, fmt.Sprint(labels(r.Options)), "pruning=")
}
