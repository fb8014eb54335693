package store

import (
	"errors"
	"io"
	"os"
	"strings"

	"github.com/go-faster/jx"

	"prunectl/prune/internal/lenient"
	"prunectl/prune/transcript"
)

const (
	indexName      = "sessions.json"
	mostIndexBytes = 256 << 20
)

var errNotAnIndex = errors.New("it is torn, or is not an index of sessions")

// readIndex returns the records of a sessions.json.
func readIndex(path string) (infos []sessionInfo, err error) {
	var text []byte
	err = withFile(path, func(file *os.File) (err error) {
		text, err = io.ReadAll(io.LimitReader(transcript.AsUTF8(file), mostIndexBytes+1))
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(text) > mostIndexBytes {
		return nil, errors.New("it is larger than the limit of 256 MiB")
	}
	p := lenient.Of(text)
	if p.Next() != jx.Object {
		return nil, errNotAnIndex
	}
	for key := range p.Object() {
		if p.Next() == jx.Null {
			p.Skip()
		} else {
			infos = append(infos, parseSessionInfo(string(key), p.Raw()))
		}
	}
	if !p.Ended() {
		return nil, errNotAnIndex
	}
	return infos, nil
}

// stems are the names that the record's transcript may have, without .jsonl.
func (r sessionInfo) stems() []string { return []string{r.id, strings.TrimSuffix(r.file, ".jsonl")} }
