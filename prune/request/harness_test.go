package request_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"prunectl/prune"
	"prunectl/prune/history"
	"prunectl/prune/internal/entrytest"
	"prunectl/prune/request"
	"prunectl/prune/settings"
)

// Property tests are seeded, unless -rapid.seed says otherwise.
func init() { _ = flag.Set("rapid.seed", "1") }

type (
	object  = entrytest.Object
	entries = []entrytest.Entry
)

const cleared = "[Old tool result content cleared]"

var (
	user, reply, result = entrytest.User, entrytest.Reply, entrytest.Result
	call, image         = entrytest.Call, entrytest.Image

	july, september = prune.ReleaseOf(prune.July), prune.ReleaseOf(prune.September)
)

func x(n int) string { return strings.Repeat("x", n) }

func notice(n int) string {
	return fmt.Sprintf("[... %d more characters truncated; rerun with narrower args if needed]", n)
}

func trimNote(head, tail, length int) string {
	return fmt.Sprintf("\n\n[Tool result trimmed: kept first %d chars and last %d chars of %d chars.]",
		head, tail, length)
}

// trimmedXs is what the default settings leave of x(n).
func trimmedXs(n int) string { return x(1500) + "\n...\n" + x(1500) + trimNote(1500, 1500, n) }

// read is a call of 2 chars, and its result.
func read(id string, content ...any) entries { return entries{reply(call(id)), result(id, content...)} }

// turns are that many completed turns of 2 chars.
func turns(n int) entries { return slices.Repeat(entries{user("q"), reply("a")}, n) }

// reading is a turn that reads texts one by one, and then has three replies that protect none of them.
// It has 6 chars, and 2 for each call, besides the texts.
func reading(texts ...string) entries {
	given := entries{user("q")}
	for i, text := range texts {
		given = append(given, read(fmt.Sprint("r", i), text)...)
	}
	return slices.Concat(given, entries{reply("a")}, turns(2))
}

// asked is a turn with one result, on line 4.
func asked(content ...any) entries {
	return slices.Concat(entries{user("q")}, read("r0", content...), entries{reply("a")})
}

// A rig sends the requests of a conversation. Its fields may be changed between them.
type rig struct {
	settings.Pruning
	prune.Route
	clock        request.ClockState
	historyLimit int

	conversation *history.Conversation
	builder      *history.Builder
	engine       *request.Engine
}

// newRig has the default settings with pruning on, an eligible route and a clock that has run out.
func newRig(t testing.TB, release *prune.Release, window int, given ...entries) *rig {
	r := &rig{
		Pruning: settings.Defaults(), Route: prune.Route{WindowTokens: window, Eligible: true},
		clock: request.ClockExpired,
	}
	r.Mode, r.conversation = settings.ModeCacheTTL, entrytest.NewConversation(t, release, slices.Concat(given...)...)
	return r
}

func (r *rig) off() *rig {
	r.Mode = settings.ModeOff
	return r
}

func (r *rig) start() {
	r.builder = r.conversation.NewBuilder(r.historyLimit)
	r.engine = request.New(r.conversation, func(int) prune.Rate { return 1 })
	r.engine.Restart(r.Pruning)
}

// next sends the next request, from the memory on record.
func (r *rig) next() sent {
	r.start()
	record, _ := r.conversation.Record()
	r.engine.Restore(record)
	return r.send(r.builder.Next(entrytest.Claude, r.Route))
}

// past sends one of the conversation's requests, with the memory of those that it sent before.
func (r *rig) past(index int, clock request.ClockState) sent {
	if r.clock = clock; r.engine == nil {
		r.start()
	}
	return r.send(r.builder.Past(index, r.Route))
}

// sent is a request. Its results are given as their blocks joined with "+".
type sent struct {
	request.Outcome
	items   []request.Item
	users   []string
	results []string
}

func (r *rig) send(context *history.Context) (s sent) {
	s.Outcome = r.engine.Send(context, r.Route, r.clock)
	s.items = r.engine.Items()
	for _, item := range s.items {
		switch m := item.Sent(); m.Role {
		case prune.RoleUser:
			s.users = append(s.users, r.content(m))
		case prune.RoleToolResult:
			s.results = append(s.results, r.content(m))
		}
	}
	return s
}

func (r *rig) content(m *prune.Message) string {
	blocks := make([]string, len(m.Blocks))
	for i := range m.Blocks {
		blocks[i] = "image"
		if m.Blocks[i].Kind != prune.Image {
			blocks[i] = r.conversation.Texts.Of(&m.Blocks[i])
		}
	}
	return strings.Join(blocks, "+")
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\ngot  %v\nwant %v", what, got, want)
	}
}

// brief writes long runs of a character as x×100.
func brief(texts []string) string {
	var out strings.Builder
	for runes := []rune(fmt.Sprintf("%q", texts)); len(runes) > 0; {
		run := 1
		for run < len(runes) && runes[run] == runes[0] {
			run++
		}
		if run > 9 {
			fmt.Fprintf(&out, "%c×%d ", runes[0], run)
		} else {
			out.WriteString(string(runes[:run]))
		}
		runes = runes[run:]
	}
	return out.String()
}

func (s sent) has(t *testing.T, results ...string) {
	t.Helper()
	if !slices.Equal(s.results, results) {
		t.Errorf("results:\ngot  %s\nwant %s", brief(s.results), brief(results))
	}
}

func inBoth(t *testing.T, test func(t *testing.T, release *prune.Release)) {
	for _, release := range []*prune.Release{july, september} {
		t.Run(release.Name, func(t *testing.T) { test(t, release) })
	}
}

// pick returns what a test expects of a release.
func pick[T any](release *prune.Release, inJuly, inSeptember T) T {
	if release == july {
		return inJuly
	}
	return inSeptember
}
