package cmd

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/muesli/termenv"
	"golang.org/x/term"

	"prunectl/render"
	"prunectl/render/doc"
)

// Streams is a run's link to the outside. It owns what is known of the terminal.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
	Getenv   func(string) string
	// CacheFolder finds the folder that the index lies in. Without it, there is no index.
	CacheFolder func() (string, error)

	color   string
	verbose bool
}

// descriptor returns a stream's descriptor if it is a terminal.
func descriptor(stream any) (fd int, isTerminal bool) {
	file, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

func isTerminal(stream any) bool {
	_, ok := descriptor(stream)
	return ok
}

func (s *Streams) terminal(w io.Writer) doc.Terminal {
	t := doc.Terminal{Width: 80, Color: s.color == "always", Verbose: s.verbose}
	if columns, err := strconv.Atoi(s.Getenv("COLUMNS")); err == nil && columns > 0 {
		t.Width = min(columns, 1000)
	}
	if fd, ok := descriptor(w); ok {
		if columns, _, err := term.GetSize(fd); err == nil && columns > 0 {
			t.Width = columns
		}
		if s.color != "never" && s.Getenv("NO_COLOR") == "" && s.Getenv("TERM") != "dumb" {
			_, err := termenv.EnableVirtualTerminalProcessing(termenv.NewOutput(w, termenv.WithProfile(termenv.ANSI)))
			t.Color = t.Color || err == nil
		}
	}
	return t
}

func (s *Streams) screen(w io.Writer) *doc.Screen { return doc.NewScreen(w, s.terminal(w)) }

// write sends a result to standard output, then the warnings to standard error,
// where they stay in sight. A reader that has left, such as head, is no error.
func (s *Streams) write(warnings []string, result func(io.Writer) error) error {
	err := result(s.Out)
	s.notify("warning", s.folded(warnings)...)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && isBrokenPipe(pathErr.Err) {
		return nil
	} else if ok {
		return fmt.Errorf("the output could not be written: %w; free some space, or send it elsewhere", pathErr.Err)
	}
	return err
}

func isBrokenPipe(err error) bool {
	const windowsBrokenPipe, windowsPipeClosing = syscall.Errno(109), syscall.Errno(232)
	return errors.Is(err, syscall.EPIPE) ||
		runtime.GOOS == "windows" && (errors.Is(err, windowsBrokenPipe) || errors.Is(err, windowsPipeClosing))
}

// folded gives messages of one kind a line with their count, unless --verbose asks for them all.
func (s *Streams) folded(messages []string) []string {
	if s.verbose {
		return messages
	}
	return render.FoldMessages(messages)
}

// notify writes messages to standard error, each on one line, as a log wants them.
func (s *Streams) notify(label string, messages ...string) {
	s.onErr(messages, func(screen *doc.Screen, message string) {
		screen.WholeLine(labelSpan(label), doc.Plain.Span(message))
	})
}

// note is notify for sentences, which it wraps for a terminal.
func (s *Streams) note(sentences ...string) {
	const label = "note"
	if !isTerminal(s.Err) {
		s.notify(label, sentences...)
		return
	}
	s.onErr(sentences, func(screen *doc.Screen, text string) {
		screen.Wrapped([]doc.Span{labelSpan(label)}, doc.Plain.Span(text))
	})
}

func labelSpan(label string) doc.Span {
	return map[string]doc.Style{"error": doc.Bad, "warning": doc.Warn}[label].Span(label + ": ")
}

func (s *Streams) onErr(messages []string, write func(*doc.Screen, string)) {
	if len(messages) == 0 {
		return
	}
	screen := s.screen(s.Err)
	for _, message := range messages {
		write(screen, message)
	}
	_ = screen.Close() // There is nowhere left to report this.
}

// progress returns a function that shows how far a long run has got, on a terminal only, and one that erases it.
func (s *Streams) progress(what string) (show func(done, total int), erase func()) {
	if !isTerminal(s.Err) || s.Getenv("TERM") == "dumb" {
		return func(int, int) {}, func() {}
	}
	const firstAfter, every = 300 * time.Millisecond, 100 * time.Millisecond
	next, shown := time.Now().Add(firstAfter), 0
	var isErased atomic.Bool
	show = func(done, total int) {
		if now := time.Now(); now.After(next) && !isErased.Load() {
			next = now.Add(every)
			shown, _ = fmt.Fprintf(s.Err, "\r%s… %d%%", what, done*100/total)
		}
	}
	erase = func() {
		isErased.Store(true)
		if shown > 0 {
			_, _ = fmt.Fprintf(s.Err, "\r%*s\r", shown+len("^C"), "")
		}
	}
	return show, erase
}
