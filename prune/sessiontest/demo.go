package sessiontest

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"time"
)

const demoID = "7f3c9a52-demo"

// DemoSessions returns the whole sample by id: the main session, and a session for each run of a cron job.
func DemoSessions() map[string][]byte {
	const firstRun, every = 5*time.Hour + 10*time.Minute, 8 * time.Hour
	sessions := map[string][]byte{demoID: Demo()}
	for i, id := range []string{"2b86e1d4-demo", "59d07c3e-demo", "a41f6b90-demo", "e7c2385a-demo"} {
		b := newDemo(id).Wait(firstRun + time.Duration(i)*every)
		sessions[id] = reportOnOrders(b, newOutput(uint64(2+i))).Bytes()
	}
	return sessions
}

func newDemo(id string) *Builder {
	b := NewOfVersion(id, 4)
	b.Model = "claude-sonnet-4-5"
	b.BytesPerToken = 3.8
	return b
}

func reportOnOrders(b *Builder, out output) *Builder {
	b.User("[cron:5b1e6f0a-3c2d-4e8f-9a47-d2c81b7e6f35 Order report] List the orders that are stuck, and say why.")
	for _, region := range []string{"eu", "uk", "us"} {
		b.Call("exec", "command", "./stuck-orders.sh "+region, []Block{Text(out.orders(9000))})
		b.Call("exec", "command", "kubectl logs deploy/orders-"+region+" --since=8h",
			[]Block{Text(out.log(9000, "warn  order held for review"))})
	}
	return b.Say("The list of stuck orders is in the team's channel. Most are waiting for a payment.")
}

// Demo returns the sample's main session. On its first day the agent overflows and forgets a rule; on the second
// it helps to track down failing checkouts. Heartbeats fill the nights. At a window of 64,000
// tokens its next request has a trim, a clear, a protected result and both substitutions.
func Demo() []byte {
	b, out := newDemo(demoID), newOutput(1)
	forgetARule(b.Wait(7*time.Hour), out)
	beat(b, 32)
	fixCheckout(b.Wait(20*time.Minute), out)
	beat(b, 7)
	b.Wait(30 * time.Minute).User(HeartbeatPoll).Say("The certificate of payments-gw expires in 6 days.")
	beat(b, 8)
	return b.Bytes()
}

func beat(b *Builder, times int) {
	for range times {
		b.Wait(30 * time.Minute).Heartbeat()
	}
}

func forgetARule(b *Builder, out output) {
	const pages, storedChars = 13, 15_900
	b.User("A house rule for you: we deploy in the morning, and never on a Friday.").Say("Noted.")
	b.Wait(4 * time.Minute).User("Read our payment gateway's whole manual, and tell me what changed this year.")
	for page := range pages {
		const notice = "[... %d more characters truncated; rerun with narrower args if needed]"
		text := out.manual(storedChars + 100)[:storedChars] + fmt.Sprintf(notice, 20_000+out.IntN(90_000))
		url := fmt.Sprint("https://docs.payments.example/manual/", page+1)
		b.Call("browser", "url", url, []Block{Text(text)}).Wait(9 * time.Second)
	}
	b.Fail("prompt is too long").Fail("prompt is too long")
	b.Wait(2 * time.Minute).User("Are you still there?")
	b.CompactTo("Summary unavailable.").Say("Yes. What can I do for you?")
}

func fixCheckout(b *Builder, out output) {
	run := func(command, result string, before ...Block) {
		b.Call("exec", "command", command, []Block{Text(result)}, before...)
	}
	read := func(paths ...string) {
		for _, path := range paths {
			b.Read(path, out.source(path, 3000)).Wait(6 * time.Second)
		}
	}

	b.User("Morning! Checkout has been failing for about one order in ten since last night. This is the dashboard.\n"+
		"[media attached: media://inbound/dashboard.png (image/png)]", Image(Chart(1)))
	run("kubectl logs deploy/checkout --since=12h",
		out.log(11_000, "error payment capture failed: read ECONNRESET upstream=payments-gw:8443"),
		Thinking("The errors start around the nightly deploy. Logs first, then what changed."))
	run("git log --stat --since=yesterday", out.history(2600))
	read("src/checkout/handler.ts", "src/checkout/cart.ts", "src/payments/gateway.ts")
	b.Read("src/payments/client.ts", out.source("src/payments/client.ts", 9000))
	b.Say("The failures are connection resets from the payment gateway, " +
		"and they began with the deploy that turned on keep-alive. " +
		"I suspect that we reuse sockets which the gateway has already closed.")

	b.Wait(3 * time.Minute).User("Plausible. What does their documentation say about idle timeouts?")
	b.Call("web_fetch", "url", "https://docs.payments.example/connections", []Block{Text(out.manual(8500))})
	read("src/http/agent.ts", "src/http/retry.ts", "src/config/defaults.ts")
	b.Say("They close idle connections after 5 seconds, and our pool keeps them for 60. " +
		"I can shorten ours and retry once on a reset.")

	b.Wait(12 * time.Minute).User("Do it, but a retry must never charge anyone twice.")
	read("src/payments/idempotency.ts", "src/payments/capture.ts", "src/orders/store.ts", "src/orders/events.ts")
	b.Call("edit", "path", "src/http/agent.ts", []Block{Text("Replaced 1 block in src/http/agent.ts.")},
		Text("Every capture already has an idempotency key, so a retry is safe."))
	b.Call("edit", "path", "src/http/retry.ts", []Block{Text("Replaced 2 blocks in src/http/retry.ts.")})
	run("npm test", out.tests(7000, 2))
	read("test/payments/capture.test.ts", "test/http/retry.test.ts")
	run("npm test -- payments http", out.tests(2500, 0))
	b.Say("Fixed: sockets now idle for 4 seconds, and a reset is retried once with the same key. " +
		"Two tests assumed no retry; I updated them.")

	b.Wait(95 * time.Minute).User("Back from lunch. Can this go out now?")
	b.Say("Yes. The change is small and a rollback is one command. I would send 10% of traffic to it first.")

	b.Wait(9 * time.Minute).User("Go ahead. And which orders do we need to recover?")
	run("./deploy.sh checkout --canary 10", out.log(2400, "info  canary healthy, holding at 10%"))
	run("psql -c \"select * from orders where state = 'capture_failed'\"", out.orders(10_000))
	read("scripts/recover.ts", "src/orders/refunds.ts", "src/notify/email.ts", "src/notify/templates.ts")
	run("npx tsx scripts/recover.ts --dry-run", out.orders(6500))
	b.Say("The canary is healthy. The failed orders were authorised but never captured, " +
		"so the script can capture them without asking anyone to pay again.")

	b.Wait(70*time.Minute).User("Here is the dashboard now. Looks better?", Image(Chart(2)))
	b.Say("Much better: no resets on the canary, while the old pods still fail at the same rate.")

	b.Wait(2 * time.Minute).User("Roll it out, and check whether other services have the same problem.")
	run("./deploy.sh checkout --canary 100", out.log(2400, "info  rollout complete, 12 of 12 pods ready"))
	run("rg -n keepAlive services/", out.matches(6000))
	read("services/shipping/carrier.ts", "services/shipping/labels.ts", "services/search/indexer.ts",
		"services/billing/invoices.ts", "services/billing/tax.ts", "services/mailer/transport.ts",
		"services/mailer/queue.ts", "services/search/client.ts", "services/auth/tokens.ts")
	b.Read("src/payments/client.ts", out.source("src/payments/client.ts", 9000))
	b.Say("It is live everywhere. Shipping has the same 60-second pool, " +
		"but its carrier keeps connections for 75, so it is safe for now.")

	b.Wait(25 * time.Minute).User("Please draft the incident report.")
	run("git diff main~3", out.history(3200))
	b.Call("write", "path", "docs/incidents/checkout-resets.md",
		[]Block{Text("Wrote docs/incidents/checkout-resets.md.")})
	b.Say("The draft is in docs/incidents/checkout-resets.md, with the timeline, the cause and three follow-ups.")

	b.Wait(65 * time.Minute).User("One last look at the logs before I go home?")
	run("kubectl logs deploy/checkout --since=2h", out.log(9500, "info  retried once on a closed socket, captured"))
	b.Say("No failed checkouts in two hours, and the one retry succeeded. Have a good evening.")
}

// Chart returns a small PNG that differs with the seed.
func Chart(seed int) []byte {
	const width, height = 160, 90
	picture := image.NewGray(image.Rect(0, 0, width, height))
	for x := range width {
		for y := range (x*x*seed/7)%height + 1 {
			picture.SetGray(x, height-1-y, color.Gray{Y: uint8(255 - y*2)})
		}
	}
	var encoded bytes.Buffer
	// Without compression the bytes do not depend on the version of Go.
	if err := (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&encoded, picture); err != nil {
		panic(err) // A buffer does not fail.
	}
	return encoded.Bytes()
}
