package cost

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"prunectl/prune/billing"
	"prunectl/prune/sessiontest"
	"prunectl/prune/sessiontest/check"
	"prunectl/prune/sessiontest/fixture"
	"prunectl/prune/store"
)

func TestRunsOfAJobAddUpUnderItsLatestName(t *testing.T) {
	cronRun := func(hour time.Duration, name, model string) *sessiontest.Builder {
		return answer(house(name+model).Wait(hour*time.Hour).User("[cron:7 "+name+"] look"), model)
	}
	files := fixture.Transcripts(cronRun(1, "old", cheap), cronRun(2, "poll", dear), cronRun(3, "poll", cheap))
	jobs := run(t, files.Open(t)).ByJob
	check.Same(t, "jobs", jobs, []Job{{Row{"cron:poll", jobs[0].Cost, 1, 30_000}, 3, "house/dear", 1}})
	check.Near(t, "cost", jobs[0].Cost, 2*cheapBill+dearBill)
}

func TestARewoundReplyBelongsToTheJobOfItsTurn(t *testing.T) {
	b := answer(ask(answer(beat(chat(house("s"), cheap, 1)), dear)).From(3), cheap)
	r := run(t, fixture.Transcripts(b).Open(t))
	hasRows(t, r.ByTrigger, map[string]float64{"user": 2 * cheapBill, Abandoned: dearBill})
	hasRows(t, []Row{r.ByJob[0].Row, r.ByJob[1].Row}, map[string]float64{"chat": 2 * cheapBill, "heartbeat": dearBill})
}

func TestChildrenAddUpAtAnyDepth(t *testing.T) {
	// The last two records name each other, which adds up one way only.
	parents := [][2]string{{"top", ""}, {"child", "top"}, {"grandchild", "child"}, {"x", "y"}, {"y", "x"}}
	files := fixture.Files{}
	var records []string
	for i, pair := range parents {
		id := pair[0]
		files[fixture.Sessions+id+".jsonl"] = fixture.Text(chat(house(id).Wait(time.Duration(i)*time.Hour), cheap, 1))
		const record = `"agent:main:%s": {"sessionId": %[1]q, "spawnedBy": "agent:main:%s"}`
		records = append(records, fmt.Sprintf(record, id, pair[1]))
	}
	files[fixture.Sessions+"sessions.json"] = "{" + strings.Join(records, ",") + "}"
	with := map[string]float64{}
	for _, s := range run(t, files.Open(t)).BySession {
		with[s.Name] = s.WithChildren
	}
	check.Near(t, "top", with["top"], 3*cheapBill)
	check.Near(t, "child", with["child"], 2*cheapBill)
	check.Near(t, "grandchild", with["grandchild"], cheapBill)
	check.Near(t, "the ring", with["x"]+with["y"], 3*cheapBill)
}

func TestAChildBelongsToTheSessionThatThenHadTheKey(t *testing.T) {
	session := func(key, spawnedBy string, began int64) *tally {
		return &tally{
			Facts:   &Facts{Found: &store.Session{Key: key, SpawnedBy: spawnedBy}},
			account: &billing.Account{Statement: &billing.Statement{Began: began}},
		}
	}
	first, second, third := session("main", "", 10), session("main", "", 20), session("main", "", 30)
	child := session("child", "main", 25)
	check.Same(t, "the second", parentsOf([]*tally{third, first, child, second})[child] == second, true)
}

func TestAJobNamesOtherModelsThatHadAPartInIt(t *testing.T) {
	// Beside $0.05 on the dear model, 30 cheap turns are 86% of the job and 50 are 91%.
	for turns, want := range map[int]int{30: 1, 50: 0} {
		job := run(t, fixture.Transcripts(chat(chat(house("s"), dear, 1), cheap, turns)).Open(t)).ByJob[0]
		check.Same(t, "main model", job.Model, "house/cheap")
		check.Same(t, "other models", job.OtherModels, want)
	}
}
