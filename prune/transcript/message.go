package transcript

import (
	"strings"

	"github.com/go-faster/jx"

	"prunectl/prune"
)

// readMessage returns nil for a value that is not a message.
func (p *parser) readMessage() (message *prune.Message, excluded bool) {
	m := prune.Message{Line: int(p.line)}
	var reply prune.Reply
	var model prune.Model
	p.blocks = p.blocks[:0]
	singleObject := false
	for key := range p.Object() {
		switch string(key) {
		case "role":
			m.Role = prune.Role(p.kind())
		case "content":
			singleObject = p.Next() == jx.Object
			p.isRough = p.shortcut == RoughResults && m.Role == prune.RoleToolResult
			p.readContent()
		case "timestamp":
			m.Time = p.time()
		case "toolCallId":
			m.CallID = p.id()
		case "toolName":
			m.Tool = p.name()
		case "isError":
			m.Failed = p.IsTrue()
		case "provenance":
			m.Origin = p.readOrigin()
		case "provider":
			model.Provider = p.name()
		case "model":
			model.ID = p.name()
		case "api":
			model.API = p.name()
		case "stopReason":
			reply.Stop = stopReason(p.text())
		case "errorMessage":
			reply.Error = strings.Clone(p.text())
		case "usage":
			p.readUsage(&reply)
		case "excludeFromContext":
			excluded = p.IsTrue()
		default:
			p.Skip()
		}
	}
	if m.Role == "" || p.Err() != nil {
		return nil, false
	}
	if !singleObject || m.Role == prune.RoleToolResult {
		m.Blocks = p.content.Take(len(p.blocks))
		copy(m.Blocks, p.blocks)
	}
	if m.Role == prune.RoleAssistant {
		p.IsMisshapen = p.IsMisshapen || model.ID == "" && reply.Tokens.Prompt() > 0
		reply.Model = p.internModel(model)
		m.Reply = p.replies.Keep(reply)
	}
	return p.messages.Keep(m), excluded
}

func (p *parser) readOrigin() *prune.Origin {
	var origin prune.Origin
	for key := range p.Object() {
		switch string(key) {
		case "kind":
			origin.Kind = p.name()
		case "sourceSessionKey":
			origin.Session = strings.Clone(p.text())
		case "sourceChannel":
			origin.Channel = p.name()
		case "sourceTool":
			origin.Tool = p.name()
		default:
			p.Skip()
		}
	}
	return &origin
}

func stopReason(text string) prune.StopReason {
	switch text {
	case "stop":
		return prune.StopDone
	case "toolUse":
		return prune.StopToolUse
	case "length":
		return prune.StopLength
	case "error":
		return prune.StopError
	case "aborted":
		return prune.StopAborted
	}
	return prune.StopOther
}
