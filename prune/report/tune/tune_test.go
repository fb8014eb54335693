package tune

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"prunectl/prune/billing"
	"prunectl/prune/config"
	"prunectl/prune/report"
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

func reportOf(t *testing.T, study *Study, asked ...string) *Report {
	t.Helper()
	var options Options
	for _, text := range asked {
		choice, err := ParseChoice(text)
		check.Must(t, err)
		options.Asked = append(options.Asked, choice)
	}
	r, err := study.Report(t.Context(), options)
	check.Must(t, err)
	return r
}

func labels(options []Option) (labels []string) {
	for _, o := range options {
		labels = append(labels, o.Label)
	}
	return labels
}

// wasteful is pruned on a live cache by a ttl of one minute, at a window of 30,000.
func wasteful(b *sessiontest.Builder) *sessiontest.Builder {
	return fixture.Prunable(b).Wait(2*time.Minute).User("More").Read("a", "b").Say("Done")
}

const shortTTL = fixture.OAuth + `agents: {defaults: {contextPruning: {mode: "cache-ttl", ttl: "1m"}}},`

func TestOptionsAreRankedAndSayWhatTheyGiveUp(t *testing.T) {
	r := reportOf(t, open(t, fixture.Transcripts(fixture.OneHeartbeat())))
	check.Same(t, "options", labels(r.Options), []string{"heartbeat-off", "heartbeat-isolated", "retention=long"})
	check.Near(t, "base", *r.BaseCost, 114_750)
	// The heartbeat's own bill, and its 200 tokens in the next prompt.
	check.Near(t, "saving", r.Options[0].Saving, 30_200*1.25+500+200*1.25)
	check.Shows(t, r.Options[0].GivesUp, "1 of 1 did more")
	check.Shows(t, r.Headline, "heartbeat-off would have saved the most", "(34%)")
	check.Hides(t, string(r.Patch.Config), "heartbeat")
}

func TestAnOptionThatIsAskedForIsListedAndPatched(t *testing.T) {
	r := reportOf(t, open(t, fixture.Transcripts(fixture.ThreeRequests())), "idle-reset=10m", "heartbeat-isolated")
	check.Same(t, "options", labels(r.Options), []string{"idle-reset=10m", "retention=long", "heartbeat-isolated"})
	check.Shows(t, r.Options[0].GivesUp, "forgets the conversation once")
	check.Shows(t, r.Options[2].GivesUp, "changed nothing")
	check.Shows(t, string(r.Patch.Config), `"idleMinutes":10`, `"isolatedSession":true`)
}

func TestWhatTheConfigHasAlreadyIsNotOffered(t *testing.T) {
	for heartbeat, want := range map[string][]string{
		`{isolatedSession: true}`: {"heartbeat-off", "retention=long"},
		`{every: "0m"}`:           {"retention=long"},
	} {
		files := fixture.Installed("agents: {defaults: {heartbeat: "+heartbeat+"}}", fixture.OneHeartbeat())
		check.Same(t, heartbeat, labels(reportOf(t, open(t, files)).Options), want)
	}
}

func TestARangeIsGivenOnlyWhereItsEndsDiffer(t *testing.T) {
	ranged := reportOf(t, open(t, fixture.Transcripts(fixture.ThreeRequests()))).Options[0]
	// The first two cost 28,300, and the third 1,310 + 400 + 500 or 26,600 + 500.
	check.Same(t, "certainty", ranged.Certainty, "the bill would be 30.5k units to 55.4k units")
	sure := reportOf(t, open(t, fixture.Transcripts(fixture.Chat(sessiontest.New("s"), 2, 0)))).Options[0]
	check.Same(t, "without gaps", sure.Label+": "+sure.Certainty, "retention=long: close estimate")
}

func TestTheSessionThatGivesMostOfASavingIsNamed(t *testing.T) {
	r := reportOf(t, open(t, fixture.Transcripts(fixture.OneHeartbeat(), fixture.ThreeRequests())))
	check.Same(t, "session", r.Options[0].Label+" "+r.Options[0].Session, "heartbeat-off beating")

	// 38,500 is less than half of the saving beside two of 31,250.
	other := func(pause time.Duration) *sessiontest.Builder {
		return fixture.Chat(sessiontest.New("other"), 1, pause).Heartbeat().Bill(0, 0, 25_000, 0)
	}
	r = reportOf(t, open(t, fixture.Transcripts(fixture.OneHeartbeat(), other(time.Hour), other(2*time.Hour))))
	check.Same(t, "among three alike", r.Options[0].Label+" "+r.Options[0].Session, "heartbeat-off ")
}

func TestSettingsThatWasteMoneyAreSwitchedOff(t *testing.T) {
	r := reportOf(t, open(t, fixture.Installed(shortTTL, wasteful(sessiontest.New("s"))), "window=30000"))
	check.Same(t, "advice", r.Advice, SwitchOff)
	check.Same(t, "fires", r.Fires, true)
	check.Shows(t, string(r.Patch.Config), `"mode":"off"`)
	check.Shows(t, strings.Join(r.Notes, "\n"), "but the bills come to")
	check.Shows(t, r.Headline, "Nothing that was tried would have lowered")
	check.Shows(t, r.Summary, "no cheaper than these sessions were billed")
	check.Hides(t, fmt.Sprint(labels(r.Ranked)), "pruning off")
}

func TestASavingIsNoMoreThanTheBillsPaid(t *testing.T) {
	// The bill is 10,000 units. Current settings that replay dearer cannot add to the saving.
	for current, want := range map[float64]float64{9500: 500, 10_000: 1000, 14_000: 1000} {
		check.Near(t, fmt.Sprint(current), report.Saving(10_000, current, 9000), want)
	}
	r := &Report{Advice: SwitchOff, BaseCost: new(10_000.0), CostUnit: billing.InputTokens}
	r.rank(1000, true)
	check.Shows(t, r.Headline, "only pruning off may have saved anything: perhaps 1.00k units (10%)")
}

func TestSessionsOnAProviderThatWasLeftAreCounted(t *testing.T) {
	local := sessiontest.New("local")
	local.Provider, local.API = "ollama", "ollama"
	r := reportOf(t, open(t, fixture.Transcripts(wasteful(sessiontest.New("s")), fixture.Chat(local, 1, 24*time.Hour))))
	check.Shows(t, r.Summary, "never prunes ollama")
	check.Shows(t, fmt.Sprint(r.Notes), "leaves out 1 session on a provider that is pruned")

	other := sessiontest.New("other")
	other.Provider, other.API = "vllm", "openai-completions"
	check.Same(t, "one that is never pruned either", reportOf(t, open(t, fixture.Transcripts(fixture.Chat(other, 1, 0), local))).Notes, []string{})
}

func TestNothingIsComparedOnSessionsThatAreNoEvidence(t *testing.T) {
	rough := sessiontest.New("rough")
	rough.BytesPerToken = 400
	r := reportOf(t, open(t, fixture.Installed(shortTTL, wasteful(rough)), "window=30000"))
	check.Same(t, "rounds, and a comparison", [2]bool{r.Current.Rounds > 0, r.Fires}, [2]bool{true, false})
}

func TestThereIsNothingToCompareWherePruningNeverFires(t *testing.T) {
	r := reportOf(t, open(t, fixture.Installed(fixture.OAuth, fixture.Chat(sessiontest.New("s"), 5, time.Hour))))
	check.Same(t, "searched and fires", [2]bool{r.WasSearched, r.Fires}, [2]bool{true, false})
	check.Shows(t, r.Summary, "never fires")
}

func TestFlawedSessionsAreLeftOutOfTheSearch(t *testing.T) {
	rough, unbilled := sessiontest.New("rough"), sessiontest.New("unbilled")
	rough.BytesPerToken, unbilled.Unbilled = 400, true
	files := fixture.Installed(fixture.OAuth+september, wasteful(sessiontest.New("sound")), wasteful(rough), wasteful(unbilled), sessiontest.New("new").User("Hello"))
	r := reportOf(t, open(t, files))
	check.Same(t, "sessions", [3]int{r.AllSessions, r.Sessions, len(r.Skipped)}, [3]int{4, 1, 3})
	check.Shows(t, fmt.Sprint(r.Skipped), "more than its bills can have held", "no usage on record", "no request")
}

func onAnotherProvider(b *sessiontest.Builder) *sessiontest.Builder {
	b.Provider, b.Model, b.API = "ollama", "qwen3", "ollama"
	return fixture.Chat(b, 2, 0)
}

func TestNoAdviceIsForAProviderThatWasLeft(t *testing.T) {
	files := fixture.Installed(shortTTL, wasteful(sessiontest.New("old")), onAnotherProvider(sessiontest.New("new").Wait(24*time.Hour)))
	r := reportOf(t, open(t, files, "window=30000"))
	check.Same(t, "advice", r.Advice, Keep)
	check.Same(t, "searched", r.WasSearched, false)
	check.Shows(t, r.Summary, "never prunes ollama/qwen3")
}

const deleted = fixture.Sessions + "gone.jsonl.deleted.2026-07-20T00-00-00.000Z"

func TestADeletedSessionDoesNotSayWhichProviderIsInUse(t *testing.T) {
	files := fixture.Installed(shortTTL, wasteful(sessiontest.New("live")))
	files[deleted] = fixture.Text(onAnotherProvider(sessiontest.New("gone").Wait(24 * time.Hour)))
	check.Same(t, "advice", reportOf(t, open(t, files, "window=30000")).Advice, SwitchOff)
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
	check.Same(t, "sessions", r.Sessions, 2)
	check.Same(t, "example", study.Example().ID, "live")
}

func TestChoices(t *testing.T) {
	for text, problem := range map[string]string{
		"nothing": "must be like", "heartbeat-off=1h": "takes no value", "idle-reset": "whole minutes", "idle-reset=90s": "whole minutes",
		"window=15999": "from 16000", "retention=1h": "long or short",
	} {
		_, err := ParseChoice(text)
		check.Shows(t, fmt.Sprint(err), problem)
	}
	for i, choice := range usualChoices() {
		check.Same(t, "as text", choice.String(), Examples()[i])
	}
	off, every, isolated := usualChoices()[0], usualChoices()[1], usualChoices()[2]
	check.Must(t, CheckTogether([]Choice{every, isolated, every}))
	check.Shows(t, fmt.Sprint(CheckTogether([]Choice{off, every})), "set the same thing")
}

func TestSettingsThatAreOnlyAssumedAreNotWritten(t *testing.T) {
	b := fixture.Chat(sessiontest.New("s"), 2, 0)
	check.Same(t, "without a config", string(reportOf(t, open(t, fixture.Transcripts(b))).Patch.Config), "{}")
	check.Shows(t, string(reportOf(t, open(t, fixture.Transcripts(b), "ttl=7m")).Patch.Config), `"ttl":"7m"`)
}

func TestForksAreNoFurtherEvidence(t *testing.T) {
	// The original has nine requests, which are most of a fork that adds eight, and half of one that adds nine.
	fork := func(turns int) *sessiontest.Builder {
		return fixture.Chat(wasteful(sessiontest.New("fork")), turns, time.Duration(turns)*time.Second)
	}
	r := reportOf(t, open(t, fixture.Installed(fixture.OAuth+september, wasteful(sessiontest.New("original")), fork(8), fork(9))))
	check.Same(t, "sessions and requests", [2]int{r.Sessions, r.Requests}, [2]int{2, 9 + 18})
	check.Shows(t, fmt.Sprint(r.Skipped), "b.jsonl", "repeats an older session")
}

func TestTheOneHourCacheExpiresToo(t *testing.T) {
	b := sessiontest.New("s")
	b.Model = "claude-unlisted"
	b.User("Hello").Say("Hi").Bill(0, 0, 10_000, 0)
	fixture.Chat(b, 1, 61*time.Minute).Bill(0, 0, 10_000, 0)
	r := reportOf(t, open(t, fixture.Transcripts(b)), "retention=long")
	long := r.Options[slices.Index(labels(r.Options), "retention=long")]
	check.Near(t, "both prompts are written at twice the input price", long.Cost, 2*10_000*2)
}

func TestSessionsOfAnotherReleaseStayOutOfTheSearch(t *testing.T) {
	later := sessiontest.NewOfVersion("later", 4).Wait(24 * time.Hour)
	r := reportOf(t, open(t, fixture.Transcripts(wasteful(sessiontest.New("earlier")), wasteful(later))))
	check.Same(t, "engine", r.Engine, "2026.9")
	check.Same(t, "sessions", r.Sessions, 1)
	check.Shows(t, fmt.Sprint(r.Skipped), "a.jsonl", "another release")
}
