package cost

import (
	"cmp"
	"slices"
	"strings"

	"prunectl/prune/billing"
	"prunectl/prune/phrase"
)

// View is one split of the total, as it is shown.
type View struct {
	Name, Title string
	// IsEstimate: the split rests on estimated tokens.
	IsEstimate bool
	Rows       []Row
	// Note says more about the rows, and Command looks closer. Either may be "".
	Note, Command string
}

// ViewNames are the views that can be shown whole.
var ViewNames = []string{"kind", "trigger", "content", "cache", "model", "agent", "day", "session"}

const rowsShown = 6

func (r *Report) views(options *Options) []View {
	if r.Totals.Requests == 0 {
		return nil
	}
	commands := options.Commands
	views := []View{
		{Name: "trigger", Title: "What started the turn", Rows: r.ByTrigger, Command: commands.OnAll("tune")},
		{Name: "content", Title: "What the tokens were", IsEstimate: true, Rows: explained(r.ByContent), Note: r.systemPromptNote(), Command: commands.OnAll("stats")},
		{Name: "cache", Title: "What the cache missed", IsEstimate: true, Rows: explained(r.ByCache), Command: commands.On("replay", r.BySession[0].account.found)},
		{Name: "model", Title: "Models", Rows: r.ByModel},
		{Name: "agent", Title: "Agents", Rows: r.ByAgent},
		{Name: "day", Title: "Days", Rows: r.ByDay},
		{Name: "session", Title: "Dearest sessions", Rows: r.BySession, Command: commands.On("cost", r.BySession[0].account.found)},
		{Name: "kind", Title: "Kinds of token", Rows: r.ByKind},
	}
	if options.By != "" {
		return slices.DeleteFunc(views, func(v View) bool { return v.Name != options.By })
	}
	views = slices.DeleteFunc(views, func(v View) bool {
		return v.Name == "kind" || len(v.Rows) == 0 || len(v.Rows) < 2 && slices.Contains([]string{"agent", "day", "session"}, v.Name)
	})
	for i := range views {
		v := &views[i]
		v.Command = cmp.Or(v.Command, narrower(v, options))
		v.shorten()
	}
	return views
}

// narrower returns the command that takes a view's dearest row by itself, or else shows the rest of the view, if there is any.
func narrower(v *View, options *Options) string {
	dearest := slices.MaxFunc(v.Rows, func(a, b Row) int { return cmp.Compare(a.Cost, b.Cost) })
	switch {
	case v.Name == "day" && dearest.Name != undated:
		return options.Commands.OnAll("cost", "--since="+dearest.Name, "--until="+dearest.Name)
	case v.Name == "agent" && dearest.Name != noAgent && len(options.Listing.Filter.Agents) == 0:
		return options.Commands.OnAll("cost", "--agent="+dearest.Name)
	case v.isLong():
		return options.Commands.OnAll("cost", "--by="+v.Name)
	}
	return ""
}

func (v *View) isLong() bool { return len(v.Rows) > rowsShown+1 }

// shorten joins the smallest rows into one, or for days the earliest, so that the view still sums to the total.
func (v *View) shorten() {
	if !v.isLong() {
		return
	}
	extra := len(v.Rows) - rowsShown
	kept, joined, rest := v.Rows[:rowsShown], v.Rows[rowsShown:], Row{Label: phrase.Int(extra) + " more"}
	if v.Name == "day" {
		kept, joined, rest.Label = v.Rows[extra:], v.Rows[:extra], phrase.Int(extra)+" earlier"
	}
	for _, row := range joined {
		rest.Cost, rest.Share = rest.Cost+row.Cost, rest.Share+row.Share
	}
	v.Rows = append(slices.Clip(kept), rest)
	if v.Name == "day" {
		v.Rows = slices.Concat([]Row{rest}, kept)
	}
}

var meanings = map[string]string{
	"system":       "system prompt and tool definitions",
	"conversation": "messages, thinking and calls",
	"unavoidable":  "new text, and reading the rest",
	"first":        "each session's first request",
	uncached:       "models with no cache on record",
	abandoned:      "off the active branch",
}

func explained(rows []Row) []Row {
	rows = slices.Clone(rows)
	for i := range rows {
		rows[i].Detail = meanings[rows[i].Name]
		if state, isMiss := strings.CutPrefix(rows[i].Name, missOf); isMiss {
			rows[i].Detail = billing.CacheState(state).Cause()
		}
	}
	return rows
}

func (r *Report) systemPromptNote() string {
	if r.SystemPrompt.Tokens == nil || *r.SystemPrompt.Tokens == 0 {
		return r.SystemPrompt.LargestParts()
	}
	where := ""
	if r.Totals.Sessions > 1 {
		where = " in the dearest session"
	}
	return strings.TrimSpace("The system prompt is about " + phrase.Estimate(float64(*r.SystemPrompt.Tokens)) + " tokens" + where + ". " + r.SystemPrompt.LargestParts())
}
