package transcript

import (
	"github.com/go-faster/jx"

	"prunectl/prune"
)

var commonRoles = []string{string(prune.RoleAssistant), string(prune.RoleToolResult), string(prune.RoleUser)}

// readMessage returns nil for a value that is not a message.
func (p *parser) readMessage() (message *prune.Message, excluded bool) {
	m := prune.Message{Line: int(p.line)}
	var reply prune.Reply
	var model prune.Model
	p.blocks = p.blocks[:0]
	singleObject := false
	for key := range p.object() {
		switch string(key) {
		case "role":
			m.Role = prune.Role(p.name(commonRoles...))
		case "content":
			singleObject = p.next() == jx.Object
			p.readContent()
		case "timestamp":
			m.Time = plausibleTime(p.number())
		case "toolCallId":
			m.CallID = p.id()
		case "toolName":
			m.Tool = p.name(p.lastTool)
		case "isError":
			m.Failed = p.isTrue()
		case "provenance":
			m.Origin = p.readOrigin()
		case "provider":
			model.Provider = p.name(p.model.Provider)
		case "model":
			model.ID = p.name(p.model.ID)
		case "api":
			model.API = p.name(p.model.API)
		case "stopReason":
			reply.Stop = stopReason(p.text())
		case "usage":
			p.readUsage(&reply)
		case "excludeFromContext":
			excluded = p.isTrue()
		default:
			p.skip()
		}
	}
	if m.Role == "" || p.err != nil {
		return nil, false
	}
	if !singleObject || m.Role == prune.RoleToolResult {
		m.Blocks = p.content.Take(len(p.blocks))
		copy(m.Blocks, p.blocks)
	}
	if m.Role == prune.RoleAssistant {
		reply.Model = p.internModel(model)
		m.Reply = p.replies.Keep(reply)
	}
	return p.messages.Keep(m), excluded
}

// readOrigin returns nil for a message that did not come from another session.
func (p *parser) readOrigin() *prune.Origin {
	var origin prune.Origin
	routed := false
	for key := range p.object() {
		switch string(key) {
		case "kind":
			routed = p.text() == "inter_session"
		case "sourceSessionKey":
			origin.Session = p.id()
		case "sourceChannel":
			origin.Channel = p.name()
		case "sourceTool":
			origin.Tool = p.name()
		default:
			p.skip()
		}
	}
	if !routed {
		return nil
	}
	return new(origin)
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

func (p *parser) readUsage(reply *prune.Reply) {
	counted, nonZero := false, false
	for key := range p.object() {
		if p.costs && string(key) == "cost" {
			for key := range p.object() {
				p.readUsagePart(key, &reply.Dollars)
			}
		} else if n, ok := p.readUsagePart(key, &reply.Tokens); ok {
			counted, nonZero = true, nonZero || n != 0
		}
	}
	reply.Unbilled = counted && !nonZero
}

// readUsagePart reads one count or cost. One that is negative or absurd is stored as 0.
func (p *parser) readUsagePart(key []byte, usage *prune.Usage) (n float64, ok bool) {
	const absurd = 1e12
	var part *float64
	switch string(key) {
	case "input":
		part = &usage.Input
	case "output":
		part = &usage.Output
	case "cacheRead":
		part = &usage.CacheRead
	case "cacheWrite":
		part = &usage.CacheWrite
	case "totalTokens", "total":
	default:
		p.skip()
		return 0, false
	}
	if n = p.number(); part != nil && n > 0 && n < absurd {
		*part = n
	}
	return n, true
}
