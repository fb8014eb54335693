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
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"
)

const (
	maxFileBytes = 4 << 20
	maxNesting   = 10_000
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
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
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
	if nestsTooDeep(text) {
		return nil, fileError(path, "it nests deeper than the limit of 10,000 levels; check that this is the right file")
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

// nestsTooDeep guards the JSON5 library, which recurses without a limit.
func nestsTooDeep(text []byte) bool {
	depth := 0
	for _, c := range text {
		switch c {
		case '[', '{':
			if depth++; depth > maxNesting {
				return true
			}
		case ']', '}':
			depth--
		}
	}
	return false
}
