package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"prunectl/prune"
	"prunectl/prune/phrase"
	"prunectl/prune/report/tune"
	"prunectl/render/doc"
)

// pruningSearch is in the default view where pruning is a step, or is all that was asked about.
// Otherwise one line stands for it.
func pruningSearch(r *tune.Report) doc.Block {
	p := &r.Pruning
	blocks := []doc.Block{doc.Heading{Title: "Pruning", Aside: searchedOn(p)}, doc.Say(PruningAdvice(r))}
	for _, change := range p.Changes {
		text := change.Key + " " + cmp.Or(change.From, "none") + " → " + change.To
		blocks = append(blocks, doc.Item(doc.Accent.Span("·"), text))
	}
	var notes []doc.Block
	for _, note := range PruningNotes(r) {
		notes = append(notes, doc.Note(note))
	}
	details := slices.Concat([]doc.Block{pruningCompared(r)}, notes)

	caveats := doc.Note(sentences(pruningCaveats(r)...))
	choices := r.Plan.Choices()
	isStep := slices.ContainsFunc(choices, tune.Choice.IsPruning)
	switch {
	case isStep && len(choices) == 1:
		return doc.Group(doc.Group(blocks...), doc.Group(details...), doc.Verbose(tradeOffs(r)))
	case isStep && !r.Plan.WasAsked:
		return doc.Group(doc.Group(blocks...), doc.Brief(caveats), doc.Verbose(details...), doc.Verbose(tradeOffs(r)))
	}
	whole := doc.Verbose(slices.Concat(blocks, details, []doc.Block{tradeOffs(r)})...)
	if r.Plan.WasAsked || r.Bill.Requests == 0 {
		return whole
	}
	return doc.Group(doc.Brief(doc.Gap{}, doc.Say(PruningAdvice(r)), caveats), whole)
}

func searchedOn(p *tune.PruningReport) string {
	if p.Obstacle.Exists() {
		return ""
	}
	return fmt.Sprintf("%s tried on %s", phrase.Count(p.Candidates, "setting"), phrase.Count(p.Sessions, "session"))
}

// PruningAdvice is the recommendation for the pruning settings, in a sentence or two.
func PruningAdvice(r *tune.Report) string {
	p, money := &r.Pruning, MoneyOf(&r.Bill)
	const worthNaming = 0.005
	switch {
	case p.Obstacle.Exists():
		return pruningObstacle(p.Obstacle)
	case p.IsWorthSwitchingOn:
		return "These bills show no pruning. If it is off in your config, which was not found, switching it on " +
			"alone saves about " + money.Part(p.Saving) + "."
	case p.Advice == tune.Keep:
		return whyKeep(p)
	case p.Recommended.Cost != nil && *p.Recommended.Cost > *p.Current.Cost:
		return "The pruning settings withhold more than --max-loss allows. The cheapest that do not are below."
	case p.Saving < worthNaming*r.Bill.Cost && p.Advice == tune.SwitchOff:
		return "Pruning saves nothing here, so you can switch it off."
	case p.Saving < worthNaming*r.Bill.Cost:
		return "Other pruning settings would do better than the present ones, but no better than these bills."
	case p.Advice == tune.SwitchOff:
		return "Pruning costs more than it saves here. Switching it off alone saves about " + money.Part(p.Saving) + "."
	}
	return fmt.Sprintf("Other pruning settings alone save about %s. Tool output withheld goes from %s to %s.",
		money.Part(p.Saving), phrase.Share(p.Current.Loss), phrase.Share(p.Recommended.Loss))
}

func pruningObstacle(o tune.Obstacle) string {
	switch {
	case o.IsIneligible:
		return "Pruning settings have no effect: " + neverPruned(o.Model.String(), o.Runtime) + "."
	case o.IsServerSide:
		return "Pruning settings have no effect: with an Anthropic API key, this release leaves clearing to the server."
	}
	return "No session can show what pruning would save. In the latest, " + flawWords[o.Flaw] + "."
}

var flawWords = map[tune.Flaw]string{
	tune.NoRequests:    "there is no request to a model",
	tune.NeverPruned:   "no model is both in use and pruned by OpenClaw",
	tune.NoUsage:       "there is no usage on record",
	tune.Rough:         "the stored tool results are more than the bills can have held",
	tune.MostlyRepeats: "most of it repeats an older session, as a fork does",
	tune.OtherRelease:  "it is from another release; --engine puts all sessions on one",
}

func whyKeep(p *tune.PruningReport) string {
	if p.KeepReason == tune.NothingToTry {
		return "With --mode off there are no pruning settings to try."
	}
	if !p.Current.ContextPruning.Settings.On() {
		return "Pruning is off, and switching it on would save too little, or withhold too much."
	}
	switch p.KeepReason {
	case tune.NeverFires:
		return "Your pruning settings are fine: pruning never fires on these sessions, under any that were tried."
	case tune.DoesNotFireNow:
		return "Your pruning settings are fine: pruning does not fire now, and any that make it would save too " +
			"little, or withhold too much."
	case tune.LosesTooMuch:
		return "Pruning withholds more than " + phrase.Threshold(p.MaxLoss) +
			" of tool output, but no settings that withhold less are sure to save."
	}
	return "Your pruning settings are fine: others would save too little, or withhold too much."
}

// PruningNotes qualify the advice.
func PruningNotes(r *tune.Report) []string {
	p, money, notes := &r.Pruning, MoneyOf(&r.Bill), []string{}
	add := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	add(p.Obstacle.FormerSessions > 0, "That goes by the model in use. It leaves out %s on a provider that is pruned "+
		"but no longer in use.", phrase.Count(p.Obstacle.FormerSessions, "session"))
	add(p.Advice != tune.Keep && p.Sessions > 1, "The advice saves in %s of %s, and costs more in %s.",
		phrase.Int(p.Recommended.Saves), phrase.Count(p.Sessions, "session"), phrase.Int(p.Recommended.Costs))
	if p.IsFarFromBill && !p.IsWorthSwitchingOn {
		add(true, "The present settings would cost %s, but the bills come to %s: these sessions ran with other "+
			"settings, or the estimate is off.", money.Amount(*p.Current.Cost), money.Amount(p.BilledCost))
	}
	add(isTableFarFromPlan(r),
		"The table is a quick estimate, to rank the settings. The saving above is the closer one.")
	add(p.FewSessions > 0, "Pruning fires in only %s, which is too little evidence to change more than mode and ttl.",
		phrase.Count(p.FewSessions, "session"))
	add(p.OffOverflows, "Switching pruning off would be cheaper, but would let a request outgrow the window.")
	return append(notes, pruningCaveats(r)...)
}

// isTableFarFromPlan can hold on a cache that often misses, since only the plan allows for that.
func isTableFarFromPlan(r *tune.Report) bool {
	p := &r.Pruning
	return p.Fires && p.Advice != tune.Keep && math.Abs(p.BilledCost-*p.Recommended.Cost-p.Saving) > 0.02*p.BilledCost
}

// pruningCaveats are the notes that could change a decision.
func pruningCaveats(r *tune.Report) (caveats []string) {
	p := &r.Pruning
	if p.Forgone > 0 {
		caveats = append(caveats, fmt.Sprintf("--max-loss %s holds back a further %s, which would withhold %s.",
			phrase.Threshold(p.MaxLoss), MoneyOf(&r.Bill).Part(p.Forgone), phrase.Percent(p.ForgoneLoss)))
	}
	if p.IsAssumed && p.Fires && !p.IsWorthSwitchingOn {
		caveats = append(caveats, "No config was found, so pruning is taken to be on, with the defaults; "+
			"--config gives yours.")
	}
	return caveats
}

func pruningCompared(r *tune.Report) doc.Block {
	p := &r.Pruning
	if !p.Fires {
		return nil
	}
	table := pointsTable("")
	add := func(name doc.Span, point tune.Point) { table.Rows = append(table.Rows, pointRow(r, name, point)) }
	switch p.Advice {
	case tune.SwitchOff:
		add(doc.Bold.Span("off (advised)"), p.Off)
		add(doc.Plain.Span("present"), p.Current)
	case tune.Keep:
		add(doc.Plain.Span("off"), p.Off)
		add(doc.Bold.Span("present"), p.Current)
	case tune.Change:
		add(doc.Plain.Span("off"), p.Off)
		add(doc.Plain.Span("present"), p.Current)
		add(doc.Bold.Span("advised"), p.Recommended)
	}
	for _, point := range p.TTLs {
		// One that never prunes would only repeat the row for off.
		if point.Rounds > 0 {
			add(doc.Plain.Span("ttl "+prune.FormatDuration(point.ContextPruning.Settings.TTL)), point)
		}
	}
	return doc.Group(doc.Gap{}, table)
}

// tradeOffs are the settings that none beats on both cost and loss, thinned out evenly.
func tradeOffs(r *tune.Report) doc.Block {
	const mostShown = 8
	points := r.Pruning.Frontier
	if r.Pruning.Obstacle.Exists() || len(points) < 2 {
		return nil
	}
	table, shown := pointsTable("ttl"), min(mostShown, len(points))
	for i := range shown {
		point := points[i*(len(points)-1)/(shown-1)]
		name := "off"
		if settings := point.ContextPruning.Settings; settings.On() {
			name = prune.FormatDuration(settings.TTL)
		}
		table.Rows = append(table.Rows, pointRow(r, doc.Plain.Span(name), point))
	}
	return doc.Group(doc.Heading{Title: "Best trade-offs", Aside: "--format json has all their settings"}, table)
}

func pointsTable(first string) doc.Table {
	table := doc.Table{Columns: []doc.Column{{Title: first}}}
	for _, title := range []string{"cost", "vs off", "withheld", "at worst", "prunes", "fetched again"} {
		table.Columns = append(table.Columns, doc.Column{Title: title, Fit: doc.Right})
	}
	table.Columns = append(table.Columns, doc.Column{Fit: doc.Wrap})
	return table
}

func pointRow(r *tune.Report, name doc.Span, point tune.Point) []doc.Span {
	against, overflows := doc.Dim.Span("–"), ""
	if change := point.AgainstOff; change < 0 {
		against = doc.Good.Span(phrase.Percent(change))
	} else if change > 0 {
		against = doc.Bad.Span("+" + phrase.Percent(change))
	}
	if point.Overflows {
		overflows = "overflows"
	}
	plain := doc.Plain.Span
	return []doc.Span{
		name, plain(MoneyOf(&r.Bill).Amount(*point.Cost)), against, plain(phrase.Percent(point.Loss)),
		plain(phrase.Percent(point.PeakLoss)), plain(phrase.Int(point.Rounds)), plain(phrase.Int(point.Refetches)),
		doc.Bad.Span(overflows),
	}
}
