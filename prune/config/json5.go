package config

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/titanous/json5"
)

func parseJSON5(text []byte, path string) (*tree, error) {
	var decoded any
	// The added line break ends a comment on the last line.
	text = append(text, '\n')
	if err := json5.Unmarshal(text, &decoded); err != nil {
		return nil, fileError(path, "%s (the text is not shown, as it may hold secrets)", explainJSON5(text, err))
	}
	return newTree(decoded, path), nil
}

// explainJSON5 names the place and the mend. The library refuses a few rare forms that OpenClaw accepts.
func explainJSON5(text []byte, err error) string {
	syntax, ok := errors.AsType[*json5.SyntaxError](err)
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		return "it is empty; write {} in it"
	case !ok:
		return "it cannot be read as JSON5; look for a number that is out of range"
	}
	at := max(0, min(int(syntax.Offset), len(text))-1)
	before := text[:at]
	where := fmt.Sprintf("at line %d, column %d", bytes.Count(before, []byte("\n"))+1,
		at-bytes.LastIndexByte(before, '\n'))
	switch {
	case bytes.HasSuffix(before, []byte(`\`)):
		return "prunectl cannot read the escape " + where +
			`; write a backslash as \\, and a character such as \x41 as \u0041`
	case text[at] == '`':
		return "it has a backtick " + where + "; leave out code fences, and put text in straight quotes"
	case text[at] >= utf8.RuneSelf || text[at] == '\\':
		return "prunectl cannot read the character " + where +
			"; put a key that is not plain ASCII in quotes, and use plain spaces and straight quotes"
	}
	return "it is not valid JSON5 " + where + "; look there for a missing comma, quote or bracket"
}
