package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// FuzzConfig checks that no file makes the readers panic, or quote a secret.
func FuzzConfig(f *testing.F) {
	const secret = "sk-CANARY-0123456789-abcdefghijklmnop"
	f.Add(`{auth:{profiles:{a:{provider:"anthropic",mode:"token",key:"@"}}},agents:{defaults:{contextPruning:{ttl:'@',tools:{deny:["a"]},softTrim:{maxChars:0x10}}}}}`, false)
	f.Add(`{$include:["@"],models:{providers:{a:{baseUrl:"@",models:[{id:"m",contextWindow:5}]}}}} // end`, false)
	f.Add("engine: 2026.7\nbudgets: {maxRatio: 50%}\ncontextPruning:\n  mode: '@'\n  hardClear: &a {enabled: no}\n", true)
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, text string, isYAML bool) {
		path := filepath.Join(folder, map[bool]string{false: "c.json", true: "c.yaml"}[isYAML])
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "@", secret)), 0o600); err != nil {
			t.Fatal(err)
		}
		var said string
		if layer, err := readLayer(path); err != nil {
			said = err.Error()
		} else {
			said = strings.Join(layer.warnings, "\n")
		}
		if strings.Contains(said, secret) {
			t.Fatal(said)
		}
	})
}
