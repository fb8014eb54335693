//go:build unix

// Command bench times a prunectl binary on generated sessions, as whole processes.
//
//	bench peers PRUNECTL   beside OpenClaw's own loader and pruner, and beside ccusage
//	bench paths PRUNECTL   every command, format and source, and awkward shapes at two sizes
//
// Run it from the top of the checkout. It keeps its inputs in the user's cache folder.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	log.SetFlags(0)
	in := inputs{filepath.Join(must(os.UserCacheDir()), "prunectl-benchmarks")}
	switch {
	case len(os.Args) == 2 && os.Args[1] == "inputs":
		in.generate()
		return
	case len(os.Args) != 3 || os.Args[1] != "peers" && os.Args[1] != "paths":
		log.Fatal("usage: bench peers|paths PRUNECTL")
	}
	// A child's peak memory starts from its parent's, so another process makes the inputs.
	generate := exec.Command(must(os.Executable()), "inputs")
	generate.Stderr = os.Stderr
	check(generate.Run())
	if b := (bench{inputs: in, prunectl: must(filepath.Abs(os.Args[2]))}); os.Args[1] == "peers" {
		b.peers()
	} else {
		b.paths()
		b.shapes()
	}
}

type bench struct {
	inputs
	prunectl string
	// keepsIndex: a run may find the index of the one before. Otherwise each is a first run.
	keepsIndex bool
}

type measured struct{ Ms, PeakMiB float64 }

// measure gives the median of some runs, after one to warm up.
func (b bench) measure(runs int, program string, args ...string) (m measured) {
	var times []float64
	for range runs + 1 {
		check(os.RemoveAll(b.path(scrubbed)))
		if !b.keepsIndex {
			check(errors.Join(os.RemoveAll(b.path(".cache")), os.RemoveAll(b.path("Library/Caches"))))
		}
		c := exec.Command(program, args...)
		c.Dir, c.Env = b.folder, []string{"HOME=" + b.folder}
		start := time.Now()
		if err := c.Run(); err != nil {
			log.Fatalf("%s: %v", c, err)
		}
		times = append(times, time.Since(start).Seconds()*1000)
		m.PeakMiB = float64(c.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	}
	if runtime.GOOS == "darwin" {
		m.PeakMiB /= 1024
	}
	slices.Sort(times[1:])
	m.Ms = times[1+runs/2]
	return m
}

func (b bench) peers() {
	const runs = 7
	row := func(what, peerName string, peer measured, args ...string) {
		ours := b.measure(runs, b.prunectl, args...)
		fmt.Printf("| %s | %.0f ms, %.0f MiB | %s: %.0f ms, %.0f MiB | %.1f× |\n", what, ours.Ms, ours.PeakMiB,
			peerName, peer.Ms, peer.PeakMiB, peer.Ms/ours.Ms)
	}
	fmt.Println("| Task | prunectl | Peer | Speed |\n|---|---|---|--:|")
	for _, size := range []int{1, 100} {
		var openClaw measured
		name := sessionName("flat", size)
		check(json.Unmarshal(must(exec.Command("testdata/openclaw/run", "time", b.path(name)).Output()), &openClaw))
		for _, format := range []string{"json", "text"} {
			row(fmt.Sprintf("`simulate`, %d MB, %s", size, format), "OpenClaw", openClaw, "simulate", name,
				"--format="+format)
		}
	}

	architecture := map[string]string{"amd64": "x64", "arm64": "arm64"}[runtime.GOARCH]
	ccusage := b.path(fmt.Sprintf("node_modules/@ccusage/ccusage-%s-%s/bin/ccusage", runtime.GOOS, architecture))
	if _, err := os.Stat(ccusage); err != nil {
		check(exec.Command("npm", "install", "--prefix", b.folder, "--ignore-scripts", "--silent",
			"ccusage@20.0.24").Run())
		check(os.Chmod(ccusage, 0o755))
	}
	peer := b.measure(runs, ccusage, "openclaw", "session", "--offline", "--json", "--open-claw-path", b.path(fleet))
	row("`stats`, 1,000 sessions", "ccusage", peer, "stats", fleet, "--format=json")
	row("`cost`, 1,000 sessions", "ccusage", peer, "cost", fleet, "--format=json")
	b.keepsIndex = true
	row("`stats` again", "ccusage", peer, "stats", fleet, "--format=json")
	row("`cost` again", "ccusage", peer, "cost", fleet, "--format=json")
}
