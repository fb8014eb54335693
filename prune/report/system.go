package report

import (
	"math"
	"slices"

	"prunectl/prune/session"
)

// SystemPrompt is the part of a prompt that pruning cannot touch: the system prompt and the tool definitions.
type SystemPrompt struct {
	// Tokens is estimated from the first bill. It is nil when there is no usage on record.
	Tokens *int `json:"tokens"`
	// Parts are what the session's record says it is made of, largest first.
	Parts []Part `json:"parts"`
}

// Part is a file, the skills, a tool's definition, or the rest.
type Part struct {
	Name  string `json:"name"`
	Chars int    `json:"chars"`
}

// SystemPromptOf describes a session's system prompt.
func SystemPromptOf(s *session.Session) SystemPrompt {
	prompt := SystemPrompt{Parts: []Part{}}
	if s.Ledger.Billed > 0 {
		prompt.Tokens = new(int(math.Round(s.Ledger.SystemTokens)))
	}
	recorded := s.Found.SystemPrompt
	if recorded == nil {
		return prompt
	}
	instructions, tools := recorded.Chars-recorded.SkillsChars, recorded.ToolSchemaChars
	for _, file := range recorded.Files {
		prompt.Parts, instructions = append(prompt.Parts, Part(file)), instructions-file.Chars
	}
	for _, tool := range recorded.Tools {
		prompt.Parts, tools = append(prompt.Parts, Part{"tool " + tool.Name, tool.Chars}), tools-tool.Chars
	}
	prompt.Parts = append(prompt.Parts,
		Part{"skills", recorded.SkillsChars}, Part{"instructions", instructions}, Part{"tools", tools})
	prompt.Parts = slices.DeleteFunc(prompt.Parts, func(part Part) bool { return part.Chars <= 0 })
	slices.SortStableFunc(prompt.Parts, func(a, b Part) int { return b.Chars - a.Chars })
	return prompt
}
