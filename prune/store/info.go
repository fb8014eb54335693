package store

import (
	"cmp"

	"github.com/go-faster/jx"

	"prunectl/prune/internal/lenient"
)

// sessionInfo is what an installation keeps about the session that a key stands for, in sessions.json or the database.
// The manual and the messages call it the session's record.
type sessionInfo struct {
	key, id, file             string
	provider, model, harness  string
	label, channel, spawnedBy string
	updated                   int64
	contextTokens             int
	systemPrompt              *SystemPromptReport
	copied                    copyFacts
	// wasBilled: the session has had a reply, so it has had a transcript.
	wasBilled bool
	// damaged: it is no JSON object, or a field that decides the figures is of the wrong type.
	damaged bool
}

// SystemPromptReport is what OpenClaw recorded of a session's system prompt.
type SystemPromptReport struct {
	// Chars includes the files and the skills, but not the tools' schemas.
	Chars, SkillsChars, ToolSchemaChars int
	Files, Tools                        []PromptPart
}

// PromptPart is a workspace file or a tool's schema. Its name is never a path.
type PromptPart = struct {
	Name  string
	Chars int
}

// parseSessionInfo keeps the fields that have the expected type.
func parseSessionInfo(key string, text []byte) sessionInfo {
	r := sessionInfo{key: key}
	// Records hold long lists of skills, which encoding/json is many times slower to pass over.
	p := lenient.Of(text)
	if p.Next() != jx.Object {
		r.damaged = true
		return r
	}
	// Only a field that decides the figures is held to its type.
	vitalText := func() string {
		p.Expect(jx.String)
		return p.Text()
	}
	for name := range p.Object() {
		switch string(name) {
		case "sessionId":
			r.id = vitalText()
		case "sessionFile":
			r.file = lastElement(vitalText())
		case "modelProvider":
			r.provider = vitalText()
		case "model":
			r.model = vitalText()
		case "agentHarnessId":
			r.harness = vitalText()
		case "updatedAt":
			p.Expect(jx.Number)
			r.updated = int64(min(max(p.Number(), 0), 1e15))
		case "contextTokens":
			p.Expect(jx.Number)
			r.contextTokens = readCount(p)
		case "label":
			r.label = p.Text()
		case "spawnedBy":
			r.spawnedBy = p.Text()
		case "channel", "lastChannel":
			r.channel = cmp.Or(r.channel, p.Text())
		case "delivery", "deliveryContext", "origin":
			r.channel = cmp.Or(r.channel, readChannel(p))
		case "totalTokens", "inputTokens", "outputTokens":
			r.wasBilled = readCount(p) > 0 || r.wasBilled
		case copiedKey:
			r.copied = readCopyFacts(p)
		case "systemPromptReport":
			r.systemPrompt = readSystemPrompt(p)
		default:
			p.Skip()
		}
	}
	r.wasBilled = r.wasBilled || r.copied.HasReplied
	r.damaged = p.IsMisshapen || !p.Ended() || r.copied.IsDamaged
	return r
}

func (r sessionInfo) describe(s *Session) {
	s.Key = r.key
	s.Current = true
	s.Updated = r.updated
	s.Provider, s.Model = r.provider, r.model
	s.Harness = r.harness
	s.ContextTokens = r.contextTokens
	s.SystemPrompt = r.systemPrompt
	s.Label = r.label
	s.Channel = r.channel
	s.SpawnedBy = r.spawnedBy
	s.HasReplied = r.needsTranscript()
	s.hasDamagedInfo = r.damaged
	r.copied.describe(s)
}

// needsTranscript reports whether the lack of one shows damage.
// A record is written before the first message, and another runtime keeps its own transcripts.
func (r sessionInfo) needsTranscript() bool {
	return r.wasBilled && (r.harness == "" || r.harness == "openclaw" || r.harness == "pi")
}

func readCount(p *lenient.Reader) int { return int(min(max(p.Number(), 0), 1e12)) }

// readChannel takes an object that says where replies go. Releases nest it in different ways.
func readChannel(p *lenient.Reader) (channel string) {
	for name := range p.Object() {
		switch string(name) {
		case "channel", "provider":
			channel = cmp.Or(channel, p.Text())
		case "context":
			channel = cmp.Or(readChannel(p), channel)
		default:
			p.Skip()
		}
	}
	return channel
}

func readSystemPrompt(p *lenient.Reader) *SystemPromptReport {
	report := &SystemPromptReport{}
	for name := range p.Object() {
		switch string(name) {
		case "systemPrompt":
			for range p.Within("chars") {
				report.Chars = readCount(p)
			}
		case "skills":
			for range p.Within("promptChars") {
				report.SkillsChars = readCount(p)
			}
		case "injectedWorkspaceFiles":
			report.Files = readParts(p, "injectedChars")
		case "tools":
			report.readTools(p)
		default:
			p.Skip()
		}
	}
	if report.Chars+report.SkillsChars+report.ToolSchemaChars+len(report.Files)+len(report.Tools) == 0 {
		return nil
	}
	return report
}

func (report *SystemPromptReport) readTools(p *lenient.Reader) {
	for name := range p.Object() {
		switch string(name) {
		case "schemaChars":
			report.ToolSchemaChars = readCount(p)
		case "entries":
			report.Tools = readParts(p, "schemaChars")
		default:
			p.Skip()
		}
	}
}

func readParts(p *lenient.Reader, sizeField string) (parts []PromptPart) {
	for range p.Array() {
		var part PromptPart
		for name := range p.Object() {
			switch string(name) {
			case "name":
				part.Name = lastElement(p.Text())
			case sizeField:
				part.Chars = readCount(p)
			default:
				p.Skip()
			}
		}
		if part.Name != "" {
			parts = append(parts, part)
		}
	}
	return parts
}
