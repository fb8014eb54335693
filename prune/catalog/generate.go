//go:build ignore

// This program writes models.tsv, small.tsv and LICENSE.catwalk from the version of catwalk that it is given.
// It reads the module's data files, so catwalk and its dependencies stay out of go.mod.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

type provider struct {
	ID     string  `json:"id"`
	Small  string  `json:"default_small_model_id"`
	Models []model `json:"models"`
}

type model struct {
	ID           string  `json:"id"`
	Name         string  `json:"name"`
	Input        float64 `json:"cost_per_1m_in"`
	Output       float64 `json:"cost_per_1m_out"`
	CachedInput  float64 `json:"cost_per_1m_in_cached"`
	CachedOutput float64 `json:"cost_per_1m_out_cached"`
	Window       int     `json:"context_window"`
	MaxOutput    int     `json:"default_max_tokens"`
	Reasoning    bool    `json:"can_reason"`
	Images       bool    `json:"supports_attachments"`
}

// cachePrices sorts out the two cached fields, whose meanings swap between providers.
// The lower one that is above 0 and below the input price is the read, and any other is the write.
func (m model) cachePrices() (read, write float64) {
	lower, higher := min(m.CachedInput, m.CachedOutput), max(m.CachedInput, m.CachedOutput)
	switch {
	case lower > 0 && lower < m.Input:
		return lower, higher
	case higher < m.Input:
		return higher, 0
	}
	return 0, higher
}

func main() {
	if err := generate(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func generate(module string) error {
	folder, err := download(module)
	if err != nil {
		return err
	}
	providers, err := readProviders(folder)
	if err != nil {
		return err
	}
	licence, err := os.ReadFile(filepath.Join(folder, "LICENSE"))
	if err != nil {
		return err
	}
	var models, small bytes.Buffer
	credit := "# Generated from " + module + " (see LICENSE.catwalk). DO NOT EDIT.\n"
	models.WriteString(credit + "# provider, id, name, dollars a million (input, output, read, write), " +
		"window, output limit, reasons, takes images\n")
	small.WriteString(credit + "# provider, its small model\n")
	for _, p := range providers {
		fmt.Fprintf(&small, "%s\t%s\n", p.ID, p.Small)
		for _, m := range p.Models {
			if m.Input <= 0 {
				continue // A flat plan lists its models at 0, which says nothing of their price.
			}
			read, write := m.cachePrices()
			fmt.Fprintf(&models, "%s\t%s\t%s\t%.6g\t%.6g\t%.6g\t%.6g\t%d\t%d\t%t\t%t\n",
				p.ID, m.ID, m.Name, m.Input, m.Output, read, write, m.Window, m.MaxOutput, m.Reasoning, m.Images)
		}
	}
	return errors.Join(
		os.WriteFile("models.tsv", models.Bytes(), 0o644),
		os.WriteFile("small.tsv", small.Bytes(), 0o644),
		os.WriteFile("LICENSE.catwalk", licence, 0o644),
	)
}

func download(module string) (folder string, err error) {
	output, err := exec.Command("go", "mod", "download", "-json", module).Output()
	if err != nil {
		return "", fmt.Errorf("go mod download %s: %w\n%s", module, err, output)
	}
	var downloaded struct{ Dir string }
	err = json.Unmarshal(output, &downloaded)
	return downloaded.Dir, err
}

func readProviders(folder string) ([]provider, error) {
	files, err := filepath.Glob(filepath.Join(folder, "internal", "providers", "configs", "*.json"))
	if err != nil || len(files) == 0 {
		return nil, fmt.Errorf("%s has no provider files where they used to be", folder)
	}
	providers := make([]provider, len(files))
	for i, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(text, &providers[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	return providers, nil
}
