//go:build unix

package config

import (
	"os"
	"syscall"
	"testing"
)

func TestOnlyANamedPipeIsOpened(t *testing.T) {
	for _, pipe := range []string{ProjectFile, "home/openclaw.json", "home/more.json", "home/.env"} {
		t.Chdir(t.TempDir())
		for name, text := range (texts{"home/openclaw.json": `{$include: "more.json"}`, "home/more.json": "{}"}) {
			if name != pipe {
				writeFile(t, name, text)
			}
		}
		must(t, syscall.Mkfifo(pipe, 0o600))
		loader, err := NewLoader(Options{Flags: NewLayer()})
		var r *Resolved
		if err == nil {
			r, err = loader.WithoutSession("home")
		}
		if err != nil {
			shows(t, err.Error(), pipe, "regular file")
		} else {
			shows(t, warningsOf(r), ".env", "regular file")
		}
	}

	must(t, syscall.Mkfifo("given", 0o600))
	go func() { _ = os.WriteFile("given", []byte(withTTL("1m")), 0o600) }() // A failure shows as a timeout.
	_, err := NewLoader(Options{Flags: NewLayer(), ConfigFile: "given"})
	must(t, err)
}
