package render

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"prunectl/prune/phrase"
	"prunectl/prune/report/stats"
	"prunectl/prune/store"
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

// prose shows sentences that may hold a tool's or a model's name.
func prose(sentences string) string {
	words := strings.Fields(Inert(sentences))
	for i, word := range words {
		if bare := strings.Trim(word, "(),.:;"); !plainWord().MatchString(bare) {
			words[i] = code(word)
		} else {
			words[i] = strings.ReplaceAll(word, "$", `\$`)
		}
	}
	return strings.Join(words, " ")
}

var plainWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([\pL\pN]+(['-]\pL+)*|-?\$?[\d,.]+[%kMG]?)$`) })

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

// StatsMarkdown writes stats for a job summary or a pull request comment.
func (p *Page) StatsMarkdown(r *stats.Report) {
	p.write("## Context size\n\n" + strings.Join(statsFacts(r), " · ") + "\n")
	p.markdownList("Not everything could be checked", r.Problems)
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
	var sessions [][]string
	for _, s := range r.Listed {
		sessions = append(sessions, []string{
			code(store.ShortID(s.ID)), code(s.Name), phrase.Percent(s.Peak.Ratio), phrase.Percent(s.Before.Ratio), phrase.Percent(s.After.Ratio),
			strings.ReplaceAll(verdictOf(s), "*", `\*`), phrase.Int(s.Overflows),
		})
	}
	p.markdownTable(listTitle(r), "Id | Session | Peak | Now | Sent | Why | Overflows", "---|---|--:|--:|--:|---|--:", sessions, len(r.Sessions)-len(r.Listed))
	if note := hypotheticalNote(r); note != "" {
		p.write("\n" + strings.ReplaceAll(note, "*", `\*`) + "\n")
	}
	var parts [][]string
	for _, share := range r.Composition.Shares() {
		parts = append(parts, []string{share.Name, phrase.Int(share.Chars), phrase.Percent(share.Share)})
	}
	p.markdownTable("What fills the context", "Part | Chars | Share", "---|--:|--:", parts, 0)
	p.markdownTable("Tools", "Tool | Results | Chars | Not sent", "---|--:|--:|--:", rowsOf(r.Tools, func(t stats.Tool) []string {
		return []string{code(t.Name), phrase.Int(t.Results), phrase.Int(t.Chars), phrase.Int(t.PrunedChars)}
	}), len(r.Tools)-rowsShown)
	p.markdownTable("Largest messages", "Chars | From | Line | Id | Session", "--:|---|--:|---|---", rowsOf(r.Largest, func(m stats.Message) []string {
		return []string{phrase.Int(m.Chars), code(speaker(m.Role, m.Tool)), strconv.Itoa(m.Line), code(store.ShortID(m.ID)), code(m.Name)}
	}), 0)
	p.markdownEnd(r.Warnings, r.Skipped)
}

func (p *Page) markdownEnd(warnings []string, skipped []store.Skip) {
	p.markdownList("Warnings", warnings)
	if len(skipped) > 0 {
		p.write("\n" + prose(strings.Join(skipCounts(skipped), "; ")) + "\n")
	}
}
