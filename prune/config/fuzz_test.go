package config

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// FuzzConfig checks that no file makes the readers panic, or quote a secret.
func FuzzConfig(f *testing.F) {
	const (
		inFile     = "sk-CANARY-0123456789-abcdefghijklmnop"
		inVariable = "sk-FROM-A-VARIABLE"
	)
	f.Add(`{auth:{profiles:{a:{provider:"anthropic",mode:"token",key:"@"}}},`+
		`agents:{defaults:{contextPruning:{ttl:'@',tools:{deny:["${K}"]},softTrim:{maxChars:0x10}}}}}`, "", uint8(0))
	f.Add(`{$include:["@"],models:{providers:{a:{baseUrl:"@",models:[{id:"m",contextWindow:5}]}}}} // end`, "",
		uint8(1))
	f.Add("engine: 2026.10\nbudgets: {maxRatio: 50%}\ncontextPruning:\n  mode: '${K}'\n  hardClear: &a {enabled: no}\n",
		"A=\"@\nb-c @", uint8(2))
	f.Add(`{env:{vars:{A:"${K}"}},channels:{c:{dms:{p:{historyLimit:1}}}},session:{reset:{atHour:4}},`+
		`agents:{entries:{b:null},`+
		`list:[{id:"${A}",model:"a/${A}",heartbeat:{every:"${B}",model:"${A}"},`+
		`models:{"a/b":{params:{cacheRetention:"@"}}}}]}}`, "export B='1h' # @", uint8(0))
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, text, dotEnv string, place uint8) {
		path := filepath.Join(folder, []string{"own.json", "given.json", "given.yaml"}[place%3])
		writeFile(t, path, strings.ReplaceAll(text, "@", inFile))
		writeFile(t, filepath.Join(folder, ".env"), strings.ReplaceAll(dotEnv, "@", inVariable))
		writeFile(t, filepath.Join(folder, "openclaw.json"), "{}")
		options := Options{Flags: NewLayer(), ConfigFile: path, Getenv: func(name string) string {
			return texts{"K": inVariable}[name]
		}}
		if place%3 == 0 {
			options.ConfigFile, options.InstallationConfig = "", path
		}
		complaints, shown := everythingSaid(t, options, folder)
		if strings.Contains(complaints, inFile) || strings.Contains(complaints+shown, inVariable) {
			t.Fatal(complaints, shown)
		}
	})
}

func everythingSaid(t *testing.T, options Options, installation string) (complaints, shown string) {
	loader, err := NewLoader(options)
	if err != nil {
		return err.Error(), ""
	}
	r, err := loader.WithoutSession(installation)
	if err != nil {
		return err.Error(), ""
	}
	report, err := json.Marshal(r.Report())
	must(t, err)
	patch := r.Patch(Edits{
		Pruning: &r.Settings, HeartbeatEvery: new(time.Hour), HeartbeatIsolated: true, IdleReset: time.Hour,
		WindowTokens: 1, CacheRetention: time.Hour, Model: haiku, HeartbeatModel: haiku, SubagentModel: haiku,
	})
	if !json.Valid(patch.Config) {
		t.Fatalf("the patch is not JSON: %s", patch.Config)
	}
	return strings.Join(r.Warnings, "\n"), fmt.Sprint(string(report), string(patch.Config), patch.Commands, patch.Notes)
}
