package render

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"prunectl/prune/billing"
	"prunectl/prune/phrase"
	"prunectl/render/doc"
)

// Money writes the amounts of one bill for people. Where the bill has no dollars, an amount is a share of it and
// the bill itself is tokens, since a count of units would mean nothing to them.
type Money struct {
	Unit billing.Unit
	// Total is the whole bill in that unit, and Tokens all that it paid for.
	Total, Tokens float64
}

// MoneyOf returns the writer for a bill.
func MoneyOf(t *billing.Totals) Money {
	return Money{Unit: t.Unit, Total: t.Cost, Tokens: t.Tokens.Sum()}
}

// InDollars reports whether the bill has dollars.
func (m Money) InDollars() bool { return m.Unit == billing.Dollars }

// Bill writes the whole bill: "$5.91" or "6.9 billion tokens".
func (m Money) Bill() string {
	if m.InDollars() {
		return Dollars(m.Total)
	}
	return Tokens(m.Tokens)
}

// Amount writes an amount for a column or an axis: "$4.09" or "69%".
func (m Money) Amount(amount float64) string {
	if m.InDollars() {
		return Dollars(amount)
	}
	return m.Share(amount)
}

// Share writes an amount as a share of the bill, for a column: "69%" or "<1%".
func (m Money) Share(amount float64) string {
	if amount < 0 {
		return "-" + m.Share(-amount)
	}
	return strings.Replace(m.shareInWords(amount), "under ", "<", 1)
}

func (m Money) shareInWords(amount float64) string {
	if m.Total <= 0 {
		return phrase.Share(0)
	}
	return phrase.Share(amount / m.Total)
}

// Part writes an amount that is not negative for a sentence: "$4.09 (69%)" or "69% of the bill".
func (m Money) Part(amount float64) string {
	if m.InDollars() {
		return Dollars(amount) + " (" + m.shareInWords(amount) + ")"
	}
	return m.shareInWords(amount) + " of the bill"
}

// Figures writes an amount for a bar: its dollars, if it has any, and its share.
func (m Money) Figures(amount float64) []string {
	if m.InDollars() {
		return []string{Dollars(amount), m.Share(amount)}
	}
	return []string{m.Share(amount)}
}

// Dollars writes an amount to the cent, or more finely where that would be nothing.
func Dollars(amount float64) string {
	switch {
	case amount < 0:
		return "-" + Dollars(-amount)
	case amount > 0 && amount < 0.00005:
		return "<$0.0001"
	case amount > 0 && amount < halfACent:
		return "$" + strconv.FormatFloat(amount, 'f', 4, 64)
	}
	cents := int(math.Round(min(amount, 1e15) * 100))
	return fmt.Sprintf("$%s.%02d", phrase.Int(cents/100), cents%100)
}

// roughDollars writes a forecast, in whole dollars from $1 up.
func roughDollars(amount float64) string {
	if amount < 1 {
		return Dollars(amount)
	}
	return strings.TrimSuffix(Dollars(math.Round(amount)), ".00")
}

const halfACent = 0.005

// Tokens writes a count of them for a sentence, such as "6.9 billion tokens".
func Tokens(n float64) string {
	inUnitsOf := func(size float64, name string) string {
		return strings.TrimSuffix(strconv.FormatFloat(n/size, 'f', 1, 64), ".0") + " " + name + " tokens"
	}
	switch {
	case n >= 999.95e6:
		return inUnitsOf(1e9, "billion")
	case n >= 999_950:
		return inUnitsOf(1e6, "million")
	}
	return phrase.Count(int(math.Round(n)), "token")
}

// Basis says what a total rests on, in the sentences that belong beside it. It is nil for a plain recorded bill.
func Basis(t *billing.Totals) doc.Block {
	sentences := BasisSentences(t)
	if len(sentences) == 0 {
		return nil
	}
	return doc.Note(strings.Join(sentences, " "))
}

// BasisSentences are those of [Basis].
func BasisSentences(t *billing.Totals) (sentences []string) {
	if t.Requests == 0 {
		return nil
	}
	for _, sentence := range []string{listPrices(t), leftOut(t), corrections(t.Corrections)} {
		if sentence != "" {
			sentences = append(sentences, sentence)
		}
	}
	return sentences
}

func listPrices(t *billing.Totals) string {
	listed := t.ListCost + t.FlatPlanCost
	if t.Unit != billing.Dollars || listed <= 0 {
		return ""
	}
	part := "All of this is"
	if listed < 0.995*t.Cost {
		part = "Of this, " + MoneyOf(t).Part(listed) + " is"
	}
	if t.FlatPlanCost > t.ListCost {
		return part + " at list prices, which your subscription does not charge."
	}
	return part + " at list prices: what the tokens would cost without a flat plan."
}

// leftOut names the models that have no dollars, and the flag that would give them some.
func leftOut(t *billing.Totals) string {
	const mostNamed = 2
	if len(t.Unpriced) == 0 {
		return ""
	}
	var unknown, free []string
	for _, u := range t.Unpriced {
		if u.Free {
			free = append(free, u.Model)
		} else {
			unknown = append(unknown, u.Model)
		}
	}
	var reasons []string
	if unknown != nil {
		lacks := phrase.Agree(len(unknown), " has", " have") + " no price"
		if t.Unpriced[0].RecordedOnly {
			lacks += " on record"
		}
		reasons = append(reasons, phrase.Few(unknown, mostNamed)+lacks)
	}
	if free != nil {
		reasons = append(reasons, phrase.Few(free, mostNamed)+phrase.Agree(len(free), " is", " are")+" free")
	}
	sentence := "Left out: " + strings.Join(reasons, ", and ") + "."
	if t.Unit != billing.Dollars {
		sentence = "No dollars: " + strings.Join(reasons, ", and ") + ". Shares weigh tokens at the usual ratios."
		if t.KnownDollars >= halfACent {
			sentence += " The other models came to " + Dollars(t.KnownDollars) + "."
		}
	}
	example := max(0, slices.IndexFunc(t.Unpriced, func(u billing.Unpriced) bool { return !u.Free }))
	return sentence + " " + phrase.Capital(howToPrice(t.Unpriced[example])) + "."
}

// howToPrice asks for the cache's prices where they count: a read is most of a prompt, at a tenth of the price.
func howToPrice(u billing.Unpriced) string {
	if u.RecordedOnly {
		return "for list prices, drop --recorded-only"
	}
	amounts := "=INPUT,OUTPUT"
	if u.Caches {
		amounts += ",READ,WRITE"
	}
	return "to give a price, in dollars a million tokens, add --price " + phrase.ShellWord(u.Model+amounts)
}

func corrections(c billing.Correction) string {
	var sentences []string
	if math.Abs(c.Charged) >= halfACent {
		difference := Dollars(c.Charged) + " more"
		if c.Charged < 0 {
			difference = Dollars(-c.Charged) + " less"
		}
		sentences = append(sentences, "The provider charged "+difference+
			" than the recorded parts, and that is counted.")
	}
	if c.LongWrites >= halfACent {
		sentences = append(sentences, "It includes "+Dollars(c.LongWrites)+
			" for writes to the one-hour cache, which OpenClaw recorded too low.")
	}
	return strings.Join(sentences, " ")
}

var cacheStateNames = map[billing.CacheState]string{
	billing.NoCaching:      "no cache on record",
	billing.First:          "first request",
	billing.Hit:            "read from the cache",
	billing.Pruned:         "a prune changed the prompt",
	billing.Restored:       "pruned text came back",
	billing.ModelSwitch:    "model changed",
	billing.Compacted:      "history was compacted",
	billing.Expired:        "cache expired",
	billing.Images:         "old images were dropped",
	billing.TriggerChange:  "switch between jobs",
	billing.ThinkingChange: "thinking level changed",
	billing.WorkspaceEdit:  "workspace file edited",
	billing.HistoryShrank:  "history got shorter",
	billing.PrefixOnly:     "only the start was read",
	billing.Unexplained:    "no reason on record",
}

// CacheStateName says in a few words what became of a request's cache, such as "cache expired".
func CacheStateName(state billing.CacheState) string { return cacheStateNames[state] }

var jobNames = map[string]string{
	"heartbeat": "heartbeats", "cron": "cron reminders", "hook": "webhooks", "subagent": "sub-agents",
	"flush": "memory flushes", "system": "OpenClaw's own turns", "dreaming": "dreaming", "chat": "chat",
}

// JobName is what people call a job, such as "heartbeats", "cron job Digest" or "chat on telegram".
func JobName(job string) string {
	if name, isCron := strings.CutPrefix(job, "cron:"); isCron {
		return "cron job " + name
	}
	if channel, isChat := strings.CutPrefix(job, "chat:"); isChat {
		return "chat on " + channel
	}
	if name, isKnown := jobNames[job]; isKnown {
		return name
	}
	return job
}
