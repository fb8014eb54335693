package render

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"prunectl/prune/phrase"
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

func (p *Page) markdownEnd(warnings []string, skipped []store.Skip) {
	p.markdownList("Warnings", warnings)
	if len(skipped) > 0 {
		p.write("\n" + prose(strings.Join(skipCounts(skipped), "; ")) + "\n")
	}
}
