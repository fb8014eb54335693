package store

import (
	"bytes"
	"embed"
	"strings"

	"prunectl/prune/transcript"
)

// DemoPath stands for the sample in reports.
const DemoPath = "demo"

const (
	demoChatID     = "7f3c9a52-demo"
	demoJobID      = "5b1e6f0a-3c2d-4e8f-9a47-d2c81b7e6f35"
	demoFileSuffix = ".jsonl.gz"
)

// demoFiles are the transcripts of sessiontest.DemoSessions, each named after its id.
//
//go:generate go run ../../cmd/tools/demo demo
//go:embed demo
var demoFiles embed.FS

// Demo returns the sample's main session, which is sessiontest.Demo.
func Demo() *Session { return demoSession(demoChatID) }

// Demo lists the sample: its main session and then the runs of its cron job, or else the one that is selected.
func (f *Finder) Demo() (*Listing, error) {
	listing := &Listing{Sessions: []*Session{Demo()}}
	files, err := demoFiles.ReadDir(DemoPath)
	for _, file := range files {
		if id := strings.TrimSuffix(file.Name(), demoFileSuffix); id != demoChatID {
			run := demoSession(id)
			run.RelativePath, run.Label = DemoPath+"/"+ShortID(id), "Cron: Order report"
			run.Key = "agent:main:cron:" + demoJobID + ":run:" + id
			listing.Sessions = append(listing.Sessions, run)
		}
	}
	if err != nil || f.Selector == "" {
		return listing, err
	}
	chosen, err := f.choose(listing, f.Selector)
	return &Listing{Sessions: []*Session{chosen}}, err
}

func demoSession(id string) *Session {
	return &Session{
		ID: id, Path: DemoPath, RelativePath: DemoPath, Place: InStream, ContextTokens: 64_000,
		SystemPrompt: &SystemPromptReport{
			Chars: 14_900, SkillsChars: 2100, ToolSchemaChars: 7900,
			Files: []PromptPart{{"AGENTS.md", 5200}, {"MEMORY.md", 3900}},
			Tools: []PromptPart{{"browser", 3100}, {"exec", 1200}},
		},
		read: readFrom(func() (transcript.Source, error) {
			packed, err := demoFiles.ReadFile(DemoPath + "/" + id + demoFileSuffix)
			if err != nil {
				return nil, err
			}
			return transcript.FromReader(bytes.NewReader(packed))
		}),
	}
}
