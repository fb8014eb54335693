package render

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"prunectl/prune"
	"prunectl/prune/marker"
	"prunectl/prune/request"
	"prunectl/render/doc"
)

// Property tests are seeded, unless -rapid.seed says otherwise.
func init() { _ = flag.Set("rapid.seed", "1") }

func side(all runs, without doc.Change) (lines []string) {
	for _, r := range all {
		if r.Change != without {
			lines = append(lines, r.Lines...)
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
			after, actions = before[:cut]+"\n...\n"+before[len(before)-cut:]+request.TrimNoteStart+"]",
				actions|prune.SoftTrim
		}
		after, _ = marker.ReplaceMediaReferences(after)
		all := diffLines(before, after, actions)
		if !slices.Equal(side(all, doc.Added), splitLines(before)) ||
			!slices.Equal(side(all, doc.Removed), splitLines(after)) {
			t.Fatalf("%q → %q gave %v", before, after, all)
		}
	})
}

func TestHunks(t *testing.T) {
	var out strings.Builder
	screen := doc.NewScreen(&out, doc.Terminal{})
	writeHunks(screen, diffLines("1\n2\n3\n4\nold\n6\n7\n8\n9\n10\n11\n12\nold",
		"1\n2\n3\n4\nnew\n6\n7\n8\n9\n10\n11\n12\nnew", prune.ReplaceMedia))
	const want = "@@ -2,7 +2,7 @@\n 2\n 3\n 4\n-old\n+new\n 6\n 7\n 8\n@@ -10,4 +10,4 @@\n 10\n 11\n 12\n-old\n+new\n"
	if err := screen.Close(); err != nil || out.String() != want {
		t.Errorf("got:\n%s", out.String())
	}
}

func shownAtCuts(after string, actions prune.Actions) string {
	diff := doc.Diff{Whole: true, Runs: diffAtCuts("head, middle, tail", after, actions)}
	return strings.TrimPrefix(onScreen(diff), "\n")
}

func TestTrimIsShownWhereItCuts(t *testing.T) {
	wantText(t, shownAtCuts("head\n...\ntail"+request.TrimNoteStart+"4]", prune.SoftTrim),
		"    head…\n  - …, middle, …\n  + ...\n    …tail\n  + [Tool result trimmed: kept first 4]\n")
}

func TestCapIsShownWhereItCuts(t *testing.T) {
	const notice = request.CutNoticeStart + "9 more]"
	wantText(t, shownAtCuts("head"+notice, prune.Cap), "    head…\n  - …, middle, tail\n  + "+notice+"\n")
	wantText(t, shownAtCuts(notice, prune.Cap), "  - head, middle, tail\n  + "+notice+"\n")
	wantText(t, shownAtCuts("head"+request.CutGap+"tail"+notice, prune.Cap),
		"    head…\n  - …, middle, …\n  + "+strings.TrimSpace(request.CutGap)+"\n    …tail\n  + "+notice+"\n")
}
