package sessiontest

import (
	"bytes"
	"fmt"
	"strings"
	"time"
)

// Shape is a kind of session, for benchmarks.
type Shape struct {
	Name string
	step func(*Builder, output)
}

// Shapes lists the ordinary kind of session first, then the awkward ones.
var Shapes = []Shape{
	{"flat", ordinaryTurn},
	{"compacted", func(b *Builder, o output) {
		const full = 180_000
		ordinaryTurn(b, o)
		if b.prompt > full {
			b.Compact()
		}
	}},
	{"images", func(b *Builder, o output) {
		picture := Image(bytes.Repeat([]byte{byte(o.IntN(256))}, 20_000+o.IntN(200_000)))
		b.Wait(o.gap()).User("Look [media attached: shot.png]", picture)
		b.Call("browser", "action", "screenshot", []Block{picture}).Say("I see.")
	}},
	{"references", func(b *Builder, o output) {
		b.Wait(o.gap()).User("Next.").Read("inbox", "[media attached: a.png]\n"+o.log(2000, "warn  slow")).Say("Read.")
	}},
	{"cjk", func(b *Builder, o output) {
		b.Wait(o.gap()).User("请读一下这个文件。")
		b.Read("文档.md", strings.Repeat("上下文剪枝会修改旧的工具结果，日本語も한국어도。\n", 20+o.IntN(600))).Say("好的。")
	}},
	{"tiny", func(b *Builder, o output) {
		b.Wait(o.gap()).User("ok?").Read("a", "1").Say("ok")
	}},
	{"loop", func(b *Builder, o output) {
		b.Wait(o.gap()/8).Read(fmt.Sprint("src/", o.IntN(500)), o.log(200+o.IntN(9000), "warn  slow"))
	}},
	{"failing", func(b *Builder, o output) {
		b.Wait(o.gap()).User("Are you there?").reply("error", []Block{})
	}},
	{"heartbeats", func(b *Builder, o output) {
		b.Wait(30*time.Minute).User(HeartbeatPoll).Read("HEARTBEAT.md", o.manual(400)).Say("NO_REPLY")
		if o.IntN(16) == 0 {
			ordinaryTurn(b, o)
		}
	}},
	{"switching", func(b *Builder, o output) {
		b.Model = o.pick("claude-opus-4-5", "claude-3-7-sonnet")
		ordinaryTurn(b, o)
	}},
}

func (o output) gap() time.Duration {
	return []time.Duration{20, 90, 400, 4000}[o.IntN(4)] * time.Second
}

func ordinaryTurn(b *Builder, o output) {
	b.Wait(o.gap()).User(o.manual(100))
	for range o.IntN(4) {
		size, path := 100<<o.IntN(9), fmt.Sprint("src/", o.IntN(500), ".ts")
		result := o.source(path, size)
		if o.IntN(2) == 0 {
			result = o.tests(size, 0)
		}
		b.Call(o.pick("read", "exec", "web_fetch"), "path", path, []Block{Text(result)}, Thinking(o.manual(300)))
	}
	b.Say(o.manual(400))
}

// Generate returns a session of this shape and at least that size. The same seed gives the same bytes.
func (s Shape) Generate(size int, seed uint64) []byte {
	b, o := New(fmt.Sprint(s.Name, "-", seed)).User("Let us begin."), newOutput(seed)
	for len(b.Bytes()) < size {
		s.step(b, o)
	}
	return b.Bytes()
}
