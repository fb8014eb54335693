package sessiontest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// output makes up what tools print. Each method returns about that many bytes.
type output struct{ *rand.Rand }

func newOutput(seed uint64) output { return output{rand.New(rand.NewPCG(seed, 0))} }

func (o output) pick(choices ...string) string { return choices[o.IntN(len(choices))] }

func (o output) noun() string {
	return o.pick("Order", "Payment", "Cart", "Refund", "Receipt", "Customer", "Shipment", "Invoice")
}

func fill(size int, piece func(n int) string) string {
	var text strings.Builder
	for n := 0; text.Len() < size; n++ {
		text.WriteString(piece(n))
	}
	return strings.TrimRight(text.String(), "\n")
}

// log has one telling line in its middle, where a trim cuts.
func (o output) log(size int, telling string) string {
	const lineBytes = 70
	return fill(size, func(n int) string {
		line := fmt.Sprintf("info  %s %d in %dms trace=%08x",
			o.pick("POST /checkout", "GET /cart", "POST /cart/items", "GET /health"),
			200+o.IntN(2), 8+o.IntN(400), o.Uint32())
		if n == size/lineBytes/2 {
			line = telling
		}
		return fmt.Sprintf("08:%02d:%02d.%03d %s\n", n/4%60, n%4*15+o.IntN(15), o.IntN(1000), line)
	})
}

func (o output) source(path string, size int) string {
	return "// " + path + "\nimport { db, log, metrics } from \"../platform\";\n\n" + fill(size, func(int) string {
		noun, verb := o.noun(), o.pick("load", "confirm", "capture", "cancel", "sync", "verify")
		return fmt.Sprintf(`export async function %[1]s%[2]s(id: string): Promise<%[2]s> {
  const %[3]s = await db.%[3]ss.find(id);
  if (!%[3]s) throw new NotFound("%[3]s", id);
  metrics.count("%[3]s.%[1]s");
  return client.post("/v2/%[3]ss/%[1]s", %[3]s, { timeout: %[4]d });
}

`, verb, noun, strings.ToLower(noun), 1000*(1+o.IntN(8)))
	})
}

func (o output) history(size int) string {
	return fill(size, func(int) string {
		noun := strings.ToLower(o.noun())
		return fmt.Sprintf("%07x %s %s\n src/%ss/%s.ts | %d ++--\n\n", o.IntN(1<<28),
			o.pick("Keep connections alive for", "Log slow calls on", "Validate", "Cache"),
			noun, noun, o.pick("client", "store", "handler"), 2+o.IntN(40))
	})
}

func (o output) manual(size int) string {
	return fill(size, func(n int) string {
		return fmt.Sprintf("## %d. %s requests\n\n%s\n%s\n\n", n+1, o.noun(),
			o.pick("Idle connections are closed after 5 seconds.",
				"Send an Idempotency-Key header with every write.", "All calls need TLS 1.3."),
			o.pick("A repeated key returns the first response for 24 hours.",
				"Back off when you get a 429.", "Amounts are in minor units."))
	})
}

func (o output) tests(size, failures int) string {
	passed := fill(size, func(int) string {
		return fmt.Sprintf("  ✓ %s %s (%d ms)\n", o.noun(),
			o.pick("is stored once", "survives a timeout", "rejects a bad currency", "emits an event"), 1+o.IntN(90))
	})
	return fmt.Sprintf("%s\n\nTests: %d failed, %d passed", passed, failures, strings.Count(passed, "✓"))
}

func (o output) orders(size int) string {
	return "   id   |  total | currency |     state      | attempts\n" + fill(size, func(n int) string {
		return fmt.Sprintf(" %6d | %6.2f | %-8s | capture_failed | %d\n",
			481_200+n*9+o.IntN(9), 5+o.Float64()*240, o.pick("EUR", "USD", "GBP"), 1+o.IntN(2))
	})
}

func (o output) matches(size int) string {
	return fill(size, func(int) string {
		return fmt.Sprintf("services/%s/%s.ts:%d:  keepAlive: true, keepAliveMsecs: %d,\n",
			o.pick("shipping", "search", "billing", "mailer"),
			strings.ToLower(o.noun()), 5+o.IntN(200), 15_000*(1+o.IntN(4)))
	})
}
