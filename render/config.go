package render

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"prunectl/prune"
	"prunectl/prune/config"
	"prunectl/prune/phrase"
	"prunectl/prune/settings"
	"prunectl/prune/store"
	"prunectl/render/doc"
)

// Config says what the settings in force mean for pruning, and lists them.
func Config(r *config.Report) *doc.Document {
	file := cmp.Or(r.File, "no openclaw.json")
	if r.File == "" && r.Installation != "" {
		file += " in " + r.Installation
	}
	d := &doc.Document{Title: "Settings in force", Facts: []string{file, releaseFact(r.Release), r.Model}}
	if r.Agent != "" {
		d.Facts = append(d.Facts, "agent "+r.Agent)
	}
	whole := doc.Table{Columns: []doc.Column{
		{Title: "setting", Fit: doc.Wrap}, {Title: "value", Fit: doc.Wrap}, {Title: "from", Fit: doc.Wrap},
	}}
	brief := whole
	for _, row := range r.Settings {
		whole.Rows = append(whole.Rows, settingRow(row, r.File))
		if bearsOnTheAnswer(row) {
			brief.Rows = append(brief.Rows, settingRow(row, r.File))
		}
	}
	d.Add(doc.Answer(configAnswer(r)), doc.Gap{}, doc.Brief(brief), doc.Verbose(whole))
	if rest := len(whole.Rows) - len(brief.Rows); rest > 0 {
		more := "and " + phrase.Int(rest) + " more, unset or at their defaults; --verbose lists them"
		d.Add(doc.Brief(doc.Note(more)))
	}
	d.Add(doc.Gap{}, doc.Note(rulesNote(r)))
	d.Add(doc.Command{Why: "To see what these settings do to the session", Line: r.Command})
	return d
}

func rulesNote(r *config.Report) string {
	rules := "The rules are those of OpenClaw " + r.Engine
	switch r.EngineSource {
	case config.SourceDefault:
		return rules + ", as nothing names a release; --engine picks another."
	case config.SourceFlag:
		return rules + ", as --engine asks."
	}
	return rules + " (chosen by: " + shortSource(r.EngineSource, r.File) + ")."
}

func configAnswer(r *config.Report) string {
	is := "is"
	for _, row := range r.Settings {
		if row.Name == config.PruningKey+"."+settings.KeyMode && row.Assumed {
			is = "is assumed to be"
		}
	}
	switch r.Stop {
	case prune.Off:
		return "Pruning " + is + " off."
	case prune.ProviderIneligible:
		return "The pruning settings have no effect: " + neverPruned(r.Model, r.Runtime) + "."
	case prune.ServerSide:
		return "Pruning " + is + " on, but " + verdictReason(r.Stop) + "."
	}
	s := &r.Pruning
	answer := "Pruning " + is + " on. After " + prune.FormatDuration(s.TTL) + " of idle time, " +
		"it trims old tool results if the context fills " + phrase.Threshold(s.SoftTrimRatio) + " of the window"
	if s.HardClear {
		answer += ", and clears them from " + phrase.Threshold(s.HardClearRatio)
	}
	return answer + "."
}

// bearsOnTheAnswer leaves out what is unset, and the finer pruning settings that nothing has changed.
func bearsOnTheAnswer(row config.Row) bool {
	key, isPruning := strings.CutPrefix(row.Name, config.PruningKey+".")
	isFine := isPruning && key != settings.KeyMode && key != settings.KeyTTL
	return !row.Fixed && (row.Given || isSet(row) && !isFine)
}

func isSet(row config.Row) bool { return row.Value != nil && row.Value.String() != "" }

func settingRow(row config.Row, configFile string) []doc.Span {
	value, source := doc.Dim.Span("none"), doc.Dim.Span(shortSource(row.Source, configFile))
	if isSet(row) {
		value = doc.Plain.Span(row.Value.String())
	}
	if auth, isAuth := row.Value.(*config.Auth); isAuth && *auth == config.UnknownAnthropic {
		value.Text = "oauth or api-key"
	}
	if row.Given {
		value.Style, source.Style = doc.Bold, doc.Accent
	}
	if row.Assumed {
		source.Style = doc.Warn
	}
	return []doc.Span{doc.Plain.Span(row.Name), value, source}
}

// shortSource leaves out the folder of the config, which the heading names.
func shortSource(source, configFile string) string {
	if configFile == "" {
		return source
	}
	return strings.TrimPrefix(source, filepath.Dir(configFile)+string(filepath.Separator))
}

// Candidates lists sessions that a user can choose from, and counts the others. Nothing is clipped, as any of it
// may have to be typed.
func Candidates(screen *doc.Screen, sessions []*store.Session, others int) {
	var idWidth, nameWidth int
	name := func(s *store.Session) string { return cmp.Or(s.Key, s.Name()) }
	for _, s := range sessions {
		const widest = 40
		idWidth = max(idWidth, min(len(s.ID), widest))
		nameWidth = max(nameWidth, min(len(name(s)), widest))
	}
	for _, s := range sessions {
		screen.WholeLine(
			doc.Bold.Span(fmt.Sprintf("  %-*s", idWidth, s.ID)),
			doc.Plain.Span(fmt.Sprintf("  %-*s  %s", nameWidth, name(s),
				strings.TrimSpace(s.Model+"  "+s.LastUpdate()))),
		)
	}
	if others > 0 {
		screen.Write(doc.Note("and " + phrase.Count(others, "more session") + "; prunectl stats --top all lists them"))
	}
}
