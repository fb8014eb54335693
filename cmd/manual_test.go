package cmd_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"prunectl/prune"
	"prunectl/prune/settings"
)

const readme = "../README.md"

// page reads a file by its path from docs.
func page(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "docs", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func pageNames(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob("../docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	names := []string{readme}
	for _, path := range paths {
		names = append(names, filepath.Base(path))
	}
	return names
}

func matches(t *testing.T, pattern, text string) [][]string {
	t.Helper()
	found := regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1)
	if len(found) == 0 {
		t.Fatalf("nothing in the manual matches %s", pattern)
	}
	return found
}

// firstGroups returns what the first group of a pattern takes, in each match.
func firstGroups(t *testing.T, pattern, text string) (groups []string) {
	t.Helper()
	for _, match := range matches(t, pattern, text) {
		groups = append(groups, match[1])
	}
	return groups
}

// typedArguments splits a command line at its spaces, outside double quotes.
func typedArguments(line string) (args []string) {
	for _, word := range regexp.MustCompile(`"[^"]*"|\S+`).FindAllString(line, -1) {
		args = append(args, strings.Trim(word, `"`))
	}
	return args
}

// What an example quotes must be in the output, in order. … skips any amount, and spacing does not count.
func TestExamples(t *testing.T) {
	var manual strings.Builder
	for _, name := range pageNames(t) {
		manual.WriteString(page(t, name))
	}
	flat := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	for _, block := range firstGroups(t, "(?s)```console\n(.*?)```", manual.String()) {
		for _, example := range strings.Split(block, "$ prunectl ")[1:] {
			line, quoted, _ := strings.Cut(example, "\n")
			got, code := runWith(nil, typedArguments(line)...), 0
			if strings.Contains(quoted, "FAIL") {
				code = 1
			}
			if got.code != code {
				t.Errorf("prunectl %s: exit %d, want %d\n%s", line, got.code, code, got.errOut)
			}
			rest := flat(got.out)
			for piece := range strings.SplitSeq(quoted, "…") {
				var found bool
				if _, rest, found = strings.Cut(rest, flat(piece)); !found {
					t.Errorf("prunectl %s does not print %q in:\n%s", line, piece, got.out)
					break
				}
			}
		}
	}
}

func TestReadmeLeadsFromAPhraseToItsCause(t *testing.T) {
	lines := firstGroups(t, `(?m)^go run \. (.*?) *#`, page(t, readme))
	var outputs []string
	for _, line := range lines {
		outputs = append(outputs, run(t, typedArguments(line)...))
	}
	i := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "find ") })
	if i < 0 || i == len(lines)-1 {
		t.Fatalf("the README should have find and then the command that it suggests, and has %q", lines)
	}
	mustContain(t, outputs[i], "prunectl "+lines[i+1])
	mustContain(t, outputs[i+1], "overflow", "browser", "summary failed")
}

func TestProjectFileInTheManual(t *testing.T) {
	project := firstGroups(t, "(?s)```yaml\n(# .prunectl.yaml\n.*?)```", page(t, "settings.md"))[0]
	t.Chdir(t.TempDir())
	write(t, ".prunectl.yaml", []byte(project))
	mustContain(t, runWith(nil, "stats", "--demo").out, "FAIL max-ratio 50%")
	mustContain(t, run(t, "config"), "2026.7 (chosen by: .prunectl.yaml)", "ttl 15m .prunectl.yaml",
		"maxChars 8000 .prunectl.yaml", "deny read .prunectl.yaml", "window 200000 .prunectl.yaml")
}

func TestSettingsTable(t *testing.T) {
	table, defaults := "", settings.Defaults()
	for _, setting := range settings.All {
		value, later := setting.In(&defaults).String(), "Fixed"
		if value != "" {
			value = "`" + value + "`"
		}
		if setting.IsIn(prune.ReleaseOf(prune.September)) {
			later = "Yes"
		}
		table += fmt.Sprintf("| `%s` | `--%s` | %s | %s | %s |\n", setting.Key, setting.Flag, value, later,
			strings.ReplaceAll(setting.Help, "*", "`*`"))
	}
	if !strings.Contains(page(t, "settings.md"), table) {
		t.Errorf("docs/settings.md should have:\n%s", table)
	}
}

// A field must be in its command's section, or among the shared ones.
func TestEveryJSONFieldIsInTheManual(t *testing.T) {
	manual := page(t, "json.md")
	section := func(name string) string { return firstGroups(t, `(?s)\n## `+name+`\n(.*?)\n## `, manual)[0] }
	shared, _, _ := strings.Cut(manual, "\n## simulate\n")
	// These hold OpenClaw's own keys.
	fragments := regexp.MustCompile(`"(agents|defaults|heartbeat|every|isolatedSession|reset|idleMinutes|params|` +
		`cacheRetention|mode|ttl|hardClear|enabled|placeholder|tools|allow|deny)":`)
	for _, args := range [][]string{
		{"simulate", "--demo", "--line=112", "--at=199"}, {"simulate", "--demo", "--find=Friday", "--auth=api-key"},
		{"find", "--demo", "e"}, {"replay", "--demo"}, {"replay", sample("wire-2026.9.6")},
		{"cost", "--demo"}, {"tune", "--demo"}, {"stats", "--demo", "--max-ratio=0"}, {"config", "--demo"},
	} {
		out, known := runWith(nil, append(args, "--format=json")...).out, shared+section(args[0])
		switch args[0] {
		case "simulate":
			known += section("find")
		case "tune":
			out = fragments.ReplaceAllString(out, "")
		case "config":
			known += page(t, "settings.md")
		}
		for _, key := range slices.Compact(slices.Sorted(slices.Values(firstGroups(t, `"(\w+)":`, out)))) {
			if !regexp.MustCompile("[`.]" + key + "[`.:]").MatchString(known) {
				t.Errorf("%s: the field %s is not in docs/json.md", args[0], key)
			}
		}
	}
}

func TestRulesFollowTheCode(t *testing.T) {
	history, sending, _ := strings.Cut(page(t, "rules.md"), "\n## Sending it\n")
	const row = "(?m)^\\|[^|]+\\| `(?:\\w+\\.)?(\\w+)` \\| `(\\w+\\.go)` \\|"
	for folder, part := range map[string]string{"history": history, "request": sending} {
		for _, step := range matches(t, row, part) {
			declaration := regexp.MustCompile(`func (\(.*?\) )?` + step[1] + `\(`)
			if !declaration.MatchString(page(t, "../prune/"+folder+"/"+step[2])) {
				t.Errorf("prune/%s/%s has no function %s", folder, step[2], step[1])
			}
		}
	}

	var steps []string
	for _, step := range matches(t, `c\.(\w+)\(.*// (\d+)\n`, page(t, "../prune/history/cleanup.go")) {
		steps = append(steps, step[2]+" | `"+step[1])
	}
	if listed := firstGroups(t, "(?m)^\\| (\\d+ \\| `\\w+)`", history); !slices.Equal(listed, steps) {
		t.Errorf("docs/rules.md has the cleanup steps %q, and the code %q", listed, steps)
	}

	send := firstGroups(t, `(?s)\) Send\(.*?e\.begin\((.*?)e\.finish\(`, page(t, "../prune/request/engine.go"))[0]
	listed, stages := firstGroups(t, row, sending), firstGroups(t, `\be\.(\w+)\(work`, send)
	if !slices.Equal(listed, stages) {
		t.Errorf("docs/rules.md has the stages %q, and the code %q", listed, stages)
	}
}

func TestLinksInTheManual(t *testing.T) {
	link, punctuation := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), regexp.MustCompile(`[^\w -]`)
	for _, name := range pageNames(t) {
		for _, found := range link.FindAllStringSubmatch(page(t, name), -1) {
			target := name
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(name), found[1])
			}
			text := page(t, target)
			if found[2] != "" && !slices.ContainsFunc(firstGroups(t, `(?m)^#+ (.*)$`, text), func(heading string) bool {
				words := punctuation.ReplaceAllString(strings.ToLower(heading), "")
				return strings.ReplaceAll(words, " ", "-") == found[2]
			}) {
				t.Errorf("%s links to #%s, which %s lacks", name, found[2], target)
			}
		}
	}
}
