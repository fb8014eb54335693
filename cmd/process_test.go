//go:build unix

package cmd_test

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"prunectl/prune/sessiontest"
)

// finish waits for a process that TestMain has put on the PATH.
func finish(t *testing.T, c *exec.Cmd, meanwhile func()) result {
	t.Helper()
	var errOut bytes.Buffer
	c.Stderr = &errOut
	if err := c.Start(); err != nil {
		t.Fatalf("cannot start the process: %v", err)
	}
	meanwhile()
	_ = c.Wait()
	return result{code: c.ProcessState.ExitCode(), errOut: errOut.String()}
}

func TestClosedPipeKeepsTheExitCode(t *testing.T) {
	for want, args := range [][]string{
		{"simulate", "--demo", "--format=context"}, {"stats", "--demo", "--max-ratio=0"},
	} {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		_ = reader.Close()
		c := exec.Command("prunectl", args...)
		c.Stdout = writer
		if r := finish(t, c, func() { _ = writer.Close() }); r.code != want || r.errOut != "" {
			t.Errorf("%s: exit %d with %q, want %d and silence", args[0], r.code, r.errOut, want)
		}
	}
}

func TestFullDisk(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip("there is no /dev/full")
	}
	c := exec.Command("prunectl", "stats", "--demo", "--format=json")
	c.Stdout = full
	r := finish(t, c, func() { _ = full.Close() })
	if mustContain(t, r.errOut, "could not be written: no space left"); r.code != 2 {
		t.Errorf("exit %d", r.code)
	}
}

func TestInterrupt(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGHUP} {
		interrupt(t, signal)
	}
}

func interrupt(t *testing.T, signal os.Signal) {
	c := exec.Command("prunectl", "tune", "-")
	in, err := c.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	r := finish(t, c, func() {
		// More than a pipe holds, so the process has started to read by the time this returns.
		_, _ = io.CopyN(in, repeated('\n'), 64<<20)
		_ = c.Process.Signal(signal)
	})
	if r.code != 130 || r.errOut != "" {
		t.Errorf("exit %d with %q", r.code, r.errOut)
	}
}

func TestFileWithoutPermission(t *testing.T) {
	folder, err := os.MkdirTemp("", "prunectl-test-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	self, _ := os.Executable()
	program, _ := os.ReadFile(self)
	binary := write(t, filepath.Join(folder, "prunectl"), program)
	path := write(t, filepath.Join(folder, "s.jsonl"), sessiontest.Demo())
	for file, mode := range map[string]os.FileMode{folder: 0o755, binary: 0o755, path: 0} {
		if err := os.Chmod(file, mode); err != nil {
			t.Fatal(err)
		}
	}
	c := exec.Command(binary, "simulate", path)
	if c.Dir = folder; os.Getuid() == 0 {
		const nobody = 65534
		c.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	r := finish(t, c, func() {})
	if mustContain(t, r.errOut, "s.jsonl: permission denied; run prunectl as a user who may read it"); r.code != 2 {
		t.Errorf("exit %d", r.code)
	}
}
