//go:build unix

package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"prunectl/prune/store"
)

func TestPrivacy(t *testing.T) {
	home := filepath.Join(t.TempDir(), "Ann O'Neil")
	state := filepath.Join(home, "clients", ".openclaw")
	if err := os.MkdirAll(state, 0o700); err != nil {
		t.Fatal(err)
	}
	const key, otherKey = "signal:direct:Ann Lee", "agent:main:slack:channel:C0123"
	sessions := []*store.Session{{Key: key, Installation: state}}
	privacy := NewPrivacy(sessions, []string{"/mnt/my disk/s.jsonl", "runs/a.jsonl"}, home)
	for text, want := range map[string]string{
		state + "/agents/main/a.jsonl: line 2":                         ".openclaw/agents/main/a.jsonl: line 2",
		"--state-dir='" + strings.ReplaceAll(state, "'", `'\''`) + "'": "--state-dir='.openclaw'",
		state + "-old/secret/x.json is missing":                        "x.json is missing",
		"in " + home + "/x.json":                                       "in x.json",
		"simulate '/mnt/my disk/s.jsonl' --at=3":                       "simulate 's.jsonl' --at=3",
		"(/etc/secret/a.json) and ../up/b.json":                        "(a.json) and b.json",
		`C:\Users\ann\c.json`:                                          "c.json",

		"runs/a.jsonl, anthropic/claude, /compact, $1 / day": "runs/a.jsonl, anthropic/claude, /compact, $1 / day",

		"see " + key + ".": "see " + store.PrivateKey(key) + ".",

		"--session=" + otherKey + ", agent:main:main": "--session=" + store.PrivateKey(otherKey) + ", agent:main:main",
	} {
		if got := privacy.Redact(text, false); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
	if got, want := privacy.Redact("cat /etc/a/b "+otherKey, true),
		"cat /etc/a/b "+store.PrivateKey(otherKey); got != want {
		t.Errorf("a quote gave %q, want %q", got, want)
	}
}

func TestALabelGivesNoContactAwayInAnySpelling(t *testing.T) {
	privacy := NewPrivacy([]*store.Session{{Key: "agent:main:whatsapp:direct:+15551234567"}}, nil, "")
	for text, want := range map[string]string{
		"Ann +1 555 123 4567":              "Ann …",
		"whatsapp:15551234567":             "whatsapp:…",
		"7f3c9a52 0555-1234567, Ann":       "7f3c9a52 …, Ann",
		"cron job Call +44 (20) 7946 0958": "cron job Call …",
		"cron job Mail ann@example.org":    "cron job Mail …",
	} {
		if got := privacy.Redact(text, false); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
	const harmless = "87654321 on sonnet@20250929, 2026-07-14 16:06, +$1,234,567.00, --since=2026-07-14T09:00+02:00"
	if got := privacy.Redact(harmless, false); got != harmless {
		t.Errorf("got %q", got)
	}
}
