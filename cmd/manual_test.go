package cmd_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"prunectl/prune"
	"prunectl/prune/sessiontest"
	"prunectl/prune/settings"
)

func page(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "docs", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func matches(t *testing.T, pattern, text string) [][]string {
	t.Helper()
	found := regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1)
	if len(found) == 0 {
		t.Fatalf("nothing in the manual matches %s", pattern)
	}
	return found
}

// Each line of an example, other than …, must be in the output, in order.
func TestExamples(t *testing.T) {
	for _, example := range matches(t, "(?s)```console\n\\$ prunectl ([^\n]*)\n(.*?)```", page(t, "commands.md")+page(t, "ci.md")) {
		out := "\n" + runWith(nil, strings.Fields(example[1])...).out
		for line := range strings.Lines(strings.ReplaceAll(example[2], "…\n", "")) {
			_, rest, found := strings.Cut(out, "\n"+line)
			if !found {
				t.Fatalf("prunectl %s does not print %q in:%s", example[1], line, out)
			}
			out = "\n" + rest
		}
	}
}

func TestRecipesAndProjectFile(t *testing.T) {
	recipes := matches(t, `(prunectl stats transcripts[^>\n]*)>`, page(t, "ci.md"))
	project := matches(t, "(?s)```yaml\n(# .prunectl.yaml\n.*?)```", page(t, "settings.md"))[0][1]
	t.Chdir(t.TempDir())
	write(t, "transcripts/day.jsonl", sessiontest.Demo())
	write(t, ".prunectl.yaml", []byte(project))
	for _, recipe := range recipes {
		mustContain(t, run(t, strings.Fields(recipe[1])[1:]...), "max-ratio")
	}
	mustContain(t, run(t, "config"), "2026.7 (.prunectl.yaml)", "ttl 15m .prunectl.yaml", "maxChars 8000 .prunectl.yaml", "deny read .prunectl.yaml", "window 200000 .prunectl.yaml")
}

func TestSettingsTable(t *testing.T) {
	table, defaults := "", settings.Defaults()
	for _, setting := range settings.All {
		value, later := setting.In(&defaults).String(), "Fixed"
		if value != "" {
			value = "`" + value + "`"
		}
		if prune.ReleaseOf(prune.September).Has(setting) {
			later = "Yes"
		}
		table += fmt.Sprintf("| `%s` | `--%s` | %s | %s | %s |\n", setting.Key, setting.Flag, value, later, strings.ReplaceAll(setting.Help, "*", "`*`"))
	}
	if !strings.Contains(page(t, "settings.md"), table) {
		t.Errorf("docs/settings.md should have:\n%s", table)
	}
}

func TestEveryJSONFieldIsInTheManual(t *testing.T) {
	manual := page(t, "json.md") + page(t, "settings.md")
	for _, args := range [][]string{
		{"simulate", "--demo", "--find=a", "--line=96", "--at=97"}, {"simulate", "--demo", "--engine=2026.9", "--auth=api-key"},
		{"stats", "--demo", "--max-ratio=0"}, {"replay", "--demo"}, {"replay", sample("wire-2026.9.6")}, {"tune", "--demo"}, {"config", "--demo"},
	} {
		for _, key := range matches(t, `"(\w+)":`, runWith(nil, append(args, "--format=json")...).out) {
			if !regexp.MustCompile("[`.]"+key[1]+"[`.:]").MatchString(manual) && key[1] != "auth" {
				t.Fatalf("%s: the field %s is not in the manual", args[0], key[1])
			}
		}
	}
}
