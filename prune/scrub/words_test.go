package scrub

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"prunectl/prune"
	"prunectl/prune/internal/jstext"
	"prunectl/prune/marker"
)

// Property tests are seeded, unless -rapid.seed says otherwise. These are so quick that each can try many texts.
func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "2000")
}

var commonPieces = []string{
	"a", "word", "_", " ", "  ", "\n", "\r", "\t", ".", "]", "}", "/", `\`, `"`, "é", "文", "😀", "\u00a0", "\u3000",
	"\xED\xA0\xBD", strings.Repeat("long ", 20),
}

var mediaPieces = []string{
	"[media attached", "[MEDIA attached:", "[media attached 12/34:", "[Image:", "[image: SOURCE:", "source:",
	"media://inbound/", "://inbound/", ":",
}

func textOf(pieces ...[]string) *rapid.Generator[string] {
	own := rapid.SampledFrom(slices.Concat(pieces...))
	piece := rapid.OneOf(own, rapid.SampledFrom(commonPieces))
	return rapid.Map(rapid.SliceOfN(piece, 0, 9), func(all []string) string {
		return strings.Join(all, "")
	})
}

func mustAgree[T comparable](t interface{ Fatalf(string, ...any) }, text, filler string, rule func(string) T) {
	if want, got := rule(text), rule(filler); want != got {
		t.Fatalf("%q gives %v, but %q gives %v", text, want, filler, got)
	}
}

func withoutMedia(text string) jstext.Extent {
	replaced, _ := marker.ReplaceMediaReferences(text)
	return jstext.Measure(replaced)
}

func TestAResultIsMeasuredAlikeWhereverItIsCut(t *testing.T) {
	texts := textOf(mediaPieces, marker.StoredCuts, []string{"Error", "done", "exit code", "stack trace", "s"})
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		filler := New().resultText(text)
		mustAgree(t, text, filler, marker.HasStoredCut)
		mustAgree(t, text, filler, marker.HasTellingEnd)
		mustAgree(t, text, filler, marker.MayHaveReference)
		mustAgree(t, text, filler, withoutMedia)
		mustAgree(t, text, filler, func(text string) int { return len(jstext.AppendQuoted(nil, text)) })
		for units := range jstext.Length(text) + 1 {
			head := jstext.Head(text, units, true) + "[... cut]"
			fillerHead := jstext.Head(filler, units, true) + "[... cut]"
			mustAgree(t, head, fillerHead, jstext.Measure)
			mustAgree(t, head, fillerHead, marker.HasTellingEnd)
			mustAgree(t, head, fillerHead, withoutMedia)
			mustAgree(t, head, fillerHead, func(text string) int { return strings.Count(text, "\n") })
		}
	})
}

func TestAUserMessageStartsTheSameKindOfTurn(t *testing.T) {
	texts := textOf(marker.StartPhrases, mediaPieces, []string{"[cron:", "[cron:id name]", "[Slack ", "[cron:id"})
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		filler := New().userText(text)
		mustAgree(t, text, filler, jstext.Measure)
		mustAgree(t, text, filler, withoutMedia)
		mustAgree(t, text, filler, func(text string) marker.Start {
			start := marker.StartOf(text, "", "")
			if start.Trigger == marker.Cron {
				return marker.Start{Trigger: marker.Cron}
			}
			return start
		})
	})
}

func TestAReplyThatSaysNothingStillDoes(t *testing.T) {
	tokens := []string{marker.AckToken, marker.AckToken, marker.AckToken, marker.SilentToken}
	texts := textOf(tokens, []string{"**", "<b>", "<", ">", "&nbsp;", "!", "!!!", strings.Repeat("m", 296)})
	rapid.Check(t, func(t *rapid.T) {
		first, second := texts.Draw(t, "first"), texts.Draw(t, "second")
		s := New()
		s.content.acknowledges = strings.Contains(first+second, marker.AckToken)
		mustAgree(t, first, s.replyText(first), marker.IsSilence)
		mustAgree(t, first, s.replyText(first), marker.IsAcknowledgement)
		mustAgree(t, first+"\n"+second, s.replyText(first)+"\n"+s.replyText(second), marker.IsAcknowledgement)
	})
}

func TestOnlyEqualTextsGetEqualFiller(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := New()
		originals := map[string]string{}
		for _, text := range rapid.SliceOfN(rapid.StringMatching(`[a-c!é文字😀😁]{0,3}`), 0, 40).Draw(t, "texts") {
			filler := s.text(text)
			if other, isTaken := originals[filler]; isTaken && other != text || filler != s.text(text) {
				t.Fatalf("%q and %q give %q and %q", other, text, filler, s.text(text))
			}
			originals[filler] = text
		}
	})
}

func TestFillerHidesTheLengthsOfWords(t *testing.T) {
	for _, pair := range [][2]string{{"pay the man now", "it is a mystery"}, {"я не знаю", "да он мой"}} {
		if first, second := New().userText(pair[0]), New().userText(pair[1]); first != second {
			t.Errorf("%q tells itself from %q", first, second)
		}
	}
}

func TestAKeyKeepsItsKindAndItsJob(t *testing.T) {
	s := New()
	for key, want := range map[string]string{
		"agent:main:main":                               "agent:main:main",
		"agent:ann:whatsapp:direct:+15551234567":        "agent:xxx:whatsapp:direct:xxxxxxxxxxxx",
		"agent:main:pigeon:group:Loft:thread:4242":      "agent:main:xxxxxx:group:Xxxx:thread:0000",
		"agent:main:m365:dm:annie:heartbeat":            "agent:main:xxx0:dm:xxxxx:heartbeat",
		"agent:main:boot-monday":                        "agent:main:bootxxxxxxx",
		"subagent:8d18f29d-2d98-4a44-92db-8b0d970475f6": "subagent:00000001-0000-4000-8000-000000000000",
	} {
		if got := New().Key(key); got != want {
			t.Errorf("%s: got %s, want %s", key, got, want)
		}
	}
	byKey := marker.SessionKind(s.Key("agent:main:cron:run"), s.label("Cron: tax return"), "", marker.Start{})
	byText := marker.StartOf(s.userText("[cron:run tax return] go"), "", "")
	if byKey != byText || byKey.Job != "cron:xxxxxxxxxx" {
		t.Errorf("the key gives %+v, and the message %+v", byKey, byText)
	}
}

func TestAModelLosesOnlyTheWayToIt(t *testing.T) {
	for id, want := range map[string]string{
		"anthropic/claude-opus-4.5": "anthropic/claude-opus-4.5",
		"/home/ann/qwen3.gguf":      "xxxxxxxxx/qwen3.gguf",
		"arn:aws:1234/claude-5":     "xxxxxxxxxxxx/claude-5",
		"c:/ann/qwen3.gguf":         "xxxxxx/qwen3.gguf",
		"~/ann/qwen3.gguf":          "xxxxx/qwen3.gguf",
		"projects/ann/gemini-3":     "xxxxxxxxxxxx/gemini-3",
		"~anthropic/claude-opus":    "~anthropic/claude-opus",
	} {
		if got := New().Model(id); got != want {
			t.Errorf("%s: got %s, want %s", id, got, want)
		}
	}
}

func TestSpellingsOfANameDifferInCaseAlone(t *testing.T) {
	s := New()
	var got []string
	for _, name := range []string{"ANN", "ann", "Ann", "aNN", "ANN"} {
		got = append(got, s.name(name))
	}
	if got, want := strings.Join(got, " "), "Xxx xxx xXx XXx Xxx"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// Advice depends on whether OpenClaw knows the way to a provider, and a price on whether the catalogue knows it.
func TestAProviderStaysIfARuleKnowsIt(t *testing.T) {
	for name, want := range map[string]string{
		"openclaw": "openclaw", "LiteLLM": "LiteLLM", "kilocode": "kilocode", "openai-codex": "openai-codex",
		"acme": "xxxx",
	} {
		if got := New().Provider(name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestAnErrorKeepsItsClassAndSizes(t *testing.T) {
	for _, text := range []string{"", "no", "限流", "401", "ann: prompt is too long: 200100 tokens > 200000 maximum"} {
		s := New()
		s.failure(jstext.AppendQuoted(nil, text))
		if len(s.out) != len(text)+len(`""`) {
			t.Errorf("%q became %s", text, s.out)
		}
		mustAgree(t, text, strings.Trim(string(s.out), `"`), prune.ClassifyError)
	}
}
