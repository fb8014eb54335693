package marker

import (
	"strings"
	"testing"
)

func TestIsAcknowledgement(t *testing.T) {
	for text, want := range map[string]bool{
		"HEARTBEAT_OK": true, "All quiet. HEARTBEAT_OK": true, "**HEARTBEAT_OK**": true, "<b>HEARTBEAT_OK</b>": true,
		"Quiet HEARTBEAT_OK!!!!": true, "Quiet HEARTBEAT_OK!!!!!": false,
		"HEARTBEAT_OK " + strings.Repeat("x", 300): true, "HEARTBEAT_OK " + strings.Repeat("x", 301): false,
		"not HEARTBEAT_OK at all": false, "heartbeat_ok": false,
	} {
		if got := IsAcknowledgement(text); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestIsSilence(t *testing.T) {
	for text, want := range map[string]bool{
		"NO_REPLY": true, " no_reply\n": true, "NO_REPLY NO_REPLY": true, "«NO_REPLY»。": true,
		`{ "action": "NO_REPLY" }`: true,
		"":                         false, "...": false, "NO_REPLY needed": false, "NO_REPLYNO_REPLY": false,
		`{"action":"NO_REPLY","why":1}`: false,
	} {
		if got := IsSilence(text); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
