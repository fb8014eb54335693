package store

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"

	"prunectl/prune"
	"prunectl/prune/internal/lenient"
)

// This file writes the records of sessions that were copied to plain files, and reads back the one field that it adds.

// copiedKey is that field. It holds what was known of the original, for which OpenClaw's index has no place.
const copiedKey = "prunectlCopy"

type copyFacts struct {
	// Release is the one that wrote the database.
	Release    string `json:"release,omitempty"`
	HasReplied bool   `json:"hasReplied,omitempty"`
	// IsDamaged: the original could not be read whole.
	IsDamaged bool `json:"isDamaged,omitempty"`
	// IsFormer: no key stands for the session, so the record is under one that was made up. FormerKey is its own.
	IsFormer  bool   `json:"isFormer,omitempty"`
	FormerKey string `json:"formerKey,omitempty"`
	Ended     bool   `json:"ended,omitempty"`
}

func readCopyFacts(p *lenient.Reader) (c copyFacts) {
	if json.Unmarshal(p.Raw(), &c) != nil {
		p.IsMisshapen = true
	}
	return c
}

func (c copyFacts) describe(s *Session) {
	if version, ok := prune.ParseVersion(c.Release); ok {
		s.Written = version
	}
	if c.IsFormer {
		s.Key = c.FormerKey
		s.Current = false
		s.Ended = c.Ended
	}
}

// exportedInfo has the fields that parseSessionInfo reads, and no others.
type exportedInfo struct {
	ID            string          `json:"sessionId"`
	Updated       int64           `json:"updatedAt,omitempty"`
	Provider      string          `json:"modelProvider,omitempty"`
	Model         string          `json:"model,omitempty"`
	ContextTokens int             `json:"contextTokens,omitempty"`
	Harness       string          `json:"agentHarnessId,omitempty"`
	Label         string          `json:"label,omitempty"`
	Channel       string          `json:"channel,omitempty"`
	SpawnedBy     string          `json:"spawnedBy,omitempty"`
	SystemPrompt  *exportedReport `json:"systemPromptReport,omitempty"`
	Copied        copyFacts       `json:"prunectlCopy,omitzero"`
}

type exportedReport struct {
	SystemPrompt struct {
		Chars int `json:"chars"`
	} `json:"systemPrompt"`
	Files  []exportedFile `json:"injectedWorkspaceFiles,omitempty"`
	Skills struct {
		Chars int `json:"promptChars"`
	} `json:"skills"`
	Tools struct {
		Chars   int            `json:"schemaChars"`
		Entries []exportedTool `json:"entries,omitempty"`
	} `json:"tools"`
}

type exportedFile struct {
	Name  string `json:"name"`
	Chars int    `json:"injectedChars"`
}

type exportedTool struct {
	Name  string `json:"name"`
	Chars int    `json:"schemaChars"`
}

func (r *SystemPromptReport) exported() *exportedReport {
	if r == nil {
		return nil
	}
	e := &exportedReport{}
	e.SystemPrompt.Chars = r.Chars
	e.Skills.Chars = r.SkillsChars
	e.Tools.Chars = r.ToolSchemaChars
	for _, file := range r.Files {
		e.Files = append(e.Files, exportedFile(file))
	}
	for _, tool := range r.Tools {
		e.Tools.Entries = append(e.Tools.Entries, exportedTool(tool))
	}
	return e
}

// WriteIndex writes the sessions.json of a folder, so that a scan describes its files, each named ID.jsonl, as these
// sessions are described, and misses the file of one that is lost. It writes none if there is nothing to say.
func WriteIndex(folder string, sessions []*Session) error {
	index := map[string]exportedInfo{}
	for i, s := range sessions {
		r := exportedInfo{
			ID: s.ID, Updated: s.Updated, Provider: s.Provider, Model: s.Model, ContextTokens: s.ContextTokens,
			Harness: s.Harness, Label: s.Label, Channel: s.Channel, SpawnedBy: s.SpawnedBy,
			SystemPrompt: s.SystemPrompt.exported(), Copied: copyFacts{HasReplied: s.HasReplied,
				IsDamaged: s.Flaws != nil},
		}
		if s.Written != (prune.Version{}) {
			r.Copied.Release = s.Written.String()
		}
		key := s.Key
		if _, isTaken := index[key]; isTaken || !s.Current {
			if s.Key == "" && r.Copied == (copyFacts{}) {
				continue
			}
			r.Copied.IsFormer = true
			r.Copied.FormerKey = s.Key
			r.Copied.Ended = s.Ended
			key += "#" + strconv.Itoa(i)
		}
		index[key] = r
	}
	if len(index) == 0 {
		return nil
	}
	text, err := json.MarshalIndent(index, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, indexName), append(text, '\n'), 0o666)
}

// IsFromDatabase reports whether the session is in a database, or is a copy of one that was.
func (s *Session) IsFromDatabase() bool { return s.Place == InDatabase || s.Written != prune.Version{} }

// Agent returns the one that a skipped path belongs to, or "" if that is not known.
func (skip Skip) Agent() string { return skip.agent }

// LostSession returns what to put on record so that a copy shows this loss too. It has no transcript.
func (skip Skip) LostSession() *Session {
	s := &Session{}
	if skip.lost != nil {
		skip.lost.describe(s)
	}
	if skip.lost == nil || skip.lost.damaged {
		s.Flaws = []string{skip.Reason}
	}
	return s
}
