// Package scrub replaces the private text of sessions, and keeps every figure that a report gives of them.
//
// [Scrubber.Session] writes one session, and [Folder] many, as an installation. Both go by lists of what
// may stay: entries.go has the keys, words.go the words within texts, and names.go the names. All else goes through
// the filler, which keeps what the rules measure and nothing more. Each line comes out as long as it went in.
package scrub

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"runtime"

	"github.com/go-faster/jx"

	"prunectl/prune/session"
	"prunectl/prune/store"
	"prunectl/prune/transcript"
)

// A Scrubber gives equal things equal filler, in all the sessions that it writes. It is not safe for concurrent use.
type Scrubber struct {
	filler *filler
	// keyFiller is for the keys of values that no rule compares. There may be millions, so it is renewed when full.
	keyFiller *filler
	entry     rule
	// shown has the names of the models and tools that were kept.
	shown map[string]bool

	// memory is that of the session in hand, or nil if it has no record of results.
	memory  *memory
	content content
	// wholeSerial is that of the arguments in hand if they are numbered as a whole, and else 0.
	wholeSerial int
	out         []byte
}

// New returns a scrubber that has seen nothing yet.
func New() *Scrubber {
	s := &Scrubber{filler: newFiller(), keyFiller: newFiller(), shown: map[string]bool{}}
	s.entry = s.entryRule()
	return s
}

// Session writes a session with its private text replaced, and returns the transcript's warnings.
// It writes nothing for one that can't be read. An error in writing is returned as it is.
func (s *Scrubber) Session(ctx context.Context, w io.Writer, found *store.Session) (warnings []string, err error) {
	t, err := found.Read(transcript.Options{Workers: runtime.GOMAXPROCS(0), Shortcut: transcript.RoughResults})
	if err != nil {
		return nil, &session.Error{Found: found, Err: store.Explain(err)}
	}
	defer t.Close()
	t.Entries = nil // Only the lines are needed from here on.
	s.memory = nil
	if t.HasMarks {
		s.memory = newMemory()
	}
	buffered := bufio.NewWriter(w)
	err = t.EachRun(func(lines []byte) error {
		s.out = s.out[:0]
		for line := range bytes.Lines(lines) {
			s.line(line)
		}
		_, err := buffered.Write(s.out)
		return cmp.Or(err, ctx.Err())
	})
	// A buffered writer keeps its first error, so any other came from reading.
	if err := cmp.Or(buffered.Flush(), ctx.Err()); err != nil {
		return nil, err
	}
	if err != nil {
		return nil, &session.Error{Found: found, Err: store.Explain(err)}
	}
	return t.Warnings, nil
}

// mostKeysRemembered take about 2 MB.
const mostKeysRemembered = 100_000

func (s *Scrubber) line(line []byte) {
	if len(s.keyFiller.serials) > mostKeysRemembered {
		s.keyFiller = newFiller()
	}
	text := bytes.TrimLeft(line, spacing)
	s.keep(line[:len(line)-len(text)])
	entry := bytes.TrimRight(text, spacing)
	switch {
	case len(entry) == 0:
	case entry[0] == '{' && jx.Valid(entry):
		s.entry(entry)
	default:
		s.damaged(entry)
	}
	s.keep(text[len(entry):])
}

// damaged writes a line that is as long and as unreadable. Its opening brace and any NUL bytes stay, as they tell
// a torn write from other damage.
func (s *Scrubber) damaged(line []byte) {
	start := len(s.out)
	for _, c := range line {
		if c != 0 {
			c = consonants.chars[0]
		}
		s.out = append(s.out, c)
	}
	for _, opening := range []string{`{`, `{"`} {
		if bytes.HasPrefix(line, []byte(opening)) {
			copy(s.out[start:], opening)
		}
	}
}
