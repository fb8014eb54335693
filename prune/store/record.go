package store

import (
	"cmp"

	"github.com/go-faster/jx"
)

// record is what an installation keeps about the session that a key stands for.
type record struct {
	key, id, file             string
	provider, model, harness  string
	label, channel, spawnedBy string
	updated                   int64
	contextTokens             int
	systemPrompt              *SystemPromptReport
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

// parseRecord keeps the fields that have the expected type.
func parseRecord(key string, text []byte) record {
	r := record{key: key}
	// Records hold long lists of skills, which encoding/json is many times slower to pass over.
	p := &fieldReader{Decoder: jx.DecodeBytes(text)}
	if p.Next() != jx.Object {
		r.damaged = true
		return r
	}
	p.object(func(name string) {
		switch name {
		case "sessionId":
			r.id = p.text()
		case "sessionFile":
			r.file = lastElement(p.text())
		case "updatedAt":
			r.updated = p.number()
		case "modelProvider":
			r.provider = p.text()
		case "model":
			r.model = p.text()
		case "agentHarnessId":
			r.harness = p.text()
		case "contextTokens":
			r.contextTokens = p.count()
		case "label":
			p.optional(func() { r.label = p.text() })
		case "spawnedBy":
			p.optional(func() { r.spawnedBy = p.text() })
		case "channel", "lastChannel":
			p.optional(func() { r.channel = cmp.Or(r.channel, p.text()) })
		case "delivery", "deliveryContext", "origin":
			p.optional(func() { r.channel = cmp.Or(r.channel, p.channel()) })
		case "totalTokens", "inputTokens", "outputTokens":
			p.optional(func() { r.wasBilled = p.number() > 0 || r.wasBilled })
		case "systemPromptReport":
			p.optional(func() { r.systemPrompt = p.systemPrompt() })
		default:
			p.skip()
		}
	})
	r.damaged = p.mistyped || !p.ended()
	return r
}

func (r record) describe(s *Session) {
	s.Key, s.Current, s.Provider, s.Harness = r.key, true, r.provider, r.harness
	s.Updated, s.Model, s.ContextTokens, s.SystemPrompt = r.updated, r.model, r.contextTokens, r.systemPrompt
	s.Label = r.label
	s.Channel = r.channel
	s.SpawnedBy = r.spawnedBy
	s.HasReplied, s.hasDamagedRecord = r.needsTranscript(), r.damaged
}

// needsTranscript reports whether the lack of one shows damage.
// A record is written before the first message, and another runtime keeps its own transcripts.
func (r record) needsTranscript() bool {
	return r.wasBilled && (r.harness == "" || r.harness == "openclaw" || r.harness == "pi")
}

// channel reads the channel out of an object that says where replies go. Releases nest it in different ways.
func (p *fieldReader) channel() (channel string) {
	p.object(func(name string) {
		switch name {
		case "channel", "provider":
			channel = cmp.Or(channel, p.text())
		case "context":
			channel = cmp.Or(p.channel(), channel)
		default:
			p.skip()
		}
	})
	return channel
}

func parseSystemPrompt(text []byte) *SystemPromptReport {
	return (&fieldReader{Decoder: jx.DecodeBytes(text)}).systemPrompt()
}

func (p *fieldReader) systemPrompt() *SystemPromptReport {
	report := &SystemPromptReport{}
	p.object(func(name string) {
		switch name {
		case "systemPrompt":
			report.Chars = p.countAt("chars")
		case "skills":
			report.SkillsChars = p.countAt("promptChars")
		case "injectedWorkspaceFiles":
			report.Files = p.parts("injectedChars")
		case "tools":
			p.object(func(name string) {
				switch name {
				case "schemaChars":
					report.ToolSchemaChars = p.count()
				case "entries":
					report.Tools = p.parts("schemaChars")
				default:
					p.skip()
				}
			})
		default:
			p.skip()
		}
	})
	if report.Chars+report.SkillsChars+report.ToolSchemaChars+len(report.Files)+len(report.Tools) == 0 {
		return nil
	}
	return report
}

func (p *fieldReader) parts(sizeField string) (parts []PromptPart) {
	p.array(func() {
		var part PromptPart
		p.object(func(name string) {
			switch name {
			case "name":
				part.Name = lastElement(p.text())
			case sizeField:
				part.Chars = p.count()
			default:
				p.skip()
			}
		})
		if part.Name != "" {
			parts = append(parts, part)
		}
	})
	return parts
}
