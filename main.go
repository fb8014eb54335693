// Command prunectl shows what OpenClaw's context pruning does to a transcript.
package main

import (
	"os"

	"prunectl/cmd"
)

func main() { os.Exit(cmd.Main()) }
