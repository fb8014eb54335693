package main

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

// page returns a screenshot of the top of simulate's page.
func page() ([]byte, error) {
	folder, err := os.MkdirTemp("", "picture")
	if err != nil {
		return nil, err
	}
	defer func() {
		if err := os.RemoveAll(folder); err != nil {
			log.Print(err)
		}
	}()
	source, picture := filepath.Join(folder, "page.html"), filepath.Join(folder, "page.png")
	if err := os.WriteFile(source, []byte(simulateDemo("--format=html")), 0o600); err != nil {
		return nil, err
	}
	// Containers run as root, where Chromium has no sandbox.
	browser := exec.Command("chromium", "--headless", "--no-sandbox", "--hide-scrollbars", "--window-size=1120,1480",
		"--user-data-dir="+folder, "--screenshot="+picture, "file://"+filepath.ToSlash(source))
	if err := browser.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(picture)
}
