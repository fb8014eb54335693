package config

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"sync"

	"github.com/joho/godotenv"

	"prunectl/prune/internal/paths"
)

var dotEnvLimit = sizeLimit{256 << 10, "256 KiB for a .env"}

// longestExpansion is more than any setting needs, and keeps a config from multiplying a long value.
const longestExpansion = 1024

// variablePattern also matches the escaped form, $${NAME}, so that it can be left alone.
var variablePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$?\$\{[A-Z_][A-Z0-9_]*\}`) })

// An environment has the variables of an installation, and behind them prunectl's own.
type environment struct {
	// installed is what the gateway is sure to have: .env, then the config's env.
	installed map[string]string
	// borrowed is the part of the config's env that draws on prunectl's own, which need not be the gateway's.
	borrowed map[string]string
	own      func(string) string
	warnings []string
}

// readDotEnv only warns of a file that cannot be read, as the gateway may have variables out of sight in any case.
func (e *environment) readDotEnv(path string) {
	if !paths.Exists(path) {
		return
	}
	text, err := readText(path, regularFile, dotEnvLimit)
	if err != nil {
		e.warnings = append(e.warnings, err.Error()+". Its variables are left out; "+
			"give --auth if it holds the Anthropic key")
		return
	}
	lines := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))
	e.installed, err = parseDotEnv(lines)
	if err == nil {
		return
	}
	// OpenClaw passes over a line that it cannot read, where the library gives up on the file.
	e.installed = map[string]string{}
	firstBad := 0
	for i, line := range strings.Split(lines, "\n") {
		variables, err := parseDotEnv(line)
		if err != nil {
			firstBad = cmp.Or(firstBad, i+1)
		}
		maps.Copy(e.installed, variables)
	}
	if firstBad > 0 {
		e.warnings = append(e.warnings, fmt.Sprintf("%s: line %d is passed over; write it as NAME=value, "+
			"or start it with #", path, firstBad))
	}
}

// parseDotEnv takes values as they are written. Its error quotes the text, and must not be shown.
func parseDotEnv(text string) (map[string]string, error) {
	// The library would expand $NAME, without a bound on the size.
	const dollar = "\uE000"
	variables, err := godotenv.Unmarshal(strings.ReplaceAll(text, "$", dollar) + "\n")
	if err != nil {
		return nil, err
	}
	for name, value := range variables {
		variables[name] = strings.ReplaceAll(value, dollar, "$")
	}
	return variables, nil
}

// addConfigured adds env.vars and env of a config. Neither replaces a variable that is set.
func (e *environment) addConfigured(section *tree) {
	installed, borrowed := map[string]string{}, map[string]string{}
	for _, block := range []*tree{section, section.at("vars")} {
		if block == nil {
			continue
		}
		for name, value := range block.fields {
			if value.String() == "" || e.installed[name] != "" {
				continue
			}
			if text := e.expandInstalled(value.text); firstVariable(text) == "" {
				installed[name] = text
			} else if text := e.expand(value.text); firstVariable(text) == "" {
				borrowed[name] = text
			}
		}
	}
	for name, value := range e.installed {
		installed[name] = cmp.Or(value, installed[name])
	}
	e.installed, e.borrowed = installed, borrowed
}

func (e *environment) lookup(name string) string {
	return cmp.Or(e.installed[name], e.borrowed[name], e.own(name))
}

// expand replaces each ${NAME} that is set. What it returns may be a secret.
func (e *environment) expand(text string) string { return replaceVariables(text, e.lookup) }

func (e *environment) expandInstalled(text string) string {
	return replaceVariables(text, func(name string) string { return e.installed[name] })
}

func replaceVariables(text string, lookup func(name string) string) string {
	if !strings.Contains(text, "${") || len(text) > longestExpansion {
		return text
	}
	room := longestExpansion
	return variablePattern().ReplaceAllStringFunc(text, func(written string) string {
		if strings.HasPrefix(written, "$$") {
			return written
		}
		value := lookup(written[len("${") : len(written)-len("}")])
		if value == "" || len(value) > room {
			return written
		}
		room -= len(value)
		return value
	})
}

// firstVariable returns the first ${NAME} in a text, or "".
func firstVariable(text string) string {
	if !strings.Contains(text, "${") || len(text) > longestExpansion {
		return ""
	}
	for _, written := range variablePattern().FindAllString(text, -1) {
		if !strings.HasPrefix(written, "$$") {
			return written
		}
	}
	return ""
}
