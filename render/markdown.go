package render

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"prunectl/prune/phrase"
	"prunectl/prune/stats"
)

// code shows untrusted text literally. Inside code, forges also make no links or mentions.
func code(text string) string {
	isPlain := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ./:#=,%-_", r)
	}
	if text = Inert(text); strings.TrimSpace(text) != "" && !strings.ContainsFunc(text, func(r rune) bool { return !isPlain(r) }) {
		return "`" + text + "`"
	}
	var escaped strings.Builder
	for _, r := range text {
		if r > unicode.MaxASCII || isPlain(r) && !strings.ContainsRune("_:.", r) {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, "&#%d;", r)
		}
	}
	return "<code>" + escaped.String() + "</code>"
}

func (p *Page) markdownTable(title, header, alignments string, rows [][]string, hidden int) {
	if len(rows) == 0 {
		return
	}
	p.write("\n### " + title + "\n\n| " + header + " |\n|" + alignments + "|\n")
	for _, row := range rows {
		p.write("| " + strings.Join(row, " | ") + " |\n")
	}
	if hidden > 0 {
		p.write("\nAnd " + phrase.Int(hidden) + " more.\n")
	}
}

func (p *Page) markdownList(title string, items []string) {
	if len(items) > 0 {
		p.write("\n### " + title + "\n\n")
	}
	for _, item := range top(items, rowsShown) {
		p.write("- " + code(item) + "\n")
	}
	if hidden := len(items) - rowsShown; hidden > 0 {
		p.write("- and " + phrase.Int(hidden) + " more\n")
	}
}

func rowsOf[T any](all []T, row func(T) []string) (rows [][]string) {
	for _, item := range top(all, rowsShown) {
		rows = append(rows, row(item))
	}
	return rows
}

// Markdown writes stats for a job summary or a pull request comment.
func (p *Page) Markdown(r *stats.Report) {
	p.write("## Context size\n\n" + strings.Join(statsFacts(r), " · ") + "\n")
	if err := r.Incomplete(); err != nil {
		p.markdownList("Not everything could be checked", strings.Split(err.Error(), "\n"))
	}
	if len(r.Budgets) > 0 {
		p.markdownTable("Budgets: "+budgetTally(r), "Status | Rule | Limit | Result", "---|---|--:|---", rowsOf(r.Budgets, func(b stats.Budget) []string {
			return []string{"**" + string(b.Status) + "**", b.Rule, b.LimitText, b.Outcome()}
		}), 0)
	}
	for _, b := range r.Budgets {
		p.markdownTable("Over "+b.Rule, "Session | Found | To see why", "---|---|---", rowsOf(b.Sessions, func(f stats.Fault) []string {
			return []string{code(f.Name), f.ValueText, code(f.Command)}
		}), len(b.Sessions)-rowsShown)
	}
	p.markdownTable("Fullest sessions", "Session | Before | After | Verdict", "---|--:|--:|---", rowsOf(r.Fullest(), func(s *stats.Session) []string {
		return []string{code(s.Name), phrase.Percent(s.Before.Ratio), phrase.Percent(s.After.Ratio), strings.ReplaceAll(verdictOf(s), "*", `\*`)}
	}), len(r.Sessions)-rowsShown)
	if note := hypotheticalNote(r); note != "" {
		p.write("\n" + strings.ReplaceAll(note, "*", `\*`) + "\n")
	}
	var parts [][]string
	for _, share := range r.Composition.Shares() {
		if share.Chars > 0 {
			parts = append(parts, []string{share.Name, phrase.Int(share.Chars), phrase.Percent(shareOf(share.Chars, r.Totals.BeforeChars))})
		}
	}
	p.markdownTable("What fills the context", "Part | Chars | Share", "---|--:|--:", parts, 0)
	p.markdownTable("Tools", "Tool | Results | Chars | Pruned", "---|--:|--:|--:", rowsOf(r.Tools, func(t stats.Tool) []string {
		return []string{code(t.Name), phrase.Int(t.Results), phrase.Int(t.Chars), phrase.Int(t.PrunedChars)}
	}), len(r.Tools)-rowsShown)
	p.markdownTable("Largest messages", "Chars | From | Line | Session", "--:|---|--:|---", rowsOf(r.Largest, func(m stats.Message) []string {
		return []string{phrase.Int(m.Chars), code(speaker(m.Role, m.Tool)), strconv.Itoa(m.Line), code(m.SessionName)}
	}), 0)
	p.markdownList("Warnings", r.Warnings)
	if len(r.Skipped) > 0 {
		p.write("\n" + strings.Join(skipCounts(r.Skipped), " · ") + "\n")
	}
}
