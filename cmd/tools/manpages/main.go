// Command manpages writes the man pages and shell completions that a release ships, into a folder.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"prunectl/cmd"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manpages FOLDER")
	}
	man, completions := filepath.Join(os.Args[1], "man"), filepath.Join(os.Args[1], "completions")
	root := cmd.NewRoot()
	root.DisableAutoGenTag = true
	err := errors.Join(
		os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755),
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "prunectl", Manual: "prunectl manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "prunectl.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_prunectl")),
		root.GenFishCompletionFile(filepath.Join(completions, "prunectl.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "prunectl.ps1")),
	)
	if err != nil {
		log.Fatal(err)
	}
}
