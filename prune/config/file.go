package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/titanous/json5"
	"gopkg.in/yaml.v3"

	"prunectl/prune/transcript"
)

const (
	maxFileBytes = 4 << 20
	// maxBrackets bounds the nesting, as the JSON5 library recurses without a limit.
	maxBrackets = 100_000
)

func fileError(file, format string, args ...any) *Error {
	return &Error{message: file + ": " + fmt.Sprintf(format, args...)}
}

// readLayer reads YAML or JSON5, by the file's extension.
func readLayer(path string) (*Layer, error) {
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".yaml" || extension == ".yml" {
		root, err := readYAML(path)
		if err != nil {
			return nil, err
		}
		return projectLayer(root)
	}
	return readOpenClaw(path, true)
}

func readOpenClaw(path string, mayBeFragment bool) (*Layer, error) {
	root, err := (&includer{folder: filepath.Dir(path)}).read(path, 0)
	if err != nil {
		return nil, err
	}
	return openClawLayer(root, mayBeFragment)
}

func readText(path string) ([]byte, error) {
	unreadable := func(err error) error {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		e := fileError(path, "%v; check the path and its permissions", err)
		e.cause = err
		return e
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, unreadable(err)
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	text, err := io.ReadAll(io.LimitReader(transcript.AsUTF8(file), maxFileBytes+1))
	if err != nil {
		return nil, unreadable(err)
	}
	if len(text) > maxFileBytes {
		return nil, fileError(path, "it is larger than the limit of 4 MiB for a config; check that this is the right file")
	}
	return text, nil
}

func readYAML(path string) (*tree, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	var decoded any
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&decoded); err != nil && !errors.Is(err, io.EOF) {
		// The library's own message may quote the file.
		where := regexp.MustCompile(` line \d+`).FindString(err.Error())
		if where != "" {
			where = " near" + where
		}
		return nil, fileError(path, "it is not valid YAML%s; indent with spaces and not tabs, "+
			"give each key once, and quote a value that starts with * or [", where)
	}
	var second any
	if decoder.Decode(&second) == nil && second != nil {
		return nil, fileError(path, "it holds more than one YAML document; remove the --- between them")
	}
	return newTree(decoded, path), nil
}

func readJSON5(path string) (*tree, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxBrackets {
		return nil, fileError(path, "it has more than the limit of 100,000 opening brackets for a config; check that this is the right file")
	}
	var decoded any
	// The added line break ends a comment on the last line.
	if err := json5.Unmarshal(append(text, '\n'), &decoded); err != nil {
		where := ""
		if syntax, ok := errors.AsType[*json5.SyntaxError](err); ok {
			before := text[:max(0, min(int(syntax.Offset)-1, len(text)))]
			where = fmt.Sprintf(" at line %d, column %d", bytes.Count(before, []byte("\n"))+1, len(before)-bytes.LastIndexByte(before, '\n'))
		}
		return nil, fileError(path, "it is not valid JSON5%s; look there for a missing comma, quote or bracket "+
			"(the text is not shown, as it may hold secrets)", where)
	}
	return newTree(decoded, path), nil
}
