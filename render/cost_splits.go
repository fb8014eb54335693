package render

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"prunectl/prune/billing"
	"prunectl/prune/phrase"
	"prunectl/prune/report/cost"
	"prunectl/prune/store"
	"prunectl/render/doc"
)

// How many rows of a split are shown, before one that sums up the rest.
const (
	briefRows = 3
	everyRow  = math.MaxInt - 2
)

// tellingSplits are those that bear on this bill, the most telling first.
func (v *costView) tellingSplits() []string {
	if v.Comparison != nil {
		return []string{"day"}
	}
	const notable = 0.05
	misses, _ := sumOf(v.ByCache, cost.MissPrefix)
	return slices.DeleteFunc([]string{"job", "day", "cache", "content", "model", "session", "agent"},
		func(name string) bool {
			return !v.hasSeveral(name) || name == "cache" && misses < notable*v.Totals.Cost
		})
}

// hasSeveral is false for a split whose one row would say nothing new.
func (v *costView) hasSeveral(name string) bool {
	switch name {
	case "day":
		return len(v.ByDay) > 1
	case "model":
		return len(v.ByModel) > 1
	case "session":
		return len(v.BySession) > 1
	case "agent":
		return len(v.ByAgent) > 1
	case "trigger":
		return len(v.ByTrigger) > 1
	}
	return true
}

// A share is a row of a split, in words.
type share struct {
	cost.Row
	label, figure, note string
	style               doc.Style
}

func (v *costView) split(name string, most int) doc.Block {
	section := func(title, aside, noun string, shares []share) doc.Block {
		return doc.Group(doc.Heading{Title: title, Aside: aside}, v.shareBars(shares, most, noun))
	}
	asIs := func(name string) string { return name }
	switch name {
	case "job":
		// The jobs are the first thing to know, so they get more room.
		return v.jobsSection(max(most, briefRows+1))
	case "day":
		return v.daysSection(most)
	case "content":
		shares := v.named(v.ByContent, contentName)
		return doc.Group(section("What the tokens were", "estimate", "part", shares), doc.Verbose(v.systemPromptNote()))
	case "cache":
		if most == briefRows {
			return section("Why the cache missed", "estimate", "reason", v.missShares())
		}
		return section("Cache misses, and the rest", "estimate", "part", v.cacheShares())
	case "model":
		return section("Models", "", "model", v.named(v.ByModel, asIs))
	case "session":
		return section("Sessions", "each with all its jobs", "session", v.sessionShares(most == everyRow))
	case "agent":
		return section("Agents", "", "agent", v.named(v.ByAgent, asIs))
	case "trigger":
		return section("What started the turn", "", "trigger", v.named(v.ByTrigger, triggerName))
	}
	return section("Kinds of token", "", "kind", v.named(v.ByKind, func(name string) string { return kindNames[name] }))
}

// shareBars draws every split to the scale of the whole bill. The smallest rows become one, so that nothing is lost.
func (v *costView) shareBars(shares []share, most int, noun string) doc.Bars {
	if len(shares) > most+1 {
		rest := share{label: phrase.Count(len(shares)-most, "more "+noun), style: doc.Dim}
		for _, s := range shares[most:] {
			rest.Cost += s.Cost
			rest.Tokens += s.Tokens
		}
		shares = append(shares[:most:most], rest)
	}
	bars := doc.Bars{Full: v.Totals.Cost}
	for _, s := range shares {
		figures := v.money.Figures(s.Cost)
		if s.Tokens > 0 && v.showsTokens() {
			figures = append(figures, phrase.Rounded(s.Tokens)+" tokens")
		}
		if s.figure != "" {
			figures = append(figures, s.figure)
		}
		bars.Rows = append(bars.Rows, doc.Bar{
			Label: s.label, Value: s.Cost, Style: s.style, Figures: figures, Note: s.note,
		})
	}
	return bars
}

func (v *costView) named(rows []cost.Row, nameOf func(string) string) (shares []share) {
	for _, row := range rows {
		s := share{Row: row, label: nameOf(row.Name)}
		if row.Cost == 0 {
			s.note = Tokens(row.Tokens) + " with no cost"
		}
		shares = append(shares, s)
	}
	return shares
}

const abandonedName = "rewound or retried"

var kindNames = map[string]string{
	"input": "uncached input", "cacheRead": "cache reads", "cacheWrite": "cache writes", cost.Output: "output",
}

var partNames = map[string]string{
	cost.SystemPrompt: "system prompt", cost.Conversation: "messages and calls", cost.Output: "the model's output",
	cost.Abandoned: abandonedName, cost.FirstRequests: "first requests", cost.Unavoidable: "normal use",
	cost.Uncached: CacheStateName(billing.NoCaching),
}

func contentName(name string) string {
	if tool, isTool := strings.CutPrefix(name, cost.ToolPrefix); isTool {
		return "results of " + tool
	}
	if state, isMiss := strings.CutPrefix(name, cost.MissPrefix); isMiss {
		return CacheStateName(billing.CacheState(state))
	}
	return partNames[name]
}

func triggerName(name string) string {
	switch name {
	case "user":
		return "your messages"
	case "cron":
		return "cron jobs"
	case cost.Abandoned:
		return abandonedName
	}
	return JobName(name)
}

func (v *costView) cacheShares() []share {
	shares := v.named(v.ByCache, contentName)
	for i, s := range shares {
		if strings.HasPrefix(s.Name, cost.MissPrefix) {
			shares[i].style, shares[i].note = doc.Warn, "a miss"
		}
	}
	return shares
}

func (v *costView) missShares() (misses []share) {
	for _, s := range v.cacheShares() {
		if s.style == doc.Warn {
			s.note = ""
			misses = append(misses, s)
		}
	}
	return misses
}

// jobsSection names the dearest job's model once, and beside a job only another.
func (v *costView) jobsSection(most int) doc.Block {
	usual := modelsOf(v.ByJob[0])
	aside := usual
	var shares []share
	for _, job := range v.ByJob {
		s := share{Row: job.Row, label: JobName(job.Name)}
		if v.showsTokens() {
			s.note = phrase.Count(job.Runs, "run")
		} else if job.Runs > 0 {
			s.figure = phrase.Int(job.Runs) + " × " + Dollars(job.Cost/float64(job.Runs))
		}
		if models := modelsOf(job); models != usual {
			s.note = sentences(s.note, models)
			aside = usual + " unless noted"
		}
		shares = append(shares, s)
	}
	if !v.showsTokens() {
		aside = "runs × the cost of each, " + aside
	}
	return doc.Group(doc.Heading{Title: "Jobs", Aside: aside}, v.shareBars(shares, most, "job"))
}

func modelsOf(job cost.Job) string {
	words := "on " + withoutProvider(job.Model)
	if job.OtherModels > 0 {
		words += " and " + phrase.Int(job.OtherModels) + " more"
	}
	return words
}

func withoutProvider(model string) string { return model[strings.LastIndex(model, "/")+1:] }

// showsTokens is true for a reader who pays no dollars for them, or none that are known.
func (v *costView) showsTokens() bool { return v.IsFlatPlan || !v.money.InDollars() }

// sessionShares adds children up under their parents, unless each session is wanted.
func (v *costView) sessionShares(each bool) (shares []share) {
	for _, s := range v.BySession {
		one := share{Row: s.Row, label: store.ShortID(s.Name) + " " + cmp.Or(privateLabel(s.Found), JobName(s.Job))}
		children := phrase.Count(s.Children, "sub-agent")
		switch {
		case s.IsChild && !each:
			continue
		case s.Children > 0 && each:
			one.note = v.money.Amount(s.WithChildren) + " with its " + children
		case s.Children > 0:
			one.Cost, one.Tokens, one.note = s.WithChildren, s.TokensWithChildren, "with its "+children
		}
		shares = append(shares, one)
	}
	slices.SortStableFunc(shares, func(a, b share) int { return cmp.Compare(b.Cost, a.Cost) })
	return shares
}

// privateLabel is a session's label, or "" if that names the peer in its key.
func privateLabel(s *store.Session) string {
	// People write a number with spaces, dashes and brackets.
	bare := strings.NewReplacer("+", "", " ", "", "-", "", "(", "", ")", "", ".", "").Replace
	private := store.PrivateKey(s.Key)
	for part := range strings.SplitSeq(s.Key, ":") {
		if !strings.Contains(private, part) && strings.Contains(bare(s.Label), bare(part)) {
			return ""
		}
	}
	return s.Label
}

func (v *costView) systemPromptNote() doc.Block {
	var size string
	if tokens := v.SystemPrompt.Tokens; tokens != nil && *tokens > 0 {
		size = "The system prompt, with the tool definitions, is about " + phrase.Estimate(float64(*tokens)) + " tokens"
		size += phrase.Agree(v.Totals.Sessions, ".", " in the dearest session.")
	}
	return doc.Note(sentences(size, largestParts(v.SystemPrompt)))
}
