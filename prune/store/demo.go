package store

import (
	_ "embed" // for the sample
	"strings"

	"prunectl/prune/transcript"
)

// DemoPath stands for the sample in reports.
const DemoPath = "demo"

//go:generate sh -c "go run ../../cmd/tools/demo > demo.jsonl.gz"
//go:embed demo.jsonl.gz
var demo string

// Demo returns the embedded sample, which is sessiontest.Demo.
func Demo() *Session {
	return &Session{
		Path: DemoPath, RelativePath: DemoPath, Place: InStream, ContextTokens: 64_000,
		SystemPrompt: &SystemPromptReport{
			Chars: 14_900, SkillsChars: 2100, ToolSchemaChars: 7900,
			Files: []PromptPart{{"AGENTS.md", 5200}, {"MEMORY.md", 3900}},
			Tools: []PromptPart{{"browser", 3100}, {"exec", 1200}},
		},
		read: readFrom(func() (transcript.Source, error) { return transcript.FromReader(strings.NewReader(demo)) }),
	}
}
