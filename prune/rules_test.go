package prune

import (
	"flag"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"pgregory.net/rapid"
)

// Property tests are seeded, unless -rapid.seed says otherwise.
func init() { _ = flag.Set("rapid.seed", "1") }

func TestDurations(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"5": 5 * time.Minute, "1H30m": 90 * time.Minute, "0": 0, "1.5h": 90 * time.Minute, "250ms": 250 * time.Millisecond, "2d": 48 * time.Hour,
	} {
		if got, err := ParseDuration(text); got != want || err != nil {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
		if back, _ := ParseDuration(FormatDuration(want)); back != want {
			t.Errorf("%v came back as %v", want, back)
		}
	}
	for _, text := range []string{"", "soon", "5 m", "-1m", "1h30", ".5h", "1w", "m"} {
		if got, err := ParseDuration(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestWindows(t *testing.T) {
	for model, want := range map[string][2]int{
		"claude-opus-4-6": {1_048_576, 1_000_000}, "anthropic/claude-sonnet-4.6": {1_048_576, 1_000_000},
		"claude-opus-5-1": {1_000_000, 1_000_000}, "claude-opus-4-5-20251101": {200_000, 200_000},
		"gemini-2.5-flash": {1_048_576, 1_048_576}, "gpt-5.4": {272_000, 1_050_000}, "gpt-5.4-mini": {400_000, 400_000},
		"gpt-5.6": {1_050_000, 272_000}, "gpt-6": {272_000, 272_000}, "qwen3": {200_000, 200_000},
	} {
		for i, release := range Releases {
			if got, _ := release.WindowTokens(model); got != want[i] {
				t.Errorf("%s in %s: got %d, want %d", model, release.Name, got, want[i])
			}
		}
	}
}

func TestEligibleProviders(t *testing.T) {
	for model, want := range map[Model][2]bool{
		{"anthropic-vertex", "claude-opus-4-5", ""}:            {true, true},
		{"amazon-bedrock", "us.anthropic.claude-opus-4-6", ""}: {true, true},
		{"amazon-bedrock", "amazon.nova-pro", ""}:              {false, false},
		{"minimax", "MiniMax-M2.1", "anthropic-messages"}:      {true, true},
		{"google", "gemini-3-pro", "google-generative-ai"}:     {true, true},
		{"google", "gemini-1.5-flash", "google-generative-ai"}: {false, false},
		{"openrouter", "deepseek/deepseek-v3", ""}:             {true, true},
		{"openrouter", "z-ai/glm-5", ""}:                       {false, true},
		{"openai", "gpt-5.4", "openai-responses"}:              {false, true},
		{"ollama", "qwen3", "ollama"}:                          {false, false},
	} {
		for i, release := range Releases {
			if got := release.Prunes(model, Endpoint{}); got != want[i] {
				t.Errorf("%s in %s: got %t", model, release.Name, got)
			}
		}
	}
}

// The lists are what the releases answered.
func TestModelsThatDropThinking(t *testing.T) {
	for model, want := range map[string][2]bool{
		"claude-3-5-sonnet": {true, true}, "claude-opus-4-1": {false, true}, "claude-opus-4-5-20251101": {false, false},
		"claude-sonnet-4-5": {false, true}, "claude-sonnet-4.6": {false, false}, "claude-opus-5": {true, false},
		"claude-opus-4-9": {false, true}, "claude-5-sonnet": {false, true}, "claude-mythos-preview": {true, false}, "gpt-5.4": {false, false},
	} {
		for i, release := range Releases {
			if got := release.dropsThinking(model); got != want[i] {
				t.Errorf("%s in %s: got %t", model, release.Name, got)
			}
		}
	}
}

func textOf(pieces ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30), func(all []string) string { return strings.Join(all, "") })
}

var mediaText = textOf("[media attached", "[MEDIA attached", "[Image:", "source:", "media://inbound/", ":", " ", "\u00a0", "\n", "1/2", "]", "a", "/", `\`, "_")

func TestMediaReferencesMatchTheirPatterns(t *testing.T) {
	const space = `\s\x{a0}`
	patterns := []*regexp.Regexp{
		regexp.MustCompile(`(?i)\[media attached([` + space + `]+\d+/\d+)?:[^\]]+\]`),
		regexp.MustCompile(`(?i)\[image:[` + space + `]*source:[^\]]+\]`),
		regexp.MustCompile(`\bmedia://inbound/[^\]/\\` + space + `]+`),
	}
	rapid.Check(t, func(t *rapid.T) {
		text := mediaText.Draw(t, "text")
		want := text
		for _, pattern := range patterns {
			want = pattern.ReplaceAllLiteralString(want, MediaRemoved)
		}
		if got, _ := ReplaceMediaReferences(text); got != want || got != text && !mayHoldMediaReference(text) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestImageCleanupIsIdempotent(t *testing.T) {
	pieces := textOf("[media attached: a.png]", "[Image: source: b]", "media://inbound/c.jpg", " ", "\n", "text", "]", "/")
	rapid.Check(t, func(t *rapid.T) {
		m := &Message{Role: RoleUser, Blocks: []Block{writtenBlock(pieces.Draw(t, "text")), {Kind: Image}}}
		once, _ := cleanImages(m, nil)
		if twice, actions := cleanImages(once, nil); twice != once || actions != 0 {
			t.Fatalf("%q was changed again", *once.Blocks[0].written)
		}
	})
}

func TestCutsCountUTF16Units(t *testing.T) {
	wtf8 := func(units []uint16) string {
		var text []byte
		for i := 0; i < len(units); i++ {
			switch r := rune(units[i]); {
			case !utf16.IsSurrogate(r):
				text = append(text, string(r)...)
			case r < 0xDC00 && i+1 < len(units):
				i++
				text = append(text, string(utf16.DecodeRune(r, rune(units[i])))...)
			default:
				text = AppendSurrogate(text, r)
			}
		}
		return string(text)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := textOf("a", "0123456789", "é", "文字", "😀", "😀😀😀").Draw(t, "text")
		units := utf16.Encode([]rune(text))
		n := rapid.IntRange(0, len(units)).Draw(t, "n")
		if got, want := head(text, n, false), wtf8(units[:n]); got != want {
			t.Fatalf("head: got %q, want %q", got, want)
		}
		if got, want := tail(text, n, false), wtf8(units[len(units)-n:]); got != want {
			t.Fatalf("tail: got %q, want %q", got, want)
		}
		if got, want := head(text, n, true), strings.ToValidUTF8(wtf8(units[:n]), ""); got != want {
			t.Fatalf("head of whole pairs: got %q, want %q", got, want)
		}
	})
}

func TestStep(t *testing.T) {
	ttl, s := AllSettings[1], Defaults()
	s.TTL = 45 * time.Second
	if down, up := ttl.Step(s, -1).TTL, ttl.Step(s, +1).TTL; down != s.TTL || up != time.Minute {
		t.Errorf("from below the steps: down to %v, up to %v", down, up)
	}
}
