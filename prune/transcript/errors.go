package transcript

import (
	"bytes"
	"errors"
	"regexp"
	"sync"

	"github.com/go-faster/jx"
)

// Limits on what is read.
const (
	MaxLineBytes   = 256 << 20
	MaxMemoryBytes = 1 << 30
	maxLines       = 5_000_000
)

// Errors for input that is past a limit or changes.
var (
	ErrTooLarge = errors.New("it holds more than 1 GiB, the limit for an archive, a pipe or a database session; " +
		"save it as a plain UTF-8 .jsonl file, which has no such limit")
	ErrChanged = errors.New("it was cut short or rewritten while being read; run the command again")

	errTooManyLines = errors.New(
		"it has more than the limit of 5,000,000 lines; give a copy with only its header and last part")
	errLineTooLong = errors.New("is longer than the limit of 256 MiB; remove that line from a copy of the file")
	errRowTooLong  = errors.New("a row is longer than the limit of 256 MiB for a line")
	errTooDeep     = errors.New(
		"nests deeper than the limit of 10,000 levels; remove that line from a copy of the file")
)

// NotASessionError reports a file that is sound but holds no session. A folder scan skips such files.
type NotASessionError struct {
	// Kind completes "it is ...".
	Kind   string
	advice string
}

// Empty is the Kind of a file that holds nothing.
const Empty = "empty"

func (e *NotASessionError) Error() string { return "it is " + e.Kind + "; " + e.advice }

const whereToLook = "leave out the path to use your OpenClaw installation, " +
	"or give a file from agents/<agent>/sessions/ inside it"

var (
	arrayStart  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\[\s*[{\]]`) })
	prettyStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\{[ \t\r]*\n`) })
)

// refuseByStart recognises other formats from their first bytes, which spares reading the rest.
func refuseByStart(start []byte) error {
	start = bytes.TrimSpace(start)
	switch {
	case bytes.HasPrefix(start, []byte(`{"type":"session",`)):
		return nil
	case bytes.HasPrefix(start, []byte(SQLiteMagic)):
		return errors.New("it is a SQLite database, which cannot be read from a pipe or an archive; " +
			"give the path of the .sqlite file")
	case arrayStart().Match(start):
		return errors.New("it is a JSON array, and a transcript has one entry a line; " +
			"convert it with: jq -c '.[]' FILE | prunectl simulate -")
	case prettyStart().Match(start):
		return errors.New("it is pretty-printed JSON, and a transcript has one entry a line; " +
			"if it is one, convert it with: jq -c . FILE | prunectl simulate -")
	}
	if bytes.HasPrefix(start, []byte(`{"kind":"header",`)) {
		return &NotASessionError{
			"a database's cold archive",
			"give the session's id or key, or the agent's openclaw-agent.sqlite, which leads to it",
		}
	}
	if kind := foreignLog(start); kind != "" {
		return &NotASessionError{kind + ", not an OpenClaw transcript", whereToLook}
	}
	return nil
}

// SQLiteMagic begins every SQLite database.
const SQLiteMagic = "SQLite format 3\x00"

// foreignLog names the kind of log whose first line this is. The line may be cut short.
func foreignLog(start []byte) (kind string) {
	_ = jx.DecodeBytes(start).ObjBytes(func(d *jx.Decoder, key []byte) error {
		switch string(key) {
		case "traceSchema":
			kind = "a trajectory log"
		case "parentUuid", "leafUuid", "isSidechain", "isSnapshotUpdate":
			kind = "a Claude Code log"
		case "payload":
			kind = "a Codex log"
		}
		return d.Skip()
	})
	return kind
}

// notATranscript explains a source that had neither a header nor a message.
func notATranscript(start []byte, objects int) error {
	switch {
	case objects > 0 && bytes.Contains(start, []byte(`"parentUuid"`)):
		return &NotASessionError{"a Claude Code log, not an OpenClaw transcript", whereToLook}
	case objects > 0:
		return &NotASessionError{"some other JSON log, with no session header and no messages", whereToLook}
	case len(bytes.TrimSpace(start)) == 0:
		return &NotASessionError{Empty, whereToLook}
	case bytes.Contains(start, []byte("}\r{")):
		return errors.New("its lines end in a bare carriage return; " +
			`convert it with: tr '\r' '\n' < FILE | prunectl simulate -`)
	case bytes.IndexByte(start, 0) >= 0:
		return errors.New("it is a binary file, or UTF-16 without a byte order mark; " +
			"give a .jsonl transcript, plain, gzip or zstd")
	}
	return errors.New("no line of it is a JSON entry; " + whereToLook)
}
