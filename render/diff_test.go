package render

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"prunectl/prune"
	words "prunectl/prune/marker"
	"prunectl/prune/request"
)

// Property tests are seeded, unless -rapid.seed says otherwise.
func init() { _ = flag.Set("rapid.seed", "1") }

func side(all runs, without operation) (lines []string) {
	for _, r := range all {
		if r.operation != without {
			lines = append(lines, r.lines...)
		}
	}
	return lines
}

func TestDiffGivesBackBothTexts(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "}", "...", "[media attached: x]"}), 1, 60)
	rapid.Check(t, func(t *rapid.T) {
		before := strings.Join(lines.Draw(t, "lines"), "\n")
		after, actions := before, prune.ReplaceMedia
		if rapid.Bool().Draw(t, "trimmed") {
			cut := rapid.IntRange(1, len(before)/2+1).Draw(t, "cut")
			after, actions = before[:cut]+"\n...\n"+before[len(before)-cut:]+request.TrimNoteStart+"]", actions|prune.SoftTrim
		}
		after, _ = words.ReplaceMediaReferences(after)
		all := diffLines(before, after, actions)
		if !slices.Equal(side(all, added), splitLines(before)) || !slices.Equal(side(all, removed), splitLines(after)) {
			t.Fatalf("%q → %q gave %v", before, after, all)
		}
	})
}

func TestHunks(t *testing.T) {
	var out strings.Builder
	page := NewPage(&out, Terminal{})
	page.hunks(diffLines("1\n2\n3\n4\nold\n6\n7\n8\n9\n10\n11\n12\nold", "1\n2\n3\n4\nnew\n6\n7\n8\n9\n10\n11\n12\nnew", prune.ReplaceMedia))
	const want = "@@ -2,7 +2,7 @@\n 2\n 3\n 4\n-old\n+new\n 6\n 7\n 8\n@@ -10,4 +10,4 @@\n 10\n 11\n 12\n-old\n+new\n"
	if err := page.Close(); err != nil || out.String() != want {
		t.Errorf("got:\n%s", out.String())
	}
}

func TestTrimIsShownWhereItCuts(t *testing.T) {
	var out strings.Builder
	page := NewPage(&out, Terminal{Width: 80})
	page.diff(diffAtCuts("head, middle, tail", "head\n...\ntail"+request.TrimNoteStart+"4]", prune.SoftTrim), Folded)
	const want = "    head…\n  - …, middle, …\n  + ...\n    …tail\n  + [Tool result trimmed: kept first 4]\n"
	if err := page.Close(); err != nil || out.String() != want {
		t.Errorf("got:\n%s", out.String())
	}
}

func TestCapIsShownWhereItCuts(t *testing.T) {
	const notice = request.CutNoticeStart + "9 more]"
	shown := func(after string) string {
		return drawn(80, func(p *Page) { p.diff(diffAtCuts("head, middle, tail", after, prune.Cap), Folded) })
	}
	wantText(t, shown("head"+notice), "    head…\n  - …, middle, tail\n  + "+notice+"\n")
	wantText(t, shown(notice), "  - head, middle, tail\n  + "+notice+"\n")
	wantText(t, shown("head"+request.CutGap+"tail"+notice),
		"    head…\n  - …, middle, …\n  + "+strings.TrimSpace(request.CutGap)+"\n    …tail\n  + "+notice+"\n")
}
