package scrub

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"prunectl/prune"
	"prunectl/prune/marker"
	"prunectl/prune/transcript"
)

// This file is the list of what may stay in a transcript. A key that is not here is replaced with its value, so a
// field that OpenClaw adds is private until someone lists it. A field that a rule starts to read must be listed.

// entryRule is the rule for a line.
func (s *Scrubber) entryRule() rule {
	id, provider, model := s.str(s.text), s.str(s.Provider), s.str(s.Model)
	level := s.word("off", "minimal", "low", "medium", "high", "xhigh", "max", "adaptive")
	customType := s.word(append([]string{"openclaw.system-update", "model-snapshot"}, readCustomTypes...)...)
	byType := s.byWord("type", fields{
		"id": id, "parentId": id, "timestamp": s.time, "appendMode": s.word("side"), "message": s.messageRule(),
		"details": s.opaque, "data": s.opaque,
	}, map[string]fields{
		"message": {},
		"session": {
			"id": s.str(s.headerID), "version": s.figure, "cwd": s.opaque,
			"provider": provider, "modelId": model, "thinkingLevel": level,
		},
		"model_change":          {"provider": provider, "modelId": model},
		"thinking_level_change": {"thinkingLevel": level},
		"compaction": {
			"summary": s.str(s.summaryText), "firstKeptEntryId": id, "firstKeptEntryIndex": s.figure,
			"tokensBefore": s.figure,
		},
		"branch_summary": {"summary": s.opaque, "fromId": id},
		"reset":          {"firstKeptEntryId": id},
		"leaf":           {"targetId": id},
		"custom":         {"customType": customType},
		"custom_message": {
			"customType": customType, "content": s.contentRule(s.text), "excludeFromContext": s.opaque,
			"display": s.opaque, "details": s.object(fields{"kind": s.word("prompt-update")}),
		},
	})
	data := s.dataRule()
	return s.objectBy(func(entry members) fields {
		known := byType(entry)
		if entry.text("type") == "custom" && isOneOf(entry.text("customType"), readCustomTypes...) {
			return with(known, fields{"data": data})
		}
		return known
	}, s.opaque)
}

// readCustomTypes are those whose data a rule reads. A plugin may write any other.
var readCustomTypes = []string{
	"openclaw.cache-ttl", "clawdbot.cache-ttl", "openclaw.system-prompt", "openclaw.background-result-placement",
}

func (s *Scrubber) dataRule() rule {
	key, text := s.str(s.recordedKey), s.str(s.resultText)
	lists := fields{
		"prunedToolResults": s.list(s.object(fields{"key": key, "mode": s.word("soft", "hard"), "placeholder": text})),
		"frozenToolResults": s.list(s.object(fields{
			"key": key, "sourceHash": s.str(s.recordedHash), "texts": s.list(text),
		})),
		"ambiguousToolResultBaseKeys": s.list(key),
	}
	delta := fields{}
	for name, list := range lists {
		delta[name] = s.object(fields{"set": list, "remove": s.list(key)})
	}
	return s.object(with(lists, fields{
		"cacheTtlDelta": s.object(delta), "timestamp": s.time, "provider": s.str(s.Provider), "modelId": s.str(s.Model),
		"restart": s.opaque, "resultEntryIds": s.list(s.str(s.text)),
	}))
}

func (s *Scrubber) messageRule() rule {
	byRole := s.byWord("role", fields{
		"timestamp": s.time, "content": s.contentRule(s.text), "excludeFromContext": s.opaque, "details": s.opaque,
		"usage": s.usageRule(),
	}, map[string]fields{
		string(prune.RoleUser): {
			"content": s.contentRule(s.userText),
			"provenance": s.object(fields{
				"kind":             s.word(marker.InterSession, marker.InternalSystem, "external_user"),
				"sourceSessionKey": s.str(s.Key), "sourceChannel": s.str(s.Channel), "sourceTool": s.str(s.Tool),
			}),
		},
		string(prune.RoleAssistant): {
			"content":  s.contentRule(s.replyText),
			"provider": s.str(s.Provider), "model": s.str(s.Model), "api": s.str(s.API),
			"stopReason":   s.word("stop", "toolUse", "length", "error", "aborted"),
			"errorMessage": s.failure,
		},
		string(prune.RoleToolResult): {
			"content":    s.contentRule(s.notedResultText),
			"toolCallId": s.str(s.callID), "toolName": s.str(s.Tool), "isError": s.opaque,
		},
		string(prune.RoleCustom):        {},
		string(prune.RoleCompaction):    {"summary": s.str(s.summaryText)},
		string(prune.RoleBranchSummary): {"summary": s.opaque},
	})
	return s.objectBy(func(message members) fields {
		if s.memory != nil && message.text("role") == string(prune.RoleToolResult) {
			id := message.text("toolCallId")
			key := resultKey{marker.LettersOf(id), string(message.value("timestamp"))}
			s.memory.letters[key] = marker.LettersOf(s.callID(id))
		}
		return byRole(message)
	}, s.opaque)
}

func (s *Scrubber) usageRule() rule {
	figures := func(keys ...string) fields {
		known := fields{}
		for _, key := range keys {
			known[key] = s.figure
		}
		return known
	}
	parts := figures("input", "output", "cacheRead", "cacheWrite", "total")
	return s.object(with(parts, figures("totalTokens", "cacheWrite5m", "cacheWrite1h", "reasoningTokens"), fields{
		"cost": s.object(with(parts, fields{"totalOrigin": s.word("provider-billed")})),
		"contextUsage": s.object(with(figures("promptTokens", "totalTokens"), fields{
			"state": s.word("available", "unavailable"),
		})),
	}))
}

// content is what holds for all the blocks of the message in hand, as some rules join their texts.
type content struct {
	acknowledges, hasMedia bool
	// before and after are the text blocks of a result, if the session has a record that knows them by a hash.
	before, after []prune.Block
}

// contentRule is the rule for a message's content, whose texts a function replaces.
func (s *Scrubber) contentRule(replace func(string) string) rule {
	text := s.str(replace)
	signed := fields{
		"thinking": s.comparable, "data": s.comparable, "thinkingSignature": s.comparable,
		"signature": s.comparable, "thought_signature": s.comparable, "textSignature": s.comparable,
	}
	block := s.objectBy(s.byWord("type", fields{}, map[string]fields{
		"text":              with(signed, fields{"text": text}),
		"thinking":          signed,
		"redacted_thinking": signed,
		"image": {
			"data": s.str(s.imageData), "mimeType": s.word("image/png", "image/jpeg", "image/gif", "image/webp"),
		},
		"toolCall": {
			"id": s.str(s.callID), "name": s.str(s.Tool), "partialJson": s.partialArguments,
			"arguments": s.asOneValue(s.argumentsRule()), "input": s.asOneValue(s.comparable),
		},
	}), s.comparable)
	blocks := s.list(block)
	return func(value []byte) {
		s.content = content{
			acknowledges: bytes.Contains(value, []byte(marker.AckToken)),
			hasMedia:     marker.MayHaveReference(string(value)),
		}
		switch value[0] {
		case '"':
			text(value)
		case '{':
			block(value)
		default:
			blocks(value)
		}
		if s.content.before != nil {
			s.memory.noteTexts(s.content.before, s.content.after)
		}
		s.content = content{}
	}
}

func (s *Scrubber) notedResultText(text string) string {
	replaced := s.resultText(text)
	if s.memory != nil {
		s.content.before = append(s.content.before, prune.Written(text))
		s.content.after = append(s.content.after, prune.Written(replaced))
	}
	return replaced
}

func (s *Scrubber) argumentsRule() rule {
	orElse := func(ofString rule) rule {
		return func(value []byte) {
			if value[0] == '"' {
				ofString(value)
			} else {
				s.comparable(value)
			}
		}
	}
	path := orElse(s.str(s.pathText))
	known := fields{"notify": orElse(s.word("true")), "path": path, "file_path": path, "filePath": path, "file": path}
	return s.objectBy(func(members) fields { return known }, s.comparable)
}

// partialArguments keeps only whether the arguments that a call streamed were complete.
func (s *Scrubber) partialArguments(value []byte) {
	s.str(func(text string) string {
		if strings.HasPrefix(text, "{") && jx.Valid([]byte(text)) {
			return "{}" + strings.Repeat(" ", len(value)-len(`"{}"`))
		}
		return s.text(text)
	})(value)
}

// failure keeps an error's class and the sizes that it states. No rule weighs an error, so only its bytes count.
func (s *Scrubber) failure(value []byte) {
	s.str(func(text string) string {
		room := len(value) - len(`""`)
		message := prune.ClassifyError(text).Message(room)
		if message != "" && len(message) < room {
			message += " "
		}
		return message + strings.Repeat(consonants.at(0), max(0, room-len(message)))
	})(value)
}

// time keeps a number, or a string that is a time.
func (s *Scrubber) time(value []byte) {
	if value[0] == '"' && transcript.IsTime(value) {
		s.keep(value)
	} else {
		s.figure(value)
	}
}

// byWord chooses an object's fields by the word under a key. With any other word it has only the common ones.
func (s *Scrubber) byWord(key string, common fields, kinds map[string]fields) func(members) fields {
	common = with(common, fields{key: s.word(slices.Collect(maps.Keys(kinds))...)})
	all := map[string]fields{}
	for word, own := range kinds {
		all[word] = with(common, own)
	}
	return func(object members) fields {
		if known, found := all[object.text(key)]; found {
			return known
		}
		return common
	}
}

// with joins lists of fields. The later wins.
func with(lists ...fields) fields {
	joined := fields{}
	for _, list := range lists {
		maps.Copy(joined, list)
	}
	return joined
}
