package cmd_test

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	"pgregory.net/rapid"

	"prunectl/prune/marker"
)

// This file draws sessions that have something private in every place, and each word that a rule looks for.

type object = map[string]any

// Each secret has a twin that the rules measure alike.
var (
	secrets     = []string{"Private", "hush money", "Ивана", "秘密", "🔑", "4111111111111111", "5551234"}
	secretTwins = []string{"Covenny", "owes taxes", "Пётра", "暗号", "🐈", "4000123412341234", "7770000"}
)

var (
	anyPieces = append([]string{
		" ", "  ", "\n", "\r\n", "\t", `"`, `\`, "<b>", "]", "}", ".", "_", "é", "·", "\u3000", "\x01", "HALF",
	}, secrets...)
	mediaPieces = []string{
		"[media attached: /home/Private.png]", "[MEDIA attached 1/2:", "[Image: source: 5551234]", "[image:",
		"media://inbound/", "/",
	}
	userPieces = append(append([]string{
		"[cron:Private hush money] ", "[cron:5551234]", "[cron:", "[Telegram Ивана] ", marker.RoutedMark,
		marker.RoutedMark + " sourceSession=agent:Private:main sourceTool=sessions_send isUser=false\n",
		marker.RoutedNotice,
	}, marker.StartPhrases...), mediaPieces...)
	replyPieces = []string{
		marker.AckToken, marker.AckToken, marker.SilentToken, marker.FailureNotice, "**", "</b>", "!", "&nbsp;",
	}
	resultPieces = append(append([]string{" Error ", "results", "exit code", "undone"}, marker.StoredCuts...),
		mediaPieces...)
)

// privateText draws a text from the pieces for its place, and some for any place, which may repeat.
func privateText(t *rapid.T, own []string, repeats ...int) string {
	var text strings.Builder
	for range rapid.IntRange(0, 4).Draw(t, "pieces") {
		if len(own) > 0 && rapid.Bool().Draw(t, "isOwn") {
			text.WriteString(pick(t, own...))
		} else {
			piece := pick(t, anyPieces...) + pick(t, "", "Private ")
			text.WriteString(strings.Repeat(piece, pick(t, append(repeats, 1)...)))
		}
	}
	return text.String()
}

func pick[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

func privateValue(t *rapid.T) any {
	return pick[any](t, nil, true, 0, 7, -1.5, 4111111111111111, 1e21, -1.2345678901234567e-6, "Private",
		[]any{"hush money", 5551234}, object{"Private": object{"秘密": "🔑"}, "Ивана": privateText(t, nil)})
}

// A privateSession is a transcript in the making.
type privateSession struct {
	t       *rapid.T
	entries []object
	now     int64
	model   object
	// sent are the items of the record, and sources the texts that each one's hash is of.
	sent    []object
	sources [][]string
	uses    map[string]int
}

func drawPrivateSession(t *rapid.T, id string) *privateSession {
	s := &privateSession{t: t, now: 1_790_000_000_000, uses: map[string]int{}}
	s.entries = []object{{"type": "session", "version": pick(t, 3, 4), "id": id, "cwd": "/home/Private"}}
	s.model = pick(t,
		object{"provider": "anthropic", "model": "claude-opus-4-5", "api": "anthropic-messages"},
		object{"provider": "Private", "model": "/home/Private/qwen3", "api": "openai-completions"},
		object{"provider": "openai", "model": "gpt-5.4", "api": "Private-responses"})
	for range rapid.IntRange(1, 7).Draw(t, "turns") {
		s.now += pick[int64](t, 1000, 7_200_000)
		s.turn()
	}
	return s
}

func (s *privateSession) add(kind string, entry object) {
	s.now += 1000
	entry["type"] = kind
	entry["id"] = fmt.Sprint("Private", len(s.entries))
	entry["parentId"] = nil
	if len(s.entries) > 1 {
		entry["parentId"] = s.entries[len(s.entries)-1]["id"]
	}
	entry["timestamp"] = time.UnixMilli(s.now).UTC().Format(time.RFC3339)
	s.entries = append(s.entries, entry)
}

func (s *privateSession) message(role string, content any, fields object) {
	fields["role"] = role
	fields["content"] = content
	fields["timestamp"] = s.now
	fields["Private"] = "hush money"
	s.add("message", object{"message": fields})
}

func (s *privateSession) reply(stop string, fields object, blocks ...object) {
	for key, value := range s.model {
		fields[key] = value
	}
	tokens := pick(s.t, 0, 3000*len(s.entries))
	fields["stopReason"] = stop
	fields["usage"] = object{
		"input": 0, "output": tokens / 100, "cacheWrite": tokens, "cacheRead": 0, "cacheWrite1h": 0, "Private": 5551234,
		"cost": object{"cacheWrite": float64(tokens) * 6.25e-6, "total": float64(tokens) * 6.25e-6},
	}
	s.message("assistant", append([]object{}, blocks...), fields)
}

func textBlock(text string) object { return object{"type": "text", "text": text} }

func (s *privateSession) turn() {
	t := s.t
	prompt := pick(t, marker.HeartbeatPoll, "Private", privateText(t, userPieces), privateText(t, userPieces, 20))
	s.message("user", pick[any](t, prompt, []object{textBlock(prompt)}), object{"provenance": pick[any](t, nil, nil,
		object{"kind": "inter_session", "sourceSessionKey": "agent:Private:main", "sourceTool": "sessions_send"},
		object{"kind": "Private", "sourceChannel": "Private", "sourceTool": "cron"})})
	arguments := s.arguments()
	for range pick(t, 0, 1, 2, 6) {
		s.call(pick(t, arguments, arguments, s.arguments()))
	}
	if failure := pick(t, "", "", "", "401 for Private", "Private: prompt is too long: 9100 tokens > 9000 maximum",
		"quota of 秘密", "Private"); failure != "" {
		s.reply("error", object{"errorMessage": failure})
	} else {
		s.reply("stop", object{}, textBlock(privateText(t, replyPieces, 33, 150)))
	}
	switch pick(t, "", "", "record", "record", "compaction", "thinking", "custom") {
	case "record":
		s.add("custom", object{"customType": "openclaw.cache-ttl", "data": object{
			"timestamp": s.now, "frozenToolResults": append([]object{}, s.sent...), "prunedToolResults": s.marks(),
		}})
	case "compaction":
		s.add("compaction", object{
			"summary":          pick(t, "", marker.NoSummary) + privateText(t, nil, 100),
			"firstKeptEntryId": pick(t, s.entries...)["id"], "tokensBefore": 9000, "details": privateValue(t),
		})
	case "thinking":
		s.add("thinking_level_change", object{"thinkingLevel": pick(t, "low", "Private")})
	case "custom":
		s.add(pick(t, "custom", "custom_message", "Private"), object{
			"customType": "Private", "content": "hush money", "version": 5551234,
			"data": object{"modelId": "Private", "timestamp": 5551234},
		})
	}
}

func (s *privateSession) arguments() any {
	return pick[any](s.t, privateValue(s.t), object{"notify": pick[any](s.t, true, "true", "Private")},
		object{"path": "/home/Private/" + pick(s.t, "SOUL.md", "秘密.md"), "Private": privateValue(s.t)})
}

var unsafeInID = regexp.MustCompile(`[^A-Za-z0-9]`)

func (s *privateSession) call(arguments any) {
	t := s.t
	id := pick(t, fmt.Sprint("toolu_Private", len(s.entries)), "call_Private|5551234", "functions.Private:5551234")
	tool := pick(t, "write", "write", "exec", marker.RespondTool, "hush money")
	s.reply("toolUse", object{},
		object{"type": "thinking", "thinking": privateText(t, nil), "thinkingSignature": pick(t, "", "Private")},
		object{"type": "toolCall", "id": id, "name": tool, "arguments": arguments})
	blocks, texts := []object{}, []string{}
	for range pick(t, 1, 1, 2, 3) {
		block := pick(t, nil, nil, nil, object{"type": "image", "data": "Private=", "mimeType": "Private"},
			object{"type": "text", "text": privateValue(t), "id": 1}, object{"type": "Private", "name": "Private"})
		if block == nil {
			block = textBlock(privateText(t, resultPieces, 40, 500, 1500))
		}
		if text, isText := block["text"].(string); isText {
			texts = append(texts, text)
		}
		blocks = append(blocks, block)
	}
	// The record has the id as the route renames it.
	renamed := id
	if s.uses[id]++; s.uses[id] > 1 {
		renamed += fmt.Sprint(":", s.uses[id])
	}
	if s.model["provider"] != "openai" && (renamed != id || strings.HasPrefix(id, "call")) {
		renamed = unsafeInID.ReplaceAllString(renamed, "")
	}
	item := object{
		"key": fmt.Sprintf("tool:%s:%d", renamed, s.now), "sourceHash": fmt.Sprintf("HASH%d.", len(s.sources)),
	}
	if pick(t, false, true) {
		item["texts"] = []string{privateText(t, resultPieces)}
	}
	s.sent = append(s.sent, item)
	if pick(t, false, false, false, true) {
		texts = append(texts, "Private") // The hash is of what the result was before it was stored.
	}
	s.sources = append(s.sources, texts)
	s.message("toolResult", blocks, object{"toolCallId": id, "toolName": tool, "details": privateValue(t)})
}

func (s *privateSession) marks() []object {
	marks := []object{}
	for _, item := range s.sent {
		if mode := pick(s.t, "", "soft", "hard"); mode != "" {
			marks = append(marks, object{"key": item["key"], "mode": mode, "placeholder": "[Private]"})
		}
	}
	return marks
}

var asStringified = strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&", "HALF", `\ud83d`)

// text returns the transcript with its secrets, or with their twins. It ends in a torn line.
func (s *privateSession) text(swap *strings.Replacer) string {
	var lines strings.Builder
	for _, entry := range s.entries {
		lines.WriteString(marshal(entry) + "\n")
	}
	pairs := []string{"HALF", `\ud83d`}
	for i, texts := range s.sources {
		sum := sha256.Sum256([]byte(swap.Replace(asStringified.Replace(marshal(texts)))))
		pairs = append(pairs, fmt.Sprintf("HASH%d.", i), base64.RawURLEncoding.EncodeToString(sum[:]))
	}
	return strings.NewReplacer(pairs...).Replace(swap.Replace(lines.String() + `{"torn":"Private`))
}

func marshal(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func twinSwap() *strings.Replacer {
	var pairs []string
	for i, secret := range secrets {
		pairs = append(pairs, secret, secretTwins[i])
	}
	return strings.NewReplacer(pairs...)
}
